/* Variables as Fortran declares them, and their names. */
#include "recover/fortran/units/heading.h"
#include "recover/fortran/values/raise.h"
#include "recover/vectors/lanes.h"

#include <string.h>

bool fortran_is_users_name(const char *name)
{
    return g_str_has_prefix(name, "__result") || (g_ascii_isalpha(*name) && !strchr(name, '.'));
}

static const char *upper_case(struct fortran *f, const char *name)
{
    g_autofree char *upper = g_ascii_strup(name, -1);
    return arena_string(&f->routine.arena, upper);
}

/* The optimiser calls the parts of Z by the names Z$real and Z$imag, and an array's elements W$0 and so on.
 */
static const char *legal_name(struct fortran *f, const char *name)
{
    const char *part = strrchr(name, '$');
    bool is_part = part && (strcmp(part, "$real") == 0 || strcmp(part, "$imag") == 0);
    char *own = is_part ? arena_printf(&f->routine.arena, "%.*s_%.2s", (int)(part - name), name, part + 1)
                        : arena_string(&f->routine.arena, name);
    return upper_case(f, f->routine.is_ssa ? g_strdelimit(own, "$", '_') : own);
}

static bool is_string_type(const struct unit *unit, const struct gim_type *type)
{
    return type->kind == TYPE_ARRAY && (type->flags & TYPE_IS_CHARACTER) &&
           is_character_type(unit, type->target);
}

static struct expr *lift_bound(struct fortran *f, uint32_t node)
{
    return lift_node(&f->routine, &f->routine.unit->nodes[node]);
}

static void add_dimension(struct fortran *f, struct fortran_symbol *symbol, struct expr *low,
                          struct expr *high)
{
    struct routine *routine = &f->routine;
    struct value_type index = value_type_of(VALUE_INTEGER, 8);
    if (!symbol->dimensions)
        symbol->dimensions = arena_new(&routine->arena, struct dimension, MOST_DIMENSIONS);
    struct dimension *dimension = &symbol->dimensions[symbol->rank++];
    low = low ? low : expr_integer(routine, index, 1);
    *dimension = (struct dimension){low, high, NULL, low, high};
    const struct dimension *inner = symbol->rank > 1 ? dimension - 1 : NULL;
    if (!inner)
        dimension->stride = expr_integer(routine, index, 1);
    else if (inner->stride && inner->high && inner->low->op == OP_INTEGER && inner->high->op == OP_INTEGER)
        dimension->stride = expr_integer(
            routine, index, inner->stride->integer * MAX(inner->high->integer - inner->low->integer + 1, 0));
}

static uint32_t read_dimensions(struct fortran *f, struct fortran_symbol *symbol, uint32_t id)
{
    const struct unit *unit = f->routine.unit;
    const struct gim_type *flat = &unit->types[id];
    if (flat->kind != TYPE_ARRAY || is_string_type(unit, flat))
        return id;
    if (flat->shape) {
        for (const struct gim_type *level = type_resolved(unit, flat->shape);
             level->kind == TYPE_ARRAY && !is_string_type(unit, level) && symbol->rank < MOST_DIMENSIONS;
             level = type_resolved(unit, level->target))
            add_dimension(f, symbol, lift_bound(f, level->low), lift_bound(f, level->high));
    } else {
        /* The compiler works out no shape for an array that the routine never mentions. */
        const struct gim_node *last = &unit->nodes[flat->high];
        add_dimension(f, symbol, NULL,
                      last->op == OP_INTEGER
                          ? expr_integer(&f->routine, DEFAULT_INTEGER, node_integer(unit, last) + 1)
                          : NULL);
    }
    return type_resolved_id(unit, flat->target);
}

