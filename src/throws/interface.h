/* Which of a library's entry points are its interface. The others are analysed all the same, but not listed.
 * An ordinary function always is. The ordinary ones also tell whose an inline function or a template is. */
#ifndef GIMLET_THROWS_INTERFACE_H
#define GIMLET_THROWS_INTERFACE_H

#include "library/library.h"

struct entry_point {
    const char *symbol;
    const char *file; /* where it is defined; NULL for machine code */
    bool is_shared;   /* inline, or a template's instance */
    bool is_method;   /* or may be one, in machine code */
    bool is_artificial, is_in_main_file;
    bool is_interface; /* the answer */
};

typedef VEC(struct entry_point) entry_point_vec;

/* For all the entry points of one library. */
void interface_find(struct library *library, entry_point_vec *entries);

#endif
