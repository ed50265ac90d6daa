#include "net/export/coloured.h"

#include "net/export/coloured_dispatch.h"
#include "net/export/coloured_terms.h"
#include "net/export/inscription.h"
#include "net/export/xml.h"

#include <string.h>

/* A place has one sort, so one that holds both kinds of token is written twice, as "pN" and "wN". */
enum { HOLDS_RUNNING = 1, HOLDS_WAITING = 2, GIVES_RUNNING = 4 };

struct coloured_writer {
    const struct net_view *view;
    const struct composition *all; /* the view's, with dispatchers */
    const struct net_colours *colours;
    FILE *stream;
    uint8_t *holds; /* for each place */
    uint64_t transition_count, arc_count;
    const struct net_instance *captioned;
    struct net_caption caption;
    GStringChunk *terms; /* of the transition being written */
    GString *scratch, *condition;
};

struct token_terms {
    const char *cs, *e, *h;
};

/* One transition, as its guards and effects are applied in turn. */
struct coloured_firing {
    const struct net_transition *transition;
    uint32_t loads[2]; /* for each side, which of its loaded exceptions it takes */
    uint32_t guard_count;
    struct token_terms running, waiting; /* what its outputs get; `waiting.cs` is sp, and `running.cs` rp */
    const struct net_side *aborting, *catching;
    const char *aborted, *caught;
};

G_GNUC_PRINTF(2, 3) static const char *term(struct coloured_writer *writer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_vprintf(writer->scratch, format, arguments);
    va_end(arguments);
    return g_string_chunk_insert(writer->terms, writer->scratch->str);
}

static uint32_t side_instance(const struct coloured_writer *writer, const struct net_side *side)
{
    return (uint32_t)(side->instance - writer->all->instances.items);
}

static const struct instance_colours *side_colours(const struct coloured_writer *writer,
                                                   const struct net_side *side)
{
    static const struct instance_colours dispatcher = {.site = SITE_IN_LIBRARY, .handler = NO_ID};
    uint32_t id = side_instance(writer, side);
    return id < writer->view->all->instances.count ? &writer->colours->instances[id] : &dispatcher;
}

static bool is_entry(const struct net_transition *transition)
{
    return transition->side_count == 2 && transition->sides[0].transition->label == LABEL_ENTER;
}

static const char *exception_term(struct coloured_writer *writer, struct exception exception)
{
    return term(writer, "exception(Kind%u, Site%u)", exception.kind, exception.site);
}

static const char *surfaced(struct coloured_writer *writer, const struct net_side *side, const char *e)
{
    uint32_t site = side_colours(writer, side)->site;
    return site == SITE_IN_LIBRARY ? e : term(writer, "surface(%s, Site%u)", e, site);
}

static void require(struct coloured_writer *writer, struct coloured_firing *firing, const char *guard)
{
    g_string_append(writer->condition, firing->guard_count++ ? ", " : "");
    g_string_append(writer->condition, guard);
}

static bool kind_passes(const struct coloured_writer *writer, const struct net_side *side, uint32_t kind)
{
    const struct net_colours *colours = writer->colours;
    enum net_guard guard = side->transition->guard;
    if (!kind)
        return guard != GUARD_MATCHES;
    if (guard == GUARD_UNGUARDED) {
        uint32_t raised = side_colours(writer, side)->raised.kind;
        return !raised || colours->kinds.items[raised].type != colours->kinds.items[kind].type;
    }
    return colours->match(colours, side_instance(writer, side), kind) &
           (guard == GUARD_MATCHES ? MAY_MATCH : MAY_DIFFER);
}

/* Lists the kinds that pass the side's guard, or those that fail it if they are fewer. */
static const char *kind_test(struct coloured_writer *writer, const struct net_side *side, const char *e)
{
    id_vec by_result[2] = {0};
    for (uint32_t kind = 0; kind < writer->colours->kinds.count; kind++) {
        id_vec *alike = &by_result[kind_passes(writer, side, kind)];
        vec_push(alike, kind);
    }
    bool lists_passing = by_result[true].count <= by_result[false].count;
    const id_vec *listed = &by_result[lists_passing];
    const char *comparison = lists_passing ? "equality" : "inequality";
    g_autoptr(GString) tests = g_string_new(NULL);
    VEC_EACH (kind, listed)
        g_string_append_printf(tests, "%s%s(kind(%s), Kind%u)", tests->len ? ", " : "", comparison, e, *kind);
    const char *test = !listed->count ? term(writer, "%s(0, 1)", comparison)
                       : listed->count == 1
                           ? term(writer, "%s", tests->str)
                           : term(writer, "%s(%s)", lists_passing ? "or" : "and", tests->str);
    vec_free(&by_result[false]);
    vec_free(&by_result[true]);
    return test;
}

