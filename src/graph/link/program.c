/* Tells programs apart. A compilation database has no link commands, so this goes by what it does have:
 * the build target in an object's path, the symbols that units need, and how near their folders are.
 * Executables and shared libraries need no guess. */
#include "graph/link/program.h"

#include "base/demangle.h"
#include "base/diag.h"

struct unit_facts {
    uint32_t target; /* NO_ID if the object's path names none */
    bool has_main, runs_at_start, is_claimed;
    bool is_in_binary; /* an executable, or a shared library that one loads */
    id_vec needs;      /* symbols that it uses but does not define */
};

struct sorter {
    struct linkage *linkage;
    struct program_set *set;
    struct unit_facts *units;
    struct names targets;
    uint32_t *mains_in_target;
    struct map reported;
};

/* CMake puts objects under NAME.dir/, and Meson under NAME.p/. */
static uint32_t target_of(struct sorter *sorter, const struct unit *unit)
{
    const char *object = unit_string(unit, unit->header->object);
    const char *end = g_strrstr(object, ".dir/");
    if (!end)
        end = g_strrstr(object, ".p/");
    g_autofree char *target = end ? g_strndup(object, (size_t)(end - object)) : NULL;
    return target ? names_intern(&sorter->targets, target) : NO_ID;
}

static void gather_facts(struct sorter *sorter, const id_vec *mains)
{
    const struct linkage *linkage = sorter->linkage;
    sorter->units = g_new0(struct unit_facts, linkage->unit_count);
    for (uint32_t u = 0; u < linkage->unit_count; u++) {
        const struct unit *unit = &linkage->units[u];
        struct unit_facts *facts = &sorter->units[u];
        facts->target = target_of(sorter, unit);
        for (uint32_t d = 1; d < unit_count(unit, TABLE_DECLS); d++) {
            unsigned flags = unit->decls[d].flags;
            symbol_id symbol = linkage_symbol(linkage, u, d);
            facts->runs_at_start |= (flags & DECL_RUNS_AT_START) != 0;
            bool is_replaceable =
                !(flags & DECL_IS_DEFINED) || (flags & (DECL_IS_WEAK | DECL_IS_SHARED)) == DECL_IS_WEAK;
            if (symbol != NO_ID && is_replaceable && linkage->symbols.items[symbol].first_definition != NO_ID)
                vec_push(&facts->needs, symbol);
        }
        unit_release_pages(unit);
    }
    sorter->mains_in_target = g_new0(uint32_t, sorter->targets.texts.count + 1);
    VEC_EACH (main, mains) {
        struct unit_facts *facts = &sorter->units[linkage->definitions.items[*main].unit];
        facts->has_main = true;
        if (facts->target != NO_ID)
            sorter->mains_in_target[facts->target]++;
    }
}

static bool is_in_executable(const struct sorter *sorter, unit_id unit)
{
    uint32_t target = sorter->units[unit].target;
    return sorter->units[unit].has_main || (target != NO_ID && sorter->mains_in_target[target] == 1);
}

static void note_clash(struct sorter *sorter, definition_id definition, uint32_t other, bool keeps_both)
{
    struct location here = definition_location(sorter->linkage, definition);
    struct location there = definition_location(sorter->linkage, other);
    bool is_one_source_built_twice = location_compare(&here, &there) == 0;
    if (!is_one_source_built_twice && map_add(&sorter->reported, map_pair(definition, other)))
        vec_push(&sorter->set->clashes, (struct clash){definition, other, keeps_both});
}

static unsigned shared_folders(const char *a, const char *b)
{
    unsigned count = 0;
    for (; *a && *a == *b; a++, b++)
        count += *a == '/';
    return count;
}

/* How likely the program is to link a unit that defines a symbol which it needs; 0 if it cannot. */
static unsigned affinity(struct sorter *sorter, const struct program *program, definition_id definition)
{
    struct linkage *linkage = sorter->linkage;
    unit_id unit = linkage->definitions.items[definition].unit;
    if (is_in_executable(sorter, unit) || linkage->units[unit].is_sealed)
        return 0;
    unsigned nearness = 0;
    if (program->main != NO_ID) {
        uint32_t home = linkage->definitions.items[program->main].unit;
        const struct unit *a = &linkage->units[home];
        const struct unit *b = &linkage->units[unit];
        nearness = shared_folders(linkage_path(linkage, home, a->header->source),
                                  linkage_path(linkage, unit, b->header->source)) +
                   shared_folders(unit_string(a, a->header->object), unit_string(b, b->header->object));
    }
    return (unsigned)(1 + definition_strength(linkage, definition)) << 16 | MIN(nearness, UINT16_MAX);
}

