#include "library/plain_names.h"

#include "graph/abi.h"

#define SCOPE "::"

struct respelling {
    struct plain_names *names;
    GString *out;
    struct names *dropped; /* receives the inline namespaces that are left out; may be NULL */
};

void plain_names_init(struct plain_names *names, struct library *library, const struct linkage *linkage)
{
    *names = (struct plain_names){.library = library};
    for (unit_id id = 0; id < linkage->unit_count; id++) {
        const struct unit *unit = &linkage->units[id];
        for (uint32_t i = 1; i < unit_count(unit, TABLE_INLINE_NAMESPACES); i++)
            names_intern(&names->inline_namespaces, unit_string(unit, unit->inline_namespaces[i]));
        unit_release_pages(unit);
    }
}

void plain_names_free(struct plain_names *names)
{
    names_free(&names->inline_namespaces);
    names_free(&names->needed_namespaces);
}

static size_t word_length(const char *text)
{
    size_t length = 0;
    while (g_ascii_isalnum(text[length]) || text[length] == '_' || (unsigned char)text[length] > SCHAR_MAX)
        length++;
    return length;
}

static const char *after_abi_tags(const char *at)
{
    while (g_str_has_prefix(at, "[abi:") && strchr(at, ']'))
        at = strchr(at, ']') + 1;
    return at;
}

/* Where the template argument that starts here ends; NULL if the bracket before it was none of a template. */
static const char *argument_end(const char *at)
{
    for (unsigned depth = 0; *at && *at != '\''; at++) {
        if (!depth && (*at == '>' || g_str_has_prefix(at, ", ")))
            return at;
        if (strchr("<({", *at))
            depth++;
        else if (strchr(">)}", *at) && !depth--)
            return NULL;
    }
    return NULL;
}

static void rewrite(struct respelling *respelling, const char *text, enum wrappers wrappers);

/* Reads "<A, B>" and returns its end. If that is not there, it returns `start` and no arguments. */
static const char *read_arguments(const struct respelling *respelling, const char *start,
                                  string_vec *arguments)
{
    const char *end = *start == '<' ? argument_end(start + 1) : NULL;
    while (end && *end != '>')
        end = argument_end(end + strlen(", "));
    if (!end)
        return start;
    for (const char *at = start + 1; at <= end; at = argument_end(at) + strlen(", ")) {
        g_autofree char *argument = g_strndup(at, (size_t)(argument_end(at) - at));
        if (g_str_has_suffix(argument, "> "))
            g_strchomp(argument);
        struct respelling inner = {respelling->names, g_string_new(NULL), respelling->dropped};
        rewrite(&inner, argument, WRAPPERS_KEPT);
        vec_push(arguments, g_string_free(inner.out, FALSE));
    }
    return end + 1;
}

/* The standard's defaults are made from the first argument, or from a map's pair. */
static bool is_default(struct library *library, const char *name, const string_vec *arguments)
{
    const char *subject = vec_last(arguments) + strlen(name);
    g_autofree char *first = g_strdup_printf("<%s>", arguments->items[0]);
    g_autofree char *pair = g_strdup_printf("<%s const, %s>>", arguments->items[0], arguments->items[1]);
    return name_has_role(library, name, ROLE_DEFAULT_ARGUMENT) &&
           (g_str_equal(subject, first) || (arguments->count > 2 && g_str_has_suffix(subject, pair)));
}

static void drop_defaults(struct library *library, string_vec *arguments)
{
    /* No template has one default twice, so a second one is a map's value. */
    struct names seen = {0};
    while (arguments->count > 1) {
        g_autofree char *name = g_strndup(vec_last(arguments), strcspn(vec_last(arguments), "<"));
        if (names_find(&seen, name) != NO_ID || !is_default(library, name, arguments))
            break;
        names_intern(&seen, name);
        g_free(vec_pop(arguments));
    }
    names_free(&seen);
}

/* The template's name is the last thing written, from `start` on. */
static void write_arguments(struct respelling *respelling, size_t start, const char *template,
                            string_vec *arguments)
{
    struct library *library = respelling->names->library;
    GString *out = respelling->out;
    if (name_has_role(library, template, ROLE_HAS_DEFAULTS))
        drop_defaults(library, arguments);
    bool is_wide = g_str_equal(arguments->items[0], "wchar_t");
    if (arguments->count == 1 && (is_wide || g_str_equal(arguments->items[0], "char")) &&
        g_str_has_prefix(out->str + start, "basic_") &&
        name_has_role(library, template, ROLE_HAS_TEXT_ALIAS)) {
        g_string_erase(out, (gssize)start, (gssize)strlen("basic_"));
        g_string_insert(out, (gssize)start, is_wide ? "w" : "");
        return;
    }
    VEC_EACH (argument, arguments)
        g_string_append(g_string_append(out, argument == arguments->items ? "<" : ", "), *argument);
    g_string_append_c(out, '>');
}

