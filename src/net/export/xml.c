#include "net/export/xml.h"

#include <glib.h>
#include <string.h>

static gboolean is_plain(char byte)
{
    return g_ascii_isprint(byte) && byte != '<' && byte != '>' && byte != '&' && byte != '"' && byte != '\'';
}

void xml_write_text(FILE *stream, const char *bytes)
{
    size_t plain = 0;
    while (is_plain(bytes[plain]))
        plain++;
    fwrite(bytes, 1, plain, stream);
    if (!bytes[plain])
        return;
    /* g_markup_escape_text writes references to control characters, which XML 1.0 forbids. */
    g_autofree char *text = g_utf8_make_valid(bytes + plain, -1);
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        gboolean is_allowed = (character >= ' ' || strchr("\t\n\r", *at)) && (character | 1) != 0xffff;
        if (is_plain(*at))
            fputc(*at, stream);
        else
            fprintf(stream, "&#%u;", is_allowed ? character : 0xfffd);
    }
}
