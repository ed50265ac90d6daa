#include "graph/cfg.h"

#include "base/map.h"

/* Where a copy of a section goes on after an exception. */
#define UNWINDING NO_ID

/* A run of statements between region markers, nested ones included. Section 0 is the whole function. */
struct cfg_section {
    enum gim_op opener;    /* OP_TRY for a region's body */
    uint32_t start, end;   /* the positions after its opening marker and of its closing one */
    uint32_t parent, next; /* `next`: of the same region */
    uint32_t after_region;
};

/* One run through a `finally` or cleanup section. Copy 0 stands for being in none. */
struct copy {
    uint32_t parent, section, destination;
};

struct region_frame {
    uint32_t scope, handler;
};

struct builder {
    struct cfg *cfg;
    uint32_t length;
    uint32_t *section_at;
    VEC(struct cfg_section) sections;
    VEC(struct copy) copies;
    VEC(struct region_frame) frames;
    id_vec block_copies, addressed_labels;
    struct map label_positions, block_ids, copy_ids, copy_groups, frame_ids, return_positions;
};

static const struct gim_node *statement_at(const struct builder *b, uint32_t position)
{
    return node_operand(b->cfg->unit, b->cfg->statements, position);
}

static void find_sections(struct builder *b)
{
    id_vec bodies = {0};
    uint32_t current = 0;
    vec_push(&b->sections, (struct cfg_section){OP_NONE, 0, b->length, NO_ID, NO_ID, 0});
    b->section_at = g_new0(uint32_t, (size_t)b->length + 1);
    for (uint32_t at = 0; at < b->length; at++) {
        const struct gim_node *node = statement_at(b, at);
        b->section_at[at] = current;
        if (node->op == OP_LABEL) {
            map_set(&b->label_positions, node->ref, at);
            if (b->cfg->unit->decls[node->ref].flags & DECL_IS_ADDRESSED)
                vec_push(&b->addressed_labels, at);
        }
        if (op_table[node->op].role != ROLE_REGION)
            continue;
        uint32_t parent = current;
        if (node->op == OP_TRY) {
            vec_push(&bodies, b->sections.count);
        } else {
            parent = b->sections.items[current].parent;
            b->sections.items[current].end = at;
            b->sections.items[current].next = node->op == OP_END ? NO_ID : b->sections.count;
        }
        if (node->op == OP_END && bodies.count) {
            for (uint32_t part = vec_pop(&bodies); part != NO_ID; part = b->sections.items[part].next)
                b->sections.items[part].after_region = at + 1;
            current = parent;
        } else {
            current = b->sections.count;
            vec_push(&b->sections, (struct cfg_section){node->op, at + 1, 0, parent, NO_ID, 0});
        }
    }
    vec_free(&bodies);
}

/* A position past the function's length stands for the return statement at (position - length - 1). */
static uint32_t block_at(struct builder *b, uint32_t position, uint32_t copy)
{
    block_id block = map_get(&b->block_ids, map_pair(position, copy));
    if (block != NO_ID)
        return block;
    map_set(&b->block_ids, map_pair(position, copy), b->cfg->blocks.count);
    vec_push(&b->cfg->blocks, (struct cfg_block){.first = position, .scope = NO_ID, .handler = NO_ID});
    vec_push(&b->block_copies, copy);
    return b->cfg->blocks.count - 1;
}

static uint32_t copy_entry(struct builder *b, uint32_t section, uint32_t parent, uint32_t destination)
{
    uint32_t group = map_get(&b->copy_groups, map_pair(section, parent));
    if (group == NO_ID) {
        group = b->copy_groups.count;
        map_set(&b->copy_groups, map_pair(section, parent), group);
    }
    uint32_t copy = map_get(&b->copy_ids, map_pair(group, destination));
    if (copy == NO_ID) {
        copy = b->copies.count;
        map_set(&b->copy_ids, map_pair(group, destination), copy);
        vec_push(&b->copies, (struct copy){parent, section, destination});
    }
    return block_at(b, b->sections.items[section].start, copy);
}

static bool has_finally(const struct builder *b, const struct cfg_section *section)
{
    return section->opener == OP_TRY && b->sections.items[section->next].opener == OP_FINALLY;
}

/* The block that a jump arrives at: its destination, or the first `finally` on the way there. */
static uint32_t jump(struct builder *b, uint32_t from, uint32_t copy, uint32_t destination)
{
    for (; from != 0; from = b->sections.items[from].parent) {
        const struct cfg_section *section = &b->sections.items[from];
        if (destination >= section->start && destination <= section->end)
            break;
        if (has_finally(b, section))
            return copy_entry(b, section->next, copy, destination);
        if (b->copies.items[copy].section == from)
            copy = b->copies.items[copy].parent;
    }
    return block_at(b, destination, copy);
}

