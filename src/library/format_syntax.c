#include "library/format_syntax.h"

#include "library/library.h"

/* What stands between each pair of braces; NULL if they are unmatched or nested. */
static GPtrArray *fields_of(const char *text)
{
    g_autoptr(GPtrArray) fields = g_ptr_array_new_with_free_func(g_free);
    for (const char *at = text; (at = strpbrk(at, "{}"));) {
        const char *end = at[0] == at[1] ? at + 1 : strpbrk(at + 1, "{}");
        if (at[0] != at[1]) {
            if (*at != '{' || !end || *end != '}')
                return NULL;
            g_ptr_array_add(fields, g_strndup(at + 1, (size_t)(end - at - 1)));
        }
        at = end + 1;
    }
    return g_steal_pointer(&fields);
}

static const char *specification_of(const char *field)
{
    const char *colon = strchr(field, ':');
    return colon ? colon + 1 : "";
}

bool format_depends_on_values(struct library *library, const char *text)
{
    g_autoptr(GPtrArray) fields = fields_of(text);
    for (guint i = 0; fields && i < fields->len; i++)
        if (name_has_role(library, specification_of(fields->pdata[i]), ROLE_REFUSES_VALUES))
            return true;
    return !fields;
}

#define ALIGNMENT "^(.?[<>^])?"
#define WIDTH "([1-9][0-9]{0,5})?"
#define PRECISION "(\\.(0|[1-9][0-9]{0,5}))?"

/* What every release of both libraries takes. */
static bool specification_fits(const char *specification, enum format_argument argument)
{
    static const char *const grammars[] = {
        [FORMAT_PLAIN] = ALIGNMENT WIDTH "$",
        [FORMAT_SIGNED] = ALIGNMENT "[-+ ]?#?0?" WIDTH "[bBdoxX]?$",
        [FORMAT_UNSIGNED] = ALIGNMENT "#?0?" WIDTH "[bBdoxX]?$",
        [FORMAT_REAL] = ALIGNMENT "[-+ ]?#?0?" WIDTH PRECISION "[aAeEfFgG]?$",
        [FORMAT_TEXT] = ALIGNMENT WIDTH PRECISION "s?$",
    };
    return argument != FORMAT_CUSTOM &&
           (!*specification ||
            g_regex_match_simple(grammars[argument], specification, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0));
}

bool format_fits(const char *text, const enum format_argument *arguments, uint32_t count)
{
    g_autoptr(GPtrArray) fields = fields_of(text);
    bool is_numbered = fields && fields->len && g_ascii_isdigit(*(const char *)fields->pdata[0]);
    for (guint i = 0; fields && i < fields->len; i++) {
        const char *field = fields->pdata[i];
        size_t digits = strspn(field, "0123456789");
        guint64 index = is_numbered ? g_ascii_strtoull(field, NULL, 10) : i;
        if (is_numbered != (digits > 0) || digits != strcspn(field, ":") || (digits > 1 && *field == '0') ||
            index >= count || !specification_fits(specification_of(field), arguments[index]))
            return false;
    }
    return fields != NULL;
}
