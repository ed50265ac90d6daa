/* Attributes. libclang exposes few of them and none of their arguments, but it prints them, with macros
 * expanded and numbers folded. */
#include "exporter.h"

#include <stdlib.h>
#include <string.h>

static char *printed_head(CXCursor declaration)
{
    CXPrintingPolicy policy = clang_getCursorPrintingPolicy(declaration);
    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_TerseOutput, 1);
    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_SuppressInitializers, 1);
    char *text = string_taken(clang_getCursorPrettyPrinted(declaration, policy));
    clang_PrintingPolicy_dispose(policy);
    return text;
}

/* What follows the attribute's name; NULL if it is absent. */
static const char *find_attribute(const char *head, const char *name)
{
    static const char *const openers[] = {"__attribute__((", "[[gnu::", "[["};
    size_t length = strlen(name);
    for (const char *at = strstr(head, name); at; at = strstr(at + 1, name)) {
        if (!at[length] || !strchr("()]", at[length]))
            continue;
        for (size_t i = 0; i < G_N_ELEMENTS(openers); i++)
            if ((size_t)(at - head) >= strlen(openers[i]) &&
                g_str_has_prefix(at - strlen(openers[i]), openers[i]))
                return at + length;
    }
    return NULL;
}

static uint64_t numbered_parameters(const char *arguments)
{
    uint64_t parameters = 0;
    while (*arguments == '(' || *arguments == ',') {
        char *end;
        unsigned long number = strtoul(arguments + 1, &end, 10);
        if (number >= 1 && number <= 64)
            parameters |= UINT64_C(1) << (number - 1);
        arguments = end;
    }
    return parameters;
}

void attributes_add(struct exporter *ex, struct attributes *attributes, CXCursor declaration)
{
    static const struct {
        const char *name;
        enum gim_decl_flag flag;
    } flags[] = {
        {"noreturn", DECL_IS_NORETURN},
        {"weak", DECL_IS_WEAK},
        {"pure", DECL_IS_PURE},
        {"const", DECL_IS_PURE},
        {"constructor", DECL_RUNS_AT_START},
        {"destructor", DECL_RUNS_AT_EXIT},
    };
    if (!clang_Cursor_hasAttrs(declaration))
        return;
    g_autofree char *head = printed_head(declaration);
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++)
        if (find_attribute(head, flags[i].name))
            attributes->flags |= flags[i].flag;
    if (strstr(head, "_Noreturn"))
        attributes->flags |= DECL_IS_NORETURN;
    attributes->has_cleanup |= find_attribute(head, "cleanup") != NULL;

    const char *sizes = find_attribute(head, "alloc_size");
    if (sizes)
        attributes->size_parameters = numbered_parameters(sizes);
    const char *alias = find_attribute(head, "alias");
    if (alias && g_str_has_prefix(alias, "(\""))
        attributes->alias_of = tables_bytes(&ex->out, alias + 2, strcspn(alias + 2, "\""));
    CXCursor label = cursor_child_of_kind(declaration, CXCursor_AsmLabelAttr);
    if (!clang_Cursor_isNull(label))
        attributes->link_name = string_export(ex, clang_getCursorSpelling(label));
}
