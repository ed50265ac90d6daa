/* Functions and variables with static storage: where they are defined, and how they are declared. */
#include "recover/c/c.h"

#include <string.h>

#define SEVERAL NO_ID

static void note_user(const struct unit *unit, const struct gim_node *node, uint32_t user, uint32_t *users)
{
    if (node->op == OP_DECL)
        users[node->ref] = !users[node->ref] || users[node->ref] == user ? user : SEVERAL;
    for (uint32_t i = 0; i < node->operand_count; i++)
        note_user(unit, node_operand(unit, node, i), user, users);
}

static bool mentions_symbol(const struct unit *unit, const struct gim_node *node, enum gim_decl_kind kind)
{
    for (uint32_t i = 0; i < node->operand_count; i++)
        if (mentions_symbol(unit, node_operand(unit, node, i), kind))
            return true;
    return node->op == OP_DECL && unit->decls[node->ref].kind == kind;
}

/* A static local stays in its function unless inlining has spread it, an initialiser needs it, or its name
 * would hide another. */
void c_place_statics(struct c_unit *c)
{
    const struct unit *unit = c->unit;
    uint32_t count = unit_count(unit, TABLE_DECLS);
    g_autofree uint32_t *users = g_new0(uint32_t, count);
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (uint32_t id = 1; id < count; id++) {
        const struct gim_decl *decl = &unit->decls[id];
        note_user(unit, &unit->nodes[decl->value], decl->kind == DECL_FUNCTION ? id : SEVERAL, users);
        if ((decl->kind == DECL_FUNCTION || decl->kind == DECL_GLOBAL) &&
            (!decl->owner || (decl->flags & DECL_IS_PUBLIC)))
            g_hash_table_add(names, g_strdup(unit_string(unit, decl->name)));
    }
    for (uint32_t id = 1; id < unit_count(unit, TABLE_TYPES); id++)
        if (unit->types[id].kind == TYPE_ALIAS)
            g_hash_table_add(names, g_strdup(unit_string(unit, unit->types[id].name)));
    for (uint32_t id = 1; id < count; id++) {
        const struct gim_decl *decl = &unit->decls[id];
        const char *name = unit_string(unit, decl->name);
        if (decl->kind != DECL_GLOBAL || !decl->owner || (decl->flags & DECL_IS_PUBLIC) ||
            users[id] == SEVERAL)
            continue;
        uint32_t home = users[id] ? users[id] : decl->owner;
        bool is_free = !g_hash_table_contains(names, name) &&
                       g_hash_table_add(names, g_strdup_printf("%u %s", home, name));
        if (is_free || mentions_symbol(unit, &unit->nodes[decl->value], DECL_LABEL))
            c->symbols[id].home = home;
    }
}

static int compare_locations(gconstpointer left, gconstpointer right, gpointer context)
{
    const struct unit *unit = context;
    const struct gim_location *locations[] = {
        &unit->locations[unit->decls[*(const uint32_t *)left].location],
        &unit->locations[unit->decls[*(const uint32_t *)right].location]};
    uint64_t keys[2];
    for (unsigned i = 0; i < 2; i++) {
        bool is_main =
            strcmp(unit_string(unit, locations[i]->file), unit_string(unit, unit->header->source)) == 0;
        keys[i] = map_pair(is_main ? UINT32_MAX : locations[i]->file, locations[i]->line);
    }
    return (keys[0] > keys[1]) - (keys[0] < keys[1]);
}

id_vec c_defined_symbols(const struct c_unit *c)
{
    id_vec ids = {0};
    for (uint32_t id = 1; id < unit_count(c->unit, TABLE_DECLS); id++) {
        const struct gim_decl *decl = &c->unit->decls[id];
        /* The body of an inline function whose definition is elsewhere serves only for inlining. */
        bool is_elsewhere =
            decl->kind == DECL_FUNCTION && (decl->flags & DECL_IS_SHARED) && (decl->flags & DECL_IS_PUBLIC);
        bool is_defined = decl->kind == DECL_CONSTANT
                              ? c->unit->nodes[decl->value].op == OP_AGGREGATE
                              : (decl->flags & DECL_IS_DEFINED) && (decl->value || decl->kind == DECL_GLOBAL);
        if (is_defined && !is_elsewhere && !decl->origin && c->symbols[id].name)
            vec_push(&ids, id);
    }
    if (ids.count)
        g_qsort_with_data(ids.items, (gint)ids.count, sizeof *ids.items, compare_locations,
                          (gpointer)c->unit);
    return ids;
}

