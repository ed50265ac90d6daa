/* A chain of `else if` nests as deep as it is long, so the passes over statements do not recurse. */
#include "recover/c/c.h"

c_stop_vec c_tour(struct c_node **list)
{
    c_stop_vec stops = {0}, pending = {0};
    vec_push(&pending, (struct c_stop){C_AFTER_LIST, NULL, list, NULL});
    vec_push(&pending, (struct c_stop){C_BEFORE_NODE, *list, list, NULL});
    while (pending.count) {
        struct c_stop stop = vec_pop(&pending);
        struct c_node *node = stop.node;
        if (stop.when == C_AFTER_LIST ? !*stop.list : !node)
            continue;
        vec_push(&stops, stop);
        if (stop.when != C_BEFORE_NODE)
            continue;
        vec_push(&pending, (struct c_stop){C_BEFORE_NODE, node->next, stop.list, stop.parent});
        vec_push(&pending, (struct c_stop){C_AFTER_NODE, node, stop.list, stop.parent});
        struct c_node **inner[] = {&node->otherwise, &node->body};
        for (size_t i = 0; i < G_N_ELEMENTS(inner); i++) {
            vec_push(&pending, (struct c_stop){C_AFTER_LIST, NULL, inner[i], node});
            vec_push(&pending, (struct c_stop){C_BEFORE_NODE, *inner[i], inner[i], node});
        }
    }
    vec_free(&pending);
    return stops;
}
