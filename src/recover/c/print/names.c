/* Legal, distinct names. The source's own come first, so only the compiler's and shadowed ones change. */
#include "recover/c/c.h"

#include <string.h>

bool c_is_users_name(const char *name)
{
    return *name && !strchr(name, '.');
}

static bool is_reserved(const char *name)
{
    /* Words that some dialect leaves to the program, or that the result defines. */
    static const char *const words[] = {"asm", "typeof", "inline", "restrict", "linux", "unix", "NULL", NULL};
    return g_strv_contains(words, name);
}

const char *c_legal_name(struct arena *arena, const char *name, const char *fallback)
{
    char *legal = arena_string(arena, *name ? name : fallback);
    for (char *at = legal; *at; at++)
        if (!g_ascii_isalnum(*at) && (unsigned char)*at < 0x80)
            *at = *at == '$' && c_is_users_name(name) && at == legal ? '$' : '_';
    return g_ascii_isdigit(*legal) || is_reserved(legal) ? arena_printf(arena, "_%s", legal) : legal;
}

void c_reserve_name(GHashTable *taken, const char *name)
{
    if (!g_hash_table_contains(taken, name))
        g_hash_table_insert(taken, (gpointer)name, GUINT_TO_POINTER(1));
}

const char *c_take_name(struct arena *arena, GHashTable *taken, const char *name)
{
    /* Each name keeps the last suffix that it gave out. */
    unsigned suffix = GPOINTER_TO_UINT(g_hash_table_lookup(taken, name));
    const char *free_name = name;
    while (g_hash_table_contains(taken, free_name))
        free_name = arena_printf(arena, "%s_%u", name, ++suffix);
    c_reserve_name(taken, free_name);
    g_hash_table_insert(taken, (gpointer)name, GUINT_TO_POINTER(MAX(suffix, 1)));
    return free_name;
}

bool c_is_intrinsic(const struct unit *unit, decl_id decl)
{
    const char *name = unit_string(unit, unit->decls[decl].link_name);
    return unit->decls[decl].kind == DECL_FUNCTION && !unit->decls[decl].value &&
           (g_str_has_prefix(name, "__builtin_") || g_str_has_prefix(name, "__atomic_") ||
            g_str_has_prefix(name, "__sync_"));
}

static bool is_symbol(const struct gim_decl *decl)
{
    return decl->kind == DECL_FUNCTION || decl->kind == DECL_GLOBAL || decl->kind == DECL_CONSTANT;
}

/* A definition says most, and the compiler's own idea of a library function least. */
static unsigned authority(const struct unit *unit, decl_id decl)
{
    return unit->decls[decl].flags & DECL_IS_DEFINED
               ? 2U
               : !g_str_has_prefix(unit_string(unit, unit->decls[decl].name), "__builtin_");
}

static void choose_decls(struct c_unit *c)
{
    const struct unit *unit = c->unit;
    g_autoptr(GHashTable) best = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned round = 0; round < 2; round++)
        for (uint32_t id = 1; id < unit_count(unit, TABLE_DECLS); id++) {
            c->symbols[id].chosen = id;
            if (!is_symbol(&unit->decls[id]) || !(unit->decls[id].flags & DECL_IS_PUBLIC))
                continue;
            const char *symbol = unit_string(unit, unit->decls[id].link_name);
            uint32_t known = GPOINTER_TO_UINT(g_hash_table_lookup(best, symbol));
            if (!known || authority(unit, id) > authority(unit, known))
                g_hash_table_insert(best, (gpointer)symbol, GUINT_TO_POINTER(id));
            else
                c->symbols[id].chosen = known;
        }
}

static void name_symbol(struct c_unit *c, uint32_t id)
{
    const struct gim_decl *decl = &c->unit->decls[id];
    const char *name = unit_string(c->unit, decl->name);
    if (g_str_has_prefix(name, "__builtin_"))
        name = unit_string(c->unit, decl->link_name);
    else if ((decl->flags & DECL_IS_ARTIFICIAL) && !(decl->flags & DECL_IS_PUBLIC))
        name = strcmp(name, "__func__") == 0 ? "function_name"
                                             : name + strspn(name, "_*."); /* __func__ is a keyword */
    name = c_legal_name(&c->arena, name, "constant");
    c->symbols[id].name = c->symbols[id].home ? name : c_take_name(&c->arena, c->names, name);
}

static const char *take_type_name(struct c_unit *c, const char *name)
{
    name = c_take_name(&c->arena, c->names, c_legal_name(&c->arena, name, "type"));
    g_hash_table_add(c->type_names, (gpointer)name);
    return name;
}

static void name_type(struct c_unit *c, uint32_t id)
{
    const struct gim_type *type = &c->unit->types[id];
    const char *name = unit_string(c->unit, type->name);
    if (type->kind == TYPE_ALIAS && *name) {
        c_type_state(c, id)->name = g_str_has_prefix(name, "__builtin_") ? name : take_type_name(c, name);
        const struct gim_type *target = &c->unit->types[type->target];
        bool is_tagless =
            (target->kind == TYPE_STRUCT || target->kind == TYPE_UNION || target->kind == TYPE_ENUM) &&
            !target->name;
        if (is_tagless && !type->alignment && !c_type_state(c, type->target)->named_by)
            c_type_state(c, type->target)->named_by = id;
    } else if (*name && (type->kind == TYPE_STRUCT || type->kind == TYPE_UNION || type->kind == TYPE_ENUM)) {
        c_type_state(c, id)->name = c_take_name(&c->arena, c->tags, c_legal_name(&c->arena, name, ""));
    }
    for (uint32_t i = 0; type->kind == TYPE_ENUM && i < type->member_count; i++)
        c->enumerators[type->first_member + i] =
            take_type_name(c, unit_string(c->unit, c->unit->members[type->first_member + i].name));
}

void c_name_unit(struct c_unit *c)
{
    const struct unit *unit = c->unit;
    choose_decls(c);
    for (unsigned is_private = 0; is_private < 2; is_private++)
        for (uint32_t id = 1; id < unit_count(unit, TABLE_DECLS); id++)
            if (is_symbol(&unit->decls[id]) && c->symbols[id].chosen == id &&
                ((unit->decls[id].flags & DECL_IS_PUBLIC) == 0) == is_private)
                name_symbol(c, id);
    for (uint32_t id = 1; id < unit_count(unit, TABLE_TYPES); id++)
        name_type(c, id);
}

const char *c_use_symbol(struct c_unit *c, decl_id decl)
{
    struct c_symbol *symbol = &c->symbols[c->symbols[decl].chosen];
    symbol->is_used = true;
    symbol->needs_prototype |= !symbol->is_declared && !symbol->home && !c_is_intrinsic(c->unit, decl);
    return symbol->name;
}

const char *c_label_name(struct c_function *f, decl_id decl, const char *fallback)
{
    uint32_t known = decl ? map_get(&f->labels_by_decl, decl) : NO_ID;
    if (known != NO_ID)
        return f->label_texts.items[known];
    const char *name = unit_string(f->c->unit, f->c->unit->decls[decl].name);
    map_set(&f->labels_by_decl, decl, f->label_texts.count);
    vec_push(&f->label_texts,
             c_take_name(&f->routine.arena, f->label_names, c_legal_name(&f->routine.arena, name, fallback)));
    return vec_last(&f->label_texts);
}