const char *c_specifiers(struct c_unit *c, uint32_t id)
{
    static const struct {
        unsigned flag;
        const char *text;
    } words[] = {{DECL_IS_THREAD_LOCAL, "__thread "},
                 {DECL_IS_NORETURN, "_Noreturn "},
                 {DECL_IS_WEAK, "__attribute__((weak)) "},
                 {DECL_RUNS_AT_START, "__attribute__((constructor)) "},
                 {DECL_RUNS_AT_EXIT, "__attribute__((destructor)) "}};
    const struct gim_decl *decl = &c->unit->decls[id];
    bool is_public = decl->flags & DECL_IS_PUBLIC;
    const char *text = is_public ? "" : "static ";
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if ((decl->flags & words[i].flag) && strcmp(c->symbols[id].name, "main") != 0)
            text = arena_printf(&c->arena, "%s%s", text, words[i].text);
    bool is_common =
        decl->kind == DECL_GLOBAL && (decl->flags & DECL_IS_SHARED) && (decl->flags & DECL_IS_DEFINED);
    if (is_public && (is_common || (decl->flags & DECL_IS_HIDDEN)))
        text = arena_printf(&c->arena, "%s__attribute__((%s)) ", text,
                            is_common ? "common" : "visibility(\"hidden\")");
    return text;
}

static bool has_other_symbol(const struct c_unit *c, uint32_t id)
{
    const struct gim_decl *decl = &c->unit->decls[id];
    return (decl->flags & DECL_IS_PUBLIC) &&
           strcmp(unit_string(c->unit, decl->link_name), c->symbols[id].name) != 0;
}

const char *c_variable_definition(struct c_function *f, uint32_t id)
{
    struct c_unit *c = f->c;
    const struct gim_decl *decl = &c->unit->decls[id];
    c->symbols[id].is_declared = true;
    const char *text =
        c_printf(f, "%s%s", c_specifiers(c, id), c_object_declaration(c, decl->type, c->symbols[id].name));
    const struct expr *value = lift_node(&f->routine, &c->unit->nodes[decl->value]);
    return value ? c_printf(f, "%s = %s;", text, c_initialiser(f, value, decl->type))
                 : c_printf(f, "%s;", text);
}

static void print_prototype(struct c_unit *c, uint32_t id, GString *out)
{
    const struct gim_decl *decl = &c->unit->decls[id];
    const char *name = c->symbols[id].name, *symbol = unit_string(c->unit, decl->link_name);
    bool is_external = decl->kind == DECL_GLOBAL && (decl->flags & DECL_IS_PUBLIC);
    uint32_t type = decl->type;
    g_string_append_printf(out, "%s%s%s", is_external ? "extern " : "", c_specifiers(c, id),
                           is_external ? c_declaration(c, type, name) : c_object_declaration(c, type, name));
    if (has_other_symbol(c, id)) {
        g_autofree char *escaped = g_strescape(symbol, NULL);
        g_string_append_printf(out, " __asm__(\"%s\")", escaped);
    }
    if (decl->origin)
        g_string_append_printf(out, " __attribute__((alias(\"%s\")))", c->symbols[decl->origin].name);
    if (!decl->value && strstr(symbol, "setjmp"))
        g_string_append(out, " __attribute__((returns_twice))");
    g_string_append(out, ";\n");
}

void c_print_prototypes(struct c_unit *c, GString *out)
{
    for (unsigned is_defined = 0; is_defined < 2; is_defined++)
        for (uint32_t id = 1; id < unit_count(c->unit, TABLE_DECLS); id++) {
            const struct gim_decl *decl = &c->unit->decls[id];
            bool is_needed =
                c->symbols[id].needs_prototype || (c->symbols[id].name && (decl->flags & DECL_IS_DEFINED) &&
                                                   (decl->origin || has_other_symbol(c, id)));
            if (is_needed && !(decl->flags & DECL_IS_DEFINED) == !is_defined)
                print_prototype(c, id, out);
        }
}