void symbol_read_type(struct fortran *f, struct fortran_symbol *symbol, type_id type)
{
    const struct unit *unit = f->routine.unit;
    symbol->rank = 0;
    type = type_resolved_id(unit, type);
    if (symbol->variable->storage == STORAGE_PARAMETER && type_pointee(unit, type)) {
        symbol->is_indirect = true;
        type = type_pointee(unit, type);
    }
    if (unit->types[type].kind == TYPE_FUNCTION) {
        symbol->is_procedure = true;
        symbol->element = lift_type(unit, unit->types[type].target);
        /* Until a call tells, this may as well be a subroutine, to which gfortran often gives that type. */
        if (symbol->element.kind == VALUE_INTEGER)
            symbol->element = value_type_of(VALUE_VOID, 0);
        return;
    }
    type = read_dimensions(f, symbol, type);
    symbol->element = lift_type(unit, type);
    uint32_t lanes = lanes_in(unit, symbol->element);
    if (lanes) {
        add_dimension(f, symbol, expr_integer(&f->routine, DEFAULT_INTEGER, 0),
                      expr_integer(&f->routine, DEFAULT_INTEGER, lanes - 1));
        symbol->element = lane_type(unit, symbol->element);
        type = symbol->element.id;
    }
    if (is_string_type(unit, &unit->types[type]) || is_character_type(unit, type)) {
        symbol->element = TEXT_TYPE;
        symbol->length = is_character_type(unit, type) ? expr_integer(&f->routine, DEFAULT_INTEGER, 1)
                                                       : lift_bound(f, unit->types[type].high);
    } else if (symbol->element.kind == VALUE_UNSIGNED && symbol->variable->is_temporary) {
        symbol->element = signed_type(symbol->element);
    }
}

/* The hidden length of `s` is the parameter `_s`, and that of a function's result `.__result`. */
static void link_length(struct fortran *f, struct fortran_symbol *symbol)
{
    const char *name = symbol->variable->name;
    VEC_EACH (parameter, &f->routine.parameters)
        if ((*name == '_' || *name == '.') && strcmp((*parameter)->name, name + 1) == 0 &&
            (*parameter)->type.kind == VALUE_POINTER)
            symbol->length_of = fortran_symbol(f, *parameter);
}

static const char *procedure_name(struct fortran *f, const struct gim_decl *decl)
{
    static const char prefix[] = "_gfortran_specific__";
    static const char *const specifics[][2] = {
        {"abs_i4", "IABS"},     {"dim_i4", "IDIM"},     {"sign_i4", "ISIGN"},  {"mod_r4", "AMOD"},
        {"log_r4", "ALOG"},     {"log10_r4", "ALOG10"}, {"aint_r8", "DINT"},   {"anint_r8", "DNINT"},
        {"nint_4_8", "IDNINT"}, {"conjg_4", "CONJG"},   {"conjg_8", "DCONJG"}, {"aimag_c4", "AIMAG"},
        {"aimag_c8", "DIMAG"},  {"dprod_r8", "DPROD"}};
    const char *symbol = unit_string(f->routine.unit, decl->link_name);
    if (!g_str_has_prefix(symbol, prefix))
        return upper_case(f, unit_string(f->routine.unit, decl->name));
    symbol += strlen(prefix);
    for (size_t i = 0; i < G_N_ELEMENTS(specifics); i++)
        if (strcmp(symbol, specifics[i][0]) == 0)
            return specifics[i][1];
    const char *kind = symbol + strcspn(symbol, "_");
    const char *letter = strcmp(kind, "_r8") == 0   ? "D"
                         : strcmp(kind, "_c4") == 0 ? "C"
                         : strcmp(kind, "_c8") == 0 ? "CD"
                                                    : "";
    return upper_case(f, arena_printf(&f->routine.arena, "%s%.*s", letter, (int)(kind - symbol), symbol));
}

struct fortran_symbol *fortran_symbol(struct fortran *f, struct variable *variable)
{
    if (variable->symbol)
        return variable->symbol;
    struct fortran_symbol *symbol = arena_new(&f->routine.arena, struct fortran_symbol, 1);
    variable->symbol = symbol;
    symbol->variable = variable;
    symbol->element = variable->type;
    symbol->name = variable->storage == STORAGE_FUNCTION
                       ? procedure_name(f, &f->routine.unit->decls[variable->decl])
                       : legal_name(f, variable->name);
    if (variable->type.id)
        symbol_read_type(f, symbol, variable->type.id);
    if (variable->storage == STORAGE_PARAMETER && value_is_integral(variable->type))
        link_length(f, symbol);
    return symbol;
}

