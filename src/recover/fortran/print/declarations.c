/* A unit's first statement and its specification statements. */
#include "recover/fortran/print/specification.h"
#include "recover/fortran/units/heading.h"
#include "recover/fortran/units/linkage.h"

#include <inttypes.h>
#include <string.h>

/* In the order of printing. What an array's bounds may mention has its type before that array. */
enum declaration_section {
    SECTION_RESULTS,
    SECTION_SCALAR_DUMMIES,
    SECTION_COMMON,
    SECTION_ARRAY_DUMMIES,
    SECTION_LOCALS,
    SECTION_FUNCTIONS,
};

/* One name in a type statement. */
struct entity {
    enum declaration_section section;
    struct value_type type;
    const char *type_name, *declarator;
    uint32_t order; /* among the dummies; 0 for names that go by the alphabet */
};

struct declarations {
    struct fortran *f;
    struct specification *specification;
    VEC(struct entity) entities;
    text_vec externals, intrinsics;
    struct map is_declared; /* by variable id */
};

void specification_list(struct fortran *f, const char *head, const text_vec *items, text_vec *statements)
{
    GString *text = g_string_new("");
    for (uint32_t i = 0; i < items->count;) {
        g_string_printf(text, "%s %s", head, items->items[i++]);
        while (i < items->count && text->len < MOST_LIST_CHARACTERS)
            g_string_append_printf(text, ", %s", items->items[i++]);
        vec_push(statements, arena_string(&f->routine.arena, text->str));
    }
    g_string_free(text, true);
}

static const char *type_with_length(struct fortran *f, struct value_type type, int64_t length)
{
    const char *name = fortran_type_name(f, type);
    if (type.kind != VALUE_TEXT || length == 1)
        return name;
    if (f->options->is_free_form)
        return length == ASSUMED_LENGTH
                   ? "CHARACTER(LEN=*)"
                   : arena_printf(&f->routine.arena, "CHARACTER(LEN=%" PRId64 ")", length);
    if (length == ASSUMED_LENGTH)
        return "CHARACTER*(*)";
    return arena_printf(&f->routine.arena, "%s*%" PRId64, name, length);
}

static int64_t declared_length(struct fortran *f, const struct fortran_symbol *symbol)
{
    const struct expr *length = symbol->length;
    if (symbol->element.kind != VALUE_TEXT)
        return 0;
    if (length && length->op == OP_INTEGER)
        return length->integer;
    if (!length || length->op != OP_DECL || fortran_symbol(f, length->variable)->length_of != symbol)
        routine_refuse(&f->routine, "a computed length for the string %s", symbol->name);
    return ASSUMED_LENGTH;
}

static struct expr *known_bound(struct expr *declared, struct expr *in_code)
{
    if (declared)
        return declared;
    return in_code && in_code->op == OP_INTEGER ? in_code : NULL;
}

static void append_bound(struct fortran *f, struct expr *bound, GString *text)
{
    if (bound->op == OP_INTEGER)
        g_string_append_printf(text, "%" PRId64, bound->integer);
    else
        fortran_print_expr(f, fortran_value(f, bound), text);
}

/* False if some bound is not known. */
static bool append_dimensions(struct fortran *f, const struct fortran_symbol *array, GString *text)
{
    for (uint32_t i = 0; i < array->rank; i++) {
        const struct dimension *dimension = &array->dimensions[i];
        struct expr *low = known_bound(dimension->declared_low, dimension->low);
        struct expr *high = known_bound(dimension->declared_high, dimension->high);
        bool is_assumed = !dimension->high && i + 1 == array->rank;
        if (!low || (!high && !is_assumed))
            return false;
        g_string_append_c(text, i ? ',' : '(');
        if (!expr_is_integer(low, 1)) {
            append_bound(f, low, text);
            g_string_append_c(text, ':');
        }
        if (high)
            append_bound(f, high, text);
        else
            g_string_append_c(text, '*');
    }
    g_string_append_c(text, ')');
    return true;
}

static const char *declarator(struct fortran *f, const struct fortran_symbol *symbol)
{
    if (!symbol->rank)
        return symbol->name;
    GString *text = g_string_new(symbol->name);
    if (!append_dimensions(f, symbol, text)) {
        /* The shape of a dummy that is never used leaves no trace, and does not matter. */
        if (symbol->is_used)
            routine_refuse(&f->routine, "the bounds of the array %s", symbol->name);
        g_string_printf(text, "%s(*)", symbol->name);
    }
    const char *result = arena_string(&f->routine.arena, text->str);
    g_string_free(text, true);
    return result;
}