static void add_unit(struct program *program, unit_id unit, id_vec *pending)
{
    if (!program->members[unit]) {
        program->members[unit] = MEMBER_LINKED;
        vec_push(pending, unit);
    }
}

static void satisfy(struct sorter *sorter, struct program *program, symbol_id symbol, id_vec *pending)
{
    struct linkage *linkage = sorter->linkage;
    DEFINITION_EACH (definition, linkage, symbol)
        if (program->members[linkage->definitions.items[definition].unit] &&
            definition_strength(linkage, definition))
            return;
    uint32_t best = NO_ID;
    unsigned highest = 0;
    DEFINITION_EACH (definition, linkage, symbol)
        if (affinity(sorter, program, definition) > highest) {
            best = definition;
            highest = affinity(sorter, program, definition);
        }
    if (best == NO_ID)
        return;
    add_unit(program, linkage->definitions.items[best].unit, pending);
    if (definition_strength(linkage, best) < 2)
        return;
    DEFINITION_EACH (other, linkage, symbol) {
        unsigned rank = affinity(sorter, program, other);
        if (rank == highest)
            add_unit(program, linkage->definitions.items[other].unit, pending);
        else if (rank && definition_strength(linkage, other) == 2)
            note_clash(sorter, best, other, false);
    }
}

/* Adds units as a linker takes members from archives. */
static void close_over_needs(struct sorter *sorter, struct program *program, id_vec *pending)
{
    for (uint32_t i = 0; i < pending->count; i++)
        VEC_EACH (symbol, &sorter->units[pending->items[i]].needs)
            satisfy(sorter, program, *symbol, pending);
    VEC_EACH (unit, pending)
        sorter->units[*unit].is_claimed = true;
    vec_free(pending);
}

static bool redefines_something(const struct program *program, unit_id unit)
{
    const struct linkage *linkage = program->linkage;
    for (uint32_t d = 1; d < unit_count(&linkage->units[unit], TABLE_DECLS); d++) {
        unsigned flags = linkage->units[unit].decls[d].flags;
        if ((flags & (DECL_IS_DEFINED | DECL_IS_SHARED | DECL_IS_WEAK)) == DECL_IS_DEFINED &&
            linkage_symbol(linkage, unit, d) != NO_ID &&
            program_definition(program, linkage_symbol(linkage, unit, d)) != NO_ID)
            return true;
    }
    return false;
}

/* A unit that only registers itself at start-up is needed by no symbol. It is taken to be linked if
 * other units of its library are, or if it has no library and no program needs it. */
static void add_self_starting_units(struct sorter *sorter, struct program *program, const bool *is_needed)
{
    uint32_t count = sorter->linkage->unit_count;
    g_autofree bool *uses_target = g_new0(bool, sorter->targets.texts.count + 1);
    for (uint32_t u = 0; u < count; u++)
        if (program->members[u] && sorter->units[u].target != NO_ID)
            uses_target[sorter->units[u].target] = true;
    id_vec pending = {0};
    for (uint32_t u = 0; u < count; u++) {
        const struct unit_facts *facts = &sorter->units[u];
        bool belongs = facts->target == NO_ID ? !is_needed[u] : uses_target[facts->target];
        if (belongs && facts->runs_at_start && !program->members[u] && !is_in_executable(sorter, u) &&
            !sorter->linkage->units[u].is_sealed && !redefines_something(program, u))
            add_unit(program, u, &pending);
    }
    close_over_needs(sorter, program, &pending);
}

static struct program *new_program(struct sorter *sorter, uint32_t main)
{
    vec_push(&sorter->set->programs,
             (struct program){sorter->linkage, main, g_new0(uint8_t, sorter->linkage->unit_count)});
    return &vec_last(&sorter->set->programs);
}

