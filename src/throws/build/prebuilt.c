/* Instantiates the templates for the summary of a prebuilt function. */
#include "throws/build/build.h"

#include "analysis/access.h"

/* Where one escape goes: past the library's handlers, and on to its fate. */
struct escape_way {
    const struct call_site *site;
    symbol_id symbol;
    struct escape escape;
    uint32_t start; /* NO_ID until something arrives */
    uint32_t end;   /* a place that stands for its fate, or NO_ID */
};

static void add_way(struct escape_way way, struct prebuilt_throw origin);

static uint32_t fate_place(const struct escape_way *way)
{
    const struct call_site *site = way->site;
    if (way->escape.fate == FATE_LEAVES)
        return way->escape.source >= ESCAPE_POINTER ? callback_raise_place(site, way->symbol)
                                                    : site->raise(site->context);
    if (way->escape.fate == FATE_CAUGHT)
        return closed_place(site);
    uint32_t place = build_place(site->builder);
    if (way->escape.fate == FATE_STORED)
        BUILD(site->builder, USE_STORE_RAISED, site_event(site, EVENT_STORE, way->symbol, 0), place)->port =
            POOL_NESTED;
    else
        BUILD(site->builder, way->escape.fate == FATE_STATIC ? USE_STATIC_INITIALISER : USE_NOEXCEPT,
              boundary_event(site,
                             way->escape.fate == FATE_THREAD   ? BOUNDARY_PREBUILT_THREAD
                             : way->escape.fate == FATE_STATIC ? BOUNDARY_PREBUILT_STATIC
                                                               : BOUNDARY_PREBUILT,
                             way->symbol),
              place);
    return place;
}

/* A place before `onwards` that lets through only what a handler of that type takes, or only the rest. */
static uint32_t filter_place(const struct call_site *site, uint32_t type, bool lets_matches, uint32_t onwards)
{
    uint32_t place = build_place(site->builder), stopped = closed_place(site);
    BUILD(site->builder, USE_EXCEPTION_SPECIFICATION, site_event(site, EVENT_BOUNDARY, NO_ID, type), place,
          lets_matches ? stopped : onwards, lets_matches ? onwards : stopped);
    return place;
}

static uint32_t way_start(void *context)
{
    struct escape_way *way = context;
    if (way->start != NO_ID)
        return way->start;
    way->start = way->end == NO_ID ? fate_place(way) : way->end;
    if (way->escape.only != ANY_TYPE)
        way->start = filter_place(way->site, way->escape.only, true, way->start);
    id_vec types = {0};
    machine_exceptions(way->site->builder->out->outside->summaries, &way->escape, &types);
    VEC_EACH (type, &types)
        way->start = filter_place(way->site, *type, false, way->start);
    vec_free(&types);
    return way->start;
}

/* The argument in that register; NO_ID if a class that is passed or returned by value leaves it open. */
static uint32_t argument_in_register(const struct unit *unit, const struct gim_node *call, uint32_t wanted)
{
    if (type_is_aggregate(unit, type_resolved(unit, call->type)->target))
        return NO_ID;
    for (uint32_t i = 0, used = 0; i < call_argument_count(call); i++) {
        const struct gim_type *type = type_resolved(unit, call_parameter_type(unit, call, i));
        if (type->kind == TYPE_REAL)
            continue;
        if (type_is_aggregate(unit, call_parameter_type(unit, call, i)) || type->bits > 8 * POINTER_BYTES)
            break;
        if (used++ == wanted)
            return i;
    }
    return NO_ID;
}

static const struct callees *escape_callees(const struct call_site *site, const struct escape *escape)
{
    struct program_builder *builder = site->builder;
    if (escape->source == ESCAPE_NAMED)
        return callees_of_symbol(builder, escape->subject);
    id_vec symbols = {0};
    struct exposure given = {&builder->reach.targets, builder->out->outside->library, .is_shallow = true};
    bool is_given = escape->argument != ANY_ARGUMENT && site->call;
    uint32_t argument =
        is_given ? argument_in_register(site->cfg->unit, site->call, escape->argument) : NO_ID;
    for (uint32_t i = 0; is_given && i < call_argument_count(site->call); i++)
        if (argument == NO_ID || argument == i)
            expose_call_argument(&given, site->unit, site->call, i);
    callbacks_of_escape(is_given ? &given : exposure_of_file(builder->out->outside, escape->file), escape,
                        &symbols);
    exposure_free(&given);
    return callees_of_list(builder, &symbols);
}

