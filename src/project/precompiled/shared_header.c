#include "project/precompiled/shared_header.h"

#include "project/cache/depfile.h"
#include "project/commands/words.h"
#include "project/precompiled/standard_headers.h"

#include <string.h>

/* Writing a precompiled header costs about two parses, and reading it a fraction of one. */
enum { BREAK_EVEN_UNITS = 3 };

static bool includes(const struct sharing_unit *unit, const char *header)
{
    VEC_EACH (own, &unit->preamble.headers)
        if (g_str_equal(*own, header))
            return true;
    return false;
}

static uint32_t count_users(const sharing_units *units, const char *header)
{
    uint32_t count = 0;
    VEC_EACH (unit, units)
        count += !(*unit)->precompiled && includes(*unit, header);
    return count;
}

/* The heaviest header that enough units without one share, since it holds most lighter ones; or NULL. */
static const char *best_header(const sharing_units *units)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    const char *best = NULL;
    uint32_t most = 0;
    unsigned heaviest = 0;
    VEC_EACH (unit, units) {
        VEC_EACH (header, &(*unit)->preamble.headers) {
            uint32_t users = g_hash_table_add(seen, *header) ? count_users(units, *header) : 0;
            unsigned weight = header_weight(*header);
            if (users > BREAK_EVEN_UNITS && weight &&
                (weight > heaviest || (weight == heaviest && users > most))) {
                heaviest = weight;
                most = users;
                best = *header;
            }
        }
    }
    return best;
}

/* It also takes whatever else all its units include. The meaning of assert depends on where it stands. */
static struct shared_header *plan_header(const sharing_units *units, const char *chosen, char *path)
{
    sharing_units users = {0};
    VEC_EACH (unit, units)
        if (!(*unit)->precompiled && includes(*unit, chosen))
            vec_push(&users, *unit);
    g_assert(users.count);
    const struct sharing_unit *first = users.items[0];
    g_autoptr(GString) text = g_string_new(NULL);
    VEC_EACH (header, &first->preamble.headers)
        if (!strstr(*header, "assert") && count_users(&users, *header) == users.count)
            g_string_append_printf(text, "#include <%s>\n", *header);
    struct shared_header *precompiled = g_new(struct shared_header, 1);
    *precompiled = (struct shared_header){.tool = first->tool,
                                          .command = first->command,
                                          .header = path,
                                          .dependencies = g_strconcat(path, ".d", NULL)};
    if (!g_file_set_contents_full(path, text->str, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL))
        precompiled->state = SHARED_FAILED;
    VEC_EACH (user, &users)
        (*user)->precompiled = precompiled;
    vec_free(&users);
    return precompiled;
}

static void plan_group(shared_header_vec *planned, const sharing_units *group, const char *scratch)
{
    if (group->count <= BREAK_EVEN_UNITS)
        return;
    VEC_EACH (unit, group)
        preamble_read(&(*unit)->preamble, (*unit)->command);
    for (const char *header; (header = best_header(group));)
        vec_push(planned,
                 plan_header(group, header, g_strdup_printf("%s/shared%u.h", scratch, planned->count)));
}

void shared_headers_plan(shared_header_vec *planned, const sharing_units *units, const char *scratch)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    VEC(sharing_units) groups = {0};
    VEC_EACH (unit, units) {
        const struct unit_command *command = (*unit)->command;
        /* The names in a later stage hold GCC's own numbers, which depend on the order of declarations. */
        if (command->language->id != LANGUAGE_CXX || command->after || !command_is_preprocessed(command) ||
            (*unit)->tool->program.count != 1)
            continue;
        g_autoptr(GString) key = g_string_new(NULL);
        words_append_key(key, &(*unit)->tool->program);
        words_append_key(key, &command->environment);
        words_append_key(key, &command->flags);
        g_string_append(key, command->directory);
        if (!g_hash_table_contains(numbers, key->str)) {
            g_hash_table_insert(numbers, g_strdup(key->str), GUINT_TO_POINTER(groups.count));
            vec_push(&groups, (sharing_units){0});
        }
        sharing_units *group = &groups.items[GPOINTER_TO_UINT(g_hash_table_lookup(numbers, key->str))];
        vec_push(group, *unit);
    }
    VEC_EACH (group, &groups) {
        plan_group(planned, group, scratch);
        vec_free(group);
    }
    vec_free(&groups);
}

