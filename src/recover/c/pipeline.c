/* The passes from GIMPLE to C, in order, and the parts of the translation unit. */
#include "base/diag.h"
#include "recover/c/c.h"
#include "recover/ir/verify.h"
#include "recover/loops/induction.h"
#include "recover/passes/internal_calls.h"
#include "recover/passes/ssa.h"
#include "recover/vectors/lanes.h"

#include <string.h>

static void lower_vectors(struct c_function *f)
{
    routine_lower_vectors(&f->routine);
}

static void separate_comparisons(struct c_function *f)
{
    if (f->routine.is_ssa)
        routine_separate_comparisons(&f->routine);
}

static void leave_ssa(struct c_function *f)
{
    if (!f->routine.is_ssa)
        return;
    routine_raise_induction(&f->routine);
    routine_leave_ssa(&f->routine, true);
}

static const struct {
    const char *name;
    void (*run)(struct c_function *);
    unsigned leaves; /* the routine_property bits that hold afterwards, if it came in SSA form */
} passes[] = {
    {"lanes", lower_vectors, IS_SSA},
    {"internals", separate_comparisons, IS_SSA},
    {"effects", c_mark_effects, IS_SSA},
    {"arrays", c_flatten_arrays, IS_SSA},
    {"pairs", c_split_pairs, IS_SSA},
    {"ssa", leave_ssa, IS_COUNTED},
    {"returns", c_split_returns, 0},
    {"fold", c_fold, 0},
    {"initialisers", c_raise_initialisers, 0},
    {"increments", c_raise_increments, 0},
    {"jumps", c_expose_jumps, 0},
};

void recover_list_c_stages(GPtrArray *names)
{
    g_ptr_array_add(names, (gpointer) "lift");
    for (size_t i = 0; i < G_N_ELEMENTS(passes); i++)
        g_ptr_array_add(names, (gpointer)passes[i].name);
}

static void end_stage(struct c_function *f, const char *stage, unsigned properties)
{
    recover_end_stage(f->c->options, &f->routine, stage, f->routine.is_ssa ? properties : 0);
}

static bool may_combine(const struct block *first, const struct block *second)
{
    (void)first;
    VEC_EACH (statement, &second->statements)
        if ((*statement)->kind == STATEMENT_KEYWORD || c_variable_array_size(*statement))
            return false;
    return true;
}

static struct expr *whole_condition(struct routine *routine, const struct block *block)
{
    struct expr *condition = block->condition;
    for (uint32_t i = block->statements.count; i-- > 0;)
        condition = c_after_statement(routine, block->statements.items[i], condition);
    return condition;
}

static void write_function(struct c_function *f, const id_vec *statics, GString *out)
{
    end_stage(f, "lift", IS_SSA);
    for (size_t i = 0; i < G_N_ELEMENTS(passes) && !f->routine.refusal; i++) {
        passes[i].run(f);
        end_stage(f, passes[i].name, passes[i].leaves);
    }
    if (f->routine.refusal)
        return;
    routine_count(&f->routine);
    const struct structure_rules rules = {
        .may_combine = may_combine, .whole_condition = whole_condition, .tests_at_bottom = true};
    struct c_node *body = c_shape(f, routine_structure(&f->routine, &rules));
    c_place_locals(f, body, statics);
    f->c->symbols[f->routine.decl].is_declared = true;
    c_print_function(f, body, statics, out);
}