static uint32_t add_scope(struct builder *b, enum scope_kind kind, struct region_frame outer, uint32_t marker)
{
    node_id node = node_operand_id(b->cfg->unit, b->cfg->statements, marker);
    vec_push(&b->cfg->scopes, (struct cfg_scope){kind, outer.scope, outer.handler, node, NO_ID, 0, 0});
    return b->cfg->scopes.count - 1;
}

static void set_frame(struct builder *b, uint32_t section, uint32_t copy, struct region_frame frame)
{
    map_set(&b->frame_ids, map_pair(section, copy), b->frames.count);
    vec_push(&b->frames, frame);
}

/* Entering a region's body makes its handlers or its cleanup reachable, and gives them their frames. */
static uint32_t open_region(struct builder *b, const struct cfg_section *body, uint32_t copy,
                            struct region_frame outer)
{
    struct cfg *cfg = b->cfg;
    enum gim_op closer = b->sections.items[body->next].opener;
    if (closer == OP_ALLOW)
        return add_scope(b, SCOPE_ALLOW, outer, body->end);
    scope_id scope = add_scope(b, closer == OP_CATCH ? SCOPE_TRY : SCOPE_CLEANUP, outer, body->end);
    if (closer != OP_CATCH) {
        uint32_t entry = copy_entry(b, body->next, copy, UNWINDING);
        cfg->scopes.items[scope].entry = entry;
        uint32_t unwinding =
            add_scope(b, SCOPE_UNWINDING, (struct region_frame){scope, outer.handler}, body->end);
        set_frame(b, body->next, b->block_copies.items[entry],
                  (struct region_frame){unwinding, outer.handler});
        return scope;
    }
    cfg->scopes.items[scope].first_handler = cfg->handlers.count;
    for (uint32_t part = body->next; part != NO_ID; part = b->sections.items[part].next) {
        uint32_t start = b->sections.items[part].start;
        set_frame(b, part, copy, (struct region_frame){outer.scope, cfg->handlers.count});
        vec_push(&cfg->handlers, (struct cfg_handler){node_operand_id(cfg->unit, cfg->statements, start - 1),
                                                      scope, block_at(b, start, copy)});
        cfg->scopes.items[scope].handler_count++;
    }
    return scope;
}

static struct region_frame frame_of(struct builder *b, uint32_t section, uint32_t copy)
{
    id_vec unknown = {0}; /* pairs of section and copy, innermost first */
    while (section != 0 && map_get(&b->frame_ids, map_pair(section, copy)) == NO_ID) {
        vec_push(&unknown, copy);
        vec_push(&unknown, section);
        if (b->copies.items[copy].section == section)
            copy = b->copies.items[copy].parent;
        section = b->sections.items[section].parent;
    }
    struct region_frame frame = {NO_ID, NO_ID};
    if (section != 0)
        frame = b->frames.items[map_get(&b->frame_ids, map_pair(section, copy))];
    while (unknown.count) {
        section = vec_pop(&unknown);
        copy = vec_pop(&unknown);
        if (b->sections.items[section].opener == OP_TRY)
            frame.scope = open_region(b, &b->sections.items[section], copy, frame);
        set_frame(b, section, copy, frame);
    }
    vec_free(&unknown);
    return frame;
}

/* 1 or 0 for a comparison of two integer constants, as in `while (true)`; else -1. */
static int constant_condition(const struct unit *unit, const struct gim_node *condition)
{
    const struct gim_node *left = node_operand(unit, condition, 0);
    const struct gim_node *right = node_operand(unit, condition, 1);
    if (left->op != OP_INTEGER || right->op != OP_INTEGER ||
        (condition->op != OP_EQUAL && condition->op != OP_NOT_EQUAL))
        return -1;
    return (node_integer(unit, left) == node_integer(unit, right)) == (condition->op == OP_EQUAL);
}

static void add_jump(struct builder *b, uint32_t at, uint32_t copy, uint32_t destination)
{
    vec_push(&b->cfg->successors, jump(b, b->section_at[at], copy, destination));
}

static void add_targets(struct builder *b, uint32_t at, uint32_t copy, uint32_t first, uint32_t end)
{
    for (uint32_t i = first; i < end; i++)
        add_jump(b, at, copy,
                 map_get(&b->label_positions, node_operand(b->cfg->unit, statement_at(b, at), i)->ref));
}

static enum block_end end_with_return(struct builder *b, uint32_t at, uint32_t copy)
{
    uint32_t section = b->section_at[at];
    while (section != 0 && !has_finally(b, &b->sections.items[section]))
        section = b->sections.items[section].parent;
    if (section == 0)
        return END_RETURN;
    /* Returns of the same value share the copies on their way out. */
    uint32_t value = node_operand_id(b->cfg->unit, statement_at(b, at), 0);
    if (map_get(&b->return_positions, value) == NO_ID)
        map_set(&b->return_positions, value, at);
    add_jump(b, at, copy, b->length + 1 + map_get(&b->return_positions, value));
    return END_GOTO;
}

