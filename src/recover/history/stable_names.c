/* Temporaries are numbered in order, so one more renames all the later ones. Two texts are aligned with those
 * numbers masked, and each pair of aligned lines votes on which names correspond. The renaming is one to one,
 * so it keeps the meaning. */
#include "base/map.h"
#include "recover/history/history.h"

#include <string.h>

struct name_mention {
    uint32_t start, end, line;
    uint32_t name, stem;
    uint32_t declaration; /* if it is a plain name in a declaration, that line's masked text; else NO_ID */
};

struct scanned {
    VEC(struct name_mention) mentions;
    GString *masked;
};

struct vote {
    uint32_t old, new, count;
};

struct renaming {
    GHashTable *own_names;
    struct names words;
    struct scanned old, new;
    VEC(struct vote) votes;
    struct map chosen, taken;
};

static uint32_t intern(struct renaming *r, const char *text, size_t length)
{
    g_autofree char *word = g_strndup(text, length);
    return names_intern(&r->words, word);
}

static size_t token_length(const char *text)
{
    size_t length = 1;
    if (*text == '\'' || *text == '"') {
        while (text[length] && text[length] != '\n' && text[length] != *text)
            length++;
        return length + (text[length] == *text);
    }
    while ((g_ascii_isalnum(*text) || *text == '_') && (g_ascii_isalnum(text[length]) || text[length] == '_'))
        length++;
    return length;
}

static bool is_temporary(const struct renaming *r, const char *text, size_t length)
{
    if (g_ascii_isdigit(*text) || !(g_ascii_isalpha(*text) || *text == '_') ||
        !g_ascii_isdigit(text[length - 1]))
        return false;
    g_autofree char *name = g_ascii_strdown(text, (gssize)length);
    return !g_hash_table_contains(r->own_names, name);
}

static void scan(struct renaming *r, const char *text, struct scanned *scanned)
{
    GString *masked = scanned->masked = g_string_new(NULL);
    struct map seen = {0};
    uint32_t line = 0;
    size_t line_start = 0;
    int depth = 0;
    bool is_executable = false, is_format = false;
    for (size_t at = 0, length; text[at]; at += length) {
        const char *token = text + at;
        length = token_length(token);
        depth += (*token == '(') - (*token == ')');
        is_executable |= *token == '=' || g_str_has_prefix(token, "goto ");
        is_format |= g_ascii_strncasecmp(token, "format (", strlen("format (")) == 0;
        size_t shown = length;
        if (!is_format && is_temporary(r, token, length)) {
            while (g_ascii_isdigit(token[shown - 1]))
                shown--;
            uint32_t name = intern(r, token, length);
            bool is_declared = map_add(&seen, name) && !depth && !is_executable && at && token[-1] == ' ' &&
                               strchr(",;\n", token[length]);
            /* The first word stands for the type; a continuation line goes with the line before. */
            const char *head = masked->str + line_start;
            uint32_t declaration = !is_declared           ? NO_ID
                                   : token[length] == ';' ? names_intern(&r->words, head)
                                                          : intern(r, head, strcspn(head, ":,"));
            vec_push(&scanned->mentions, (struct name_mention){(uint32_t)at, (uint32_t)(at + length), line,
                                                               name, intern(r, token, shown), declaration});
        }
        if (*token != ' ')
            g_string_append_len(masked, token, (gssize)shown);
        if (shown < length)
            g_string_append_c(masked, '#');
        if (*token == '\n') {
            line++;
            line_start = masked->len;
            is_executable = false;
        }
    }
    map_free(&seen);
}