static bool recover_symbol(struct c_unit *c, uint32_t id, const id_vec *statics, GString *out)
{
    const struct gim_decl *decl = &c->unit->decls[id];
    struct c_function f = {
        .c = c, .types = &c->types, .label_names = g_hash_table_new(g_str_hash, g_str_equal)};
    c->routine = &f.routine;
    size_t start = out->len;
    if (decl->kind == DECL_FUNCTION) {
        routine_lift(&f.routine, c->unit, id, c_is_users_name);
        g_string_append_c(out, '\n');
        write_function(&f, statics, out);
    } else {
        f.routine = (struct routine){.unit = c->unit, .line = c->unit->locations[decl->location].line};
        g_string_append_printf(out, "%s\n", c_variable_definition(&f, id));
    }
    bool is_recovered = !f.routine.refusal;
    bool is_taken =
        decl->kind == DECL_FUNCTION && recover_hand_over(c->options, &f.routine, id, out->str + start);
    if (!is_recovered) {
        g_string_truncate(out, start);
        c->symbols[id].is_declared = false;
    }
    if (!is_recovered && !is_taken) {
        diag_error("%s:%u: cannot recover %s as C: it has %s",
                   unit_string(c->unit, c->unit->locations[decl->location].file), f.routine.refusal_line,
                   unit_string(c->unit, decl->name), f.routine.refusal);
    }
    g_hash_table_unref(f.label_names);
    map_free(&f.labels_by_decl);
    vec_free(&f.label_texts);
    routine_free(&f.routine);
    return is_recovered;
}

static bool recover_symbols(struct c_unit *c, GString *variables, GString *functions)
{
    id_vec defined = c_defined_symbols(c), statics = {0};
    struct multimap statics_of = {0};
    bool is_whole = true;
    VEC_EACH (id, &defined) {
        if (c->symbols[*id].home)
            multimap_add(&statics_of, c->symbols[*id].home, *id);
        else if (c->unit->decls[*id].kind != DECL_FUNCTION)
            is_whole &= recover_symbol(c, *id, NULL, variables);
    }
    VEC_EACH (id, &defined) {
        statics.count = 0;
        MULTIMAP_EACH (at, &statics_of, *id)
            vec_push(&statics, multimap_value(&statics_of, at));
        if (c->unit->decls[*id].kind == DECL_FUNCTION)
            is_whole &= recover_symbol(c, *id, &statics, functions);
    }
    multimap_free(&statics_of);
    vec_free(&statics);
    vec_free(&defined);
    return is_whole;
}

static bool recover_prototypes(struct c_unit *c, GString *out)
{
    struct routine refusals = {.unit = c->unit};
    c->routine = &refusals;
    c_print_prototypes(c, out);
    c_announce_undefined(c);
    bool is_whole =
        !refusals.refusal || diag_error("%s: cannot recover its declarations as C: one has %s",
                                        unit_string(c->unit, c->unit->header->source), refusals.refusal);
    routine_free(&refusals);
    return is_whole;
}

static void add_section(GString *source, char *text)
{
    text += strspn(text, "\n");
    if (*g_strchomp(text))
        g_string_append_printf(source, "%s%s\n", source->len ? "\n" : "", text);
}

bool recover_c(const struct unit *unit, const struct recover_options *options, GString *source)
{
    g_autoptr(GString) announcements = g_string_new(NULL), definitions = g_string_new(NULL);
    g_autoptr(GString) prototypes = g_string_new(NULL), variables = g_string_new(NULL),
                       functions = g_string_new(NULL);
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal),
                          tags = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) type_names = g_hash_table_new(g_str_hash, g_str_equal);
    struct c_unit c = {.options = options,
                       .is_optimised = unit->header->stage != 0,
                       .names = names,
                       .tags = tags,
                       .type_names = type_names,
                       .announcements = announcements,
                       .definitions = definitions};
    c_type_table_init(&c.types, unit);
    c.unit = &c.types.unit;
    c.symbols = arena_new(&c.arena, struct c_symbol, unit_count(unit, TABLE_DECLS));
    c.enumerators = arena_new(&c.arena, const char *, unit_count(unit, TABLE_MEMBERS));
    c_place_statics(&c);
    c_name_unit(&c);
    bool is_whole = recover_symbols(&c, variables, functions);
    is_whole &= recover_prototypes(&c, prototypes);

    if (c.uses_null)
        g_string_prepend(announcements,
                         announcements->len ? "#define NULL ((void *)0)\n\n" : "#define NULL ((void *)0)\n");
    GString *const sections[] = {announcements, definitions, prototypes, variables, functions};
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
        add_section(source, sections[i]->str);
    vec_free(&c.type_states);
    c_type_table_free(&c.types);
    arena_free(&c.arena);
    return is_whole;
}
