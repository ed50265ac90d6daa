/* The types that are thrown and caught, and which catches which ([except.handle]). */
#ifndef GIMLET_GRAPH_EXCEPTIONS_TYPES_H
#define GIMLET_GRAPH_EXCEPTIONS_TYPES_H

#include "base/names.h"
#include "graph/unit.h"

/* As a handler's type, `...`; as an exception's, one that is not known. */
enum { ANY_TYPE = 0 };

enum match { MATCH_NEVER, MATCH_MAYBE, MATCH_ALWAYS };

enum exception_kind {
    EXCEPTION_PLAIN,
    EXCEPTION_VOID,
    EXCEPTION_FUNCTION,
    EXCEPTION_NULLPTR,
    EXCEPTION_POINTER,
    EXCEPTION_MEMBER_POINTER,
};

struct exception_base {
    uint32_t type;
    bool is_public, is_virtual;
};

struct exception_type {
    const char *name;
    enum exception_kind kind;
    uint32_t pointee;
    unsigned pointee_qualifiers;
    bool has_known_bases;
    bool takes_namesakes; /* it is local, yet the runtime takes any type of its name for it */
    VEC(struct exception_base) bases;
};

struct exception_types {
    VEC(struct exception_type) types;
    struct names keys;
    struct map by_type_info, matches;
};

void exception_types_init(struct exception_types *types);
void exception_types_free(struct exception_types *types);

/* A class with linkage, by its qualified name. */
uint32_t exception_class_named(struct exception_types *types, const char *name);
/* By its mangled name alone, so without its bases or its pointee. `scope` is empty unless it has no linkage.
 */
uint32_t exception_type_mangled(struct exception_types *types, const char *mangled, bool is_class,
                                const char *scope);
/* The type that a unit's type_info describes. */
uint32_t exception_type_of(struct exception_types *types, const struct unit *unit, uint32_t unit_index,
                           decl_id type_info);
enum match exception_match(struct exception_types *types, uint32_t handler, uint32_t thrown);

#endif
