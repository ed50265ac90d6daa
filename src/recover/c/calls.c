/* Calls, and GCC's own operations in forms that Clang has too. */
#include "recover/c/c.h"

#include <string.h>

static uint32_t type_of(struct c_function *f, const struct expr *expr)
{
    return c_type_id(f->types, expr->type);
}

static const struct variable *direct_callee(const struct expr *call)
{
    const struct expr *callee = call->operands[0];
    const struct variable *function = callee->op == OP_ADDRESS ? callee->operands[0]->variable : NULL;
    return function && function->storage == STORAGE_FUNCTION ? function : NULL;
}

const char *c_builtin_name(const struct routine *routine, const struct expr *call)
{
    if (!call || call->op != OP_CALL)
        return "";
    if (call->operands[0]->op == OP_INTERNAL)
        return call->operands[0]->text;
    const struct variable *function = direct_callee(call);
    const struct gim_decl *decl = &routine->unit->decls[function ? function->decl : 0];
    const char *name =
        decl->flags & DECL_IS_BUILTIN && !decl->value ? unit_string(routine->unit, decl->name) : "";
    return g_str_has_prefix(name, "__builtin_") ? name + strlen("__builtin_") : name;
}

static const char *argument(struct c_function *f, const struct expr *call, uint32_t index)
{
    if (index + 1 >= call->count)
        return c_refuse(f, "a builtin with too few arguments").text;
    return c_operand(f, c_typed(f, call->operands[index + 1]), C_ASSIGNMENT);
}

/* In the pattern, %1 is the first argument, %f the suffix of a mathematical function for its type, %W the
 * type of the third, %T that of the result, and %P the caller's last parameter. */
static struct c_value from_pattern(struct c_function *f, const struct expr *call, const char *pattern,
                                   uint32_t type)
{
    g_autoptr(GString) text = g_string_new(NULL);
    uint32_t first = call->count > 1 ? type_of(f, call->operands[1]) : 0;
    unsigned bits = c_precision(f->types, first);
    for (const char *at = pattern; *at; at++) {
        if (*at != '%')
            g_string_append_c(text, *at);
        else if (*++at == 'f')
            g_string_append(text, c_is_integer(f->types, first) ? (bits > 32 ? "l" : "")
                                  : bits == 32                  ? "f"
                                  : bits == 80                  ? "l"
                                                                : "");
        else if (*at == 'T')
            g_string_append(text, c_declaration(f->c, type, ""));
        else if (*at == 'W' && call->count > 3)
            g_string_append(text, c_declaration(f->c, type_of(f, call->operands[3]), ""));
        else if (*at == 'P' && f->routine.parameters.count)
            g_string_append(text, ((struct c_local *)vec_last(&f->routine.parameters)->symbol)->name);
        else if (at - pattern > 1 && (at[-2] == '-' || at[-2] == ')'))
            g_string_append_printf(text, "(%s)", argument(f, call, (uint32_t)(*at - '1')));
        else
            g_string_append(text, argument(f, call, (uint32_t)(*at - '1')));
    }
    return c_text(c_printf(f, "%s", text->str),
                  *pattern == '_'   ? C_PRIMARY
                  : *pattern == '%' ? C_SEQUENCE
                                    : C_UNARY,
                  type);
}