static void apply_guard(struct coloured_writer *writer, struct coloured_firing *firing,
                        const struct net_side *side)
{
    const struct token_terms *token = &firing->running;
    enum net_guard guard = side->transition->guard;
    if (guard == GUARD_CATCHABLE || side->transition->effect == EFFECT_HANDLE)
        require(writer, firing, term(writer, "catchable(%s)", token->e));
    if (guard == GUARD_INSIDE)
        require(writer, firing,
                term(writer, "and(inequality(%s, None), equality(site(%s), Site0))", token->e, token->e));
    if (guard == GUARD_MATCHES || guard == GUARD_DIFFERS)
        require(writer, firing, kind_test(writer, side, token->e));
    if (guard == GUARD_HANDLING || guard == GUARD_IDLE)
        require(writer, firing,
                term(writer, "%sequality(%s, None)", guard == GUARD_IDLE ? "" : "in", token->h));
}

/* False if the token does not go on. */
static bool apply_side(struct coloured_writer *writer, struct coloured_firing *firing, uint32_t index)
{
    const struct net_side *side = &firing->transition->sides[index];
    const struct instance_colours *own = side_colours(writer, side);
    struct token_terms *token = &firing->running;
    apply_guard(writer, firing, side);
    switch (side->transition->effect) {
    case EFFECT_NONE:
    case EFFECT_STORE: break; /* what a pool ever holds is known, and each load lists it */
    case EFFECT_RAISE: token->e = own->raised.kind ? exception_term(writer, own->raised) : "None"; break;
    case EFFECT_RETHROW: token->e = token->h; break;
    case EFFECT_DETACH: token->e = token->h = "None"; break;
    case EFFECT_DOOM: token->e = term(writer, "doom(%s)", token->e); break;
    case EFFECT_LOAD:
        token->e =
            exception_term(writer, writer->colours->loaded.items[own->first_loaded + firing->loads[index]]);
        token->e = surfaced(writer, side, token->e);
        break;
    case EFFECT_HANDLE:
        if (own->handler != NO_ID) {
            firing->catching = side;
            firing->caught = token->e;
        }
        token->h = token->e;
        token->e = "None";
        break;
    case EFFECT_ABORT:
        firing->aborting = side;
        firing->aborted =
            term(writer, "either(%s, %s)", token->e,
                 exception_term(writer, own->raised.kind ? own->raised : (struct exception){0, own->site}));
        return false;
    }
    return true;
}

/* The frame holds e and h as well, so that two threads in the same call cannot swap waiting tokens. */
static void apply_entry(struct coloured_writer *writer, struct coloured_firing *firing)
{
    const struct net_side *joining = &firing->transition->sides[0];
    struct token_terms *token = &firing->running;
    if (!apply_side(writer, firing, 0))
        return;
    firing->waiting = *token;
    token->cs = term(writer, "push(cs, %u, %s, %s)", side_instance(writer, joining), token->e, token->h);
    if (!side_join(writer->all, joining)->is_symmetric)
        token->e = "None";
    apply_side(writer, firing, 1);
}

static void apply_exit(struct coloured_writer *writer, struct coloured_firing *firing)
{
    const struct net_side *joining = &firing->transition->sides[0];
    firing->running = (struct token_terms){"rp", "x", "y"};
    if (!apply_side(writer, firing, 1))
        return;
    const char *left = firing->running.e;
    if (joining->transition->guard == GUARD_UNGUARDED)
        require(writer, firing,
                term(writer, "or(inequality(site(%s), Site%d), %s)", left, SITE_IN_LIBRARY,
                     kind_test(writer, joining, left)));
    left = surfaced(writer, joining, left);
    bool is_symmetric = side_join(writer->all, joining)->is_symmetric;
    firing->running =
        (struct token_terms){"sp", is_symmetric ? left : term(writer, "either(%s, e)", left), "h"};
    apply_side(writer, firing, 0);
}

static void write_arc(struct coloured_writer *writer, const char *place, bool is_input,
                      const char *inscription)
{
    fprintf(writer->stream,
            "<arc id=\"a%" G_GUINT64_FORMAT "\" %s=\"%s\" %s=\"t%" G_GUINT64_FORMAT "\"><hlinscription>",
            writer->arc_count++, is_input ? "source" : "target", place, is_input ? "target" : "source",
            writer->transition_count);
    coloured_write_term(writer->stream, inscription);
    fputs("</hlinscription></arc>\n", writer->stream);
}

static const char *place_id(struct coloured_writer *writer, char prefix, const struct net_side *side,
                            uint8_t place)
{
    return term(writer, "%c%u", prefix, instance_place(writer->all, side->instance, place));
}

