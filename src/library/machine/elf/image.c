#include "library/machine/elf/image.h"

#include <string.h>
#include <xxhash.h>

int address_compare(const void *left, const void *right)
{
    machine_address a = *(const machine_address *)left, b = *(const machine_address *)right;
    return (a > b) - (a < b);
}

uint32_t address_search(const void *records, uint32_t count, size_t size, machine_address address)
{
    uint32_t low = 0, high = count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (*(const machine_address *)((const char *)records + middle * size) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low - 1;
}

const struct image_section *image_section_at(const struct image *image, machine_address address)
{
    uint32_t id = ADDRESS_SEARCH(&image->sections, address);
    const struct image_section *section = id == NO_ID ? NULL : &image->sections.items[id];
    return section && address - section->start < section->size ? section : NULL;
}

const uint8_t *image_bytes(const struct image *image, machine_address address, uint64_t *size)
{
    const struct image_section *section = image_section_at(image, address);
    *size = section && section->bytes ? section->size - (address - section->start) : 0;
    return *size ? section->bytes + (address - section->start) : NULL;
}

int64_t image_integer(const struct image *image, machine_address address, unsigned bytes)
{
    uint64_t size, value = 0;
    const uint8_t *start = image_bytes(image, address, &size);
    if (!start || size < bytes)
        return 0;
    memcpy(&value, start, bytes);
    return (int64_t)(value << (64 - 8 * bytes)) >> (64 - 8 * bytes);
}

machine_address image_pointer(const struct image *image, machine_address address)
{
    uint32_t id = ADDRESS_SEARCH(&image->pointers, address);
    return id != NO_ID && image->pointers.items[id].at == address ? image->pointers.items[id].value : 0;
}

const char *image_text(const struct image *image, machine_address address)
{
    uint64_t size;
    const uint8_t *start = image_bytes(image, address, &size);
    return start && memchr(start, 0, size) ? (const char *)start : NULL;
}

const char *image_name(const struct image *image, machine_address address)
{
    uint64_t index = address_is_import(address) ? (address - FIRST_IMPORT) >> IMPORT_BITS
                                                : map_get(&image->names, address);
    return index < image->symbols.count ? image->symbols.items[index] : NULL;
}

machine_address image_export(const struct image *image, const char *name)
{
    uint32_t id = map_get(&image->exports, XXH3_64bits(name, strlen(name)));
    return id == NO_ID ? 0 : image->exported.items[id].value;
}

machine_address image_behind_stub(const struct image *image, machine_address address)
{
    uint64_t index = (address - image->stubs) / STUB_BYTES;
    return image->stubs && index < image->symbols.count ? FIRST_IMPORT + (index << IMPORT_BITS) : address;
}

const struct image_frame *image_frame_at(const struct image *image, machine_address address)
{
    uint32_t id = ADDRESS_SEARCH(&image->frames, address);
    return id != NO_ID && address < image->frames.items[id].end ? &image->frames.items[id] : NULL;
}

void image_free(struct image *image)
{
    vec_free(&image->sections);
    vec_free(&image->pointers);
    vec_free(&image->frames);
    vec_free(&image->symbols);
    map_free(&image->names);
    map_free(&image->exports);
    vec_free(&image->exported);
    map_free(&image->weak_exports);
    map_free(&image->needed_imports);
    map_free(&image->resolvers);
    vec_free(&image->initialisers);
    arena_free(&image->arena);
    vec_free(&image->tables);
    vec_free(&image->stored);
}