static const char *pattern_of(const char *name)
{
    static const char *const patterns[][2] = {
        {"VA_ARG", "__builtin_va_arg(%1, %T)"},
        {"va_start", "__builtin_va_start(%1, %P)"},
        {"ADD_OVERFLOW", "__builtin_add_overflow(%1, %2, %3)"},
        {"SUB_OVERFLOW", "__builtin_sub_overflow(%1, %2, %3)"},
        {"MUL_OVERFLOW", "__builtin_mul_overflow(%1, %2, %3)"},
        {"ATOMIC_COMPARE_EXCHANGE", "__atomic_compare_exchange_n((%W *)%1, %2, %3, 0, %5, %6)"},
        {"FMA", "__builtin_fma%f(%1, %2, %3)"},
        {"FMS", "__builtin_fma%f(%1, %2, -%3)"},
        {"FNMA", "__builtin_fma%f(-%1, %2, %3)"},
        {"FNMS", "__builtin_fma%f(-%1, %2, -%3)"},
        {"RSQRT", "(1 / __builtin_sqrt%f(%1))"},
        {"XORSIGN", "(__builtin_copysign%f(1, %2) * (%1))"},
        {"LOOP_VECTORIZED", "(0)"},
        {"LOOP_DIST_ALIAS", "%2"},
        {"alloca", "__builtin_alloca(%1)"},
        {"alloca_with_align", "__builtin_alloca_with_align(%1, %2)"},
        {"memcmp_eq", "__builtin_memcmp(%1, %2, %3)"},
        {"strcmp_eq", "__builtin_memcmp(%1, %2, %3)"},
        {"strncmp_eq", "__builtin_memcmp(%1, %2, %3)"},
        {"cexpi", "__builtin_cexp(__builtin_complex(0.0, %1))"},
        {"cexpif", "__builtin_cexpf(__builtin_complex(0.0f, %1))"},
        {"cexpil", "__builtin_cexpl(__builtin_complex(0.0L, %1))"},
        {"signbit", "__builtin_signbit(%1)"},
        {"isinf", "__builtin_isinf_sign(%1)"},
        {"isnan", "__builtin_isnan(%1)"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++)
        if (strcmp(patterns[i][0], name) == 0)
            return patterns[i][1];
    return NULL;
}

/* Internal functions that are a builtin in capitals, and builtins such as lfloor that round to an integer. */
static const char *derived_pattern(struct c_function *f, const struct expr *call, const char *name)
{
    static const char *const same[] = {
        "sqrt", "floor",    "ceil",      "trunc", "round", "rint",  "nearbyint", "copysign", "fmin",
        "fmax", "fmod",     "remainder", "ldexp", "sin",   "cos",   "tan",       "exp",      "log",
        "pow",  "popcount", "parity",    "clz",   "ctz",   "clrsb", "ffs",       NULL};
    static const char *const rounding[] = {"floor", "ceil", "round", "rint"};
    g_autofree char *lower = g_ascii_strdown(name, -1);
    bool is_internal = call->operands[0]->op == OP_INTERNAL;
    if (is_internal && g_strv_contains(same, lower))
        return c_printf(f, "__builtin_%s%%f(%s)", lower, call->count > 2 ? "%1, %2" : "%1");
    const char *rest = lower + strspn(lower, "il");
    for (size_t i = 0; rest != lower && i < G_N_ELEMENTS(rounding); i++)
        if (g_str_has_prefix(rest, rounding[i]) && (is_internal || i < 2 || *lower == 'i'))
            return c_printf(f, "(%%T)__builtin_%s%%f(%%1)", rounding[i]);
    return NULL;
}

static const char *argument_list(struct c_function *f, const struct expr *call,
                                 const struct gim_type *signature, uint32_t first)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (uint32_t i = first; i + 1 < call->count; i++) {
        const struct expr *operand = call->operands[i + 1];
        struct c_value value =
            i < signature->member_count
                ? c_converted(f, operand, f->c->unit->members[signature->first_member + i].type)
                : c_typed(f, operand);
        g_string_append_printf(list, "%s%s", i ? ", " : "", c_operand(f, value, C_ASSIGNMENT));
    }
    return c_printf(f, "%s", list->str);
}