static void write_outputs(struct coloured_writer *writer, char prefix, const struct net_side *side,
                          const char *inscription)
{
    for (uint8_t i = 0; i < side->transition->output_count; i++)
        write_arc(writer, place_id(writer, prefix, side, side->transition->outputs[i]), false, inscription);
}

static const char *running_term(struct coloured_writer *writer, struct token_terms token)
{
    return term(writer, "running(%s, %s, %s)", token.cs, token.e, token.h);
}

static void write_entry_outputs(struct coloured_writer *writer, const struct coloured_firing *firing)
{
    const struct net_side *sides = firing->transition->sides;
    struct token_terms left = firing->waiting;
    write_outputs(writer, 'w', sides,
                  term(writer, "waiting(cs, %s, %s, %s)", firing->running.cs, left.e, left.h));
    /* A template may also go on from its waiting place without the callee. */
    for (uint8_t i = 0; i < sides->transition->output_count; i++) {
        uint8_t place = sides->transition->outputs[i];
        if (writer->holds[instance_place(writer->all, sides->instance, place)] & GIVES_RUNNING)
            write_arc(writer, place_id(writer, 'p', sides, place), false, running_term(writer, left));
    }
    if (sides->transition->output_count)
        write_outputs(writer, 'p', &sides[1], running_term(writer, firing->running));
}

static void write_arcs(struct coloured_writer *writer, const struct coloured_firing *firing)
{
    const struct net_side *sides = firing->transition->sides;
    const struct template_transition *first = sides->transition;
    bool is_fused = firing->transition->side_count == 2;
    bool is_plain = !is_fused && first->guard == GUARD_NONE && first->effect == EFFECT_NONE;
    if (is_fused && !is_entry(firing->transition)) {
        write_arc(writer, place_id(writer, 'w', sides, first->input), true, "waiting(sp, rp, e, h)");
        write_arc(writer, place_id(writer, 'p', &sides[1], sides[1].transition->input), true,
                  "running(rp, x, y)");
    } else {
        write_arc(writer, place_id(writer, 'p', sides, first->input), true,
                  is_plain ? "token(t)" : "running(cs, e, h)");
    }
    if (firing->aborting)
        write_arc(writer, "aborted", false, term(writer, "numberof(1, %s)", firing->aborted));
    else if (is_entry(firing->transition))
        write_entry_outputs(writer, firing);
    else
        write_outputs(writer, 'p', sides, is_plain ? "token(t)" : running_term(writer, firing->running));
}

static void write_name(struct coloured_writer *writer, const struct net_side *side)
{
    if (side->instance != writer->captioned) {
        writer->captioned = side->instance;
        writer->caption = side->instance->subject == NO_ID
                              ? (struct net_caption){0}
                              : writer->view->describe_instance(writer->view->context, side->instance);
    }
    const struct net_caption *caption = &writer->caption;
    g_string_printf(writer->scratch, "%s.%s", side->instance->template->name, side->transition->name);
    if (caption->text)
        g_string_append(g_string_append_c(writer->scratch, ' '), caption->text);
    if (caption->file)
        g_string_append_printf(writer->scratch, " at %s:%u", caption->file, caption->line);
    fputs("<name><text>", writer->stream);
    xml_write_text(writer->stream, writer->scratch->str);
    fputs("</text></name>", writer->stream);
}

static void write_outcomes(struct coloured_writer *writer, const struct coloured_firing *firing)
{
    FILE *stream = writer->stream;
    fputs("<toolspecific tool=\"gimlet\" version=\"1\">", stream);
    if (firing->catching) {
        const struct instance_colours *own = side_colours(writer, firing->catching);
        fprintf(stream, "<catch handler=\"Site%u\" counts=\"%s\">", own->handler,
                own->site == SITE_IN_LIBRARY ? "reported" : "listed");
        coloured_write_term(stream, firing->caught);
        fputs("</catch>", stream);
    }
    if (firing->aborting) {
        fputs("<abort rule=\"", stream);
        xml_write_text(stream, firing->aborting->transition->rule);
        fputs("\"/>", stream);
    }
    fputs("</toolspecific>", stream);
}

static void write_firing(struct coloured_writer *writer, struct coloured_firing firing)
{
    if (is_entry(firing.transition))
        apply_entry(writer, &firing);
    else if (firing.transition->side_count == 2)
        apply_exit(writer, &firing);
    else
        apply_side(writer, &firing, 0);
    fprintf(writer->stream, "<transition id=\"t%" G_GUINT64_FORMAT "\">", writer->transition_count);
    write_name(writer, &firing.transition->sides[0]);
    if (firing.guard_count) {
        fputs("<condition>", writer->stream);
        const char *guards = writer->condition->str;
        coloured_write_term(writer->stream,
                            firing.guard_count == 1 ? guards : term(writer, "and(%s)", guards));
        fputs("</condition>", writer->stream);
    }
    if (firing.catching || firing.aborting)
        write_outcomes(writer, &firing);
    fputs("</transition>\n", writer->stream);
    write_arcs(writer, &firing);
    writer->transition_count++;
    g_string_truncate(writer->condition, 0);
    g_string_chunk_clear(writer->terms);
}