static void add_allocatable(struct declarations *all, const struct fortran_symbol *symbol)
{
    struct fortran *f = all->f;
    struct arena *arena = &f->routine.arena;
    const char *type =
        symbol->rank ? type_with_length(f, symbol->element, declared_length(f, symbol)) : "CHARACTER(:)";
    vec_push(&all->entities,
             (struct entity){SECTION_LOCALS, symbol->element, arena_printf(arena, "%s, ALLOCATABLE ::", type),
                             arena_printf(arena, "%s%s", symbol->name, symbol->rank ? "(:)" : ""), 0});
}

static void add_entity(struct declarations *all, enum declaration_section section,
                       const struct fortran_symbol *symbol, uint32_t order)
{
    struct fortran *f = all->f;
    const struct unit *unit = f->routine.unit;
    if (type_qualifiers(unit, unit->decls[symbol->variable->decl].type) & TYPE_IS_VOLATILE)
        routine_refuse(&f->routine, "the VOLATILE variable %s", symbol->name);
    if (symbol->is_allocatable) {
        add_allocatable(all, symbol);
        return;
    }
    const char *type_name = type_with_length(f, symbol->element, declared_length(f, symbol));
    vec_push(&all->entities,
             (struct entity){section, symbol->element, type_name, declarator(f, symbol), order});
}

static void declare_procedure(struct declarations *all, const struct fortran_symbol *symbol)
{
    struct fortran *f = all->f;
    const struct unit *unit = f->routine.unit;
    const struct variable *variable = symbol->variable;
    const char *link = unit_string(unit, unit->decls[variable->decl].link_name);
    if (heading_defines(f, variable))
        return;
    if (g_str_has_prefix(link, "_gfortran_specific__")) {
        vec_push(&all->intrinsics, symbol->name);
        return;
    }
    if (variable->storage == STORAGE_FUNCTION && !fortran_links_plainly(unit, variable->decl) &&
        !fortran_is_clone(unit, variable->decl))
        routine_refuse(&f->routine, "a call to '%s', which is not an external procedure of Fortran 77", link);
    vec_push(&all->externals, symbol->name);
    if (symbol->element.kind != VALUE_VOID)
        add_entity(all, SECTION_FUNCTIONS, symbol, 0);
}

/* The function's own type is in its first statement. */
static void declare_heading(struct declarations *all)
{
    struct fortran *f = all->f;
    uint32_t order = 0;
    VEC_EACH (result, &f->heading->results)
        map_add(&all->is_declared, (*result)->id);
    VEC_EACH (entry, &f->heading->entries) {
        if (f->kind == UNIT_FUNCTION && entry != f->heading->entries.items)
            vec_push(&all->entities,
                     (struct entity){SECTION_RESULTS, entry->type,
                                     type_with_length(f, entry->type, entry->length), entry->result_name, 0});
        for (uint32_t i = 0; i < entry->dummy_count; i++) {
            const struct fortran_symbol *dummy = entry->dummies[i];
            if (!map_add(&all->is_declared, dummy->variable->id))
                continue;
            if (dummy->is_procedure)
                declare_procedure(all, dummy);
            else
                add_entity(all, dummy->rank ? SECTION_ARRAY_DUMMIES : SECTION_SCALAR_DUMMIES, dummy, ++order);
        }
    }
}

static void declare_area(struct declarations *all, struct area *area)
{
    struct fortran *f = all->f;
    const struct gim_decl *decl = &f->routine.unit->decls[area->decl];
    bool is_common = storage_is_common(f->routine.unit, area->decl) || fortran_is_shared(f, area->decl);
    VEC_EACH (member, &area->members) {
        map_add(&all->is_declared, member->symbol->variable->id);
        add_entity(all, is_common ? SECTION_COMMON : SECTION_LOCALS, member->symbol, 0);
        if (!is_common && decl->kind == DECL_GLOBAL && f->kind != UNIT_PROGRAM)
            vec_push(&all->specification->saved, member->symbol->name);
    }
    if (f->routine.refusal)
        return;
    storage_lay_out(all->specification, area);
    if (!is_common || f->kind == UNIT_BLOCK_DATA)
        data_add_area(all->specification, area);
}