static bool is_named_by_user(const struct variable *variable)
{
    const char *name = variable->name;
    return !variable->is_temporary &&
           (variable->storage == STORAGE_FUNCTION ? *name != '_' && g_str_has_suffix(name, "_")
                                                  : fortran_is_users_name(name));
}

static const char *unused_name(struct fortran *f, const char *stem, uint32_t *number);

/* Inlining brings in variables whose names are taken. A procedure, or else the first variable, keeps its
 * name. */
static void rename_inlined(struct fortran *f)
{
    for (uint32_t id = 0; id < f->routine.variables.count; id++) {
        struct variable *variable = f->routine.variables.items[id];
        struct fortran_symbol *symbol = variable->symbol;
        uint32_t number = 0;
        if (symbol && is_named_by_user(variable) && variable->storage != STORAGE_FUNCTION &&
            !g_str_has_prefix(variable->name, "__result") &&
            g_hash_table_lookup(f->names, symbol->name) != symbol &&
            !(f->heading && f->heading->results.count && f->heading->results.items[0] == variable))
            symbol->name = unused_name(f, symbol->name, &number);
    }
}

/* A table of the names in use, made when first needed. */
static GHashTable *names_in_use(struct fortran *f)
{
    if (f->names)
        return f->names;
    f->names = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_insert(f->names, (char *)f->name, NULL);
    for (uint32_t id = 0; id < f->routine.variables.count; id++)
        if (is_named_by_user(f->routine.variables.items[id])) {
            struct fortran_symbol *symbol = fortran_symbol(f, f->routine.variables.items[id]);
            if (!f->routine.is_ssa || symbol->variable->storage == STORAGE_FUNCTION ||
                !g_hash_table_lookup(f->names, symbol->name))
                g_hash_table_insert(f->names, (char *)symbol->name, symbol);
        }
    if (f->heading)
        VEC_EACH (entry, &f->heading->entries) {
            g_hash_table_insert(f->names, (char *)entry->name, NULL);
            if (entry->result_name)
                g_hash_table_insert(f->names, (char *)entry->result_name, NULL);
        }
    if (f->routine.is_ssa)
        rename_inlined(f);
    return f->names;
}

static const char *unused_name(struct fortran *f, const char *stem, uint32_t *number)
{
    const char *name;
    do
        name = arena_printf(&f->routine.arena, "%s%u", stem, ++*number);
    while (g_hash_table_contains(names_in_use(f), name));
    g_hash_table_insert(f->names, (char *)name, NULL);
    return name;
}

static const char *specific_name(const char *generic, struct value_type argument)
{
    /* For INTEGER, REAL and DOUBLE PRECISION arguments. */
    static const char *const specifics[][4] = {
        {"ABS", "IABS", NULL, "DABS"},     {"MAX", "MAX0", "AMAX1", "DMAX1"},
        {"MIN", "MIN0", "AMIN1", "DMIN1"}, {"MOD", NULL, "AMOD", "DMOD"},
        {"SIGN", "ISIGN", NULL, "DSIGN"},  {"DIM", "IDIM", NULL, "DDIM"},
        {"LOG", NULL, "ALOG", "DLOG"},     {"LOG10", NULL, "ALOG10", "DLOG10"},
        {"INT", NULL, "IFIX", "IDINT"},    {"REAL", "FLOAT", NULL, "SNGL"},
        {"NINT", NULL, NULL, "IDNINT"},    {"SQRT", NULL, NULL, "DSQRT"},
        {"EXP", NULL, NULL, "DEXP"},       {"SIN", NULL, NULL, "DSIN"},
        {"COS", NULL, NULL, "DCOS"},       {"TAN", NULL, NULL, "DTAN"},
        {"ATAN", NULL, NULL, "DATAN"},     {"AINT", NULL, NULL, "DINT"}};
    unsigned column = argument.kind == VALUE_INTEGER && argument.bytes == 4 ? 1
                      : argument.kind == VALUE_REAL && argument.bytes <= 8  ? 1 + argument.bytes / 4
                                                                            : 0;
    for (size_t i = 0; column && i < G_N_ELEMENTS(specifics); i++)
        if (strcmp(specifics[i][0], generic) == 0)
            return specifics[i][column];
    return NULL;
}

