/* Exports one C unit with libclang. project/exporters/clang_protocol.h describes the command line. */
#include "exporter.h"
#include "parse.h"

#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

/* Clang's parser recurses along an else-if chain. Only the pages that are touched cost anything. */
enum { STACK_BYTES = 512 << 20 };

enum argument { ARGUMENT_OUTPUT = 1, ARGUMENT_OBJECT, ARGUMENT_SOURCE, ARGUMENT_FLAGS };

static enum clang_exit cannot_write(const char *path)
{
    fprintf(stderr, "%s: cannot write: %s\n", path, strerror(errno));
    return CLANG_EXIT_TROUBLE;
}

struct input_list {
    struct tables *out;
    CXTranslationUnit unit;
    struct map seen;
};

static void add_input(CXFile file, G_GNUC_UNUSED CXSourceLocation *stack, G_GNUC_UNUSED unsigned depth,
                      CXClientData data)
{
    struct input_list *list = data;
    g_autofree char *path = string_taken(clang_getFileName(file));
    struct gim_input input = {.file = tables_string(list->out, path)};
    if (!map_add(&list->seen, input.file))
        return;
    size_t size = 0;
    const char *content = clang_getFileContents(list->unit, file, &size);
    input.digest = content ? XXH3_64bits(content, size) : 0;
    if (clang_Location_isInSystemHeader(clang_getLocationForOffset(list->unit, file, 0)))
        input.flags = INPUT_IS_SYSTEM;
    vec_push(&list->out->inputs, input);
}

static void describe_unit(struct tables *out, char **argv, const struct parsed *parsed)
{
    g_autofree char *directory = g_get_current_dir();
    g_autofree char *version = string_taken(clang_getClangVersion());
    g_autofree char *producer = g_strconcat(
        "Clang ", version + strcspn(version, "0123456789"), parsed->is_as_clang ? CLANG_AS_ITSELF : "",
        parsed->shows_sizeof_types ? "" : CLANG_WITHOUT_SIZEOF_TYPES, NULL);
    out->header.language = LANGUAGE_C;
    out->header.source = tables_string(out, argv[ARGUMENT_SOURCE]);
    out->header.directory = tables_string(out, directory);
    out->header.object = tables_string(out, argv[ARGUMENT_OBJECT]);
    out->header.producer = tables_string(out, producer);
    struct input_list inputs = {out, parsed->unit, {0}};
    clang_getInclusions(parsed->unit, add_input, &inputs);
    map_free(&inputs.seen);
    out->contents.holds = HOLDS_INPUTS | HOLDS_SIZEOF;
}

static enum clang_exit export_unit(char **argv)
{
    struct parsed parsed;
    enum clang_exit status = parse_source(&parsed, argv[ARGUMENT_SOURCE], argv + ARGUMENT_FLAGS);
    if (status != CLANG_EXIT_DONE)
        return status;
    struct exporter ex = {0};
    tables_open(&ex.out);
    describe_unit(&ex.out, argv, &parsed);
    types_open(&ex, parsed.unit);
    export_definitions(&ex, parsed.unit);
    types_finish(&ex);
    return tables_write(&ex.out, argv[ARGUMENT_OUTPUT]) ? CLANG_EXIT_DONE
                                                        : cannot_write(argv[ARGUMENT_OUTPUT]);
}

/* Taking Clang's tree apart would only cost time. */
static void *export_and_exit(void *argv)
{
    _exit((int)export_unit(argv));
}

static enum clang_exit print_version(void)
{
    if (access(CLANG_RESOURCE_FOLDER "/include/stddef.h", R_OK) != 0) {
        fprintf(stderr, "Clang's own headers are not in %s\n", CLANG_RESOURCE_FOLDER);
        return CLANG_EXIT_TROUBLE;
    }
    g_autofree char *version = string_taken(clang_getClangVersion());
    puts(version);
    return CLANG_EXIT_DONE;
}

int main(int argc, char **argv)
{
    if (argc == 2 && g_str_equal(argv[1], "--version"))
        return (int)print_version();
    if (argc < ARGUMENT_FLAGS) {
        fputs("usage: export-clang OUTPUT OBJECT SOURCE [FLAG...]\n", stderr);
        return CLANG_EXIT_TROUBLE;
    }
    g_setenv("LIBCLANG_NOTHREADS", "1", TRUE); /* or it would parse on a small stack of its own */
    mallopt(M_ARENA_MAX, 1);                   /* a thread's own arena grows by a system call a page */
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_t thread;
    int error = pthread_create(&thread, &attributes, export_and_exit, argv);
    if (!error)
        error = pthread_join(thread, NULL);
    fprintf(stderr, "cannot start a thread: %s\n", strerror(error));
    return CLANG_EXIT_TROUBLE;
}