static void declare_local(struct declarations *all, const struct fortran_symbol *symbol)
{
    struct fortran *f = all->f;
    const struct unit *unit = f->routine.unit;
    const struct variable *variable = symbol->variable;
    const struct gim_decl *decl = &unit->decls[variable->decl];
    if (decl->flags & DECL_IS_PUBLIC)
        routine_refuse(&f->routine, "the module variable %s", symbol->name);
    else if (decl->flags & DECL_IS_THREAD_LOCAL)
        routine_refuse(&f->routine, "the THREADPRIVATE variable %s", symbol->name);
    else if (variable->storage == STORAGE_PARAMETER || decl->kind == DECL_SYNONYM)
        routine_refuse(&f->routine, "a use of the compiler's own '%s'", variable->name);
    add_entity(all, SECTION_LOCALS, symbol, 0);
    if (f->routine.refusal || (decl->kind != DECL_GLOBAL && decl->kind != DECL_CONSTANT))
        return;
    bool is_shared = fortran_is_shared(f, variable->decl);
    if (is_shared)
        vec_push(&all->specification->commons,
                 arena_printf(&f->routine.arena, "COMMON /%s/ %s", fortran_shared_name(f, variable->decl),
                              symbol->name));
    if (decl->value && (!is_shared || f->kind == UNIT_BLOCK_DATA))
        data_add_variable(all->specification, symbol, &unit->nodes[decl->value]);
    if (is_shared)
        return;
    /* An initial value lasts without SAVE for as long as it is not changed (X3.9-1978, 17.3). */
    bool may_change =
        !(decl->flags & DECL_IS_READONLY) && (symbol->rank || symbol->element.kind == VALUE_TEXT ||
                                              variable->definitions || variable->is_addressed);
    if (f->kind != UNIT_PROGRAM && (!decl->value || may_change))
        vec_push(&all->specification->saved, symbol->name);
}

static void declare_all(struct declarations *all)
{
    struct fortran *f = all->f;
    if (f->heading) {
        declare_heading(all);
        (f->areas ? areas_declare : synonyms_add_areas)(all->specification);
    }
    VEC_EACH (area, &all->specification->areas)
        declare_area(all, area);
    for (uint32_t i = 0; i < f->routine.variables.count; i++) {
        const struct fortran_symbol *symbol = f->routine.variables.items[i]->symbol;
        if (!symbol || !symbol->is_used || symbol->length_of || !map_add(&all->is_declared, i))
            continue;
        if (symbol->is_procedure)
            declare_procedure(all, symbol);
        else
            declare_local(all, symbol);
    }
    struct value_type integer = value_type_of(VALUE_INTEGER, 4);
    if (all->specification->data_index)
        vec_push(&all->entities, (struct entity){SECTION_LOCALS, integer, fortran_type_name(f, integer),
                                                 all->specification->data_index, 0});
    VEC_EACH (name, &f->intrinsics)
        vec_push(&all->intrinsics, *name);
}

static int compare_types(const struct entity *a, const struct entity *b)
{
    if (a->section != b->section)
        return a->section < b->section ? -1 : 1;
    if (a->type.kind != b->type.kind)
        return a->type.kind < b->type.kind ? -1 : 1;
    return strverscmp(a->type_name, b->type_name);
}

static int compare_entities(const void *left, const void *right)
{
    const struct entity *a = left, *b = right;
    int by_type = compare_types(a, b);
    if (by_type)
        return by_type;
    if (a->order != b->order)
        return a->order < b->order ? -1 : 1;
    return strverscmp(a->declarator, b->declarator);
}

static const char *list_head(struct fortran *f, const char *keyword)
{
    return f->options->is_free_form ? arena_printf(&f->routine.arena, "%s ::", keyword) : keyword;
}

static void add_type_statements(struct declarations *all, text_vec *statements)
{
    text_vec declarators = {0};
    vec_sort(&all->entities, compare_entities);
    VEC_EACH (entity, &all->entities) {
        vec_push(&declarators, entity->declarator);
        if (entity != &vec_last(&all->entities) && compare_types(entity, entity + 1) == 0)
            continue;
        specification_list(all->f, list_head(all->f, entity->type_name), &declarators, statements);
        declarators.count = 0;
    }
    vec_free(&declarators);
}

static int compare_names(const void *left, const void *right)
{
    return strverscmp(*(const char *const *)left, *(const char *const *)right);
}

