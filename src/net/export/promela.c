/* The net as one Promela process with a stack of its own. It is written from the templates, not from anything
 * that the solver found, so Spin's answer is a second opinion.
 * Labels: v<vertex> is a place, an entry or a join; w<place> is where a call returns; r<vertex> leaves a net.
 */
#include "net/export/checkers.h"
#include "net/recursion.h"

struct promela {
    const struct composition *all;
    const struct net_colours *colours;
    FILE *stream;
    struct arc_index arcs;
    struct recursion recursion;
    struct multimap callers; /* by callee: waiting places, or joins */
    uint32_t vertex;         /* the entry of the net being written */
};

static uint64_t packed(const struct promela *model, struct exception exception)
{
    return exception.kind ? ((uint64_t)exception.site * model->colours->kinds.count + exception.kind) * 2 : 0;
}

/* Percent-encoded, so that no name ends a comment or starts a trigraph. */
static void write_comment(const struct promela *model, const char *what, uint32_t number, const char *text)
{
    g_autofree char *escaped = g_uri_escape_string(text ? text : "", "/:<>(),&+=[] ", FALSE);
    fprintf(model->stream, "/* %s %u: %s */\n", what, number, escaped);
}

enum kind_test { KIND_MATCHES, KIND_DIFFERS, KIND_IS_GUARDED, KIND_IS_CAUGHT, KIND_ABORTS };

static bool kind_passes(const struct net_colours *colours, enum kind_test test, uint32_t instance,
                        uint32_t kind)
{
    struct exception exception = {kind, FIRST_SITE};
    switch (test) {
    case KIND_MATCHES: return kind && (colours->match(colours, instance, kind) & MAY_MATCH);
    case KIND_DIFFERS: return !kind || (colours->match(colours, instance, kind) & MAY_DIFFER);
    case KIND_IS_GUARDED: return kind && colours_is_guarded(colours, instance, kind);
    case KIND_IS_CAUGHT: return kind && colours_report_catch(colours, instance, exception);
    default: return kind && colours_report_abort(colours, exception);
    }
}

/* Lists the kinds that pass, or those that fail if they are fewer. */
static void write_kinds(const struct promela *model, enum kind_test test, uint32_t instance)
{
    uint32_t count = model->colours->kinds.count;
    uint32_t passing = 0;
    for (uint32_t kind = 0; kind < count; kind++)
        passing += kind_passes(model->colours, test, instance, kind);
    bool lists_passing = passing <= count / 2;
    fputs(lists_passing ? "(false" : "(true", model->stream);
    for (uint32_t kind = 0; kind < count; kind++)
        if (kind_passes(model->colours, test, instance, kind) == lists_passing)
            fprintf(model->stream, lists_passing ? " || KIND == %u" : " && KIND != %u", kind);
    fputc(')', model->stream);
}

static void write_guard(const struct promela *model, struct arc arc)
{
    FILE *stream = model->stream;
    enum net_guard guard = arc.transition->guard;
    if (arc_returns(arc))
        fprintf(stream, "way == %u", arc_way(model->all, arc));
    else
        fputs("true", stream);
    if (guard == GUARD_CATCHABLE || arc.transition->effect == EFFECT_HANDLE)
        fputs(" && !DOOMED", stream);
    if (guard == GUARD_HANDLING || guard == GUARD_IDLE) {
        fputs(guard == GUARD_HANDLING ? " && h != 0" : " && h == 0", stream);
    } else if (guard == GUARD_MATCHES || guard == GUARD_DIFFERS) {
        fputs(" && ", stream);
        write_kinds(model, guard == GUARD_MATCHES ? KIND_MATCHES : KIND_DIFFERS, arc.instance);
    } else if (guard == GUARD_INSIDE) {
        fputs(" && e != 0 && SITE == 0", stream);
    } else if (guard == GUARD_UNGUARDED && arc_returns(arc)) {
        fputs(" && !(SITE == 0 && ", stream);
        write_kinds(model, KIND_IS_GUARDED, arc.instance);
        fputc(')', stream);
    }
}

