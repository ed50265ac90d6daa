#include "confirm/search/corpus.h"

#include "base/vec.h"
#include "confirm/encoding.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SHORTEST_HASH = 8 };

/* Its first `most` bytes; NULL unless it is a regular file. */
static GByteArray *read_start(const char *path, unsigned most)
{
    int file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0)
        return NULL;
    g_autofree uint8_t *buffer = g_malloc(most);
    ssize_t size = read(file, buffer, most);
    close(file);
    return size < 0 ? NULL : g_byte_array_append(g_byte_array_new(), buffer, (unsigned)size);
}

static bool is_of_kind(const char *name, const char *kind)
{
    bool is_ours =
        g_regex_match_simple("^(" CORPUS_CRASH "|" CORPUS_INPUT ")[0-9a-f]{8,}$", name, G_REGEX_RAW, 0);
    return kind ? is_ours && g_str_has_prefix(name, kind) : !is_ours;
}

GPtrArray *corpus_read(const char *folder, const char *kind)
{
    string_vec paths = {0};
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));)
        if (is_of_kind(name, kind))
            vec_push(&paths, g_build_filename(folder, name, NULL));
    strings_sort(&paths);
    GPtrArray *inputs = g_ptr_array_new_with_free_func((GDestroyNotify)g_byte_array_unref);
    VEC_EACH (path, &paths) {
        GByteArray *input = read_start(*path, LONGEST_INPUT);
        if (input)
            g_ptr_array_add(inputs, input);
    }
    strings_free(&paths);
    return inputs;
}

static bool holds(const char *path, const GByteArray *bytes, unsigned mode)
{
    g_autoptr(GByteArray) there = read_start(path, bytes->len + 1);
    return there && there->len == bytes->len &&
           (!bytes->len || memcmp(there->data, bytes->data, bytes->len) == 0) &&
           (!(mode & S_IXUSR) || access(path, X_OK) == 0);
}

static bool write_new(const char *path, const GByteArray *bytes, unsigned mode)
{
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (file < 0)
        return false;
    errno = ENOSPC;
    bool is_whole = write(file, bytes->data, bytes->len) == (ssize_t)bytes->len;
    if (close(file) == 0 && is_whole)
        return true;
    int error = errno;
    unlink(path);
    errno = error;
    return false;
}

char *write_by_hash(const char *folder, const char *prefix, const char *suffix, const GByteArray *bytes,
                    unsigned mode)
{
    g_autofree char *hash = g_compute_checksum_for_data(G_CHECKSUM_SHA256, bytes->data, bytes->len);
    for (int length = SHORTEST_HASH; hash[length]; length++) {
        g_autofree char *name = g_strdup_printf("%s%.*s%s", prefix, length, hash, suffix);
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (holds(path, bytes, mode) || write_new(path, bytes, mode))
            return g_steal_pointer(&path);
        if (errno != EEXIST)
            break;
    }
    return NULL;
}

bool corpus_add(const char *folder, const char *kind, const GByteArray *input)
{
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return false;
    g_autofree char *path = write_by_hash(folder, kind, "", input, 0666);
    return path != NULL;
}

bool corpus_add_file(const char *folder, const char *kind, const char *path)
{
    g_autoptr(GByteArray) input = read_start(path, LONGEST_INPUT);
    return !input || corpus_add(folder, kind, input);
}