/* Lists each name once, and frees the vector. */
static void add_name_list(struct fortran *f, const char *head, text_vec *names, text_vec *statements)
{
    uint32_t kept = 0;
    vec_sort(names, compare_names);
    for (uint32_t i = 0; i < names->count; i++)
        if (!kept || strcmp(names->items[kept - 1], names->items[i]) != 0)
            names->items[kept++] = names->items[i];
    names->count = kept;
    specification_list(f, list_head(f, head), names, statements);
    vec_free(names);
}

static void move_statements(text_vec *from, text_vec *statements)
{
    VEC_EACH (statement, from)
        vec_push(statements, *statement);
    vec_free(from);
}

static void add_namelists(struct fortran *f, text_vec *statements)
{
    for (const struct namelist *group = f->namelists; group; group = group->next) {
        text_vec names = {0};
        for (uint32_t i = 0; i < group->count; i++)
            vec_push(&names, group->members[i]->name);
        specification_list(f, arena_printf(&f->routine.arena, "NAMELIST /%s/", group->name), &names,
                           statements);
        vec_free(&names);
    }
}

void specification_print(struct specification *specification, struct fortran_writer *writer)
{
    struct fortran *f = specification->f;
    struct declarations all = {.f = f, .specification = specification};
    text_vec statements = {0};
    declare_all(&all);
    if (!f->options->is_strict)
        vec_push(&statements, "IMPLICIT NONE");
    add_type_statements(&all, &statements);
    add_name_list(f, "EXTERNAL", &all.externals, &statements);
    add_name_list(f, "INTRINSIC", &all.intrinsics, &statements);
    move_statements(&specification->parameters, &statements);
    move_statements(&specification->commons, &statements);
    specification_list(f, "EQUIVALENCE", &specification->equivalences, &statements);
    add_name_list(f, "SAVE", &specification->saved, &statements);
    add_namelists(f, &statements);
    move_statements(&specification->data, &statements);
    writer->depth = writer->is_free_form;
    VEC_EACH (statement, &statements)
        fortran_write(writer, 0, *statement);
    writer->depth = 0;

    vec_free(&statements);
    vec_free(&all.entities);
    map_free(&all.is_declared);
    vec_free(&specification->equivalences);
    VEC_EACH (area, &specification->areas)
        vec_free(&area->members);
    vec_free(&specification->areas);
    map_free(&specification->area_by_decl);
}

static void print_first_statement(struct fortran *f, struct fortran_writer *writer)
{
    const struct entry *entry = &f->heading->entries.items[0];
    GString *text = g_string_new(f->heading->is_recursive ? "RECURSIVE " : "");
    if (f->kind == UNIT_FUNCTION)
        g_string_append_printf(text, "%s FUNCTION ", type_with_length(f, entry->type, entry->length));
    else
        g_string_append(text, f->kind == UNIT_PROGRAM ? "PROGRAM " : "SUBROUTINE ");
    g_string_append(text, entry_signature(f, entry));
    /* A main program need not have a name. */
    if (f->kind != UNIT_PROGRAM || strcmp(entry->name, "MAIN__") != 0)
        fortran_write(writer, 0, text->str);
    g_string_free(text, true);
}

void fortran_print_declarations(struct fortran *f, struct fortran_writer *writer)
{
    struct specification specification = {.f = f};
    print_first_statement(f, writer);
    if (f->has_fused_operations)
        g_string_append(writer->source,
                        "!     GCC fused multiplications with additions: rounding may differ.\n");
    routine_count(&f->routine);
    entries_check_prologue(f);
    specification_print(&specification, writer);
}

void fortran_print_end(struct fortran *f, struct fortran_writer *writer)
{
    static const char *const keywords[] = {[UNIT_PROGRAM] = "PROGRAM",
                                           [UNIT_SUBROUTINE] = "SUBROUTINE",
                                           [UNIT_FUNCTION] = "FUNCTION",
                                           [UNIT_BLOCK_DATA] = "BLOCK DATA"};
    const char *name = f->heading ? f->heading->entries.items[0].name : f->name;
    if (!writer->is_free_form || !name || strcmp(name, "MAIN__") == 0)
        fortran_write(writer, 0, "END");
    else
        fortran_write(writer, 0, arena_printf(&f->routine.arena, "END %s %s", keywords[f->kind], name));
}
