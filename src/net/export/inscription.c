#include "net/export/inscription.h"

#include "net/export/words.h"

#include <string.h>

static void add_name(struct place_inscription *place, const char *name)
{
    g_auto(GStrv) known = g_strsplit(place->name, "/", 0);
    if (g_strv_contains((const char *const *)known, name))
        return;
    g_autofree char *before = place->name;
    place->name = g_strconcat(before, *before ? "/" : "", name, NULL);
}

struct place_inscription *place_inscriptions_new(const struct composition *all, const struct net *net)
{
    struct place_inscription *places = g_new0(struct place_inscription, net->place_count);
    for (uint32_t i = 0; i < net->place_count; i++)
        places[i].name = g_strdup("");
    for (uint32_t i = 0; i < net->instance_count; i++) {
        const struct net_instance *instance = &all->instances.items[net->first_instance + i];
        for (uint32_t own = 0; own < instance->template->places.count; own++) {
            const struct template_place *part = &instance->template->places.items[own];
            struct place_inscription *place =
                &places[instance_place(all, instance, (uint8_t)own) - net->first_place];
            add_name(place, part->name);
            place->is_marked |= part->is_marked;
        }
    }
    return places;
}

void place_inscriptions_free(struct place_inscription *places, const struct net *net)
{
    for (uint32_t i = 0; i < net->place_count; i++)
        g_free(places[i].name);
    g_free(places);
}

static void add_term(char *terms, const char *separator, const char *term)
{
    if (!term)
        return;
    g_strlcat(terms, *terms ? separator : "", INSCRIPTION_SIZE);
    g_strlcat(terms, term, INSCRIPTION_SIZE);
}

/* rp is the stack with this call's return address on top, so only this call's copy of an exit can fire. */
static void inscribe_call(struct transition_inscription *inscription, enum net_label label)
{
    if (label == LABEL_ENTER) {
        add_term(inscription->effect, "; ", "sp = cs; rp = push(cs); cs = rp");
    } else {
        add_term(inscription->guard, " && ", "cs == rp");
        add_term(inscription->effect, "; ", "cs = sp");
    }
}

struct transition_inscription transition_inscribe(const struct composition *all,
                                                  const struct net_transition *transition)
{
    struct transition_inscription inscription = {0};
    if (transition->side_count == 2 && !side_join(all, &transition->sides[0])->is_symmetric)
        inscribe_call(&inscription, transition->sides[0].transition->label);
    for (uint32_t i = 0; i < transition->side_count; i++) {
        const struct template_transition *side = transition->sides[i].transition;
        add_term(inscription.guard, " && ", net_guard_words[side->guard]);
        add_term(inscription.effect, "; ", net_effect_words[side->effect]);
        if (!inscription.rule)
            inscription.rule = side->rule;
    }
    return inscription;
}
