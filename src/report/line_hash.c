/* GitHub's upload action computes the same value and warns if ours differs, so it fixes every detail:
 * a polynomial over the 100 UTF-16 units from the start of a line, without blanks, and then a count of the
 * lines so far that have the same polynomial. */
#include "report/line_hash.h"

#include "base/vec.h"

#include <inttypes.h>

enum { WINDOW = 100, BASE = 37, END_OF_FILE = 0xffff, REPLACEMENT = 0xfffd };

typedef VEC(gunichar2) utf16_vec;

/* As in a browser, the start of a sequence that breaks off is one replacement character. */
static gunichar next_character(const char **at, const char *end)
{
    const gunichar invalid = (gunichar)-1;
    const gunichar partial = (gunichar)-2;
    const char *start = (*at)++;
    if ((guchar)*start < 0x80)
        return (guchar)*start;
    for (; *at < end && **at; (*at)++) {
        gunichar character = g_utf8_get_char_validated(start, *at + 1 - start);
        if (character == invalid)
            break;
        if (character != partial) {
            (*at)++;
            return character;
        }
    }
    return REPLACEMENT;
}

static void add_units(utf16_vec *units, const char *text, size_t size)
{
    for (const char *at = text; at < text + size;) {
        gunichar character = next_character(&at, text + size);
        if (character == ' ' || character == '\t' || (character == '\r' && *at == '\n'))
            continue;
        if (character > 0xffff) {
            vec_push(units, (gunichar2)(0xd800 + ((character - 0x10000) >> 10)));
            character = 0xdc00 + (character & 0x3ff);
        }
        vec_push(units, (gunichar2)(character == '\r' ? '\n' : character));
    }
    vec_push(units, END_OF_FILE);
}

static char *hash_from(const utf16_vec *units, uint32_t start, GHashTable *counts)
{
    uint64_t sum = 0;
    for (uint32_t i = start; i < start + WINDOW; i++)
        sum = sum * BASE + (i < units->count ? units->items[i] : 0);
    char *digits = g_strdup_printf("%" PRIx64, sum);
    unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, digits)) + 1;
    g_hash_table_replace(counts, digits, GUINT_TO_POINTER(count));
    return g_strdup_printf("%s:%u", digits, count);
}

GPtrArray *line_hashes_of(const char *path)
{
    GPtrArray *hashes = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *text = NULL;
    gsize size = 0;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || !g_file_get_contents(path, &text, &size, NULL))
        return hashes;
    utf16_vec units = {0};
    add_units(&units, text, size);
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (uint32_t i = 0; i < units.count; i++)
        if (i == 0 || units.items[i - 1] == '\n')
            g_ptr_array_add(hashes, hash_from(&units, i, counts));
    vec_free(&units);
    return hashes;
}
