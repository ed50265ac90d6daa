#include "confirm/search/script.h"

static void add_comment(GString *script, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_string_append(script, "#   ");
    for (const char *at = valid; *at; at = g_utf8_next_char(at))
        g_string_append_unichar(script, g_unichar_iscntrl(g_utf8_get_char(at)) ? '?' : g_utf8_get_char(at));
    g_string_append_c(script, '\n');
}

static void add_quoted(GString *script, const char *text)
{
    g_autofree char *quoted = g_shell_quote(text);
    g_string_append(script, quoted);
}

/* A command that prints the bytes, and then `more`. */
static void add_printf(GString *script, const struct input_field *field, const char *more)
{
    g_string_append(script, "printf '");
    for (uint32_t i = 0; i < field->size; i++) {
        uint8_t byte = field->bytes[i];
        if (byte == '\n')
            g_string_append(script, "\\n");
        else if (byte == '%' || byte == '\\')
            g_string_append_printf(script, "%c%c", byte, byte);
        else if (!g_ascii_isprint(byte) || byte == '\'' || (i == 0 && byte == '-'))
            g_string_append_printf(script, "\\%03o", byte);
        else
            g_string_append_c(script, (char)byte);
    }
    g_string_append_printf(script, "%s'", more);
}

static void add_file(GString *script, const char *name, const struct input_field *field)
{
    g_autofree char *path = g_strconcat("./", name, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    if (!g_str_equal(folder, ".")) {
        g_string_append(script, "mkdir -p ");
        add_quoted(script, folder);
        g_string_append_c(script, '\n');
    }
    add_printf(script, field, "");
    g_string_append(script, " > ");
    add_quoted(script, path);
    g_string_append_c(script, '\n');
}

/* Appends a word to the command. One that is not plain text goes through a variable, which the script sets
 * first; the dot keeps the shell from dropping its last newlines. */
static void add_word(GString *script, GString *command, const struct input_field *field)
{
    bool is_plain = true;
    for (uint32_t i = 0; i < field->size; i++)
        is_plain &= g_ascii_isprint(field->bytes[i]) != 0;
    if (is_plain) {
        g_autofree char *text = g_strndup((const char *)field->bytes, field->size);
        add_quoted(command, text);
        return;
    }
    size_t number = command->len;
    g_string_append_printf(script, "word%zu=$(", number);
    add_printf(script, field, ".");
    g_string_append(script, ")\n");
    g_string_append_printf(command, "\"${word%zu%%.}\"", number);
}

static void add_run(GString *script, const struct sandboxed_program *program,
                    const struct decoded_input *input)
{
    g_autoptr(GString) command =
        g_string_new("env -i PATH=" RUN_PATH " HOME=\"$PWD\" TMPDIR=\"$PWD\" "
                     "${LD_LIBRARY_PATH:+\"LD_LIBRARY_PATH=$LD_LIBRARY_PATH\"} \\\n   ");
    for (uint32_t i = 0; i < program->files.count; i++)
        if (input->files[i].bytes)
            add_file(script, program->files.items[i], &input->files[i]);
    for (uint32_t i = 0; i < program->variables.count; i++) {
        if (!input->variables[i].bytes)
            continue;
        g_string_append_printf(command, " %s=", program->variables.items[i]);
        add_word(script, command, &input->variables[i]);
    }
    g_string_append(command, " \"$@\"");
    for (uint32_t i = 0; i < input->argument_count; i++) {
        g_string_append_c(command, ' ');
        if (input->arguments[i].kind == FIELD_ARGUMENT) {
            add_word(script, command, &input->arguments[i]);
        } else {
            g_autofree char *name = g_strdup_printf(FILE_ARGUMENT_NAME, i + 1);
            add_file(script, name, &input->arguments[i]);
            g_string_append(command, name);
        }
    }
    add_printf(script, &input->standard_input, "");
    g_string_append_printf(script, " > ../stdin\n%s < ../stdin\n", command->str);
}

static const char preamble[] =
    "#\n"
    "# Usage: SCRIPT PROGRAM\n"
    "# It runs PROGRAM outside any sandbox, with your rights, on input that a fuzzer made. Read it first.\n"
    "set -eu\n"
    "[ $# = 1 ] || { echo \"usage: $0 PROGRAM\" >&2; exit 2; }\n"
    "[ -f \"$1\" ] || set -- \"$(command -v -- \"$1\" || printf %s \"$1\")\"\n"
    "case $1 in /*) ;; *) set -- \"$PWD/$1\" ;; esac\n"
    "# env would take a path with = for a variable.\n"
    "case $1 in *=*) set -- \"$(command -v nice)\" -n 0 \"$1\" ;; esac\n"
    "folder=$(realpath \"$(mktemp -d)\")\n"
    "trap 'rm -rf \"$folder\"' EXIT\n"
    "mkdir \"$folder/run\"\n"
    "cd \"$folder/run\"\n\n";

GByteArray *make_script(const struct sandboxed_program *program, const GByteArray *input,
                        const struct script_subject *subject)
{
    GString *script = g_string_new("#!/bin/sh\n# Written by `gimlet throws --confirm`. It reproduces\n");
    add_comment(script, subject->what);
    g_string_append(script, "# in any build of the program whose main is in\n");
    add_comment(script, subject->main_file);
    g_string_append(script, preamble);
    if (subject->limits_memory)
        g_string_append_printf(script, "ulimit -v %d\n", RUN_MEMORY_MIB << 10);
    struct decoded_input decoded;
    input_decode(&decoded, input->len ? input->data : (const uint8_t *)"", input->len,
                 program->variables.count, program->files.count);
    add_run(script, program, &decoded);
    size_t size = script->len;
    return g_byte_array_new_take((uint8_t *)g_string_free(script, FALSE), size);
}