void shared_header_add_arguments(string_vec *argv, const struct shared_header *precompiled)
{
    words_add_all(argv, &precompiled->tool->program);
    words_add_all(argv, &precompiled->command->flags);
    g_autofree char *output = g_strconcat(precompiled->header, ".gch", NULL);
    const char *const words[] = {"-w",   "-MD", "-MF",        precompiled->dependencies, "-o",
                                 output, "-x",  "c++-header", precompiled->header};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        words_add(argv, words[i]);
}

static bool is_word_letter(char letter)
{
    return g_ascii_isalnum(letter) || letter == '_' || letter == '$';
}

/* Comments and skipped branches count too, which errs on the safe side. */
static bool take_words(struct shared_header *precompiled, const char *path)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return false;
    bool is_macro = false, is_directive = false;
    for (char *at = text; *at;) {
        const char *word = at;
        while (is_word_letter(*at))
            at++;
        char next = *at;
        *at = '\0';
        if (*word && !g_ascii_isdigit(*word)) {
            if (!g_hash_table_contains(precompiled->words, word))
                g_hash_table_add(precompiled->words, g_strdup(word));
            if (is_macro)
                g_hash_table_add(precompiled->macros, g_strdup(word));
        }
        if (*word)
            is_macro = is_directive && (g_str_equal(word, "define") || g_str_equal(word, "undef"));
        is_directive = next == '#' || (is_directive && next != '\n');
        at += next != '\0';
    }
    return true;
}

void shared_header_end(struct shared_header *precompiled, bool has_compiled)
{
    precompiled->words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    precompiled->macros = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    string_vec written = {0}, read = {0};
    bool ok = has_compiled && depfile_read(precompiled->dependencies, &written, &read);
    for (uint32_t i = 0; ok && i < read.count; i++) {
        if (g_str_equal(read.items[i], precompiled->header))
            continue;
        vec_push(&precompiled->files, path_from(precompiled->command->directory, read.items[i]));
        ok = take_words(precompiled, vec_last(&precompiled->files));
    }
    strings_free(&written);
    strings_free(&read);
    precompiled->state = ok ? SHARED_READY : SHARED_FAILED;
}

static bool holds_any(GHashTable *set, const string_vec *words)
{
    VEC_EACH (word, words)
        if (g_hash_table_contains(set, *word))
            return true;
    return false;
}

/* A user's file that stands in for one of the library's is not covered by the standard. */
static bool reads_from(const struct shared_header *precompiled, const char *folder)
{
    size_t length = strlen(folder);
    while (length && folder[length - 1] == '/')
        length--;
    g_autofree char *canonical = g_canonicalize_filename(folder, NULL);
    g_autofree char *prefix = g_strconcat(canonical, "/", NULL);
    VEC_EACH (file, &precompiled->files)
        if ((strncmp(*file, folder, length) == 0 && (*file)[length] == '/') ||
            g_str_has_prefix(*file, prefix))
            return true;
    return false;
}

bool shared_header_suits(const struct sharing_unit *unit)
{
    const struct shared_header *precompiled = unit->precompiled;
    if (precompiled->state != SHARED_READY || holds_any(precompiled->words, &unit->preamble.defined) ||
        holds_any(precompiled->macros, &unit->preamble.used))
        return false;
    VEC_EACH (folder, &unit->preamble.folders)
        if (reads_from(precompiled, *folder))
            return false;
    return true;
}

void shared_header_free(struct shared_header *precompiled)
{
    g_clear_pointer(&precompiled->words, g_hash_table_unref);
    g_clear_pointer(&precompiled->macros, g_hash_table_unref);
    strings_free(&precompiled->files);
    trace_free(&precompiled->trace);
    g_free(precompiled->header);
    g_free(precompiled->dependencies);
    g_free(precompiled);
}
