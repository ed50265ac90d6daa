/* Raises calls: the user's procedures without their hidden arguments, and library functions as intrinsics. */
#include "recover/fortran/units/linkage.h"

#include <string.h>

/* The C library's names for REAL*8, without the `c` of complex forms or the suffix of other kinds. */
static const char *const mathematics[][2] = {
    {"sqrt", "SQRT"},    {"exp", "EXP"},          {"log", "LOG"},      {"log10", "LOG10"},
    {"sin", "SIN"},      {"cos", "COS"},          {"tan", "TAN"},      {"asin", "ASIN"},
    {"acos", "ACOS"},    {"atan", "ATAN"},        {"atan2", "ATAN2"},  {"sinh", "SINH"},
    {"cosh", "COSH"},    {"tanh", "TANH"},        {"asinh", "ASINH"},  {"acosh", "ACOSH"},
    {"atanh", "ATANH"},  {"abs", "ABS"},          {"fabs", "ABS"},     {"copysign", "SIGN"},
    {"fmod", "MOD"},     {"trunc", "AINT"},       {"round", "ANINT"},  {"iround", "NINT"},
    {"lround", "NINT"},  {"llround", "NINT"},     {"erf", "ERF"},      {"erfc", "ERFC"},
    {"tgamma", "GAMMA"}, {"lgamma", "LOG_GAMMA"}, {"hypot", "HYPOT"},  {"fmax", "MAX"},
    {"fmin", "MIN"},     {"j0", "BESSEL_J0"},     {"j1", "BESSEL_J1"}, {"y0", "BESSEL_Y0"},
    {"y1", "BESSEL_Y1"}, {"scalbn", "SCALE"},     {"pow", "**"},       {"powi", "**"}};

/* Library functions whose arguments are pairs of a length and a string, and perhaps BACK. */
static const char *const searches[][2] = {{"_gfortran_string_index", "INDEX"},
                                          {"_gfortran_string_scan", "SCAN"},
                                          {"_gfortran_string_verify", "VERIFY"},
                                          {"_gfortran_string_len_trim", "LEN_TRIM"}};

/* Library procedures that take their arguments as the user's own would. */
static const char *const passed_through[][2] = {{"_gfortran_cpu_time_4", "CPU_TIME"},
                                                {"_gfortran_cpu_time_8", "CPU_TIME"},
                                                {"_gfortran_random_r4", "RANDOM_NUMBER"},
                                                {"_gfortran_random_r8", "RANDOM_NUMBER"},
                                                {"_gfortran_exit_i4", "EXIT"},
                                                {"_gfortran_abort", "ABORT"},
                                                {"_gfortran_flush_i4", "FLUSH"},
                                                {"_gfortran_getarg_i4", "GETARG"},
                                                {"_gfortran_iargc", "IARGC"},
                                                {"_gfortran_getenv", "GETENV"},
                                                {"_gfortran_system_sub", "SYSTEM"},
                                                {"_gfortran_system_clock_4", "SYSTEM_CLOCK"},
                                                {"_gfortran_system_clock_8", "SYSTEM_CLOCK"},
                                                {"_gfortran_second", "SECOND"},
                                                {"_gfortran_second_sub", "SECOND"},
                                                {"_gfortran_etime", "ETIME"},
                                                {"_gfortran_dtime", "DTIME"},
                                                {"_gfortran_time_func", "TIME"},
                                                {"_gfortran_rand", "RAND"},
                                                {"_gfortran_irand", "IRAND"},
                                                {"_gfortran_srand", "SRAND"}};

static const char *look_up(const char *const table[][2], size_t count, const char *name, size_t length)
{
    for (size_t i = 0; i < count; i++)
        if (strlen(table[i][0]) == length && strncmp(table[i][0], name, length) == 0)
            return table[i][1];
    return NULL;
}

static const char *mathematical_name(const char *callee, bool is_complex)
{
    if (g_str_has_prefix(callee, "_gfortran_pow_"))
        return "**";
    callee += g_str_has_prefix(callee, "__builtin_") ? strlen("__builtin_") : 0;
    callee += is_complex && *callee == 'c';
    size_t length = strlen(callee);
    const char *name = look_up(mathematics, G_N_ELEMENTS(mathematics), callee, length);
    return name || !length || !strchr("flq", callee[length - 1])
               ? name
               : look_up(mathematics, G_N_ELEMENTS(mathematics), callee, length - 1);
}

static struct expr *raise_power(struct fortran *f, const struct expr *call, struct expr *base,
                                struct expr *exponent)
{
    /* A real exponent stays one: an integer's power is computed another way. */
    if (exponent->type.kind == VALUE_INTEGER)
        exponent = base->type.kind == VALUE_INTEGER ? exponent : without_promotion(f, exponent);
    else
        base = without_promotion(f, base);
    return RAISED(f, EXPR_POWER, call->type, base, exponent);
}

