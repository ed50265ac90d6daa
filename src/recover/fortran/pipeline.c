/* The passes from GIMPLE to Fortran, in order. */
#include "base/diag.h"
#include "recover/fortran/io/optimised.h"
#include "recover/fortran/optimised.h"
#include "recover/fortran/units/heading.h"
#include "recover/fortran/units/linkage.h"
#include "recover/ir/verify.h"
#include "recover/loops/guards.h"
#include "recover/passes/fold.h"
#include "recover/passes/linear.h"
#include "recover/passes/ssa.h"
#include "recover/vectors/lanes.h"

static void join_temporaries(struct fortran *f)
{
    fortran_expose_exponents(f);
    routine_join_selects(&f->routine);
    routine_split_temporaries(&f->routine);
}

/* A statement function's arguments are copied to locals that have its dummies' names. */
static bool is_statement_function_argument(const struct variable *variable)
{
    static const char *const own[] = {"iftmp.", "pstr.", "char.", "len.", "pos.", "val."};
    for (size_t i = 0; i < G_N_ELEMENTS(own); i++)
        if (g_str_has_prefix(variable->name, own[i]))
            return false;
    return !variable->is_intermediate && g_ascii_islower(*variable->name);
}

static void fold(struct fortran *f)
{
    routine_fold(&f->routine, is_statement_function_argument);
}

static void name_values(struct fortran *f)
{
    routine_name_shared_values(&f->routine);
    fortran_name_temporaries(f);
}

static void lower_vectors(struct fortran *f)
{
    routine_lower_vectors(&f->routine);
}

static void leave_ssa(struct fortran *f)
{
    routine_leave_ssa(&f->routine, false);
}

/* What is left must not be looked through, since its operands may have changed. */
static void fold_optimised(struct fortran *f)
{
    f->routine.has_distinct_objects = true;
    routine_fold(&f->routine, NULL);
    VEC_EACH (variable, &f->routine.variables)
        (*variable)->is_kept = (*variable)->is_temporary;
    routine_map(&f->routine, linear_merge_constants, &f->routine);
    routine_drop_loop_guards(&f->routine);
}

struct pass {
    const char *name;
    void (*run)(struct fortran *);
    unsigned leaves; /* the routine_property bits that hold afterwards */
};

/* Optimised code takes its declarations and the names of its loops from this many of the passes below. */
enum { DECLARING_PASSES = 7 };

static const struct pass passes[] = {
    {"prologue", fortran_keep_bounds, 0},
    {"heading", fortran_raise_heading, 0},
    {"assigns", fortran_raise_assigns, 0},
    {"temporaries", join_temporaries, 0},
    {"bounds", fortran_raise_bounds, 0},
    {"strings", fortran_raise_strings, 0},
    {"loops", fortran_raise_loops, 0},
    {"packing", fortran_skip_packing, 0},
    {"fold", fold, IS_COUNTED},
    {"reductions", fortran_raise_reductions, 0},
    {"io", fortran_raise_io, IS_COUNTED},
    {"buffers", fortran_name_buffers, 0},
    {"sections", fortran_raise_sections, 0},
    {"switches", fortran_raise_switches, 0},
    {"code", fortran_raise_code, IS_RAISED},
    {"names", name_values, IS_RAISED},
};

static const struct pass optimised_passes[] = {
    {"lanes", lower_vectors, IS_SSA},
    {"internals", fortran_separate_internals, IS_SSA},
    {"members", fortran_find_members, IS_SSA},
    {"results", fortran_prepare_returns, IS_SSA},
    {"buffers", fortran_find_buffers, IS_COUNTED | IS_SSA},
    {"fields", fortran_gather_io_fields, IS_SSA},
    {"labels", fortran_raise_labels, IS_SSA},
    {"addresses", fortran_raise_addresses, IS_COUNTED},
    {"complex", fortran_join_complex, IS_COUNTED},
    {"coalesce", leave_ssa, IS_COUNTED},
    {"fold", fold_optimised, 0},
    {"moves", fortran_raise_moves, IS_COUNTED},
    {"texts", fortran_raise_texts, IS_COUNTED},
    {"io", fortran_raise_optimised_io, IS_COUNTED},
    {"returns", fortran_raise_returns, IS_COUNTED},
    {"switches", fortran_raise_switches, 0},
    {"code", fortran_raise_code, IS_RAISED},
    {"overruns", fortran_hide_overruns, IS_RAISED},
    {"names", name_values, IS_RAISED},
};

static void list_stages(const struct pass *list, size_t count, GPtrArray *names)
{
    g_ptr_array_add(names, (gpointer) "lift");
    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(names, (gpointer)list[i].name);
}

void recover_list_fortran_stages(GPtrArray *names)
{
    list_stages(passes, G_N_ELEMENTS(passes), names);
}

void recover_list_optimised_fortran_stages(GPtrArray *names)
{
    list_stages(optimised_passes, G_N_ELEMENTS(optimised_passes), names);
}

/* Whether evaluating it when the source would not have can do no harm. */
static bool is_harmless(const struct expr *expr)
{
    if (expr->has_call || (expr->op == OP_DIVIDE && expr->type.kind == VALUE_INTEGER) ||
        expr->op == EXPR_POWER ||
        (expr->op == EXPR_INTRINSIC && g_str_has_prefix(expr->text, "MOD") &&
         expr->operands[1]->op != OP_INTEGER))
        return false;
    bool is_subscripted = expr->op == EXPR_ELEMENT || expr->op == EXPR_RANGE;
    for (uint32_t i = 0; i < expr->count; i++)
        if (expr->operands[i] &&
            (is_subscripted && i >= (expr->op == EXPR_ELEMENT) ? true : !is_harmless(expr->operands[i])))
            return false;
    return true;
}