static bool is_inline(const struct plain_names *names, const char *namespace)
{
    return names_find(&names->inline_namespaces, namespace) != NO_ID ||
           name_has_role(names->library, namespace, ROLE_INLINE_NAMESPACE);
}

static bool drops(struct respelling *respelling, const char *inline_namespace)
{
    if (respelling->dropped)
        names_intern(respelling->dropped, inline_namespace);
    return names_find(&respelling->names->needed_namespaces, inline_namespace) == NO_ID;
}

/* Replaces the name that was written from `start` on by its public base, if it is a wrapper. */
static void unwrap(struct respelling *respelling, size_t start, const char *name, const string_vec *arguments)
{
    struct library *library = respelling->names->library;
    if (arguments->count == 1 && name_has_role(library, name, ROLE_WRAPS_EXCEPTION)) {
        g_string_truncate(respelling->out, start);
        rewrite(respelling, arguments->items[0], WRAPPERS_DROPPED);
    } else if (library->failures[FAILURE_STREAM] && name_has_role(library, name, ROLE_WRAPS_STREAM_FAILURE)) {
        g_string_append(g_string_truncate(respelling->out, start), library->failures[FAILURE_STREAM]);
    }
}

/* Returns the end of the qualified name that starts here. */
static const char *rewrite_name(struct respelling *respelling, const char *at, enum wrappers wrappers)
{
    GString *out = respelling->out;
    size_t start = out->len;
    g_autoptr(GString) bare = g_string_new(NULL); /* so far, with neither arguments nor inline namespaces */
    for (bool is_last = false; !is_last;) {
        size_t word_start = out->len, bare_start = bare->len, length = word_length(at);
        g_string_append_len(out, at, (gssize)length);
        g_string_append_len(bare, at, (gssize)length);
        at = after_abi_tags(at + length);
        string_vec arguments = {0};
        if (!abi_is(out->str + word_start, ABI_OPERATOR) || *abi_after(out->str + word_start, ABI_OPERATOR))
            at = read_arguments(respelling, at, &arguments);
        if (arguments.count)
            write_arguments(respelling, word_start, bare->str, &arguments);
        is_last = !g_str_has_prefix(at, SCOPE);
        if (is_last && bare_start && wrappers == WRAPPERS_DROPPED)
            unwrap(respelling, start, bare->str, &arguments);
        if (!is_last) {
            bool is_transparent = !arguments.count && is_inline(respelling->names, bare->str);
            at += strlen(SCOPE);
            g_string_append(out, SCOPE);
            if (is_transparent && drops(respelling, bare->str))
                g_string_truncate(out, word_start);
            if (is_transparent)
                g_string_truncate(bare, bare_start);
            else
                g_string_append(bare, SCOPE);
        }
        strings_free(&arguments);
    }
    return at;
}

static void rewrite(struct respelling *respelling, const char *text, enum wrappers wrappers)
{
    for (const char *at = text; *(at = after_abi_tags(at));) {
        if (word_length(at))
            at = rewrite_name(respelling, at, wrappers);
        else
            g_string_append_c(respelling->out, *at++);
    }
}

static char *rewritten(struct plain_names *names, const char *text, enum wrappers wrappers,
                       struct names *dropped)
{
    struct respelling respelling = {names, g_string_new(NULL), dropped};
    rewrite(&respelling, text, wrappers);
    return g_string_free(respelling.out, FALSE);
}

char *plain_text(struct plain_names *names, const char *text, enum wrappers wrappers)
{
    return rewritten(names, text, wrappers, NULL);
}

void plain_names_distinguish(struct plain_names *names, const struct names *types)
{
    struct names spellings = {0};
    string_vec firsts = {0}; /* by id in spellings */
    struct names needed = {0};
    VEC_EACH (type, &types->texts) {
        g_autofree char *plain = plain_text(names, *type, WRAPPERS_KEPT);
        uint32_t id = names_intern(&spellings, plain);
        if (id == firsts.count) {
            vec_push(&firsts, g_strdup(*type));
            continue;
        }
        g_free(rewritten(names, *type, WRAPPERS_KEPT, &needed));
        g_free(rewritten(names, firsts.items[id], WRAPPERS_KEPT, &needed));
    }
    VEC_EACH (namespace, &needed.texts)
        names_intern(&names->needed_namespaces, *namespace);
    names_free(&needed);
    strings_free(&firsts);
    names_free(&spellings);
}
