#include "tables.h"

#include <stdio.h>
#include <string.h>
#include <xxhash.h>

void tables_open(struct tables *out)
{
    *out = (struct tables){0};
#define X(name, field, type) vec_push(&out->field, (type){0});
    GIM_TABLES(X)
#undef X
    vec_push(&out->facts, (struct node_facts){0});
}

uint32_t tables_bytes(struct tables *out, const char *bytes, size_t length)
{
    if (length == 0)
        return 0;
    uint64_t key = XXH3_64bits(bytes, length);
    uint32_t id = map_get(&out->string_ids, key);
    if (id != NO_ID && length < out->strings.count - id && out->strings.items[id + length] == '\0' &&
        memcmp(out->strings.items + id, bytes, length) == 0)
        return id;
    id = out->strings.count;
    vec_reserve(&out->strings, id + length + 1);
    memcpy(out->strings.items + id, bytes, length);
    out->strings.items[id + length] = '\0';
    out->strings.count += (uint32_t)length + 1;
    map_set(&out->string_ids, key, id);
    return id;
}

uint32_t tables_string(struct tables *out, const char *text)
{
    return text ? tables_bytes(out, text, strlen(text)) : 0;
}

uint32_t tables_integer(struct tables *out, uint32_t type, int64_t value)
{
    /* The key has room for 32 bits of value; larger numbers are too rare to be worth sharing. */
    bool is_shared = value >= INT32_MIN && value <= INT32_MAX;
    uint64_t key = map_pair(type, (uint32_t)value);
    node_id node = is_shared ? map_get(&out->integer_nodes, key) : NO_ID;
    if (node != NO_ID)
        return node;
    vec_push(&out->numbers, value);
    node = tables_node(out, OP_INTEGER, type, out->numbers.count - 1, NULL, 0);
    if (is_shared)
        map_set(&out->integer_nodes, key, node);
    return node;
}

uint32_t tables_node(struct tables *out, enum gim_op op, uint32_t type, uint32_t ref,
                     const uint32_t *operands, uint32_t count)
{
    struct node_facts facts = {
        .size = 1,
        .depth = 1,
        .is_constant = op != OP_DECL && op != OP_OPAQUE && op != OP_MEMORY && op != OP_ADDRESS,
        .has_size = op == OP_SIZEOF || op == OP_OFFSETOF,
    };
    vec_push(&out->nodes, (struct gim_node){.op = (uint16_t)op,
                                            .type = type,
                                            .ref = ref,
                                            .first_operand = count ? out->operands.count : 0,
                                            .operand_count = count});
    for (uint32_t i = 0; i < count; i++) {
        struct node_facts part = out->facts.items[operands[i]];
        facts.size = (uint32_t)MIN((uint64_t)facts.size + part.size, UINT32_MAX);
        facts.depth = (uint16_t)MAX(facts.depth, part.depth + 1);
        facts.is_constant &= part.is_constant;
        facts.has_size |= part.has_size;
        vec_push(&out->operands, operands[i]);
    }
    vec_push(&out->facts, facts);
    return out->nodes.count - 1;
}

static void append_padded(GString *bytes, const void *table, size_t size)
{
    static const char padding[8];
    g_string_append_len(bytes, table, (gssize)size);
    g_string_append_len(bytes, padding, (gssize)(-size % sizeof padding));
}

static void append_optional(GString *bytes, enum gim_table table, const void *records, uint32_t count,
                            size_t each)
{
    struct gim_table_header before = {table, count, count * each};
    append_padded(bytes, &before, sizeof before);
    append_padded(bytes, records, before.size);
}

bool tables_write(struct tables *out, const char *path)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    append_padded(bytes, &out->header, sizeof out->header);
#define X(name, field, type)                                                                                 \
    out->header.counts[TABLE_##name] = out->field.count;                                                     \
    append_padded(bytes, out->field.items, out->field.count * sizeof(type));
    GIM_CORE_TABLES(X)
#undef X
    append_padded(bytes, &out->contents, sizeof out->contents);
#define X(name, field, type)                                                                                 \
    append_optional(bytes, TABLE_##name, out->field.items, out->field.count, sizeof(type));
    GIM_OPTIONAL_TABLES(X)
#undef X
    memcpy(out->header.magic, GIM_MAGIC,
           sizeof out->header.magic); // NOLINT(bugprone-not-null-terminated-result)
    out->header.version = GIM_VERSION;
    out->header.size = bytes->len;
    memcpy(bytes->str, &out->header, sizeof out->header);
    size_t summed = offsetof(struct gim_header, language);
    out->header.checksum = XXH3_64bits(bytes->str + summed, bytes->len - summed);
    memcpy(bytes->str, &out->header, sizeof out->header);

    FILE *file = fopen(path, "wb");
    if (!file)
        return false;
    bool is_written = fwrite(bytes->str, 1, bytes->len, file) == bytes->len;
    return fclose(file) == 0 && is_written;
}
