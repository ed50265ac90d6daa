/* When types of different units are the same type. Each identity is a 64-bit hash. */
#ifndef GIMLET_GRAPH_LINK_IDENTITY_H
#define GIMLET_GRAPH_LINK_IDENTITY_H

#include "graph/link/link.h"

#include <xxhash.h>

/* A class by its mangled name; one without linkage equals only itself. */
uint64_t class_identity(const struct linkage *linkage, unit_id unit, type_id type);
uint64_t class_identity_of_name(const char *mangled);
/* A function type, the same in C and C++. A method's leaves out the class. */
uint64_t signature_identity(const struct unit *unit, type_id type);
/* The class of a method type's `this`; else 0. */
uint32_t method_class(const struct unit *unit, type_id type);
/* Whether a class is, or derives from, the one with that identity. */
bool class_derives_from(const struct linkage *linkage, unit_id unit, type_id type, uint64_t base);

/* Small ids are mixed with small seeds, and the results are summed, so this must be a real hash. */
static inline uint64_t identity_mix(uint64_t hash, uint64_t value)
{
    return XXH3_64bits_withSeed(&value, sizeof value, hash * 0x9e3779b97f4a7c15U + 1);
}

/* For a location whose file is interned, as the linkage's are. */
static inline uint64_t identity_mix_location(uint64_t hash, struct location location)
{
    return identity_mix(identity_mix(hash, (uintptr_t)location.file),
                        map_pair(location.line, location.column));
}

#endif