static void find_executables(struct sorter *sorter, const id_vec *mains)
{
    uint32_t count = sorter->linkage->unit_count;
    VEC_EACH (main, mains) {
        struct program *program = new_program(sorter, *main);
        uint32_t home = sorter->linkage->definitions.items[*main].unit;
        uint32_t target = sorter->units[home].target;
        bool owns_target = target != NO_ID && sorter->mains_in_target[target] == 1;
        id_vec pending = {0};
        for (uint32_t u = 0; u < count; u++)
            if (u == home || (mains->count == 1 && !sorter->units[u].is_in_binary) ||
                (owns_target && sorter->units[u].target == target))
                add_unit(program, u, &pending);
        close_over_needs(sorter, program, &pending);
    }
    g_autofree bool *is_needed = g_new(bool, count);
    for (uint32_t u = 0; u < count; u++)
        is_needed[u] = sorter->units[u].is_claimed;
    VEC_EACH (program, &sorter->set->programs)
        add_self_starting_units(sorter, program, is_needed);
}

/* The units of a binary and of the shared libraries that it loads, in the dynamic linker's order. */
static id_vec loaded_units(const struct linkage *linkage, uint32_t binary)
{
    id_vec units = {0};
    VEC_EACH (unit, &linkage->binaries[binary].units)
        vec_push(&units, *unit);
    VEC_EACH (library, &linkage->binaries[binary].loads)
        VEC_EACH (unit, &linkage->binaries[*library].units)
            vec_push(&units, *unit);
    return units;
}

static uint32_t first_main(const struct sorter *sorter, const id_vec *units, const id_vec *mains)
{
    VEC_EACH (unit, units)
        if (sorter->units[*unit].has_main)
            VEC_EACH (main, mains)
                if (sorter->linkage->definitions.items[*main].unit == *unit)
                    return *main;
    return NO_ID;
}

static void drop_repeated_program(struct program_set *set)
{
    struct program *last = &vec_last(&set->programs);
    for (const struct program *other = set->programs.items; other < last; other++)
        if (other->main == last->main &&
            memcmp(other->members, last->members, last->linkage->unit_count) == 0) {
            g_free(last->members);
            set->programs.count--;
            return;
        }
}

static void add_binary(struct sorter *sorter, uint32_t id, const id_vec *mains)
{
    const struct binary *binary = &sorter->linkage->binaries[id];
    id_vec units = loaded_units(sorter->linkage, id);
    struct program *program = new_program(sorter, first_main(sorter, &units, mains));
    VEC_EACH (unit, &units) {
        program->members[*unit] = MEMBER_LINKED;
        sorter->units[*unit].is_claimed = true;
    }
    if (program->main == NO_ID)
        VEC_EACH (unit, &binary->units)
            program->members[*unit] = MEMBER_EXPORTING;
    if (program->main == NO_ID && binary->is_executable)
        diag_warning(
            "%s: its main was not compiled with `gimlet wrap` or is excluded, so it is analysed as a library",
            binary->path);
    drop_repeated_program(sorter->set);
    vec_free(&units);
}

/* A shared library is a program of its own unless one with a main uses it. */
static void add_binaries(struct sorter *sorter, const id_vec *mains)
{
    const struct linkage *linkage = sorter->linkage;
    g_autofree bool *is_used = g_new0(bool, linkage->unit_count);
    for (uint32_t u = 0; u < linkage->unit_count; u++)
        is_used[u] = sorter->units[u].is_claimed || sorter->units[u].is_in_binary;
    for (uint32_t b = 0; b < linkage->binary_count; b++) {
        bool is_program = linkage->binaries[b].is_executable && linkage->binaries[b].units.count;
        VEC_EACH (unit, &linkage->binaries[b].units)
            is_program |= !is_used[*unit];
        if (is_program && !linkage->binaries[b].is_only_needed)
            add_binary(sorter, b, mains);
    }
}

