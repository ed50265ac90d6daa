/* An image's type_info objects and vtables. A stripped file names neither, so they are known by the pointers
 * that they are made of. */
#ifndef GIMLET_LIBRARY_MACHINE_ELF_CLASSES_H
#define GIMLET_LIBRARY_MACHINE_ELF_CLASSES_H

#include "library/machine/elf/image.h"

struct described_base {
    machine_address type;
    bool is_public, is_virtual;
};

struct described_type {
    const char *mangled;
    bool is_class;
    bool is_local;            /* no other file can name it */
    bool is_compared_by_name; /* by libstdc++; Clang leaves even a local type so */
    VEC(struct described_base) bases;
    machine_address pointee; /* of a pointer; else 0 */
    bool points_to_const, points_to_volatile;
};

/* False unless a type_info lies there. If true, the caller frees the bases. */
bool type_info_read(const struct image *image, machine_address address, struct described_type *type);

bool image_is_type_info(const struct image *image, machine_address address);

/* Fills `image->tables` and `image->stored`, once. */
void image_find_tables(struct image *image);
/* The table whose address code would compute from this one; else NULL. */
const struct image_table *image_table_near(const struct image *image, machine_address address);
/* An import that is not known to be data, or where a function starts. */
bool image_is_function(const struct image *image, machine_address address);

#endif
