/* Whether an output may be written. */
#include "base/diag.h"
#include "base/output/destination.h"
#include "base/output/output.h"
#include "base/output/protect.h"
#include "base/vec.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static string_vec planned;
static bool endangers_files;

/* Sets errno if not. */
static bool is_writable(const struct destination *destination)
{
    if (destination->kind == DESTINATION_NEW)
        return access(destination->folder, W_OK) == 0;
    if (destination->kind == DESTINATION_DESCRIPTOR) {
        bool is_for_reading = (fcntl(destination->descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY;
        errno = EBADF;
        return !is_for_reading;
    }
    errno = EISDIR;
    return !S_ISDIR(destination->status.st_mode) && access(destination->path, W_OK) == 0;
}

static bool check_is_no_input(const char *path, const struct stat *status)
{
    const char *input = S_ISREG(status->st_mode) ? protected_name(status) : NULL;
    if (!input)
        return true;
    if (g_str_equal(input, path))
        return diag_error("%s: is both an input and an output; name another file for the output", path);
    return diag_error("%s: is both an input (%s) and an output; name another file for the output", path,
                      input);
}

bool output_check(const char *path)
{
    if (!path || g_str_equal(path, "-"))
        return true;
    AUTO_DESTINATION destination;
    bool is_found = destination_find(&destination, path);
    if (is_found && !check_is_no_input(path, &destination.status))
        return false;
    /* The mode decides, so that root is refused too. */
    if (is_found && destination.kind == DESTINATION_FILE && !(destination.status.st_mode & 0222))
        return diag_error("%s: cannot write: the file is read-only; make it writable, or name another", path);
    return (is_found && is_writable(&destination)) ||
           diag_error("%s: cannot write: %s", path, strerror(errno));
}

bool output_plan(const char *path, bool may_be_folder)
{
    if (!path)
        return true;
    bool is_folder = may_be_folder && g_file_test(path, G_FILE_TEST_IS_DIR);
    endangers_files |= is_folder || g_file_test(path, G_FILE_TEST_IS_REGULAR);
    if (!is_folder)
        vec_push(&planned, g_strdup(path));
    return is_folder || output_check(path);
}

bool output_check_planned(void)
{
    VEC_EACH (path, &planned)
        if (!output_check(*path))
            return false;
    return true;
}

bool output_endangers_files(void)
{
    return endangers_files;
}

char *output_identity(const char *path)
{
    AUTO_DESTINATION destination;
    if (!destination_find(&destination, path))
        return g_strconcat("nowhere ", path, NULL);
    const struct stat *status = &destination.status;
    /* Standard output and standard error are two outputs, even on one terminal. */
    if (S_ISCHR(status->st_mode))
        return destination.descriptor < 0 ? g_strconcat("device ", path, NULL)
                                          : g_strdup_printf("descriptor %d", destination.descriptor);
    g_autofree char *name =
        destination.kind == DESTINATION_NEW ? g_path_get_basename(destination.path) : NULL;
    return g_strdup_printf("%ju:%ju/%s", (uintmax_t)status->st_dev, (uintmax_t)status->st_ino,
                           name ? name : "");
}

bool output_is_same(const char *first, const char *second)
{
    g_autofree char *one = output_identity(first), *other = output_identity(second);
    return g_str_equal(one, other);
}
