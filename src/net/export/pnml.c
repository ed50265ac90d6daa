/* The unfolded net in PNML, and its questions. Places are p<number> and transitions t<number>. */
#include "net/export/checkers.h"
#include "net/export/xml.h"

#include <string.h>

struct pnml {
    const struct net_view *view;
    const struct net_colours *colours;
    const struct unfolding *net;
    FILE *stream;
    uint64_t arc_count;
};

/* A large net has tens of millions of these, which fprintf would take longer over than all the analysis. */
static char *put_number(char *at, const char *prefix, uint64_t number)
{
    char digits[20];
    size_t count = 0;
    do
        digits[count++] = (char)('0' + number % 10);
    while (number /= 10);
    at = stpcpy(at, prefix);
    while (count)
        *at++ = digits[--count];
    return at;
}

static void write_numbered(const struct pnml *pnml, const char *prefix, uint64_t number, const char *suffix)
{
    char text[128];
    fwrite_unlocked(text, 1, (size_t)(stpcpy(put_number(text, prefix, number), suffix) - text), pnml->stream);
}

static void write_site(const struct pnml *pnml, const char *prefix, uint32_t site)
{
    fputs_unlocked(prefix, pnml->stream);
    xml_write_text(pnml->stream, names_text(&pnml->colours->sites, site));
}

static void write_exception(const struct pnml *pnml, const char *prefix, uint32_t id)
{
    struct unfolded_exception unfolded = pnml->net->exceptions.items[id];
    if (!id)
        return;
    fputs_unlocked(prefix, pnml->stream);
    fputs_unlocked(unfolded.is_doomed ? "doomed " : "", pnml->stream);
    xml_write_text(pnml->stream, pnml->colours->kinds.items[unfolded.exception.kind].name);
    write_site(pnml, " from ", unfolded.exception.site);
}

/* A net that watches is too large to read, and its places go without names. */
static void write_place(const struct pnml *pnml, uint32_t id)
{
    static const char *const fixed[] = {"start", "aborted", "cut", "not watching"};
    struct unfolded_place place = pnml->net->places.items[id];
    if (id == PLACE_NOT_WATCHING && !pnml->net->watches)
        return;
    if (pnml->net->watches && place.context != NO_ID) {
        write_numbered(pnml, "<place id=\"p", id, "\"/>\n");
        return;
    }
    write_numbered(pnml, "<place id=\"p", id, "\"><name><text>");
    /* Some readers tell places apart by name. */
    if (place.context != NO_ID)
        write_numbered(pnml, "p", id, ": ");
    if (id < FIRST_UNFOLDED_PLACE)
        fputs(fixed[id], pnml->stream);
    else if (place.context == NO_ID)
        write_site(pnml, "watching ", place.vertex);
    else if (place.vertex < pnml->view->all->place_count)
        write_numbered(pnml, "place ", place.vertex, "");
    else
        fputs(place.vertex < join_vertex(pnml->view->all, 0) ? "entry" : "between nets", pnml->stream);
    write_exception(pnml, ", e = ", place.in_flight);
    write_exception(pnml, ", h = ", place.handled);
    fputs("</text></name>", pnml->stream);
    if (id == PLACE_START || id == PLACE_NOT_WATCHING)
        fputs("<initialMarking><text>1</text></initialMarking>", pnml->stream);
    fputs("</place>\n", pnml->stream);
}

static const struct instance_colours *own_colours(const struct pnml *pnml,
                                                  const struct unfolded_transition *step)
{
    static const struct instance_colours none = {0};
    return step->arc == NO_ID ? &none
                              : &pnml->colours->instances[pnml->net->arcs.all.items[step->arc].instance];
}

/* Only an outcome's name may start with "catch" or "terminate", whatever the templates call theirs. */
static const char *plain_name(const struct pnml *pnml, const struct unfolded_transition *step)
{
    if (step->arc == NO_ID)
        return step->inputs[0] == PLACE_START ? "start" : "dispatch";
    const struct template_transition *transition = pnml->net->arcs.all.items[step->arc].transition;
    if (transition->effect == EFFECT_HANDLE || transition->effect == EFFECT_ABORT)
        return transition->effect == EFFECT_HANDLE ? "handle" : "stop";
    bool is_reserved =
        g_str_has_prefix(transition->name, "catch") || g_str_has_prefix(transition->name, "terminate");
    return is_reserved ? "step" : transition->name;
}

static void write_name(const struct pnml *pnml, const struct unfolded_transition *step)
{
    const struct instance_colours *own = own_colours(pnml, step);
    if (step->kind == STEP_CATCH) {
        write_site(pnml, "catch ", own->handler);
        write_site(pnml, " &lt;- ", step->site);
    } else if (step->kind == STEP_TERMINATE) {
        write_site(pnml, "terminate &lt;- ", step->site);
    } else {
        xml_write_text(pnml->stream, step->kind == STEP_CUT ? "cut" : plain_name(pnml, step));
        if (own->site != SITE_IN_LIBRARY)
            write_site(pnml, " ", own->site);
    }
}

