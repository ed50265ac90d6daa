#include "project/binaries/library_search.h"

#include "base/output/protect.h"
#include "project/commands/words.h"

#include <fcntl.h>
#include <glob.h>
#include <string.h>
#include <unistd.h>

enum { DEEPEST_INCLUDE = 4 };

static void set_text(char **field, const char *text)
{
    g_free(*field);
    *field = g_strdup(text);
}

static void read_entries(struct dynamic_info *info, Elf *elf, Elf_Data *data, size_t strings)
{
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(data, i, &entry) && entry.d_tag != DT_NULL; i++) {
        const char *text = elf_strptr(elf, strings, entry.d_un.d_val);
        /* A library may have an interpreter too. Linkers older than DF_1_PIE give only programs DT_DEBUG. */
        if (entry.d_tag == DT_DEBUG || (entry.d_tag == DT_FLAGS_1 && (entry.d_un.d_val & DF_1_PIE)))
            info->is_executable = true;
        else if (entry.d_tag == DT_NEEDED && text)
            words_add(&info->needed, text);
        else if (entry.d_tag == DT_SONAME)
            set_text(&info->soname, text);
        else if (entry.d_tag == DT_RPATH)
            set_text(&info->rpath, text);
        else if (entry.d_tag == DT_RUNPATH)
            set_text(&info->runpath, text);
    }
}

bool dynamic_info_read(struct dynamic_info *info, const char *path)
{
    *info = (struct dynamic_info){0};
    int descriptor = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return false;
    protect_file(path);
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    GElf_Ehdr header;
    bool is_linked = gelf_getehdr(elf, &header) && (header.e_type == ET_EXEC || header.e_type == ET_DYN);
    if (is_linked)
        *info = (struct dynamic_info){.machine = header.e_machine,
                                      .word_class = header.e_ident[EI_CLASS],
                                      .is_executable = header.e_type == ET_EXEC};
    for (Elf_Scn *section = NULL; is_linked && (section = elf_nextscn(elf, section));) {
        GElf_Shdr entry;
        if (gelf_getshdr(section, &entry) && entry.sh_type == SHT_DYNAMIC)
            read_entries(info, elf, elf_getdata(section, NULL), entry.sh_link);
    }
    elf_end(elf);
    close(descriptor);
    return is_linked;
}

void dynamic_info_free(struct dynamic_info *info)
{
    g_free(info->soname);
    g_free(info->rpath);
    g_free(info->runpath);
    strings_free(&info->needed);
    *info = (struct dynamic_info){0};
}

/* An empty element of a list that is not empty means the working directory. */
static void add_list(string_vec *folders, const char *list, const char *separators)
{
    g_auto(GStrv) elements = g_strsplit_set(list ? list : "", separators, -1);
    for (char **element = elements; *element; element++)
        words_add(folders, **element ? *element : ".");
}

/* NOLINTNEXTLINE(misc-no-recursion): to DEEPEST_INCLUDE */
static void add_configured(string_vec *folders, const char *pattern, unsigned depth)
{
    glob_t files = {0};
    if (depth > DEEPEST_INCLUDE || glob(pattern, 0, NULL, &files) != 0)
        return;
    for (size_t i = 0; i < files.gl_pathc; i++) {
        g_autofree char *text = NULL, *parent = g_path_get_dirname(files.gl_pathv[i]);
        g_auto(GStrv) lines =
            g_strsplit(g_file_get_contents(files.gl_pathv[i], &text, NULL, NULL) ? text : "", "\n", -1);
        for (char **line = lines; *line; line++) {
            (*line)[strcspn(*line, "#")] = '\0';
            if (*g_strstrip(*line) == '/') {
                words_add(folders, *line);
            } else if (g_str_has_prefix(*line, "include")) {
                g_autofree char *included = path_from(parent, g_strchug(*line + strlen("include")));
                add_configured(folders, included, depth + 1);
            }
        }
    }
    globfree(&files);
}

