/* The fields that are told apart, the same in all units, and what types say about reaching them. */
#ifndef GIMLET_ANALYSIS_INPUT_FIELDS_H
#define GIMLET_ANALYSIS_INPUT_FIELDS_H

#include "library/library.h"

typedef uint32_t field_id;

struct data_field {
    unit_id unit; /* in which it was first seen */
    type_id class;
    bool refers; /* see `type_refers` */
};

/* Set `linkage` and `library`, and zero the rest. */
struct fields {
    const struct linkage *linkage;
    struct library *library;
    VEC(struct data_field) all;
    struct names names;
    struct map by_member, holders, reaching;
};

/* Of a member of a class; NO_ID if it is one with the object around it. */
field_id field_of(struct fields *fields, unit_id unit, type_id class, member_id member);
/* Whether a value of this type may lead to an object that has fields. */
bool type_leads_to_fields(struct fields *fields, unit_id unit, type_id type);
/* Whether it may lead to this one. Type 0 may. */
bool type_leads_to_field(struct fields *fields, unit_id unit, type_id type, field_id field);
/* How many pointers or containers, up to `most`, can be followed from such a value. */
unsigned type_depth(struct fields *fields, unit_id unit, type_id type, unsigned most);
/* Whether copies of such a value lead to the same memory. */
bool type_refers(struct fields *fields, unit_id unit, type_id type);
void fields_free(struct fields *fields);

static inline bool type_is_class(const struct gim_type *type)
{
    return type->kind == TYPE_STRUCT || type->kind == TYPE_UNION;
}

#endif
