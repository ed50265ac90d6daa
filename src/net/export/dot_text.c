#include "net/export/dot_text.h"

#include <glib.h>
#include <string.h>

/* Labels are HTML-like, where Graphviz still reads backslashes as escapes. */
void dot_write_text(FILE *stream, const char *bytes, uint32_t longest)
{
    g_autofree char *text = g_utf8_make_valid(bytes, -1);
    const char *at = text;
    for (uint32_t length = 0; *at && length < longest; at = g_utf8_next_char(at), length++) {
        gunichar character = g_utf8_get_char(at);
        if (character == '\\')
            fputs("\\\\", stream);
        else if (!g_unichar_isprint(character))
            fputs("&#xfffd;", stream);
        else if (character > 0x7f || strchr("<>&\"[]", *at))
            fprintf(stream, "&#%u;", character);
        else
            fputc(*at, stream);
    }
    fputs(*at ? "&#x2026;" : "", stream);
}