void library_search_open(struct library_search *search)
{
    add_list(&search->environment, g_getenv("LD_LIBRARY_PATH"), ":;");
    add_configured(&search->system, "/etc/ld.so.conf", 0);
    add_list(&search->system, "/lib64:/usr/lib64:/lib:/usr/lib", ":");
}

void library_search_close(struct library_search *search)
{
    strings_free(&search->environment);
    strings_free(&search->system);
}

/* The kernel resolves the links in a program's path, but ld.so does not those in a library's. */
static char *with_origin(const char *text, const struct needed_library *owner)
{
    g_autofree char *path =
        owner->info.is_executable ? path_resolved(".", owner->path) : g_strdup(owner->path);
    g_autofree char *origin = g_path_get_dirname(path);
    g_autoptr(GRegex) token = g_regex_new("\\$(ORIGIN\\b|\\{ORIGIN\\})", G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(token, text, -1, 0, origin, 0, NULL);
}

/* A file for another machine is passed over. */
static bool try_file(struct needed_library *library, const char *path, const struct needed_library *user)
{
    struct dynamic_info info;
    if (!dynamic_info_read(&info, path) || info.is_executable || info.machine != user->info.machine ||
        info.word_class != user->info.word_class) {
        dynamic_info_free(&info);
        return false;
    }
    dynamic_info_free(&library->info);
    library->info = info;
    set_text(&library->path, path);
    return true;
}

static bool try_folders(struct needed_library *library, const string_vec *folders,
                        const struct needed_library *owner)
{
    VEC_EACH (folder, folders) {
        g_autofree char *expanded = with_origin(*folder, owner);
        g_autofree char *path = g_build_filename(expanded, library->name, NULL);
        if (try_file(library, path, owner))
            return true;
    }
    return false;
}

static bool try_list(struct needed_library *library, const char *list, const struct needed_library *owner)
{
    string_vec folders = {0};
    add_list(&folders, list, ":");
    bool is_found = try_folders(library, &folders, owner);
    strings_free(&folders);
    return is_found;
}

static void locate(struct needed_library *library, const struct library_search *search,
                   const struct needed_library *loaded)
{
    const struct needed_library *user = &loaded[library->loader];
    if (strchr(library->name, '/')) {
        g_autofree char *path = with_origin(library->name, user);
        try_file(library, path, user);
        return;
    }
    /* DT_RPATH is inherited from the loaders, and DT_RUNPATH, which is not, cancels it. */
    for (uint32_t id = library->loader; !user->info.runpath && id != NO_ID; id = loaded[id].loader)
        if (!loaded[id].info.runpath && try_list(library, loaded[id].info.rpath, &loaded[id]))
            return;
    if (!try_folders(library, &search->environment, &loaded[0]) &&
        !try_list(library, user->info.runpath, user))
        library->is_in_system_folder = try_folders(library, &search->system, user);
}

static bool has_name(const library_vec *libraries, const char *name)
{
    VEC_EACH (library, libraries)
        if (g_str_equal(library->name, name) || g_strcmp0(library->info.soname, name) == 0)
            return true;
    return false;
}

library_vec libraries_find(const struct library_search *search, const char *binary)
{
    library_vec libraries = {0};
    vec_push(&libraries,
             (struct needed_library){.name = g_strdup(binary), .path = g_strdup(binary), .loader = NO_ID});
    dynamic_info_read(&libraries.items[0].info, binary);
    for (uint32_t user = 0; user < libraries.count; user++) {
        const string_vec needed = libraries.items[user].info.needed;
        VEC_EACH (name, &needed) {
            if (has_name(&libraries, *name))
                continue;
            struct needed_library library = {.name = g_strdup(*name), .loader = user};
            locate(&library, search, libraries.items);
            const char *other = search->substitute ? search->substitute(search->context, &library) : NULL;
            if (other && try_file(&library, other, &libraries.items[user]))
                library.is_in_system_folder = false;
            vec_push(&libraries, library);
        }
    }
    return libraries;
}

void libraries_free(library_vec *libraries)
{
    VEC_EACH (library, libraries) {
        g_free(library->name);
        g_free(library->path);
        dynamic_info_free(&library->info);
    }
    vec_free(libraries);
}
