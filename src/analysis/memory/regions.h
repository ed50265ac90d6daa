/* Memory divided by type and by field, the same in all units. Accesses through unrelated pointers can meet
 * only if their regions overlap. A leaf is a scalar, or an object of a library class whose state is
 * summarised. */
#ifndef GIMLET_ANALYSIS_MEMORY_REGIONS_H
#define GIMLET_ANALYSIS_MEMORY_REGIONS_H

#include "library/library.h"

#include <stdio.h>

typedef uint32_t region_kind, region_owner, region_set;

enum {
    OWNER_ANY,     /* reached through a pointer, so it may be any leaf of its kind */
    OWNER_ELEMENT, /* a container's element or a string's character, which is no field and no variable */
    OWNER_LOCAL,   /* a local variable or a parameter */
    OWNER_LIBRARY, /* a global that the program does not define, or a library's own state */
    FIRST_NAMED_OWNER,
};

/* Integers and enums of one width are one kind, and so are all pointers. Booleans and enums of one byte are
 * no characters. */
enum { KIND_NONE, KIND_CHARACTER, KIND_POINTER, KIND_INT, KIND_LONG, FIRST_OTHER_KIND };

enum { REGIONS_NONE, REGIONS_ALL };

struct region {
    region_kind kind;
    region_owner owner; /* the innermost field, or else the global; a union owns all its direct members */
    uint32_t overlay;   /* the outermost union that the access names, or 0 */
};

struct regions *regions_new(const struct linkage *linkage, struct library *library);
void regions_free(struct regions *regions);

/* A class with the role `summarised`. Its own fields are never looked at. */
bool type_is_summarised(struct regions *regions, const struct unit *unit, type_id type);
/* An array has the kind of its items. KIND_NONE for what is no leaf. */
region_kind region_kind_of(struct regions *regions, const struct unit *unit, type_id type);
/* The part of an lvalue that has a region: the outermost summarised object that it lies in, or what an
 * OP_BITS, a view or a complex part is taken from; else the lvalue. Synonyms are resolved. */
const struct gim_node *region_subject(struct regions *regions, const struct unit *unit,
                                      const struct gim_node *lvalue);
/* Of its subject. For an aggregate, only `owner` and `overlay` mean anything; OP_BITS can read several fields
 * of one. A map's value is the field of a pair, not OWNER_ELEMENT. */
struct region region_of_lvalue(struct regions *regions, const struct unit *unit,
                               const struct gim_node *lvalue);
region_owner region_owner_of_field(struct regions *regions, const struct unit *unit, type_id record,
                                   member_id field);
region_owner region_owner_of_global(struct regions *regions, const struct unit *unit, decl_id global);
void region_owner_print(const struct regions *regions, region_owner owner, FILE *stream);

static inline bool regions_overlap(struct region a, struct region b)
{
    return (a.kind == b.kind && (a.owner == b.owner || a.owner == OWNER_ANY || b.owner == OWNER_ANY)) ||
           (a.overlay && a.overlay == b.overlay);
}

/* Equal sets have equal ids. */
region_set region_set_of(struct regions *regions, struct region region);
/* All leaves of an object, and the unions in it. `owner` is for those that lie in no field of its own. */
region_set region_set_of_object(struct regions *regions, const struct unit *unit, type_id type,
                                region_owner owner);
region_set region_set_union(struct regions *regions, region_set a, region_set b);
/* Makes no set for the steps between. It reorders `sets`. */
region_set region_set_union_all(struct regions *regions, id_vec *sets);
/* Its regions of one kind, and its unions. */
region_set region_set_of_kind(struct regions *regions, region_set set, region_kind kind);
/* Those of its regions that `keeps` accepts. A union comes as an owner with KIND_NONE. */
region_set region_set_filter(struct regions *regions, region_set set,
                             bool (*keeps)(const void *context, struct region region), const void *context);
bool region_set_has_summarised(const struct regions *regions, region_set set);
/* With `owner` in place of OWNER_ANY. */
region_set region_set_owned(struct regions *regions, region_set set, region_owner owner);
bool region_set_overlaps(const struct regions *regions, region_set set, struct region region);
void region_set_print(const struct regions *regions, region_set set, FILE *stream);

#endif
