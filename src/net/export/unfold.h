/* The coloured net as a place/transition net: a place for each place and each token that can be there.
 *
 * The stack needs no unfolding. A call leaves a token in its waiting place, and an exit takes it again. That
 * is exact while no net is active twice, so only recursion makes copies: one for each level of
 * net/recursion.h. */
#ifndef GIMLET_NET_EXPORT_UNFOLD_H
#define GIMLET_NET_EXPORT_UNFOLD_H

#include "net/arcs.h"
#include "net/colours.h"

/* In a net too large to name each exception's site in its token, a run chooses one exception to watch. A
 * place then holds that one's site, and tokens only say whether they carry it. */
#define SITE_WATCHED (NO_ID - 1)
#define SITE_UNWATCHED (NO_ID - 2)

struct unfolded_exception {
    struct exception exception;
    bool is_doomed;
};

enum { PLACE_START, PLACE_ABORTED, PLACE_CUT, PLACE_NOT_WATCHING, FIRST_UNFOLDED_PLACE };

struct unfolded_place {
    uint32_t context; /* NO_ID for the fixed places, and for one that holds the watched site `vertex` */
    uint32_t vertex;  /* of net/arcs.h; after those, one for each join target, and then the exits */
    uint32_t in_flight, handled; /* in `exceptions`; 0 for none */
};

enum unfolding_step_kind {
    STEP_PLAIN,
    STEP_CATCH,     /* an outcome: the handler takes an exception from `site` */
    STEP_TERMINATE, /* an outcome */
    STEP_CUT,       /* a call beyond the depth */
};

struct unfolded_transition {
    enum unfolding_step_kind kind;
    uint32_t arc; /* NO_ID for the start, and for the choice among a join's targets */
    uint32_t site;
    uint32_t inputs[3], outputs[3]; /* places, or NO_ID */
};

struct unfolding {
    struct arc_index arcs;
    VEC(struct unfolded_exception) exceptions;
    VEC(struct unfolded_place) places;
    VEC(struct unfolded_transition) transitions;
    uint32_t depth;
    bool watches;
};

void net_unfold(struct unfolding *unfolding, const struct composition *all, const struct net_colours *colours,
                uint32_t depth, bool must_watch);
void unfolding_free(struct unfolding *unfolding);

#endif
