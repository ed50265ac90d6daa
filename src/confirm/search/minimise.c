#include "confirm/search/minimise.h"

#include "confirm/encoding.h"

static bool has_time(const struct minimiser *minimiser)
{
    return g_get_monotonic_time() < minimiser->deadline;
}

static bool try_removing(const struct minimiser *minimiser, GByteArray *input, unsigned at, unsigned size)
{
    if (!size || !has_time(minimiser))
        return false;
    g_autoptr(GByteArray) shorter = g_byte_array_append(g_byte_array_new(), input->data, input->len);
    if (!minimiser->still_fails(minimiser->context, g_byte_array_remove_range(shorter, at, size)))
        return false;
    g_byte_array_remove_range(input, at, size);
    return true;
}

static void remove_fields(const struct minimiser *minimiser, GByteArray *input)
{
    for (unsigned end = input->len, at = end; at-- > 0;)
        if (at == 0 || starts_field(input->data + at, input->data + end)) {
            try_removing(minimiser, input, at, end - at);
            end = at;
        }
}

static void remove_pieces(const struct minimiser *minimiser, GByteArray *input, unsigned size)
{
    /* Short pieces are tried at every offset, since brackets and escapes come in pairs. */
    unsigned step = size <= 2 ? 1 : size;
    for (unsigned at = 0; at < input->len;)
        if (!try_removing(minimiser, input, at, MIN(size, input->len - at)))
            at += step;
}

static void make_printable(const struct minimiser *minimiser, GByteArray *input)
{
    for (unsigned at = 0; at < input->len && has_time(minimiser); at++) {
        uint8_t byte = input->data[at];
        if (g_ascii_isprint(byte) || byte == '\n' || starts_field(input->data + at, input->data + input->len))
            continue;
        input->data[at] = 'x';
        if (!minimiser->still_fails(minimiser->context, input))
            input->data[at] = byte;
    }
}

void minimise(const struct minimiser *minimiser, GByteArray *input)
{
    for (unsigned before = input->len + 1; input->len < before;) {
        before = input->len;
        remove_fields(minimiser, input);
        for (unsigned size = 1U << g_bit_storage(input->len / 4); size; size /= 2)
            remove_pieces(minimiser, input, size);
    }
    make_printable(minimiser, input);
}
