/* Addresses of a stack as places in the sources. */
#ifndef GIMLET_CONFIRM_MATCH_SYMBOLISER_H
#define GIMLET_CONFIRM_MATCH_SYMBOLISER_H

#include "base/location.h"
#include "base/names.h"

struct source_frame {
    struct location location; /* if it is the user's, the file is spelled as in the findings */
    const char *function;     /* mangled, if the file has it so; may be empty */
    bool is_users;
};

struct resolved_address {
    const char *symbol;              /* may be empty */
    VEC(struct source_frame) frames; /* inlined ones first; none without line tables */
};

/* Set the first two, and zero the rest. */
struct symboliser {
    const char *executable;
    const struct names *users_files;
    GHashTable *modules, *addresses, *spellings;
    string_vec real_paths; /* by id in users_files */
    struct arena arena;
};

/* The empty path means the executable. The result lasts as long as the symboliser. */
const struct resolved_address *symbolise(struct symboliser *symboliser, const char *module, uint64_t address);
void symboliser_free(struct symboliser *symboliser);

#endif
