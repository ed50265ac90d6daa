/* The names that GCC makes, or calls on its own, by the Itanium C++ ABI. They are the same whatever the
 * library is, and the call graph needs some of them; so they are here, and not in the library's models. */
#ifndef GIMLET_GRAPH_ABI_H
#define GIMLET_GRAPH_ABI_H

#include "graph/unit.h"

// clang-format off
/* X(NAME, how it is compared, text) */
#define ABI_NAMES(X) \
    /* Symbols. */ \
    X(MANGLED,              PREFIX, "_Z") \
    X(NESTED,               PREFIX, "_ZN") /* in a namespace or a class */ \
    X(CONST_METHOD,         PREFIX, "_ZNK") \
    X(NESTED_VTABLE,        PREFIX, "_ZTVN") \
    X(RUNTIME,              PREFIX, "__cxa_") \
    X(ALLOCATE_EXCEPTION,   WHOLE,  "__cxa_allocate_exception") \
    X(THROW,                WHOLE,  "__cxa_throw") \
    X(RETHROW,              WHOLE,  "__cxa_rethrow") \
    X(BEGIN_CATCH,          WHOLE,  "__cxa_begin_catch") \
    X(RESUME,               WHOLE,  "_Unwind_Resume") \
    X(MAKE_EXCEPTION,       WHOLE,  "__cxa_init_primary_exception") \
    X(C_PERSONALITY,        WHOLE,  "__gcc_personality_v0") \
    X(LINKER_SYMBOL,        WHOLE,  "_GLOBAL_OFFSET_TABLE_") \
    X(MODULE_HANDLE,        WHOLE,  "__dso_handle") \
    X(END_CATCH,            WHOLE,  "__cxa_end_catch") \
    X(GUARD_ACQUIRE,        WHOLE,  "__cxa_guard_acquire") \
    X(GUARD_RELEASE,        WHOLE,  "__cxa_guard_release") \
    X(GUARD,                PREFIX, "_ZGV") /* of a static variable */ \
    X(SPECIAL,              PREFIX, "_ZT") /* a thunk, a vtable or a type_info */ \
    X(GENERATED,            PREFIX, "_ZG") /* a guard, a temporary or a clone for transactions */ \
    X(LOCAL,                PREFIX, "_ZZ") /* declared in a function */ \
    X(VTABLE,               PREFIX, "_ZTV") \
    X(TYPE_INFO,            PREFIX, "_ZTI") \
    X(TYPE_NAME,            PREFIX, "_ZTS") \
    X(VTABLE_LIST,          PREFIX, "_ZTT") \
    X(ANONYMOUS,            PART,   "_GLOBAL__N") \
    X(INTERNAL,             PREFIX, "_ZL") /* a static function */ \
    /* The vtables of the classes that type_info objects are of. */ \
    X(TYPE_INFO_KIND,       PREFIX, "_ZTVN10__cxxabiv1") \
    X(CLASS_INFO,           SUFFIX, "_class_type_infoE") \
    X(SINGLE_BASE_INFO,     SUFFIX, "__si_class_type_infoE") \
    X(BASES_INFO,           SUFFIX, "__vmi_class_type_infoE") \
    X(POINTER_INFO,         SUFFIX, "__pointer_type_infoE") \
    X(GUARD_VARIABLE,       PREFIX, "_ZGV") /* says whether a static is initialised */ \
    X(DELETING_DESTRUCTOR,  SUFFIX, "D0Ev") \
    X(COROUTINE_BODY,       SUFFIX, ".actor") \
    /* Functions' own names. */ \
    X(COMPLETE_CONSTRUCTOR, PREFIX, "__ct_comp") \
    X(BASE_CONSTRUCTOR,     PREFIX, "__ct_base") \
    X(STATIC_INITIALISER,   PREFIX, "__static_initialization_and_destruction") \
    X(OPERATOR,             PREFIX, "operator") \
    X(CONVERSION,           PREFIX, "__conv_op") \
    X(EXPECTATION,          PREFIX, "__builtin_expect") \
    X(THREAD_INITIALISER,   WHOLE,  "__tls_init") \
    X(INITIAL_SUSPEND,      WHOLE,  "initial_suspend") \
    /* Variables and fields. */ \
    X(RANGE_ITERATOR,       PREFIX, "__for_begin") \
    X(CLOSURE,              WHOLE,  "__closure") \
    X(VTABLE_POINTER,       PREFIX, "_vptr") \
    X(MEMBER_FUNCTION,      WHOLE,  "__pfn") \
    X(MEMBER_DELTA,         WHOLE,  "__delta") \
    X(INITIAL_AWAITER,      PREFIX, "Is_") \
    X(HAS_RESUMED,          WHOLE,  "_Coro_initial_await_resume_called")

#define X(name, comparison, text) ABI_##name,
enum abi_name { ABI_NAMES(X) };
#undef X
// clang-format on

bool abi_is(const char *name, enum abi_name kind);
/* What follows the prefix of such a name. */
const char *abi_after(const char *name, enum abi_name kind);

static inline bool abi_symbol_is(const struct unit *unit, decl_id decl, enum abi_name kind)
{
    return abi_is(unit_string(unit, unit->decls[decl].link_name), kind);
}

#endif