/* False if the token does not go on. */
static bool write_effect(const struct promela *model, struct arc arc)
{
    FILE *stream = model->stream;
    const struct instance_colours *own = &model->colours->instances[arc.instance];
    switch (arc.transition->effect) {
    case EFFECT_NONE:
    case EFFECT_STORE: break;
    case EFFECT_RAISE: fprintf(stream, "e = %" G_GUINT64_FORMAT "; ", packed(model, own->raised)); break;
    case EFFECT_RETHROW: fputs("e = h; ", stream); break;
    case EFFECT_DETACH: fputs("e = 0; h = 0; ", stream); break;
    case EFFECT_DOOM: fputs("e = e | (e != 0); ", stream); break;
    case EFFECT_LOAD:
        for (uint32_t i = 0; i < own->loaded_count; i++)
            fprintf(stream, "%s :: e = %" G_GUINT64_FORMAT, i ? "" : "if",
                    packed(model, model->colours->loaded.items[own->first_loaded + i]));
        fputs(own->loaded_count ? " fi; " : "", stream);
        return own->loaded_count > 0;
    case EFFECT_HANDLE:
        if (own->handler != NO_ID) {
            fprintf(stream, "caught(%u, ", own->handler);
            write_kinds(model, KIND_IS_CAUGHT, arc.instance);
            fputs("); ", stream);
        }
        fputs("h = e; e = 0; ", stream);
        break;
    case EFFECT_ABORT: {
        struct exception idle = colours_idle_abort(model->colours, arc.instance);
        fprintf(stream, "terminate(%u); ", colours_report_abort(model->colours, idle) ? idle.site : 0);
        return false;
    }
    }
    return true;
}

static void write_call(const struct promela *model, uint32_t back, uint32_t callee, bool is_symmetric)
{
    enum level_change change = recursion_change(&model->recursion, model->vertex, callee);
    static const char *const levels[] = {
        [LEVEL_RESET] = "0", [LEVEL_KEPT] = "level", [LEVEL_RAISED] = "level + 1"};
    if (change == LEVEL_RAISED)
        fputs("if :: level == DEPTH -> goto cut :: else fi; ", model->stream);
    fprintf(model->stream, "push(%u, %s, %s); goto v%u", back, levels[change], is_symmetric ? "0" : "e",
            callee);
}

static bool has_own_arcs(const struct promela *model, uint32_t place)
{
    ADJACENCY_EACH (id, &model->arcs.from, place)
        if (!arc_returns(model->arcs.all.items[*id]))
            return true;
    return false;
}

/* Threads share nothing here, so a run follows one of a transition's outputs. */
static void write_outputs(const struct promela *model, struct arc arc)
{
    const struct composition *all = model->all;
    const struct net_instance *instance = &all->instances.items[arc.instance];
    uint8_t count = arc.transition->output_count;
    if (arc_exits(arc))
        fprintf(model->stream, "way = %u; goto r%u", arc_way(all, arc), model->vertex);
    else if (count == 0)
        fputs("goto end", model->stream);
    for (uint8_t i = 0; i < count; i++) {
        uint32_t output = instance_place(all, instance, arc.transition->outputs[i]);
        fputs(count == 1 ? "" : i ? " :: skip; " : "if :: skip; ", model->stream);
        if (arc_calls(arc) && has_own_arcs(model, output))
            fprintf(model->stream, "if :: skip; goto v%u :: skip fi; ", output);
        if (arc_calls(arc))
            write_call(model, output, callee_vertex(all, instance->join),
                       all->joins.items[instance->join].is_symmetric);
        else
            fprintf(model->stream, "goto v%u", output);
    }
    fputs(count > 1 ? " fi" : "", model->stream);
}