static void find_programs(struct sorter *sorter, const id_vec *mains)
{
    const struct linkage *linkage = sorter->linkage;
    for (uint32_t b = 0; b < linkage->binary_count; b++) {
        if (!linkage->binaries[b].is_executable)
            continue;
        id_vec units = loaded_units(linkage, b);
        VEC_EACH (unit, &units)
            sorter->units[*unit].is_in_binary = true;
        vec_free(&units);
    }
    id_vec unlinked_mains = {0};
    VEC_EACH (main, mains)
        if (!sorter->units[linkage->definitions.items[*main].unit].is_in_binary)
            vec_push(&unlinked_mains, *main);
    find_executables(sorter, &unlinked_mains);
    add_binaries(sorter, mains);
    vec_free(&unlinked_mains);
}

/* The functions of a library that the user did not name are no entry points. */
static void claim_needed_libraries(struct sorter *sorter)
{
    const struct linkage *linkage = sorter->linkage;
    /* Those that the user named come first, and so have the last word. */
    for (uint32_t b = linkage->binary_count; b-- > 0;)
        VEC_EACH (unit, &linkage->binaries[b].units)
            sorter->units[*unit].is_claimed = linkage->binaries[b].is_only_needed;
}

static void find_library(struct sorter *sorter, bool takes_mains)
{
    id_vec pending = {0};
    for (uint32_t u = 0; u < sorter->linkage->unit_count; u++)
        if (!sorter->units[u].is_claimed && (takes_mains || !is_in_executable(sorter, u)))
            vec_push(&pending, u);
    if (pending.count == 0)
        return;
    struct program *library = new_program(sorter, NO_ID);
    VEC_EACH (unit, &pending)
        library->members[*unit] = MEMBER_EXPORTING;
    close_over_needs(sorter, library, &pending);
}

static void find_kept_clashes(struct sorter *sorter)
{
    const struct linkage *linkage = sorter->linkage;
    VEC_EACH (symbol, &linkage->public_symbols) {
        const struct symbol *entry = &linkage->symbols.items[*symbol];
        if (entry->first_definition == entry->last_definition ||
            definition_strength(linkage, entry->first_definition) == 1)
            continue;
        VEC_EACH (program, &sorter->set->programs) {
            uint32_t first = NO_ID;
            DEFINITION_EACH (definition, linkage, *symbol) {
                if (!program->members[linkage->definitions.items[definition].unit] ||
                    definition_strength(linkage, definition) < 2)
                    continue;
                if (first == NO_ID)
                    first = definition;
                else
                    note_clash(sorter, first, definition, true);
            }
        }
    }
}

void program_set_find(struct program_set *set, struct linkage *linkage, bool as_library)
{
    struct sorter sorter = {.linkage = linkage, .set = set};
    id_vec mains = {0};
    uint32_t main = linkage_find(linkage, "main");
    if (main != NO_ID)
        DEFINITION_EACH (definition, linkage, main)
            if (definition_decl(linkage, definition)->kind == DECL_FUNCTION)
                vec_push(&mains, definition);
    gather_facts(&sorter, &mains);
    if (as_library)
        claim_needed_libraries(&sorter);
    else
        find_programs(&sorter, &mains);
    find_library(&sorter, false);
    if (set->programs.count == 0)
        find_library(&sorter, true);
    find_kept_clashes(&sorter);

    for (uint32_t u = 0; u < linkage->unit_count; u++) {
        vec_free(&sorter.units[u].needs);
        unit_release_pages(&linkage->units[u]);
    }
    g_free(sorter.units);
    g_free(sorter.mains_in_target);
    names_free(&sorter.targets);
    map_free(&sorter.reported);
    vec_free(&mains);
}

void program_set_free(struct program_set *set)
{
    VEC_EACH (program, &set->programs)
        g_free(program->members);
    vec_free(&set->programs);
    vec_free(&set->clashes);
}

char *clash_describe(struct linkage *linkage, const struct clash *clash)
{
    g_autofree char *name =
        demangle_short(symbol_name(linkage, definition_symbol(linkage, clash->definition)));
    struct location here = definition_location(linkage, clash->definition);
    struct location there = definition_location(linkage, clash->other);
    return g_strdup_printf("'%s' has clashing definitions at %s:%u and %s:%u; %s", name, here.file, here.line,
                           there.file, there.line,
                           clash->keeps_both ? "both are analysed"
                                             : "a program nearer to the first is taken to link that one");
}
