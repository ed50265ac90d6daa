/* The prebuilt libraries of one run: which of them defines a symbol, and the decoded functions of each. A
 * file is opened when a search gets to it, and a function decoded when it is first asked for. */
#ifndef GIMLET_LIBRARY_MACHINE_FILES_H
#define GIMLET_LIBRARY_MACHINE_FILES_H

#include "library/machine/code/code.h"

enum library_source {
    LIBRARIES_LINKED,    /* what the user named, or a binary needs */
    LIBRARIES_RUNTIME,   /* what the compiler links by itself */
    LIBRARIES_INSTALLED, /* whatever `-l` could name */
    LIBRARY_SOURCE_COUNT
};

/* Where libraries are. Each function appends paths, and NULL for a needed library that was not found. */
struct library_finder {
    void *context;
    void (*list)(void *context, enum library_source source, string_vec *paths);
    void (*list_needed)(void *context, const char *library, string_vec *paths);
};

/* A shared library, or one member of an archive. */
struct prebuilt_part {
    uint32_t id, file;
    Elf *elf;
    struct image image;
    bool is_plain; /* it neither throws nor catches, and calls no C++ */
    struct code_reader reader;
    struct map code_ids; /* by address */
    VEC(struct machine_code *) codes;
    address_vec addresses; /* of those */
    uint32_t cached_count;
    char *cache_entry;
};

struct prebuilt_file {
    uint32_t id;
    char *path;
    const char *name; /* without its folder */
    GBytes *bytes;
    Elf *elf;
    bool is_open, is_shared;
    bool is_installed, is_runtime, is_c_library, has_modelled_callbacks;
    const char *fault;   /* why it, or one of its members, cannot be read; else NULL */
    struct map members;  /* of an archive: a name's hash to its member's position, halved */
    struct map part_ids; /* by such a position; NO_ID - 1 if it cannot be read */
    bool has_needed, lacks_needed;
    id_vec needed;   /* directly or not */
    struct map used; /* the set of functions that summaries have asked for */
};

/* Set the first three, and zero the rest. */
struct prebuilt_files {
    struct library *library;
    struct library_finder finder; /* without functions, there are no libraries */
    const char *cache;            /* a folder, or NULL */
    VEC(struct prebuilt_file *) files;
    VEC(struct prebuilt_part *) parts;
    struct names paths; /* real, by file */
    bool is_listed[LIBRARY_SOURCE_COUNT];
    id_vec listed[LIBRARY_SOURCE_COUNT];
    struct names searched; /* the symbols that were looked for among the installed libraries */
    uint64_t cache_seed;
};

/* An address in a part; none if `part` is NULL. */
struct prebuilt_place {
    struct prebuilt_part *part;
    machine_address address;
};

struct prebuilt_file *prebuilt_file_at(struct prebuilt_files *files, const char *path);
/* Reads from memory, and not from the path. */
struct prebuilt_file *prebuilt_file_of(struct prebuilt_files *files, const char *path, GBytes *bytes);
/* A fault gets a note, once. */
struct prebuilt_place prebuilt_file_export(struct prebuilt_files *files, struct prebuilt_file *file,
                                           const char *symbol);
bool prebuilt_file_is_archive(struct prebuilt_file *file);
/* Appends the ids of all parts that can be read. */
void prebuilt_file_parts(struct prebuilt_files *files, struct prebuilt_file *file, id_vec *parts);
/* How many of the symbols it exports; it gets no note, and stays closed. */
uint32_t prebuilt_file_count_exports(const struct prebuilt_file *file, const struct names *symbols,
                                     id_vec *found);
const struct machine_code *prebuilt_code(struct prebuilt_files *files, struct prebuilt_place function);
/* Writes the cache. */
void prebuilt_files_free(struct prebuilt_files *files);

/* search.c */
const id_vec *prebuilt_listed(struct prebuilt_files *files, enum library_source source);
const id_vec *prebuilt_needed(struct prebuilt_files *files, struct prebuilt_file *file);
/* As the linker would find it for `user`, which is NULL for the program. */
struct prebuilt_place prebuilt_find(struct prebuilt_files *files, struct prebuilt_file *user,
                                    const char *symbol);
/* Among the linked libraries alone, which costs nothing if there are none. */
struct prebuilt_place prebuilt_find_linked(struct prebuilt_files *files, const char *symbol);
/* Likewise among those, and the needed ones of `user`, that are not installed. */
struct prebuilt_place prebuilt_find_own(struct prebuilt_files *files, struct prebuilt_file *user,
                                        const char *symbol);
/* Takes as linked the fewest installed libraries that export these symbols. */
void prebuilt_link_installed(struct prebuilt_files *files, const struct names *symbols);
/* Whether one can be handed the other's objects and functions. */
bool prebuilt_are_related(struct prebuilt_files *files, uint32_t a, uint32_t b);

/* store.c: decoded functions in the cache, under the digest of their part. At worst they are decoded again.
 */
void prebuilt_fetch(struct prebuilt_files *files, struct prebuilt_part *part);
void prebuilt_store(const struct prebuilt_files *files, const struct prebuilt_part *part);

#endif