static void write_choices(const struct promela *model, uint32_t vertex, bool are_returns)
{
    FILE *stream = model->stream;
    fprintf(stream, "%c%u: if\n", are_returns ? 'w' : 'v', vertex);
    ADJACENCY_EACH (id, &model->arcs.from, vertex) {
        struct arc arc = model->arcs.all.items[*id];
        uint32_t site = model->colours->instances[arc.instance].site;
        if (arc_returns(arc) != are_returns ||
            (arc_calls(arc) && model->all->instances.items[arc.instance].join == NO_ID))
            continue;
        fputs(" :: ", stream);
        write_guard(model, arc);
        fputs(are_returns ? " -> way = 0; " : " -> ", stream);
        if (are_returns && site != SITE_IN_LIBRARY && arc.transition->label == LABEL_UNWIND)
            fprintf(stream, "surface(%u); ", site);
        if (write_effect(model, arc))
            write_outputs(model, arc);
        else
            fputs("goto end", stream);
        fputc('\n', stream);
    }
    fputs(" :: else -> goto end\n fi;\n", stream);
}

static void write_return(const struct promela *model)
{
    fprintf(model->stream, "r%u: if\n", model->vertex);
    MULTIMAP_EACH (at, &model->callers, model->vertex) {
        uint32_t back = multimap_value(&model->callers, at);
        fprintf(model->stream, " :: back[top] == %u -> pop(); goto %c%u\n", back,
                back < model->all->place_count ? 'w' : 'r', back);
    }
    fputs(" :: else -> goto end\n fi;\n", model->stream);
}

static void write_net(struct promela *model, const struct net_view *view, uint32_t id,
                      const struct map *waiting)
{
    const struct net *net = &model->all->nets.items[id];
    write_comment(model, "net", id, view->describe_net(view->context, net).text);
    write_choices(model, model->vertex, false);
    for (uint32_t place = net->first_place; place < net->first_place + net->place_count; place++) {
        bool waits = map_get(waiting, place) != NO_ID;
        if (waits)
            write_choices(model, place, true);
        if (has_own_arcs(model, place))
            write_choices(model, place, false);
        else
            fprintf(model->stream, "v%u: goto end;\n", place);
    }
}

static void write_join(const struct promela *model, const struct net_join *join)
{
    fprintf(model->stream, "v%u: if\n", model->vertex);
    for (uint32_t i = 0; i < join->target_count; i++) {
        fputs(" :: true -> ", model->stream);
        write_call(model, model->vertex,
                   entry_vertex(model->all, model->all->join_targets.items[join->first_target + i]),
                   join->is_symmetric);
        fputc('\n', model->stream);
    }
    fputs(" :: else -> goto end\n fi;\n", model->stream);
}

static void find_callers(struct promela *model, struct map *waiting)
{
    const struct composition *all = model->all;
    for (uint32_t id = 0; id < all->nets.count; id++) {
        const struct net *net = &all->nets.items[id];
        for (uint32_t i = 0;
             recursion_reaches(&model->recursion, entry_vertex(all, id)) && i < net->instance_count; i++) {
            const struct net_instance *instance = &all->instances.items[net->first_instance + i];
            VEC_EACH (transition, &instance->template->transitions)
                for (uint8_t out = 0;
                     instance->join != NO_ID && arc_calls((struct arc){.transition = transition}) &&
                     out < transition->output_count;
                     out++) {
                    uint32_t place = instance_place(all, instance, transition->outputs[out]);
                    map_add(waiting, place);
                    multimap_add(&model->callers, callee_vertex(all, instance->join), place);
                }
        }
    }
    for (uint32_t id = 0; id < all->joins.count; id++)
        for (uint32_t i = 0; recursion_reaches(&model->recursion, join_vertex(all, id)) &&
                             i < all->joins.items[id].target_count;
             i++)
            multimap_add(&model->callers,
                         entry_vertex(all, all->join_targets.items[all->joins.items[id].first_target + i]),
                         join_vertex(all, id));
}

static const char *type_for(uint64_t largest)
{
    return largest <= UINT8_MAX ? "byte" : largest <= INT16_MAX ? "short" : "int";
}