/* A load is written once for each exception that it can give. */
static void write_transition(void *context, const struct net_transition *transition)
{
    struct coloured_writer *writer = context;
    uint32_t counts[2] = {1, 1};
    for (uint32_t i = 0; i < transition->side_count; i++)
        if (transition->sides[i].transition->effect == EFFECT_LOAD)
            counts[i] = side_colours(writer, &transition->sides[i])->loaded_count;
    for (uint32_t first = 0; first < counts[0]; first++)
        for (uint32_t second = 0; second < counts[1]; second++)
            write_firing(writer,
                         (struct coloured_firing){transition, {first, second}, .running = {"cs", "e", "h"}});
}

static void note_places(void *context, const struct net_transition *transition)
{
    struct coloured_writer *writer = context;
    for (uint32_t i = 0; i < transition->side_count; i++) {
        const struct net_instance *instance = transition->sides[i].instance;
        const struct template_transition *own = transition->sides[i].transition;
        bool joins = own->role == SYNC_JOIN, enters = own->label == LABEL_ENTER;
        if (own->input != TEMPLATE_NO_PLACE)
            writer->holds[instance_place(writer->all, instance, own->input)] |=
                joins && !enters ? HOLDS_WAITING : HOLDS_RUNNING | GIVES_RUNNING;
        for (uint8_t output = 0; own->effect != EFFECT_ABORT && output < own->output_count; output++)
            writer->holds[instance_place(writer->all, instance, own->outputs[output])] |=
                joins && enters ? HOLDS_WAITING : HOLDS_RUNNING;
    }
}

static void write_place(FILE *stream, const char *id, const char *name, const char *sort, bool is_marked)
{
    fprintf(stream, "<place id=\"%s\"><name><text>", id);
    xml_write_text(stream, name);
    fprintf(stream,
            "</text></name><type><text>%s</text><structure><usersort declaration=\"%s\"/></structure></type>",
            sort, sort);
    if (is_marked) {
        fputs("<hlinitialMarking>", stream);
        coloured_write_term(stream, "running(Empty, None, None)");
        fputs("</hlinitialMarking>", stream);
    }
    fputs("</place>\n", stream);
}

static void write_places(struct coloured_writer *writer, const struct net *net)
{
    struct place_inscription *places = place_inscriptions_new(writer->all, net);
    for (uint32_t i = 0; i < net->place_count; i++) {
        uint32_t id = net->first_place + i;
        if (writer->holds[id] & HOLDS_RUNNING)
            write_place(writer->stream, term(writer, "p%u", id), places[i].name, "Running",
                        places[i].is_marked && net->kind == NET_LOADER);
        if (writer->holds[id] & HOLDS_WAITING)
            write_place(writer->stream, term(writer, "w%u", id), places[i].name, "Waiting", false);
    }
    place_inscriptions_free(places, net);
    g_string_chunk_clear(writer->terms);
}

void net_write_coloured(const struct net_view *view, const struct net_colours *colours, FILE *stream)
{
    struct composition shared = composition_with_dispatchers(view->all);
    const struct composition *all = &shared;
    struct coloured_writer writer = {.view = view,
                                     .all = all,
                                     .colours = colours,
                                     .stream = stream,
                                     .holds = g_new0(uint8_t, all->place_count + 1),
                                     .terms = g_string_chunk_new(512),
                                     .scratch = g_string_new(NULL),
                                     .condition = g_string_new(NULL)};
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
          "<pnml xmlns=\"http://www.pnml.org/version-2009/grammar/pnml\">\n"
          "<net id=\"net\" type=\"http://www.pnml.org/version-2009/grammar/highlevelnet\">\n",
          stream);
    coloured_write_declarations(stream, colours);
    fputs("<page id=\"page\">\n", stream);
    write_place(stream, "aborted", "aborted", "Exception", false);
    flat_each_transition(all, NULL, note_places, &writer);
    VEC_EACH (net, &all->nets)
        write_places(&writer, net);
    flat_each_transition(all, NULL, write_transition, &writer);
    fputs("</page>\n</net>\n</pnml>\n", stream);

    g_free(writer.holds);
    g_string_chunk_free(writer.terms);
    g_string_free(writer.scratch, true);
    g_string_free(writer.condition, true);
    composition_free(&shared);
}
