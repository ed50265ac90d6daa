/* All that is known of code without source, read from model files (docs/models.md). In `throws` it is
 * `semantics->library`. Answers are cached, so ask freely. */
#ifndef GIMLET_LIBRARY_LIBRARY_H
#define GIMLET_LIBRARY_LIBRARY_H

#include "library/allocators.h"
#include "library/conditions.h"
#include "library/contracts.h"
#include "library/input_words.h"
#include "library/models.h"
#include "library/ownership.h"
#include "library/regex_syntax.h"
#include "library/vocabulary.h"

/* A function or class that an `allocator` or `role` line names. */
struct named_fact {
    struct name_pattern pattern;
    bool is_demangled; /* else the pattern is for the symbol */
    uint32_t value;    /* a role, or an index into `allocators` */
};

typedef VEC(struct named_fact) named_fact_vec;

enum role_subject { SUBJECT_FUNCTION, SUBJECT_CLASS, SUBJECT_NAME, SUBJECT_COUNT };

typedef struct {
    uint64_t words[(LIBRARY_ROLE_COUNT + 63) / 64];
} role_bits;

struct known_name {
    role_bits roles;
    uint32_t allocator;
    bool is_demangled; /* the patterns that need it have been tried too */
};

/* A zeroed one is empty. */
struct library {
    const struct linkage *linkage; /* set it before asking `library_ownership` */

    struct names names;
    VEC(struct model) models;
    VEC(struct model_addition) additions;
    VEC(struct model_class) classes;
    struct contracts contracts;
    struct conditions conditions;
    struct input_words provocations, spellings;
    struct pattern_index model_names, addition_names, contract_names;
    id_vec additions_by_name; /* by index in `addition_names` */
    VEC(struct allocator) allocators;
    struct map allocators_by_name;
    named_fact_vec demangled_allocators, roles[SUBJECT_COUNT];
    role_bits demangled_roles;
    const char *failures[LIBRARY_FAILURE_COUNT];
    struct map offsets; /* in pointers */
    struct regex_flags regex_flags;

    /* Caches. */
    struct map models_by_symbol, models_by_name, known_ids, ownership_ids;
    VEC(struct model *) found_models; /* each with its additions */
    VEC(struct known_name) known;
    VEC(struct ownership) ownerships;
};

/* The installed models, then the user's; `files` may be NULL. Later lines override earlier ones. */
bool library_load(struct library *library, char **files);
bool library_read(struct library *library, const char *path);
/* A file that may have only `allocator` lines. */
bool library_read_allocators(struct library *library, const char *path);
void library_free(struct library *library);

/* Each takes the roles of its own subject only. Decl 0 and type 0 have none. */
bool function_has_role(struct library *library, const struct unit *unit, decl_id decl,
                       enum library_role role);
bool symbol_has_role(struct library *library, const struct linkage *linkage, symbol_id symbol,
                     enum library_role role);
bool class_has_role(struct library *library, const struct unit *unit, type_id type, enum library_role role);
/* A function's symbol or a mangled class, of x86-64 code. */
bool mangled_has_role(struct library *library, const char *mangled, enum library_role role);
/* Itself, or through a base. */
bool class_inherits_role(struct library *library, const struct unit *unit, type_id type,
                         enum library_role role);
/* The name of a method, a C function, a field or a header. */
bool name_has_role(struct library *library, const char *name, enum library_role role);

/* What a function acquires, which its caller must release; else NULL. */
const struct allocator *function_acquires(struct library *library, const struct unit *unit, decl_id decl);
/* A C function that allocates a block of known size; else NULL. */
const struct allocator *allocator_named(const struct library *library, const char *name);

/* In bytes, for the unit's target. */
int32_t library_offset(const struct library *library, const struct unit *unit, enum library_offset offset);

#endif
