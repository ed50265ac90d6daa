#include "base/json.h"

#include <glib.h>

json_t *json_text(const char *bytes)
{
    if (!bytes)
        return json_null();
    g_autofree char *text = g_utf8_make_valid(bytes, -1);
    return json_string_nocheck(text);
}

void json_write(const json_t *value, size_t flags, FILE *stream)
{
    g_autofree char *text = json_dumps(value, flags);
    fputs(text, stream);
}

void json_print(json_t *value, FILE *stream)
{
    json_dumpf(value, stream, JSON_INDENT(1));
    fputc('\n', stream);
    json_decref(value);
}