static struct expr *raise_mathematics(struct fortran *f, const struct expr *call, const char *name)
{
    struct expr *arguments[2];
    uint32_t count = call->count - 1;
    for (uint32_t i = 0; i < count; i++)
        arguments[i] = fortran_value(f, call->operands[i + 1]);
    if (*name == '*')
        return count == 2 ? raise_power(f, call, arguments[0], arguments[1])
                          : routine_refuse(&f->routine, "a power");
    if (strcmp(name, "NINT") == 0 && call->type.bytes != 4)
        return INTRINSIC(f, name, call->type, arguments[0],
                         raised_integer(f, DEFAULT_INTEGER, call->type.bytes));
    return fortran_intrinsic(f, name, call->type, count, arguments);
}

static struct expr *raise_search(struct fortran *f, const struct expr *call, const char *name)
{
    struct expr *arguments[3];
    uint32_t count = 0;
    for (uint32_t i = 1; i + 1 < call->count && count < 2; i += 2)
        arguments[count++] = raise_text(f, call->operands[i + 1], call->operands[i], false);
    if (call->count == 6 && !expr_is_integer(call->operands[5], 0))
        arguments[count++] = fortran_value(f, call->operands[5]);
    return raised_conversion(f, fortran_intrinsic(f, name, DEFAULT_INTEGER, count, arguments),
                             signed_type(call->type));
}

static bool is_character_function(struct fortran *f, struct expr *argument)
{
    const struct unit *unit = f->routine.unit;
    const struct variable *root = expr_root(argument);
    const struct gim_type *type = &unit->types[root ? root->type.id : 0];
    type = type->kind == TYPE_POINTER ? type_resolved(unit, type->target) : type;
    /* It takes its result's address and length first, so its second parameter is no reference. */
    return type->kind == TYPE_FUNCTION && type->member_count >= 2 &&
           type_resolved(unit, unit->members[type->first_member + 1].type)->kind == TYPE_INTEGER &&
           type_resolved(unit, type->target)->kind == TYPE_VOID &&
           type_resolved(unit, unit->members[type->first_member].type)->kind == TYPE_REFERENCE &&
           !(type_qualifiers(unit, unit->members[type->first_member].type) & TYPE_IS_RESTRICT);
}

bool fortran_calls_character_function(struct fortran *f, const struct expr *call)
{
    const struct variable *callee =
        call->op == OP_CALL && call->count >= 3 ? expr_root(call->operands[0]) : NULL;
    if (!callee || (callee->storage == STORAGE_FUNCTION && !fortran_is_external_procedure(f, callee)) ||
        !value_is_integral(call->operands[2]->type))
        return false;
    /* A subroutine with one string has just these two arguments too. */
    return call->count > 3 || fortran_symbol(f, (struct variable *)callee)->length ||
           is_character_function(f, call->operands[0]);
}

/* The length of an external CHARACTER function is in the type of its first parameter. The heading has that of
 * a dummy one. */
static void type_passed_function(struct fortran *f, struct variable *function)
{
    const struct unit *unit = f->routine.unit;
    struct fortran_symbol *symbol = fortran_symbol(f, function);
    if (function->storage != STORAGE_FUNCTION || symbol->length)
        return;
    uint32_t buffer = unit->members[unit->types[function->type.id].first_member].type;
    const struct gim_node *last = &unit->nodes[unit->types[type_pointee(unit, buffer)].high];
    if (last->op == OP_INTEGER) {
        symbol->element = TEXT_TYPE;
        symbol->length = lift_node(&f->routine, last);
    }
}

static struct expr *raise_hollerith(struct fortran *f, struct expr *address)
{
    const struct expr *text = fortran_referent(f, address, NULL);
    if (text->op != OP_STRING)
        return routine_refuse(&f->routine, "a string argument without its length");
    const char *constant =
        arena_printf(&f->routine.arena, "%" G_GINT64_FORMAT "H%s", text->integer, text->text);
    return fortran_raised(expr_text(&f->routine, EXPR_WORD, constant, NULL));
}

/* The arguments are addresses, and then one length for each that is a string. */
static void raise_arguments(struct fortran *f, const struct expr *call, expr_vec *raised)
{
    uint32_t end = 1;
    while (end < call->count &&
           (call->operands[end]->type.kind == VALUE_POINTER || call->operands[end]->is_raised))
        end++;
    /* GCC 12 passes no length for a CHARACTER function, though later versions do. */
    uint32_t wanted = 0, given = 0, next_length = end;
    for (uint32_t i = 1; i < call->count; i++) {
        struct expr *operand = call->operands[i];
        if (!operand->is_raised && i < end)
            wanted += is_text_address(f, operand) || is_character_function(f, operand);
        given += !operand->is_raised && i >= end;
    }
    for (uint32_t i = 1; i < end; i++) {
        struct expr *address = call->operands[i];
        bool is_text = !address->is_raised && is_text_address(f, address);
        bool is_function = !address->is_raised && !is_text && is_character_function(f, address);
        bool has_length = (is_text || (is_function && given == wanted)) && next_length < call->count;
        struct expr *length = has_length ? call->operands[next_length++] : NULL;
        vec_push(raised, is_text && !length ? raise_hollerith(f, address)
                                            : fortran_referent(f, address, is_text ? length : NULL));
        if (is_function && vec_last(raised)->op == OP_DECL)
            type_passed_function(f, vec_last(raised)->variable);
    }
    for (; next_length < call->count; next_length++) {
        if (!call->operands[next_length]->is_raised)
            routine_refuse(&f->routine, "an argument that is passed by value");
        vec_push(raised, call->operands[next_length]);
    }
}

