#include "project/excluded.h"

#include "project/commands/language.h"

#include <string.h>

static void add_words(struct names *words, const char *text)
{
    static const char letters[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_";
    for (text += strcspn(text, letters); *text; text += strcspn(text, letters)) {
        g_autofree char *word = g_strndup(text, strspn(text, letters));
        names_intern(words, word);
        text += strlen(word);
    }
}

void excluded_add_source(struct names *words, const char *path)
{
    g_autofree char *text = NULL;
    if (language_of(path, NULL) && g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
        g_file_get_contents(path, &text, NULL, NULL))
        add_words(words, text);
}

void excluded_add_unit(struct names *words, const struct unit *unit)
{
    for (decl_id id = 1; id < unit_count(unit, TABLE_DECLS); id++) {
        const struct gim_decl *decl = &unit->decls[id];
        if (decl->kind == DECL_FUNCTION &&
            (decl->flags & (DECL_IS_DEFINED | DECL_IS_PUBLIC)) == (DECL_IS_DEFINED | DECL_IS_PUBLIC)) {
            add_words(words, unit_string(unit, decl->name));
            add_words(words, unit_string(unit, type_resolved(unit, decl->subject)->name));
        }
    }
}
