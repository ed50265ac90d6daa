#include "project/binaries/wrap.h"

#include "base/diag.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "project/commands/words.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static const char usage[] =
    "usage: gimlet wrap [--instrument] COMPILER [ARGUMENT...]\n\n"
    "Compiles as usual, and stores each unit in a section of its object. The other commands then\n"
    "read the objects, archives, shared libraries and executables of the build.\n\n"
    "  make CXX='gimlet wrap g++'\n"
    "  cmake -DCMAKE_CXX_COMPILER_LAUNCHER='gimlet;wrap' ...\n"
    "  gimlet throws ./app\n\n"
    "  -h, --help     Show this\n"
    "  --instrument   Also add the coverage that `gimlet throws --confirm` needs\n";

int command_wrap(int argc, char **argv)
{
    if (argc == 2 && (g_str_equal(argv[1], "--help") || g_str_equal(argv[1], "-h"))) {
        fputs(usage, stdout);
        return EXIT_CLEAN;
    }
    string_vec words = {0}, wrapped = {0};
    bool instruments = argc > 1 && g_str_equal(argv[1], "--instrument");
    for (int i = 1 + instruments; i < argc; i++)
        words_add(&words, argv[i]);
    if (wrap_command(&wrapped, &words, instruments)) {
        vec_push(&wrapped, NULL);
        /* The compiler takes over this process, and with it the streams, the signals and the exit status. */
        execvp(wrapped.items[0], wrapped.items);
        diag_error("cannot run %s: %s; check the compiler's name", wrapped.items[0], strerror(errno));
    }
    strings_free(&words);
    strings_free(&wrapped);
    return EXIT_TROUBLE;
}
