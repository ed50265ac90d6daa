/* What gimlet and lib/gimlet/export-clang agree on.
 *
 *     export-clang OUTPUT OBJECT SOURCE [FLAG...]     OBJECT may be empty
 *     export-clang --version                          fails if libclang is not usable
 */
#ifndef GIMLET_PROJECT_EXPORTERS_CLANG_PROTOCOL_H
#define GIMLET_PROJECT_EXPORTERS_CLANG_PROTOCOL_H

/* 1 is left to the sanitizers. */
enum clang_exit {
    CLANG_EXIT_DONE = 0,
    CLANG_EXIT_TROUBLE = 2,
    CLANG_EXIT_BAD_SOURCE,
    CLANG_EXIT_BAD_FLAGS,
    CLANG_EXIT_TOO_DEEP,
};

/* In share/libclang. A flag names it if libclang is given another compiler's macros. */
#define CLANG_PRELUDE "gimlet-prelude.h"
/* In the producer of a unit that then parsed only with the macros that name Clang. */
#define CLANG_AS_ITSELF ", as Clang"

/* Ends the producer of a unit that parsed only without the macro that reveals the type in sizeof(type). */
#define CLANG_WITHOUT_SIZEOF_TYPES ", without the sizeof macro"

#endif