const char *symbols_make_way(struct fortran *f, const char *intrinsic, struct value_type argument)
{
    gpointer found;
    if (!g_hash_table_lookup_extended(names_in_use(f), intrinsic, NULL, &found))
        return intrinsic;
    const char *specific = specific_name(intrinsic, argument);
    if (specific && !g_hash_table_contains(f->names, specific))
        return specific;
    struct fortran_symbol *holder = found;
    if (!holder || holder->variable->storage == STORAGE_FUNCTION || strcmp(intrinsic, f->name) == 0) {
        routine_refuse(&f->routine,
                       "an operation that needs the intrinsic %s, while a procedure has that name",
                       intrinsic);
        return intrinsic;
    }
    uint32_t number = 0;
    g_hash_table_remove(f->names, intrinsic);
    holder->name = unused_name(f, intrinsic, &number);
    return intrinsic;
}

/* What a temporary of optimised code is called after: the variable that it is a version of, that it stands in
 * for while a loop runs, or that it is loaded from. NULL if there is none. */
static const char *namesake(struct fortran *f, const struct variable *variable)
{
    const char *name = variable->origin ? variable->origin->name : variable->name;
    const struct statement *definition = variable->definition;
    const struct variable *source =
        definition && definition->kind == STATEMENT_ASSIGN && is_designator(definition->value)
            ? expr_root(definition->value)
            : NULL;
    if (variable->origin && !variable->origin->is_temporary)
        name = g_str_has_prefix(name, "__result_") ? name + strlen("__result_") : name;
    else if (strstr(name, "_lsm") && g_ascii_isalpha(*name) && !g_str_has_prefix(name, "D_"))
        name = arena_printf(&f->routine.arena, "%.*s", (int)strcspn(name, "_"), name);
    else if (source && !source->is_temporary && definition->value->type.kind == variable->type.kind)
        name = fortran_symbol(f, (struct variable *)source)->name;
    else
        name = definition && definition->kind == STATEMENT_COUNT ? "I" : "";
    bool is_legal = g_ascii_isalpha(*name) && !strchr(name, '.') && strlen(name) < 28;
    /* X1 and a 1 would read as X11. */
    return is_legal ? legal_name(f, arena_printf(&f->routine.arena, "%s%s", name,
                                                 g_ascii_isdigit(name[strlen(name) - 1]) ? "_" : ""))
                    : NULL;
}

void fortran_name_temporaries(struct fortran *f)
{
    static const char *const stems[] = {
        [VALUE_LOGICAL] = "LTMP", [VALUE_INTEGER] = "ITMP", [VALUE_REAL] = "TMP",
        [VALUE_COMPLEX] = "ZTMP", [VALUE_TEXT] = "STMP",    [VALUE_OTHER] = NULL};
    uint32_t numbers[G_N_ELEMENTS(stems)] = {0};
    names_in_use(f);
    routine_count(&f->routine);
    for (uint32_t id = 0; id < f->routine.variables.count; id++) {
        struct variable *variable = f->routine.variables.items[id];
        if (!variable->is_temporary || (!variable->symbol && !variable->uses && !variable->definitions))
            continue;
        struct fortran_symbol *symbol = fortran_symbol(f, variable);
        symbol->is_used = variable->uses || variable->definitions;
        const char *stem = symbol->is_used && f->routine.is_ssa ? namesake(f, variable) : NULL;
        if (stem)
            symbol->name = unused_name(f, stem, &(uint32_t){0});
        else if (symbol->is_used && stems[symbol->element.kind])
            symbol->name = unused_name(f, stems[symbol->element.kind], &numbers[symbol->element.kind]);
    }
}