static void count_votes(struct renaming *r, const char *edits)
{
    struct map pairs = {0};
    uint32_t old_line = 0, new_line = 0, i = 0, j = 0;
    const struct name_mention *old = r->old.mentions.items, *new = r->new.mentions.items;
    for (; *edits; edits++) {
        while (i < r->old.mentions.count && old[i].line < old_line)
            i++;
        while (j < r->new.mentions.count &&new[j].line < new_line)
            j++;
        for (; *edits == '=' && i < r->old.mentions.count &&
               j < r->new.mentions.count &&old[i].line == old_line &&new[j].line == new_line;
             i++, j++) {
            if (new[j].declaration != NO_ID)
                continue;
            uint32_t index = map_intern(&pairs, map_pair(old[i].name, new[j].name));
            if (index == r->votes.count)
                vec_push(&r->votes, (struct vote){old[i].name, new[j].name, 0});
            r->votes.items[index].count++;
        }
        old_line += *edits != '+';
        new_line += *edits != '-';
    }
    map_free(&pairs);
}

static int compare_votes(const void *left, const void *right)
{
    const struct vote *a = left, *b = right;
    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    return map_pair(a->old, a->new) < map_pair(b->old, b->new) ? -1 : 1;
}

static void choose(struct renaming *r, uint32_t name, uint32_t replacement)
{
    if (map_get(&r->chosen, name) == NO_ID && map_add(&r->taken, replacement))
        map_set(&r->chosen, name, replacement);
}

static void choose_names(struct renaming *r)
{
    vec_sort(&r->votes, compare_votes);
    VEC_EACH (vote, &r->votes)
        choose(r, vote->new, vote->old);
    VEC_EACH (mention, &r->new.mentions)
        choose(r, mention->name, mention->name);
    VEC_EACH (mention, &r->new.mentions)
        for (unsigned number = 1; map_get(&r->chosen, mention->name) == NO_ID; number++) {
            g_autofree char *name = g_strdup_printf("%s%u", r->words.texts.items[mention->stem], number);
            if (is_temporary(r, name, strlen(name)))
                choose(r, mention->name, names_intern(&r->words, name));
        }
    VEC_EACH (mention, &r->new.mentions)
        mention->name = map_get(&r->chosen, mention->name);
}

/* Neighbours that are declared alike go back into the order of their numbers. */
static void sort_declarations(struct renaming *r, const char *text)
{
    struct name_mention *all = r->new.mentions.items;
    for (uint32_t i = 1; i < r->new.mentions.count; i++)
        for (struct name_mention *b = all + i; b > all; b--) {
            struct name_mention *a = b - 1;
            bool is_one_list = a->end + strspn(text + a->end, ", &$\n") == b->start && text[a->end] == ',';
            if (a->declaration == NO_ID || b->declaration == NO_ID || a->stem != b->stem ||
                (!is_one_list &&
                 (text[a->end] != ';' || a->declaration != b->declaration || a->line + 1 != b->line)) ||
                strverscmp(r->words.texts.items[a->name], r->words.texts.items[b->name]) < 0)
                break;
            uint32_t name = a->name;
            a->name = b->name;
            b->name = name;
        }
}

char *text_with_stable_names(const char *old, const char *new, GHashTable *own_names)
{
    struct renaming r = {.own_names = own_names};
    scan(&r, old, &r.old);
    scan(&r, new, &r.new);
    g_autofree char *edits = r.old.mentions.count && r.new.mentions.count
                                 ? text_edits(r.old.masked->str, r.new.masked->str)
                                 : g_strdup("");
    count_votes(&r, edits ? edits : "");
    choose_names(&r);
    sort_declarations(&r, new);
    GString *result = g_string_new(NULL);
    uint32_t copied = 0;
    VEC_EACH (mention, &r.new.mentions) {
        g_string_append_len(result, new + copied, mention->start - copied);
        g_string_append(result, r.words.texts.items[mention->name]);
        copied = mention->end;
    }
    g_string_append(result, new + copied);
    g_string_free(r.old.masked, TRUE);
    g_string_free(r.new.masked, TRUE);
    vec_free(&r.old.mentions);
    vec_free(&r.new.mentions);
    vec_free(&r.votes);
    map_free(&r.chosen);
    map_free(&r.taken);
    names_free(&r.words);
    return g_string_free(result, !edits);
}