static void add_called_back(const struct call_site *site, symbol_id symbol, const struct escape *escape)
{
    struct program_builder *builder = site->builder;
    /* A formatting library calls back only the formatters of classes. */
    if (builder->format_facts & FORMAT_HAS_NO_CUSTOM && escape->source != ESCAPE_NAMED)
        return;
    if (escape->source != ESCAPE_NAMED && escape->argument == ANY_ARGUMENT &&
        outside_trusts_models(builder->out->outside, symbol, escape)) {
        if (escape->fate == FATE_LEAVES)
            add_raise(site, EVENT_CODE, symbol, UNCLAIMED_COLOUR);
        return;
    }
    const struct callees *callees = escape_callees(site, escape);
    if (callees->join == NO_ID)
        return;
    uint32_t raise = site->raise(site->context), event = site_event(site, EVENT_CALL, symbol, 0);
    if (escape->handled == NO_ID) {
        BUILD(builder, USE_INDIRECT_CALL, event, site->in, site->in, raise)->join = callees->join;
        return;
    }
    uint32_t raised = build_place(builder);
    struct colour handled = {.type = escape->handled, .is_in_library = !site->event.is_users};
    struct escape earlier;
    if (machine_handled_escape(builder->out->outside->summaries, escape, &earlier))
        add_way((struct escape_way){site, symbol, earlier, NO_ID, raised}, (struct prebuilt_throw){NO_ID, 0});
    else
        BUILD(builder, USE_LIBRARY_THROW,
              site_event(site, escape->handled == ANY_TYPE ? EVENT_CODE : EVENT_LIBRARY_THROW, symbol,
                         colour_pack(handled)),
              site->in, raised);
    BUILD(builder, USE_HANDLING_CALL, event, raised, closed_place(site), raise)->join = callees->join;
}

static void add_thrown(const struct call_site *site, symbol_id symbol, const struct escape *escape,
                       struct prebuilt_throw origin)
{
    struct exception_net *net = site->builder->out;
    if (escape->needs_mask && !points_to_may_be_masked(site->builder->points_to, site->point))
        return;
    bool is_known = escape->source == ESCAPE_THROWN;
    uint32_t event =
        add_raise(site, is_known ? EVENT_LIBRARY_THROW : EVENT_UNKNOWN_CALL, symbol,
                  (struct colour){.type = is_known ? escape->subject : ANY_TYPE,
                                  .cause = escape->is_trusted ? CAUSE_PRECONDITION : escape->cause});
    if (event != NO_ID) {
        map_set(&net->prebuilt_events, event, net->prebuilt_throws.count);
        vec_push(&net->prebuilt_throws, origin);
    }
}

static void add_way(struct escape_way way, struct prebuilt_throw origin)
{
    const struct machine_summaries *summaries = way.site->builder->out->outside->summaries;
    const struct escape *escape = &way.escape;
    symbol_id symbol = way.symbol;
    struct call_site site = *way.site;
    site.raise = way_start;
    site.context = &way;
    site.is_filtered = true;
    switch ((enum escape_source)escape->source) {
    case ESCAPE_THROWN:
    case ESCAPE_UNKNOWN: add_thrown(&site, symbol, escape, origin); break;
    case ESCAPE_CURRENT:
        BUILD(site.builder, USE_RETHROW, site_event(&site, EVENT_RETHROW, symbol, 0), site.in,
              way_start(&way));
        break;
    case ESCAPE_CAPTURED:
        BUILD(site.builder, USE_STORE, site_event(&site, EVENT_STORE, symbol, 0), site.in,
              closed_place(&site))
            ->port = POOL_NESTED;
        break;
    case ESCAPE_STORED:
        for (uint32_t pool = POOL_ESCAPED; pool <= POOL_NESTED; pool++)
            BUILD(site.builder, USE_LOAD, site_event(&site, EVENT_RETHROW, symbol, 0), site.in,
                  way_start(&way))
                ->port = pool;
        break;
    case ESCAPE_CLAUSE:
        if (!outside_trusts_models(site.builder->out->outside, symbol, escape))
            add_kept_callbacks(&site, symbol, machine_clause(summaries, escape));
        break;
    case ESCAPE_POINTER:
    case ESCAPE_SLOT:
    case ESCAPE_NAMED: add_called_back(&site, symbol, escape); break;
    }
}

static void add_summary_ways(const struct call_site *site, symbol_id symbol, summary_id summary,
                             bool is_nothrow)
{
    const struct machine_summaries *summaries = site->builder->out->outside->summaries;
    for (uint32_t i = 0; i < machine_escape_count(summaries, summary); i++) {
        struct escape escape = machine_escape(summaries, summary, i);
        /* The declaration's promise holds against what the code seems to throw. */
        if (escape.fate != FATE_LEAVES || escape.source >= ESCAPE_POINTER || !is_nothrow)
            add_way((struct escape_way){site, symbol, escape, NO_ID, NO_ID},
                    (struct prebuilt_throw){summary, i});
    }
}

void build_summary(const struct call_site *site, symbol_id symbol, summary_id summary)
{
    add_summary_ways(site, symbol, summary, site_cannot_throw(site));
}

void build_handed_summaries(const struct call_site *site, symbol_id symbol, const struct callees *callees,
                            enum escape_fate fate)
{
    const struct outside *outside = site->builder->out->outside;
    for (uint32_t i = 0; callees && i < callees->bodiless.count; i++) {
        symbol_id callee = callees->bodiless.items[i];
        summary_id summary = outside_summary(outside, callee);
        if (summary >= IN_C_LIBRARY)
            continue;
        struct escape_way way = {
            site, symbol, {.source = ESCAPE_POINTER, .fate = (uint8_t)fate}, NO_ID, NO_ID};
        bool is_nothrow = symbol_decl(site->builder->out->linkage, callee)->flags & DECL_IS_NOTHROW;
        struct call_site inner = *site;
        inner.call = NULL;
        inner.raise = way_start;
        inner.context = &way;
        inner.is_filtered = true;
        add_summary_ways(&inner, callee, summary, is_nothrow);
    }
}