/* Optional arguments that were left out at the end are null pointers, before any lengths. */
static struct expr *without_absent_arguments(struct fortran *f, const struct expr *call)
{
    expr_vec operands = {0};
    for (uint32_t i = 0; i <= call->count; i++) {
        if (i == call->count || call->operands[i]->type.kind != VALUE_POINTER)
            while (operands.count > 1 && vec_last(&operands)->type.kind == VALUE_POINTER &&
                   expr_is_integer(vec_last(&operands), 0))
                operands.count--;
        if (i < call->count)
            vec_push(&operands, call->operands[i]);
    }
    struct expr *result = expr_new(&f->routine, OP_CALL, call->type, operands.count, operands.items);
    vec_free(&operands);
    return result;
}

static struct expr *raise_passed_through(struct fortran *f, const struct expr *call, const char *name)
{
    expr_vec arguments = {0};
    raise_arguments(f, without_absent_arguments(f, call), &arguments);
    struct expr *result = fortran_intrinsic(f, name, call->type, arguments.count, arguments.items);
    vec_free(&arguments);
    result->has_call = true;
    return result;
}

static struct expr *raise_library_call(struct fortran *f, const struct expr *call, const char *callee)
{
    const char *name = NULL;
    if (call->count == 2 || call->count == 3)
        name = mathematical_name(callee, call->operands[1]->type.kind == VALUE_COMPLEX);
    if (name)
        return raise_mathematics(f, call, name);
    if ((name = look_up(searches, G_N_ELEMENTS(searches), callee, strlen(callee))))
        return raise_search(f, call, name);
    if ((name = look_up(passed_through, G_N_ELEMENTS(passed_through), callee, strlen(callee))))
        return raise_passed_through(f, call, name);
    if (g_str_has_prefix(callee, "_gfortran_ishftc") && call->count == 4)
        return INTRINSIC(f, "ISHFTC", call->type,
                         raised_conversion(f, fortran_value(f, call->operands[1]), call->type),
                         fortran_value(f, call->operands[2]), fortran_value(f, call->operands[3]));
    if (strcmp(callee, "__builtin_expect") == 0 && call->count >= 2)
        return fortran_value(f, call->operands[1]);
    if (strcmp(callee, "malloc") == 0 || strcmp(callee, "free") == 0 || strcmp(callee, "realloc") == 0)
        return routine_refuse(&f->routine, "an allocatable or automatic object, or an array temporary");
    if (strstr(callee, "_MOD_"))
        return routine_refuse(&f->routine, "a call to the module procedure %s",
                              strstr(callee, "_MOD_") + strlen("_MOD_"));
    if (g_str_has_prefix(callee, "_gfortran_runtime_error"))
        return routine_refuse(&f->routine, "a run-time check, as -fcheck or ALLOCATE adds");
    return routine_refuse(&f->routine, "a feature that the compiler implements by calling %s", callee);
}

struct expr *raise_call(struct fortran *f, struct expr *call)
{
    if (call->operands[0]->op == OP_INTERNAL)
        return routine_refuse(&f->routine, "the compiler's operation %s", call->operands[0]->text);
    struct variable *callee = expr_root(call->operands[0]);
    if (!callee || !fortran_symbol(f, callee)->is_procedure)
        return routine_refuse(&f->routine, "a call through a procedure pointer");
    if (callee->storage == STORAGE_FUNCTION && fortran_is_clone(f->routine.unit, callee->decl))
        return raise_clone_call(f, call, callee);
    if (callee->storage == STORAGE_FUNCTION && !fortran_is_external_procedure(f, callee))
        return raise_library_call(f, call, callee->name);
    fortran_symbol(f, callee)->element = call->type;
    expr_vec operands = {0};
    vec_push(&operands, raise_variable(f, callee));
    raise_arguments(f, call, &operands);
    struct expr *result =
        fortran_raised(expr_new(&f->routine, OP_CALL, call->type, operands.count, operands.items));
    vec_free(&operands);
    return result;
}

bool fortran_is_external_procedure(const struct fortran *f, const struct variable *function)
{
    const struct gim_decl *decl = &f->routine.unit->decls[function->decl];
    const char *name = unit_string(f->routine.unit, decl->name);
    return (decl->flags & DECL_IS_PUBLIC) && !(decl->flags & DECL_IS_BUILTIN) && *name != '_' &&
           g_str_has_prefix(function->name, name) && function->name[strlen(name)] == '_';
}
