/* AFL++, in the sandbox. It reads `seeds/` and `dictionary` in its folder, and writes there too. */
#ifndef GIMLET_CONFIRM_RUN_ENGINE_H
#define GIMLET_CONFIRM_RUN_ENGINE_H

#include "confirm/run/sandbox.h"

#define ENGINE_SEEDS "seeds"
#define ENGINE_DICTIONARY "dictionary"

/* False, reported, if it is not installed. */
bool engine_check(void);
/* A run may take `milliseconds`. Without `makes_havoc`, only gimlet's stage mutates. */
bool engine_start(struct sandbox *sandbox, const struct sandboxed_program *program, const char *folder,
                  uint32_t milliseconds, bool makes_havoc);
/* Appends the paths of the inputs that it found to reach new code. */
void engine_discoveries(const char *folder, string_vec *paths);

#endif
