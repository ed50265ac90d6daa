/* What every export writes on places and transitions. */
#ifndef GIMLET_NET_EXPORT_INSCRIPTION_H
#define GIMLET_NET_EXPORT_INSCRIPTION_H

#include "net/flat.h"

struct place_inscription {
    char *name; /* the different names that the templates glued here give it, as in "out/in" */
    bool is_marked;
};

/* One for each of the net's places, in order. */
struct place_inscription *place_inscriptions_new(const struct composition *all, const struct net *net);
void place_inscriptions_free(struct place_inscription *places, const struct net *net);

enum { INSCRIPTION_SIZE = 64 };

/* Both sides' guards and effects, and for a call those on the stack. Empty if there are none. */
struct transition_inscription {
    char guard[INSCRIPTION_SIZE], effect[INSCRIPTION_SIZE];
    const char *rule; /* or NULL */
};

struct transition_inscription transition_inscribe(const struct composition *all,
                                                  const struct net_transition *transition);

#endif
