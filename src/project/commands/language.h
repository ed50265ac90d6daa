/* Which language a source file is in, by GCC's rules. */
#ifndef GIMLET_PROJECT_COMMANDS_LANGUAGE_H
#define GIMLET_PROJECT_COMMANDS_LANGUAGE_H

#include "graph/format.h"

#include <stdbool.h>

struct language {
    enum gim_language id;
    const char *name;
    const char *variable; /* of the environment, which names the user's compiler */
    const char *compiler; /* GCC's driver, which is also the name of its Debian package */
};

/* `forced` is the value of -x, or NULL. Returns NULL for a header, assembler or any other language. */
const struct language *language_of(const char *path, const char *forced);
const struct language *language_by_id(enum gim_language id);
/* Whether the compiler preprocesses the file unless a flag says otherwise. */
bool language_is_preprocessed(const char *path, const char *forced);

#endif
