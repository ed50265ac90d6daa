#include "base/datafile.h"

#include "base/diag.h"
#include "base/output/protect.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { LARGEST_FILE = 16 << 20 };

bool datafile_error(const struct data_line *line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return diag_error("%s:%u: %s", line->path, line->number, cause);
}

bool datafile_read(const char *path, bool (*read)(void *context, const struct data_line *line), void *context)
{
    g_autofree char *text = NULL;
    g_autoptr(GError) error = NULL;
    gsize size;
    struct stat status;
    protect_file(path);
    if (stat(path, &status) == 0 && (status.st_size > LARGEST_FILE || S_ISCHR(status.st_mode)))
        return diag_error("%s: is a device, or larger than the limit of %d MB for a data file", path,
                          LARGEST_FILE >> 20);
    if (!g_file_get_contents(path, &text, &size, &error))
        return diag_error("%s", error->message);
    if (memchr(text, '\0', size))
        return diag_error("%s: not UTF-8 text; save it as UTF-8", path);
    const char *mark = "\xef\xbb\xbf";
    g_auto(GStrv) lines =
        g_regex_split_simple("\r\n?|\n", text + (g_str_has_prefix(text, mark) ? 3 : 0), G_REGEX_RAW, 0);
    for (uint32_t i = 0; lines[i]; i++) {
        const char *content = g_strstrip(lines[i]);
        if (*content == '\0' || *content == '#')
            continue;
        struct data_line line = {.path = path, .number = i + 1};
        g_auto(GStrv) words = NULL;
        if (!g_shell_parse_argv(content, NULL, &words, NULL))
            return datafile_error(&line, "a quote is not closed");
        line.words = words;
        line.count = g_strv_length(words);
        if (!read(context, &line))
            return false;
    }
    return true;
}

bool datafile_list(const char *folder, const char *suffix, string_vec *paths)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GDir) listing = g_dir_open(folder, 0, &error);
    if (!listing)
        return diag_error("%s", error->message);
    for (const char *name; (name = g_dir_read_name(listing));)
        if (g_str_has_suffix(name, suffix))
            vec_push(paths, g_build_filename(folder, name, NULL));
    strings_sort(paths);
    return true;
}
