/* The layouts are those of the Itanium C++ ABI, 2.5 and 2.9. */
#include "library/machine/elf/classes.h"

#include "graph/abi.h"

#include <string.h>

enum { TYPE_NAME = 8, TYPE_DETAILS = 16, BASE_COUNT = 20, FIRST_BASE = 24, BASE_BYTES = 16, POINTEE = 24 };
enum { BASE_IS_VIRTUAL = 1, BASE_IS_PUBLIC = 2, POINTEE_IS_CONST = 1, POINTEE_IS_VOLATILE = 2 };
enum { TABLE_HEAD = 16, MOST_BASES = 1024, LONGEST_HEAD = 128 };

/* The vtable of the runtime's class that this type_info is an object of; else NULL. */
static const char *kind_of_type_info(const struct image *image, machine_address address)
{
    machine_address table = image_pointer(image, address);
    const char *name = table > TABLE_HEAD ? image_name(image, table - TABLE_HEAD) : NULL;
    return name && abi_is(name, ABI_TYPE_INFO_KIND) ? name : NULL;
}

bool type_info_read(const struct image *image, machine_address address, struct described_type *type)
{
    const char *kind = kind_of_type_info(image, address);
    const char *name = kind ? image_text(image, image_pointer(image, address + TYPE_NAME)) : NULL;
    if (!name)
        return false;
    *type = (struct described_type){.mangled = name + (*name == '*'),
                                    .is_class = abi_is(kind, ABI_CLASS_INFO),
                                    .is_local = *name == '*' || abi_is(name, ABI_ANONYMOUS),
                                    .is_compared_by_name = *name != '*'};
    if (abi_is(kind, ABI_SINGLE_BASE_INFO))
        vec_push(&type->bases,
                 (struct described_base){image_pointer(image, address + TYPE_DETAILS), true, false});
    int64_t count = abi_is(kind, ABI_BASES_INFO) ? image_integer(image, address + BASE_COUNT, 4) : 0;
    for (int64_t i = 0; i < MIN(count, MOST_BASES); i++) {
        machine_address base = address + FIRST_BASE + (uint64_t)i * BASE_BYTES;
        int64_t flags = image_integer(image, base + POINTER_BYTES, 1);
        vec_push(&type->bases, (struct described_base){image_pointer(image, base), flags & BASE_IS_PUBLIC,
                                                       flags & BASE_IS_VIRTUAL});
    }
    if (abi_is(kind, ABI_POINTER_INFO)) {
        int64_t flags = image_integer(image, address + TYPE_DETAILS, 4);
        type->pointee = image_pointer(image, address + POINTEE);
        type->points_to_const = flags & POINTEE_IS_CONST;
        type->points_to_volatile = flags & POINTEE_IS_VOLATILE;
    }
    return true;
}

bool image_is_function(const struct image *image, machine_address address)
{
    if (address_is_import(address)) {
        const char *name = image_name(image, address);
        return name && !abi_is(name, ABI_VTABLE) && !abi_is(name, ABI_TYPE_INFO) &&
               !abi_is(name, ABI_TYPE_NAME) && !abi_is(name, ABI_VTABLE_LIST) &&
               !abi_is(name, ABI_MODULE_HANDLE) && !abi_is(name, ABI_LINKER_SYMBOL);
    }
    const struct image_frame *frame = image_frame_at(image, address);
    return frame ? frame->start == address : image_is_code(image, address);
}

bool image_is_type_info(const struct image *image, machine_address address)
{
    const char *name = address_is_import(address) ? image_name(image, address) : NULL;
    return name ? abi_is(name, ABI_TYPE_INFO) : kind_of_type_info(image, address) != NULL;
}

static bool is_null(const struct image *image, machine_address address)
{
    return image_section_at(image, address) && !image_pointer(image, address) &&
           !image_integer(image, address, POINTER_BYTES);
}

/* An abstract class has a pair of nulls for its destructors. Without RTTI, so does a table's head. */
static uint32_t count_slots(const struct image *image, machine_address start, bool has_type)
{
    uint32_t count = 0;
    for (bool may_skip = has_type;; count++) {
        machine_address at = start + (uint64_t)count * POINTER_BYTES;
        if (image_is_function(image, image_pointer(image, at)))
            continue;
        if (!may_skip || !is_null(image, at) || !is_null(image, at + POINTER_BYTES) ||
            !image_is_function(image, image_pointer(image, at + TABLE_HEAD)))
            return count;
        may_skip = false;
        count++;
    }
}

/* A table's head is a small offset that is not positive, and its class's type_info. */
static struct image_table table_from(const struct image *image, const struct image_pointer *pointer)
{
    bool has_type = image_is_type_info(image, pointer->value);
    machine_address start = pointer->at + (has_type ? POINTER_BYTES : 0);
    /* The type_info of a pointer ends as a table's head does. */
    const char *kind = has_type ? kind_of_type_info(image, pointer->at - POINTEE) : NULL;
    if (kind && abi_is(kind, ABI_POINTER_INFO))
        return (struct image_table){0};
    int64_t offset = image_integer(image, start - TABLE_HEAD, POINTER_BYTES);
    if (image_pointer(image, start - TABLE_HEAD) || offset > 0 || offset < INT32_MIN ||
        (!has_type && !is_null(image, start - POINTER_BYTES)))
        return (struct image_table){0};
    return (struct image_table){start, has_type ? pointer->value : 0, count_slots(image, start, has_type)};
}

static bool is_initialiser(const struct image *image, machine_address address)
{
    VEC_EACH (initialiser, &image->initialisers)
        if (*initialiser == address)
            return true;
    return false;
}

void image_find_tables(struct image *image)
{
    if (image->has_tables)
        return;
    image->has_tables = true;
    struct image_table last = {0};
    VEC_EACH (pointer, &image->pointers) {
        const struct image_section *section = image_section_at(image, pointer->at);
        if (!section || section->is_links || section->is_code)
            continue;
        bool is_inside = pointer->at - last.start < (uint64_t)last.slot_count * POINTER_BYTES;
        struct image_table table =
            is_inside || !section->is_constant ? (struct image_table){0} : table_from(image, pointer);
        if (table.slot_count) {
            vec_push(&image->tables, table);
            last = table;
        }
        /* What looks like a vtable without RTTI may be any array of functions. */
        if ((!(is_inside || table.slot_count) || !last.type) && !is_initialiser(image, pointer->value))
            vec_push(&image->stored, pointer->value);
    }
}

const struct image_table *image_table_near(const struct image *image, machine_address address)
{
    uint32_t id = ADDRESS_SEARCH(&image->tables, address - 1) + 1;
    if (id >= image->tables.count || image->tables.items[id].start - address > LONGEST_HEAD)
        return NULL;
    /* Only offsets lie between a vtable's symbol and its type_info. */
    const struct image_table *table = &image->tables.items[id];
    uint32_t before = ADDRESS_SEARCH(&image->pointers, table->start - TABLE_HEAD);
    return before == NO_ID || image->pointers.items[before].at < address ? table : NULL;
}
