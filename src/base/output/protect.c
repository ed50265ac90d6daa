#include "base/output/protect.h"

#include "base/map.h"
#include "base/names.h"

#include <stdlib.h>

static struct names paths;

/* From files to the paths that lead to them; it covers the first `done` paths. */
struct index {
    struct map devices, inodes, files;
    uint32_t done;
};

void protect_file(const char *path)
{
    names_intern(&paths, path);
}

static uint64_t key_of(struct index *index, const struct stat *status)
{
    return map_pair(map_intern(&index->devices, status->st_dev), map_intern(&index->inodes, status->st_ino));
}

static void index_add(struct index *index, const char *path, mode_t type, uint32_t id)
{
    struct stat status;
    if (stat(path, &status) == 0 && (status.st_mode & S_IFMT) == type)
        map_set(&index->files, key_of(index, &status), id);
}

const char *protected_name(const struct stat *file)
{
    static struct index index;
    for (; index.done < paths.texts.count; index.done++)
        index_add(&index, paths.texts.items[index.done], S_IFREG, index.done);
    uint32_t id = map_get(&index.files, key_of(&index, file));
    return id == NO_ID ? NULL : paths.texts.items[id];
}

bool protected_file_is_in(const char *folder)
{
    static struct index index;
    for (; index.done < paths.texts.count; index.done++) {
        const char *path = paths.texts.items[index.done];
        g_autofree char *real = realpath(path, NULL);
        if (!real || !g_file_test(real, G_FILE_TEST_IS_REGULAR))
            continue;
        g_autofree char *named_in = g_path_get_dirname(path), *found_in = g_path_get_dirname(real);
        index_add(&index, named_in, S_IFDIR, index.done);
        index_add(&index, found_in, S_IFDIR, index.done);
    }
    struct stat status;
    return stat(folder, &status) == 0 && map_get(&index.files, key_of(&index, &status)) != NO_ID;
}