static void write_prelude(const struct promela *model, uint32_t depth)
{
    const struct net_colours *colours = model->colours;
    FILE *stream = model->stream;
    uint64_t frames = recursion_deepest_stack(&model->recursion, depth) + 1;
    fprintf(stream,
            "/* An abort violates an assertion. To list every outcome instead, by the sites below:\n"
            " *   spin -a FILE && cc -DPRINTF -DSAFETY -DVECTORSZ=%" G_GUINT64_FORMAT
            " pan.c -o pan && ./pan -A -n -m1000000 | sort -u */\n",
            MAX(16 * frames + 64, 1024));
    for (uint32_t site = 0; site < colours->sites.texts.count; site++)
        write_comment(model, "site", site, names_text(&colours->sites, site));
    for (uint32_t kind = 1; kind < colours->kinds.count; kind++)
        write_comment(model, "kind", kind, colours->kinds.items[kind].name);
    fprintf(stream,
            "#define DEPTH %u\n#define FRAMES %" G_GUINT64_FORMAT "\n#define KINDS %u\n#define REPORTED ",
            depth, frames, colours->kinds.count);
    write_kinds(model, KIND_ABORTS, 0);
    fprintf(
        stream,
        "\n%s e, h, saved_e[FRAMES], saved_h[FRAMES];\n%s back[FRAMES];\n%s level, saved_level[FRAMES];\n",
        type_for(packed(model, (struct exception){1, colours->sites.texts.count})),
        type_for(join_vertex(model->all, model->all->joins.count)), type_for(depth));
    fputs(
        "int top, way;\n"
        "#define DOOMED (e % 2 == 1)\n#define KIND (e / 2 % KINDS)\n#define SITE (e / 2 / KINDS)\n"
        "inline push(to, new_level, kept) {\n"
        " d_step { top++; back[top] = to; saved_e[top] = kept; saved_h[top] = h; saved_level[top] = level;\n"
        "  level = new_level; e = e - kept }; skip\n}\n"
        "inline pop() {\n"
        " d_step { e = (e != 0 -> e : saved_e[top]); h = saved_h[top]; level = saved_level[top];\n"
        "  back[top] = 0; saved_e[top] = 0; saved_h[top] = 0; saved_level[top] = 0; top-- }; skip\n}\n"
        "inline surface(site) { e = (e != 0 && SITE == 0 -> e + 2 * KINDS * site : e) }\n"
        "inline caught(handler, is_listed) {\n"
        " if :: SITE > 1 && is_listed -> printf(\"catch %d <- %d\\n\", handler, SITE) :: else fi\n}\n"
        "inline terminate(idle_site) {\n"
        " if :: e == 0 && idle_site > 1 -> printf(\"terminate <- %d\\n\", idle_site); assert(false)\n"
        " :: SITE > 1 && REPORTED -> printf(\"terminate <- %d\\n\", SITE); assert(false) :: else fi\n}\n",
        stream);
}

void net_write_promela(const struct net_view *view, const struct net_colours *colours, uint32_t depth,
                       FILE *stream)
{
    const struct composition *all = view->all;
    struct promela model = {.all = all, .colours = colours, .stream = stream};
    struct map waiting = {0};
    arc_index_init(&model.arcs, all);
    recursion_find(&model.recursion, all);
    find_callers(&model, &waiting);
    write_prelude(&model, depth);
    id_vec marked = {0};
    for (uint32_t id = 0; id < all->nets.count; id++)
        if (all->nets.items[id].kind == NET_LOADER)
            net_marked_places(all, id, &marked);
    fputs("active proctype program() {\n if\n", stream);
    VEC_EACH (place, &marked)
        fprintf(stream, " :: true -> goto v%u\n", *place);
    fputs(" :: else -> goto end\n fi;\n", stream);
    for (uint32_t id = 0; id < all->nets.count + all->joins.count; id++) {
        model.vertex = entry_vertex(all, id);
        if (!recursion_reaches(&model.recursion, model.vertex))
            continue;
        if (id < all->nets.count)
            write_net(&model, view, id, &waiting);
        else
            write_join(&model, &all->joins.items[id - all->nets.count]);
        write_return(&model);
    }
    fputs("cut: printf(\"cut\\n\");\nend: skip\n}\n", stream);
    vec_free(&marked);
    map_free(&waiting);
    multimap_free(&model.callers);
    recursion_free(&model.recursion);
    arc_index_free(&model.arcs);
}
