#include "base/diag.h"
#include "base/exhaustion.h"
#include "cli/commands.h"
#include "cli/options.h"

#include <locale.h>
#include <string.h>

static const struct {
    const char *name, *purpose;
    int (*run)(int argc, char **argv);
} commands[] = {
    {"throws", "find the exceptions that can abort a C++ program", command_throws},
    {"net", "write a C++ program as a Petri net", command_net},
    {"recover", "write Fortran or C back from the compiler's GIMPLE", command_recover},
    {"allocs", "find the type of each heap allocation in a C program", command_allocs},
    {"extract", "export units into one semantic (.gim) file", command_extract},
    {"show", "print a semantic file", command_show},
    {"wrap", "run a compiler so that its objects carry their units", command_wrap},
};

static void print_usage(FILE *stream)
{
    fputs("usage: gimlet COMMAND INPUT... [OPTION...] [-- COMPILER FLAGS]\n\n", stream);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(stream, "  %-9s%s\n", commands[i].name, commands[i].purpose);
    fputs("\nAn INPUT is a source file, a .gim file, a binary built with `gimlet wrap`,\n"
          "or -p DIR for DIR/compile_commands.json.\n"
          "Exit status: 0 no findings, 1 findings, 2 wrong usage or bad input.\n"
          "`gimlet COMMAND --help` lists a command's options.\n",
          stream);
}

int main(int argc, char **argv)
{
    exhaustion_prepare();
    setlocale(LC_CTYPE, "");
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_TROUBLE;
    }
    if (g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, argv[1])) {
        print_usage(stdout);
        return EXIT_CLEAN;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("gimlet " GIMLET_VERSION);
        return EXIT_CLEAN;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (strcmp(argv[1], commands[i].name) == 0)
            return commands[i].run(argc - 1, argv + 1);
    diag_error("unknown command '%s'; `gimlet --help` lists them", argv[1]);
    return EXIT_TROUBLE;
}
