/* In a folder, `recover` chooses the names itself, and u.f may be the user's own file beside the input u.F.
 * So what it writes there ends in a comment with a checksum, and only such a file is replaced. */
#include "base/diag.h"
#include "base/output/destination.h"
#include "base/output/protect.h"
#include "cli/recover.h"

static char *signature_of(const char *text, size_t length, const struct target *target)
{
    g_autofree char *sum = g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)text, length);
    return g_strdup_printf("%sRecovered by gimlet, checksum %.16s%s\n", target->comment_start, sum,
                           target->comment_end);
}

static bool is_ours(const char *path, const struct recovered *result)
{
    g_autofree char *text = NULL;
    gsize size;
    if (!g_file_get_contents(path, &text, &size, NULL))
        return false;
    if (size == 0 || (size == result->source->len && g_str_equal(text, result->source->str)))
        return true;
    const char *end = g_strrstr_len(text, (gssize)size - 1, "\n");
    size_t length = end ? (size_t)(end + 1 - text) : 0;
    g_autofree char *signature = signature_of(text, length, result->target);
    return g_str_equal(text + length, signature);
}

bool recover_claim(const char *path, const struct recovered *result)
{
    AUTO_DESTINATION destination;
    g_autofree char *folder = g_path_get_dirname(path);
    if (!destination_find(&destination, path) ||
        !(protected_file_is_in(folder) || protected_file_is_in(destination.folder)))
        return true;
    if (destination.kind == DESTINATION_FILE && !is_ours(path, result))
        return diag_error("%s: is beside an input, and gimlet did not write what it holds; give -o another "
                          "folder, or remove the file",
                          path);
    g_autofree char *signature = signature_of(result->source->str, result->source->len, result->target);
    g_string_append(result->source, signature);
    return true;
}