static void write_arc(struct pnml *pnml, const char *source, uint32_t from, const char *target, uint32_t to)
{
    char text[128];
    char *end =
        put_number(put_number(put_number(text, "<arc id=\"a", pnml->arc_count++), source, from), target, to);
    fwrite_unlocked(text, 1, (size_t)(stpcpy(end, "\"/>\n") - text), pnml->stream);
}

static void write_transition(struct pnml *pnml, uint32_t id)
{
    const struct unfolded_transition *step = &pnml->net->transitions.items[id];
    if (pnml->net->watches && step->kind == STEP_PLAIN) {
        write_numbered(pnml, "<transition id=\"t", id, "\"/>\n");
    } else {
        write_numbered(pnml, "<transition id=\"t", id, "\"><name><text>");
        write_name(pnml, step);
        fputs_unlocked("</text></name></transition>\n", pnml->stream);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(step->inputs); i++) {
        if (step->inputs[i] != NO_ID)
            write_arc(pnml, "\" source=\"p", step->inputs[i], "\" target=\"t", id);
        if (step->outputs[i] != NO_ID)
            write_arc(pnml, "\" source=\"t", id, "\" target=\"p", step->outputs[i]);
    }
}

static void write_cuts(const struct pnml *pnml)
{
    struct map sites = {0};
    fprintf(pnml->stream,
            "<toolspecific tool=\"gimlet\" version=\"" GIMLET_VERSION
            "\">\n<unfolding depth=\"%u\" watches=\"%s\"/>\n",
            pnml->net->depth, pnml->net->watches ? "true" : "false");
    VEC_EACH (step, &pnml->net->transitions)
        if (step->kind == STEP_CUT && map_add(&sites, own_colours(pnml, step)->site)) {
            write_site(pnml, "<cut>recursion is cut at a call in ", own_colours(pnml, step)->site);
            fputs("</cut>\n", pnml->stream);
        }
    fputs("</toolspecific>\n", pnml->stream);
    map_free(&sites);
}

void net_write_pnml(const struct net_view *view, const struct net_colours *colours,
                    const struct unfolding *unfolding, FILE *stream)
{
    struct pnml pnml = {view, colours, unfolding, stream, 0};
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
          "<pnml xmlns=\"http://www.pnml.org/version-2009/grammar/pnml\">\n"
          "<net id=\"exceptions\" type=\"http://www.pnml.org/version-2009/grammar/ptnet\">\n"
          "<name><text>exceptions</text></name>\n",
          stream);
    write_cuts(&pnml);
    fputs("<page id=\"page\">\n", stream);
    for (uint32_t id = 0; id < unfolding->places.count; id++)
        write_place(&pnml, id);
    for (uint32_t id = 0; id < unfolding->transitions.count; id++)
        write_transition(&pnml, id);
    fputs("</page>\n</net>\n</pnml>\n", stream);
}

static void begin_property(const struct pnml *pnml, uint32_t number)
{
    write_numbered(pnml, "<property>\n<id>exceptions-", number, "</id>\n<description>");
}

static const char question[] = "</description>\n<formula><exists-path><finally>";
static const char property_end[] = "</finally></exists-path></formula>\n</property>\n";

static void write_marking_property(const struct pnml *pnml, uint32_t number, const char *name, uint32_t place)
{
    begin_property(pnml, number);
    fprintf(pnml->stream,
            "%s%s<integer-le><integer-constant>1</integer-constant><tokens-count><place>p%u</place>"
            "</tokens-count></integer-le>%s",
            name, question, place, property_end);
}

void net_write_properties(const struct net_colours *colours, const struct unfolding *unfolding, FILE *stream)
{
    struct pnml pnml = {NULL, colours, unfolding, stream, 0};
    struct multimap by_name = {0};
    VEC(uint64_t) names = {0};
    for (uint32_t id = 0; id < unfolding->transitions.count; id++) {
        const struct unfolded_transition *step = &unfolding->transitions.items[id];
        if (step->kind != STEP_CATCH && step->kind != STEP_TERMINATE)
            continue;
        uint64_t name =
            map_pair(step->kind == STEP_CATCH ? own_colours(&pnml, step)->handler : NO_ID, step->site);
        if (multimap_first(&by_name, name) == NO_ID)
            vec_push(&names, name);
        multimap_add(&by_name, name, id);
    }
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<property-set xmlns=\"http://mcc.lip6.fr/\">\n",
          stream);
    uint32_t number = 0;
    write_marking_property(&pnml, number++, "aborted", PLACE_ABORTED);
    write_marking_property(&pnml, number++, "cut", PLACE_CUT);
    VEC_EACH (name, &names) {
        begin_property(&pnml, number++);
        write_name(&pnml,
                   &unfolding->transitions.items[multimap_value(&by_name, multimap_first(&by_name, *name))]);
        fprintf(stream, "%s<is-fireable>", question);
        MULTIMAP_EACH (at, &by_name, *name)
            write_numbered(&pnml, "<transition>t", multimap_value(&by_name, at), "</transition>");
        fprintf(stream, "</is-fireable>%s", property_end);
    }
    fputs("</property-set>\n", stream);
    vec_free(&names);
    multimap_free(&by_name);
}
