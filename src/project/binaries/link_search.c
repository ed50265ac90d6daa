#include "project/binaries/link_search.h"

#include "base/diag.h"
#include "base/magic.h"
#include "project/binaries/binary.h"
#include "project/cache/toolchain.h"
#include "project/commands/flags.h"
#include "project/commands/words.h"
#include "project/exporters/probe.h"

#include <string.h>
#include <sys/stat.h>

enum { LONGEST_SCRIPT = 1 << 16, DEEPEST_SCRIPT = 3 };

/* The words that reach the linker: `-Wl,` is taken apart, and a value is joined to its `-l` or `-L`. */
static string_vec linker_words(const string_vec *flags)
{
    string_vec words = {0}, joined = {0};
    for (uint32_t i = 0; i < flags->count; i++) {
        const char *flag = flags->items[i];
        g_auto(GStrv) parts =
            g_str_has_prefix(flag, "-Wl,") ? g_strsplit(flag + strlen("-Wl,"), ",", -1) : NULL;
        if (parts)
            words_add_each(&words, (const char *const *)parts);
        else if (!g_str_equal(flag, "-Xlinker"))
            words_add(&words, flag);
        if (flag_takes_value(flag) && !g_strv_contains((const char *[]){"-l", "-L", "-Xlinker", NULL}, flag))
            i++;
    }
    for (uint32_t i = 0; i < words.count; i++) {
        bool has_value =
            (g_str_equal(words.items[i], "-l") || g_str_equal(words.items[i], "-L")) && i + 1 < words.count;
        vec_push(&joined, g_strconcat(words.items[i], has_value ? words.items[i + 1] : "", NULL));
        i += has_value;
    }
    strings_free(&words);
    return joined;
}

static void add_folder(struct link_search *search, const char *folder)
{
    g_autofree char *real = path_resolved(".", folder);
    VEC_EACH (known, &search->folders)
        if (g_str_equal(*known, real))
            return;
    if (g_file_test(real, G_FILE_TEST_IS_DIR))
        words_add(&search->folders, real);
}

static void add_compilers_folders(struct link_search *search)
{
    static const char label[] = "\nlibraries: =";
    if (!search->command.compiler.count)
        words_add(&search->command.compiler, "g++");
    struct probe probe =
        probe_run(&search->command, &search->command.compiler, (const char *[]){"-print-search-dirs", NULL});
    char *list = probe.has_run ? strstr(probe.output, label) : NULL;
    g_auto(GStrv) folders = g_strsplit(list ? g_strchomp(list + strlen(label)) : "", ":", -1);
    for (char **folder = folders; *folder; folder++)
        add_folder(search, *folder);
    probe_free(&probe);
}

static void open_search(struct link_search *search)
{
    if (search->is_open)
        return;
    search->is_open = true;
    library_search_open(&search->loader);
    string_vec words = linker_words(&search->flags);
    VEC_EACH (word, &words)
        if (g_str_has_prefix(*word, "-L")) {
            add_folder(search, *word + 2);
            words_add(&search->loader.environment, *word + 2);
        }
    strings_free(&words);
    add_compilers_folders(search);
    VEC_EACH (folder, &search->loader.environment)
        add_folder(search, *folder);
    VEC_EACH (folder, &search->loader.system)
        add_folder(search, *folder);
}

static bool add_named(struct link_search *search, const char *name, bool is_static, string_vec *paths,
                      unsigned depth);

