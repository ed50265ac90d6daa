/* The records of the unit being made. It knows nothing of Clang. */
#ifndef GIMLET_EXPORT_CLANG_TABLES_H
#define GIMLET_EXPORT_CLANG_TABLES_H

#include "base/map.h"
#include "graph/format.h"

/* Of the tree below a node. */
struct node_facts {
    uint32_t size; /* saturates */
    uint16_t depth;
    bool is_constant;
    bool has_size; /* a SIZEOF or an OFFSETOF */
};

struct tables {
    struct gim_header header;
    struct gim_contents contents;
#define X(name, field, type) VEC(type) field; /* NOLINT(bugprone-macro-parentheses) */
    GIM_TABLES(X)
#undef X
    VEC(struct node_facts) facts; /* for each node */
    struct map string_ids, integer_nodes;
};

void tables_open(struct tables *out);
/* False with errno set if the file cannot be written. */
bool tables_write(struct tables *out, const char *path);

uint32_t tables_bytes(struct tables *out, const char *bytes, size_t length);
uint32_t tables_string(struct tables *out, const char *text);
uint32_t tables_integer(struct tables *out, uint32_t type, int64_t value);
uint32_t tables_node(struct tables *out, enum gim_op op, uint32_t type, uint32_t ref,
                     const uint32_t *operands, uint32_t count);

/* The last two arguments of tables_node. */
#define OPERANDS(...) (const uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)

/* Records are handed out as copies, since the tables move when they grow. */
static inline struct gim_node tables_node_at(const struct tables *out, node_id node)
{
    return out->nodes.items[node];
}

static inline uint32_t tables_operand(const struct tables *out, node_id node, uint32_t index)
{
    return out->operands.items[out->nodes.items[node].first_operand + index];
}

#endif