static enum block_end end_with_section(struct builder *b, uint32_t at, uint32_t copy)
{
    uint32_t section = b->section_at[at];
    if (section == 0)
        return END_RETURN;
    struct copy run = b->copies.items[copy];
    if (run.section == section && run.destination == UNWINDING)
        return END_RESUME;
    add_jump(b, at, copy, run.section == section ? run.destination : b->sections.items[section].after_region);
    return END_GOTO;
}

static enum block_end end_with(struct builder *b, uint32_t at, uint32_t copy)
{
    const struct gim_node *node = statement_at(b, at);
    switch (node->op) {
    case OP_LABEL: add_jump(b, at, copy, at); return END_GOTO;
    case OP_TRY: add_jump(b, at, copy, at + 1); return END_GOTO;
    case OP_GOTO: add_jump(b, at, copy, map_get(&b->label_positions, node->ref)); return END_GOTO;
    case OP_IF: {
        int known = constant_condition(b->cfg->unit, node_operand(b->cfg->unit, node, 0));
        add_targets(b, at, copy, known == 0 ? 2 : 1, known == 1 ? 2 : 3);
        return known < 0 ? END_IF : END_GOTO;
    }
    case OP_SWITCH: add_targets(b, at, copy, 1, node->operand_count); return END_SWITCH;
    case OP_GOTO_ADDRESS:
        VEC_EACH (label, &b->addressed_labels)
            add_jump(b, at, copy, *label);
        return END_JUMP;
    case OP_OPAQUE_STATEMENT:
        add_jump(b, at, copy, at + 1);
        add_targets(b, at, copy, 0, node->operand_count);
        return END_JUMP;
    case OP_RETURN: return end_with_return(b, at, copy);
    default: return end_with_section(b, at, copy);
    }
}

static bool is_straight(const struct gim_node *node)
{
    return node->op == OP_ASSIGN || node->op == OP_CALL ||
           (node->op == OP_OPAQUE_STATEMENT && !node->operand_count);
}

static void fill_block(struct builder *b, uint32_t id)
{
    struct cfg *cfg = b->cfg;
    struct cfg_block block = cfg->blocks.items[id];
    uint32_t copy = b->block_copies.items[id];
    if (block.first > b->length) {
        block.terminator = node_operand_id(cfg->unit, cfg->statements, block.first - b->length - 1);
        block.end = END_RETURN;
        cfg->blocks.items[id] = block;
        return;
    }
    struct region_frame frame = frame_of(b, b->section_at[block.first], copy);
    block.scope = frame.scope;
    block.handler = frame.handler;
    if (statement_at(b, block.first)->op == OP_LABEL)
        block.label = statement_at(b, block.first++)->ref;
    uint32_t at = block.first;
    bool stops = false;
    for (; !stops && is_straight(statement_at(b, at)); at++)
        stops = statement_at(b, at)->flags & NODE_IS_NORETURN;
    block.count = at - block.first;
    block.first_successor = cfg->successors.count;
    block.end = stops ? END_STOP : end_with(b, at, copy);
    block.successor_count = cfg->successors.count - block.first_successor;
    const struct gim_node *last = statement_at(b, at);
    if (!stops && op_table[last->op].role == ROLE_STATEMENT && last->op != OP_LABEL)
        block.terminator = node_operand_id(cfg->unit, cfg->statements, at);
    cfg->blocks.items[id] = block;
}

void cfg_build(struct cfg *cfg, const struct unit *unit, uint32_t function)
{
    *cfg = (struct cfg){.unit = unit, .statements = function_part(unit, function, FUNCTION_STATEMENTS)};
    struct builder b = {.cfg = cfg, .length = cfg->statements->operand_count};
    vec_push(&b.copies, (struct copy){0, NO_ID, 0});
    find_sections(&b);
    block_at(&b, 0, 0);
    for (block_id block = 0; block < cfg->blocks.count; block++)
        fill_block(&b, block);

    g_free(b.section_at);
    vec_free(&b.sections);
    vec_free(&b.copies);
    vec_free(&b.frames);
    vec_free(&b.block_copies);
    vec_free(&b.addressed_labels);
    struct map *maps[] = {&b.label_positions, &b.block_ids, &b.copy_ids,
                          &b.copy_groups,     &b.frame_ids, &b.return_positions};
    for (size_t i = 0; i < G_N_ELEMENTS(maps); i++)
        map_free(maps[i]);
}

void cfg_free(struct cfg *cfg)
{
    vec_free(&cfg->blocks);
    vec_free(&cfg->scopes);
    vec_free(&cfg->handlers);
    vec_free(&cfg->successors);
}