/* In place of a library there may be a script, such as `GROUP ( /lib/libc.so.6 libc_nonshared.a -lm )`. */
static void add_library(struct link_search *search, const char *path, string_vec *paths, unsigned depth)
{
    g_autofree char *text = NULL;
    struct stat status;
    if (file_is_binary(path) || stat(path, &status) != 0 || status.st_size > LONGEST_SCRIPT ||
        !g_file_get_contents(path, &text, NULL, NULL) || !(strstr(text, "GROUP") || strstr(text, "INPUT"))) {
        words_add(paths, path);
        return;
    }
    g_auto(GStrv) words = g_strsplit_set(text, " \t\r\n(),", -1);
    for (char **word = words; *word && depth < DEEPEST_SCRIPT; word++) {
        g_autofree char *exact = g_strconcat(":", *word, NULL);
        if (g_str_has_prefix(*word, "-l") || g_str_has_prefix(*word, "lib"))
            add_named(search, **word == '-' ? *word + 2 : exact, false, paths, depth + 1);
        else if (**word == '/' && g_file_test(*word, G_FILE_TEST_IS_REGULAR))
            add_library(search, *word, paths, depth + 1);
    }
}

/* `name` is what follows `-l`. */
static bool add_named(struct link_search *search, const char *name, bool is_static, string_vec *paths,
                      unsigned depth)
{
    open_search(search);
    VEC_EACH (folder, &search->folders)
        for (int is_archive = is_static; is_archive <= true; is_archive++) {
            g_autofree char *path = *name == ':'
                                        ? g_build_filename(*folder, name + 1, NULL)
                                        : g_strconcat(*folder, "/lib", name, is_archive ? ".a" : ".so", NULL);
            if (g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
                add_library(search, path, paths, depth);
                return true;
            }
        }
    return false;
}

void link_search_linked(struct link_search *search, string_vec *paths)
{
    words_add_all(paths, &search->named);
    string_vec words = linker_words(&search->flags);
    bool is_static = false, is_all_static = false;
    VEC_EACH (word, &words)
        is_all_static |= g_str_equal(*word, "-static");
    VEC_EACH (word, &words) {
        is_static = g_str_equal(*word, "-Bstatic") || (is_static && !g_str_equal(*word, "-Bdynamic"));
        if (g_str_has_prefix(*word, "-l") &&
            !add_named(search, *word + 2, is_static || is_all_static, paths, 0))
            diag_note(
                "%s: no such library was found, so its functions may be unknown; give its folder with -L",
                *word);
    }
    strings_free(&words);
}

void link_search_runtime(struct link_search *search, string_vec *paths)
{
    struct toolchain toolchain = {0};
    if (toolchain_load(&toolchain))
        VEC_EACH (name, &toolchain.patterns[TOOLCHAIN_LINKED])
            add_named(search, *name, false, paths, 0);
    toolchain_free(&toolchain);
}

void link_search_installed(struct link_search *search, string_vec *paths)
{
    open_search(search);
    VEC_EACH (folder, &search->folders) {
        string_vec found = {0};
        g_autoptr(GDir) listing = g_dir_open(*folder, 0, NULL);
        for (const char *name; listing && (name = g_dir_read_name(listing));)
            if (g_str_has_prefix(name, "lib") &&
                (g_str_has_suffix(name, ".so") || g_str_has_suffix(name, ".a")))
                vec_push(&found, g_build_filename(*folder, name, NULL));
        strings_sort(&found);
        VEC_EACH (path, &found)
            if (g_file_test(*path, G_FILE_TEST_IS_REGULAR))
                add_library(search, *path, paths, 0);
        strings_free(&found);
    }
}

void link_search_needed(struct link_search *search, const char *library, string_vec *paths)
{
    open_search(search);
    library_vec libraries = libraries_find(&search->loader, library);
    for (uint32_t i = 1; i < libraries.count; i++) {
        const struct needed_library *needed = &libraries.items[i];
        g_autofree char *exact = g_strconcat(":", needed->name, NULL);
        /* The runtime that a program gets is its compiler's, which may be newer than the system's. */
        if (!needed->is_in_system_folder || !add_named(search, exact, false, paths, 0))
            vec_push(paths, g_strdup(needed->path));
    }
    libraries_free(&libraries);
}

void link_search_free(struct link_search *search)
{
    strings_free(&search->flags);
    strings_free(&search->named);
    command_free(&search->command);
    strings_free(&search->folders);
    library_search_close(&search->loader);
}
