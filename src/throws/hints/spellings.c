/* A library is given the bare name of an option or a key, and an input has to spell it in full. */
#include "throws/hints/parts.h"

static void spell(struct names *words, const char *form, const char *mark, const char *text)
{
    g_autoptr(GString) word = g_string_new(form);
    if (g_string_replace(word, mark, text, 0) && word->len <= LIMIT_HINTED_BYTES)
        names_intern(words, word->str);
}

/* One literal may list several names, as "output,o" and "-o,--output" do. One with a space describes them. */
static void spell_literal(struct names *words, const struct names *forms, const char *literal)
{
    if (strchr(literal, ' '))
        return;
    g_auto(GStrv) names = g_strsplit(literal, ",", -1);
    for (char **listed = names; *listed; listed++) {
        const char *name = *listed + strspn(*listed, "-");
        VEC_EACH (form, &forms->texts) {
            if (*name)
                spell(words, *form, "<name>", name);
            for (const char *letter = name; *letter; letter++)
                if (g_ascii_isalnum(*letter))
                    spell(words, *form, "<letter>", (char[]){*letter, 0});
        }
    }
}

bool hints_spell_call(struct names *words, const struct hinted_program *code, definition_id function,
                      const struct gim_node *call, symbol_id callee)
{
    struct names forms = {0}, literals = {0};
    input_words_find(code->library, &code->library->spellings, code->linkage, callee, &forms);
    bool has_forms = forms.texts.count > 0;
    const struct unit *unit = definition_unit(code->linkage, function);
    bool is_method = type_resolved(unit, call->type)->kind == TYPE_METHOD;
    for (uint32_t i = is_method; has_forms && i < call_argument_count(call); i++)
        input_find_literals(code->input, function, call_argument(unit, call, i), &literals);
    VEC_EACH (literal, &literals.texts)
        spell_literal(words, &forms, *literal);
    names_free(&forms);
    names_free(&literals);
    return has_forms;
}