/* GCC has chosen a size, as in __atomic_load_4; Clang takes it from the pointer. */
static struct c_value sized_atomic(struct c_function *f, const struct expr *call, const char *name,
                                   const struct gim_type *signature)
{
    const char *suffix = strrchr(name, '_');
    const char *stem = c_printf(f, "%.*s", (int)(suffix - name), name);
    uint32_t word = c_integer_type(f->types, 8 * (unsigned)g_ascii_strtoull(suffix + 1, NULL, 10), true);
    uint32_t pointer = c_pointer_to(f->types, word);
    bool is_generic = g_str_has_prefix(name, "__atomic") && !strstr(name, "fetch");
    const char *object = c_cast(f, pointer, c_pointer(f, call->operands[1], 0)).text;
    bool has_expected = is_generic && strstr(name, "compare_exchange") && call->count > 2;
    if (has_expected)
        object = c_printf(f, "%s, %s", object, c_cast(f, pointer, c_pointer(f, call->operands[2], 0)).text);
    return c_text(c_printf(f, "%s%s(%s%s)", stem, is_generic ? "_n" : "", object,
                           argument_list(f, call, signature, 1U + has_expected)),
                  C_PRIMARY, signature->target);
}

static bool fits(struct c_function *f, const struct expr *call, const struct gim_type *signature)
{
    uint32_t count = call->count - 1;
    bool has_result = c_resolved(f->types, signature->target)->kind != TYPE_VOID;
    return signature->kind == TYPE_FUNCTION && (has_result || call->type.kind == VALUE_VOID) &&
           (signature->flags & TYPE_IS_VARIADIC ? count >= signature->member_count
                                                : count == signature->member_count);
}

static struct c_value ordinary_call(struct c_function *f, const struct expr *call, const char *name)
{
    const struct expr *callee = call->operands[0];
    uint32_t wanted = c_resolved(f->types, type_of(f, callee))->target;
    struct c_value function = c_pointer(f, callee, wanted);
    const struct gim_type *signature = c_resolved(f->types, c_resolved(f->types, function.type)->target);
    bool is_sized = (g_str_has_prefix(name, "__atomic_") || g_str_has_prefix(name, "__sync_")) &&
                    g_ascii_isdigit(name[strlen(name) - 1]) && call->count > 1;
    if (is_sized)
        return sized_atomic(f, call, name, signature);
    /* The pointer may have been cast, which GIMPLE records only as the call's own signature. */
    uint32_t own = call->signature;
    bool is_recast = own && !direct_callee(call) &&
                     !c_compatible(f->types, own, c_resolved(f->types, function.type)->target);
    if (own && (is_recast || !fits(f, call, signature))) {
        function = c_cast(f, c_pointer_to(f->types, own), function);
        signature = c_resolved(f->types, own);
    }
    c_complete(f->c, signature->target);
    return c_text(
        c_printf(f, "%s(%s)", c_operand(f, function, C_PRIMARY), argument_list(f, call, signature, 0)),
        C_PRIMARY, signature->target);
}

struct c_value c_call(struct c_function *f, const struct expr *call)
{
    const char *name = c_builtin_name(&f->routine, call);
    const char *pattern = pattern_of(name) ? pattern_of(name) : derived_pattern(f, call, name);
    if (pattern && strstr(pattern, "_fma%"))
        f->note = "fused: the product is not rounded";
    if (pattern) {
        c_complete(f->c, type_of(f, call));
        bool is_memory = g_str_has_prefix(name, "alloca");
        return from_pattern(f, call, pattern,
                            is_memory ? c_pointer_to(f->types, f->types->void_type) : type_of(f, call));
    }
    if (call->operands[0]->op == OP_INTERNAL)
        return c_refuse(f, c_printf(f, "an operation that C lacks (%s)", name));
    static const char *const private[] = {"init_trampoline",
                                          "adjust_trampoline",
                                          "nonlocal_goto",
                                          "setjmp_setup",
                                          "apply",
                                          "apply_args",
                                          "va_arg_pack",
                                          "eh_pointer",
                                          NULL};
    if (g_strv_contains(private, name))
        return c_refuse(f, c_printf(f, "a builtin that only GCC has (%s)", name));
    return ordinary_call(f, call, name);
}
