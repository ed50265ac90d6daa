/* Finds the library that defines a symbol. */
#include "library/machine/files.h"

#include <string.h>

/* Takes the paths. False if one was not found. */
static bool add_files(struct prebuilt_files *files, string_vec *paths, id_vec *ids)
{
    bool has_all = true;
    VEC_EACH (path, paths) {
        has_all &= *path != NULL;
        if (*path)
            ids_add(ids, prebuilt_file_at(files, *path)->id);
    }
    strings_free(paths);
    return has_all;
}

const id_vec *prebuilt_listed(struct prebuilt_files *files, enum library_source source)
{
    string_vec paths = {0};
    if (!files->is_listed[source] && files->finder.list)
        files->finder.list(files->finder.context, source, &paths);
    files->is_listed[source] = true;
    add_files(files, &paths, &files->listed[source]);
    return &files->listed[source];
}

const id_vec *prebuilt_needed(struct prebuilt_files *files, struct prebuilt_file *file)
{
    string_vec paths = {0};
    if (!file->has_needed && files->finder.list_needed)
        files->finder.list_needed(files->finder.context, file->path, &paths);
    file->has_needed = true;
    file->lacks_needed |= !add_files(files, &paths, &file->needed);
    return &file->needed;
}

/* Most imports are the runtime's, so trying that first spares reading the others. */
static struct prebuilt_place find_among(struct prebuilt_files *files, const id_vec *ids, const char *symbol,
                                        bool is_runtime)
{
    struct prebuilt_place place = {0};
    for (uint32_t i = 0; i < ids->count && !place.part; i++)
        if (files->files.items[ids->items[i]]->is_runtime == is_runtime)
            place = prebuilt_file_export(files, files->files.items[ids->items[i]], symbol);
    return place;
}

struct prebuilt_place prebuilt_find_linked(struct prebuilt_files *files, const char *symbol)
{
    return find_among(files, prebuilt_listed(files, LIBRARIES_LINKED), symbol, false);
}

struct prebuilt_place prebuilt_find_own(struct prebuilt_files *files, struct prebuilt_file *user,
                                        const char *symbol)
{
    const id_vec *lists[] = {user && user->is_shared ? prebuilt_needed(files, user) : &(id_vec){0},
                             prebuilt_listed(files, LIBRARIES_LINKED)};
    struct prebuilt_place place = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        VEC_EACH (id, lists[i])
            if (!place.part && !files->files.items[*id]->is_installed && !files->files.items[*id]->is_runtime)
                place = prebuilt_file_export(files, files->files.items[*id], symbol);
    return place;
}

struct prebuilt_place prebuilt_find(struct prebuilt_files *files, struct prebuilt_file *user,
                                    const char *symbol)
{
    struct prebuilt_place place =
        user ? prebuilt_file_export(files, user, symbol) : (struct prebuilt_place){0};
    for (int is_runtime = true; user && user->is_shared && !place.part && is_runtime >= 0; is_runtime--)
        place = find_among(files, prebuilt_needed(files, user), symbol, is_runtime);
    if (!place.part)
        place = prebuilt_find_linked(files, symbol);
    if (!place.part)
        place = find_among(files, prebuilt_listed(files, LIBRARIES_LINKED), symbol, true);
    return place.part ? place : find_among(files, prebuilt_listed(files, LIBRARIES_RUNTIME), symbol, true);
}

struct exporter_candidate {
    uint32_t file;
    id_vec symbols;
};

/* Several libraries export the same instance of a template, and several releases the same function. The one
 * that has most of what is still wanted is the likeliest to be linked. */
static void choose_greedily(struct prebuilt_files *files, const struct exporter_candidate *candidates,
                            uint32_t count, bool *is_found)
{
    for (;;) {
        const struct exporter_candidate *best = NULL;
        uint32_t most = 0;
        for (uint32_t i = 0; i < count; i++) {
            uint32_t gain = 0;
            VEC_EACH (symbol, &candidates[i].symbols)
                gain += !is_found[*symbol];
            best = gain > most ? &candidates[i] : best;
            most = MAX(most, gain);
        }
        if (!best)
            return;
        VEC_EACH (symbol, &best->symbols)
            is_found[*symbol] = true;
        ids_add(&files->listed[LIBRARIES_LINKED], best->file);
    }
}

void prebuilt_link_installed(struct prebuilt_files *files, const struct names *symbols)
{
    struct names wanted = {0};
    VEC_EACH (symbol, &symbols->texts)
        if (names_find(&files->searched, *symbol) == NO_ID) {
            names_intern(&files->searched, *symbol);
            names_intern(&wanted, *symbol);
        }
    prebuilt_listed(files, LIBRARIES_LINKED);
    const id_vec *installed = wanted.texts.count ? prebuilt_listed(files, LIBRARIES_INSTALLED) : &(id_vec){0};
    g_autofree bool *is_found = g_new0(bool, wanted.texts.count + 1);
    /* As for a linker, shared libraries come before archives. */
    for (int is_archive = false; is_archive <= true && memchr(is_found, false, wanted.texts.count);
         is_archive++) {
        VEC(struct exporter_candidate) candidates = {0};
        VEC_EACH (id, installed) {
            struct exporter_candidate candidate = {*id, {0}};
            const struct prebuilt_file *file = files->files.items[*id];
            if (g_str_has_suffix(file->name, ".a") == is_archive && !file->is_runtime &&
                prebuilt_file_count_exports(file, &wanted, &candidate.symbols))
                vec_push(&candidates, candidate);
        }
        choose_greedily(files, candidates.items, candidates.count, is_found);
        VEC_EACH (candidate, &candidates)
            vec_free(&candidate->symbols);
        vec_free(&candidates);
    }
    names_free(&wanted);
}

/* An archive does not say what it needs. */
static bool may_use(struct prebuilt_files *files, struct prebuilt_file *user, uint32_t used)
{
    return !user->is_shared || ids_contain(prebuilt_needed(files, user), used);
}

bool prebuilt_are_related(struct prebuilt_files *files, uint32_t a, uint32_t b)
{
    struct prebuilt_file *first = files->files.items[a], *second = files->files.items[b];
    return a == b || (!first->is_runtime && !second->is_runtime &&
                      (may_use(files, first, b) || may_use(files, second, a)));
}
