/* Answers which roles a name has, and what a function allocates. */
#include "base/demangle.h"
#include "library/lines.h"

#include <assert.h>
#include <xxhash.h>

#define X(name, word, subject) word,
static const char *const role_words[] = {ROLES(X) NULL};
#undef X
#define X(name, word, subject) SUBJECT_##subject,
static const enum role_subject subjects[] = {ROLES(X)};
#undef X

static void add_role(role_bits *roles, uint32_t role)
{
    roles->words[role / 64] |= UINT64_C(1) << role % 64;
}

static bool is_among(role_bits roles, uint32_t role)
{
    return roles.words[role / 64] >> role % 64 & 1;
}

uint32_t function_role_named(const char *word)
{
    for (uint32_t role = 0; role < LIBRARY_ROLE_COUNT; role++)
        if (subjects[role] == SUBJECT_FUNCTION && strcmp(role_words[role], word) == 0)
            return role;
    return NO_ID;
}

bool is_demangled_name(const char *text)
{
    return strpbrk(text, ": (");
}

bool read_role_line(struct library *library, const struct data_line *line)
{
    uint32_t role;
    if (!read_word(line, line->words[1], "role", role_words, &role))
        return false;
    for (uint32_t i = 2; i < line->count; i++) {
        struct named_fact fact = {pattern_parse(&library->names, line->words[i]),
                                  subjects[role] != SUBJECT_NAME && is_demangled_name(line->words[i]), role};
        vec_push(&library->roles[subjects[role]], fact);
        if (fact.is_demangled)
            add_role(&library->demangled_roles, role);
    }
    return true;
}

/* A name that is asked about. */
struct asked_name {
    enum role_subject subject;
    const struct unit *unit; /* NULL for SUBJECT_NAME, and for machine code */
    const char *text;
};

static bool fits(const struct named_fact *fact, struct asked_name asked, const char *spelling)
{
    return pattern_fits_name(&fact->pattern, spelling) &&
           (!fact->pattern.parameters || (asked.subject != SUBJECT_NAME &&
                                          pattern_fits_parameters(&fact->pattern, asked.unit, asked.text)));
}

static uint32_t allocator_index(const struct library *library, const char *name)
{
    return map_get(&library->allocators_by_name, names_find(&library->names, name));
}

static struct known_name match_plain(const struct library *library, struct asked_name asked)
{
    bool is_function = asked.subject == SUBJECT_FUNCTION;
    const char *spelling = is_function ? without_builtin(asked.text) : asked.text;
    struct known_name known = {.allocator = is_function ? allocator_index(library, asked.text) : NO_ID};
    VEC_EACH (fact, &library->roles[asked.subject])
        if (!fact->is_demangled && fits(fact, asked, spelling))
            add_role(&known.roles, fact->value);
    return known;
}

static void match_demangled(const struct library *library, struct asked_name asked, struct known_name *known)
{
    g_autofree char *symbol = g_strconcat(asked.subject == SUBJECT_CLASS ? "_Z" : "", asked.text, NULL);
    g_autofree char *spelling = demangle_bare(symbol);
    known->is_demangled = true;
    VEC_EACH (fact, &library->roles[asked.subject])
        if (fact->is_demangled && fits(fact, asked, spelling))
            add_role(&known->roles, fact->value);
    VEC_EACH (fact, &library->demangled_allocators)
        if (asked.subject == SUBJECT_FUNCTION && fits(fact, asked, spelling))
            known->allocator = fact->value;
}

/* Demangling is slow, so it waits for a question that needs it. */
static struct known_name look_up(struct library *library, struct asked_name asked, bool needs_demangling)
{
    if (!*asked.text)
        return (struct known_name){.allocator = NO_ID};
    /* What a pattern's `size_t` fits depends on the target. */
    bool is_32_bit = asked.unit && unit_pointer_bytes(asked.unit) == 4;
    uint32_t id = map_intern(&library->known_ids, XXH3_64bits_withSeed(asked.text, strlen(asked.text),
                                                                       2U * asked.subject + is_32_bit));
    if (id == library->known.count)
        vec_push(&library->known, match_plain(library, asked));
    if (needs_demangling && !library->known.items[id].is_demangled)
        match_demangled(library, asked, &library->known.items[id]);
    return library->known.items[id];
}

static bool has_role(struct library *library, struct asked_name asked, enum library_role role)
{
    assert(subjects[role] == asked.subject);
    return is_among(look_up(library, asked, is_among(library->demangled_roles, role)).roles, role);
}

static struct asked_name asked_function(const struct unit *unit, decl_id decl)
{
    return (struct asked_name){SUBJECT_FUNCTION, unit, unit_string(unit, unit->decls[decl].link_name)};
}

bool function_has_role(struct library *library, const struct unit *unit, decl_id decl, enum library_role role)
{
    return has_role(library, asked_function(unit, decl), role);
}

bool symbol_has_role(struct library *library, const struct linkage *linkage, symbol_id symbol,
                     enum library_role role)
{
    if (symbol == NO_ID)
        return false;
    const struct symbol *entry = &linkage->symbols.items[symbol];
    return function_has_role(library, &linkage->units[entry->unit], entry->decl, role);
}

bool class_has_role(struct library *library, const struct unit *unit, type_id type, enum library_role role)
{
    const char *mangled = unit_string(unit, type_resolved(unit, type)->link_name);
    return has_role(library, (struct asked_name){SUBJECT_CLASS, unit, mangled}, role);
}

bool class_inherits_role(struct library *library, const struct unit *unit, type_id type,
                         enum library_role role)
{
    if (type_resolved(unit, type)->kind != TYPE_STRUCT)
        return false;
    id_vec classes = {0};
    vec_push(&classes, type_resolved_id(unit, type));
    bool found = false;
    for (uint32_t i = 0; i < classes.count && !found; i++) {
        found = class_has_role(library, unit, classes.items[i], role);
        const struct gim_type *class = &unit->types[classes.items[i]];
        for (uint32_t m = class->first_member; m < class->first_member + class->member_count; m++)
            if (unit->members[m].kind == MEMBER_BASE)
                ids_add(&classes, type_resolved_id(unit, unit->members[m].type));
    }
    vec_free(&classes);
    return found;
}

bool mangled_has_role(struct library *library, const char *mangled, enum library_role role)
{
    return has_role(library, (struct asked_name){subjects[role], NULL, mangled}, role);
}

bool name_has_role(struct library *library, const char *name, enum library_role role)
{
    return has_role(library, (struct asked_name){SUBJECT_NAME, NULL, name}, role);
}

const struct allocator *function_acquires(struct library *library, const struct unit *unit, decl_id decl)
{
    uint32_t id = look_up(library, asked_function(unit, decl), true).allocator;
    const struct allocator *allocator = id == NO_ID ? NULL : &library->allocators.items[id];
    return allocator && !allocator->is_on_stack && !allocator->is_untracked ? allocator : NULL;
}

const struct allocator *allocator_named(const struct library *library, const char *name)
{
    uint32_t id = allocator_index(library, name);
    const struct allocator *allocator = id == NO_ID ? NULL : &library->allocators.items[id];
    return allocator && (allocator->part_count || allocator->is_string) ? allocator : NULL;
}