/* Fortran may evaluate both sides of .AND. and .OR. Parts of one source statement already had that freedom.
 */
static bool may_combine(const struct block *first, const struct block *second)
{
    return is_harmless(second->condition) || (first->line == second->line && first->line);
}

void fortran_free(struct fortran *f)
{
    fortran_heading_free(f);
    fortran_areas_free(f);
    vec_free(&f->intrinsics);
    map_free(&f->do_variables);
    if (f->names)
        g_hash_table_unref(f->names);
    routine_free(&f->routine);
}

static void print_routine(struct fortran *f, GString *source)
{
    struct tree *tree = routine_structure(&f->routine, &(struct structure_rules){.may_combine = may_combine});
    /* The body goes first, since printing it may still rename a variable. */
    g_autoptr(GString) body = g_string_new(NULL);
    fortran_print_body(f, tree,
                       &(struct fortran_writer){body, f->options->is_free_form, f->options->is_free_form});
    f->routine.line = f->routine.unit->locations[f->routine.unit->decls[f->routine.decl].location].line;
    struct fortran_writer writer = {source, 0, f->options->is_free_form};
    fortran_print_declarations(f, &writer);
    g_string_append_len(source, body->str, (gssize)body->len);
    fortran_print_end(f, &writer);
}

static void run_passes(struct fortran *f, const struct pass *list, size_t count)
{
    for (size_t i = 0; i < count && !f->routine.refusal; i++) {
        list[i].run(f);
        recover_end_stage(f->options, &f->routine, list[i].name, list[i].leaves);
    }
}

static void raise_routine(struct fortran *f, const struct unit *unit, uint32_t function)
{
    bool is_ssa = unit->nodes[unit->decls[function].value].flags & NODE_IS_SSA;
    uint32_t named = is_ssa ? fortran_named_function(unit, function) : function;
    bool is_clone = fortran_is_clone(unit, function);
    uint32_t original = is_ssa && !is_clone ? fortran_original_of(unit, named) : 0;
    routine_lift(&f->routine, unit, original ? original : function, fortran_is_users_name);
    f->routine.decl = named;
    if (!is_ssa) {
        recover_end_stage(f->options, &f->routine, "lift", 0);
        run_passes(f, passes, G_N_ELEMENTS(passes));
        return;
    }
    if (is_clone) {
        fortran_raise_clone_heading(f);
    } else if (entries_master_call(unit, original)) {
        fortran_raise_heading(f);
        fortran_flatten_dummies(f);
    } else {
        run_passes(f, passes, DECLARING_PASSES);
    }
    if (f->routine.refusal)
        return;
    if (!is_clone)
        fortran_take_optimised(f, function);
    recover_end_stage(f->options, &f->routine, "lift", IS_SSA);
    run_passes(f, optimised_passes, G_N_ELEMENTS(optimised_passes));
}

static bool recover_routine(const struct unit *unit, uint32_t function, bool is_in_cycle,
                            const bool *is_shared, const struct recover_options *options, GString *source)
{
    struct fortran f = {.options = options, .is_in_cycle = is_in_cycle, .is_shared = is_shared};
    raise_routine(&f, unit, function);
    size_t start = source->len;
    if (!f.routine.refusal) {
        g_string_append(source, start ? "\n" : "");
        print_routine(&f, source);
    }
    bool is_recovered = !f.routine.refusal;
    if (!recover_hand_over(options, &f.routine, function, source->str + start) && !is_recovered) {
        const struct gim_decl *decl = &unit->decls[function];
        g_autofree char *name = g_ascii_strup(f.name ? f.name : unit_string(unit, decl->name), -1);
        g_string_truncate(source, start);
        diag_error("%s:%u: cannot recover %s as %s: it has %s",
                   unit_string(unit, unit->locations[decl->location].file), f.routine.refusal_line, name,
                   options->is_free_form ? "Fortran" : "Fortran 77", f.routine.refusal);
    }
    fortran_free(&f);
    return is_recovered;
}

static int compare_lines(gconstpointer left, gconstpointer right, gpointer context)
{
    const struct unit *unit = context;
    uint32_t a = unit->locations[unit->decls[*(const uint32_t *)left].location].line;
    uint32_t b = unit->locations[unit->decls[*(const uint32_t *)right].location].line;
    return (a > b) - (a < b);
}

bool recover_fortran(const struct unit *unit, const struct recover_options *options, GString *source)
{
    g_autofree struct gim_decl *decls = fortran_restore_originals(unit);
    struct unit restored = *unit;
    restored.decls = decls;
    unit = &restored;
    id_vec functions = {0};
    for (uint32_t id = 1; id < unit_count(unit, TABLE_DECLS); id++)
        if (unit->decls[id].kind == DECL_FUNCTION && unit->decls[id].value &&
            !fortran_is_original(unit, id) && fortran_code_of(unit, id))
            vec_push(&functions, id);
    g_qsort_with_data(functions.items, (gint)functions.count, sizeof *functions.items, compare_lines,
                      (gpointer)unit);
    bool is_whole = true;
    size_t start = source->len;
    g_autofree bool *is_in_cycle = fortran_find_recursion(unit);
    g_autofree bool *is_shared = fortran_find_shared(unit, &functions);
    VEC_EACH (function, &functions) {
        uint32_t code = fortran_code_of(unit, *function);
        is_whole &= recover_routine(unit, code, is_in_cycle[code], is_shared, options, source);
    }
    vec_free(&functions);
    is_whole &= fortran_print_block_data(unit, options, is_shared, source);
    if (is_whole && source->len == start)
        diag_warning("%s: the compiler found no program unit in it", unit_string(unit, unit->header->source));
    return is_whole;
}
