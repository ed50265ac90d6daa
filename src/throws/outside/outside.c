/* Binds a program to its prebuilt libraries, and summarises what it reaches in them. */
#include "throws/outside/outside.h"

#include "graph/abi.h"
#include "graph/link/identity.h"

#include <string.h>
#include <time.h>

static bool has_word(const struct outside *outside, const char *name)
{
    const struct names *words = outside->surroundings->excluded_words;
    g_autofree char *word = g_strndup(name, strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"));
    return words && names_find(words, word) != NO_ID;
}

bool outside_is_excluded(const struct outside *outside, const struct unit *unit, decl_id function,
                         type_id class)
{
    const struct gim_decl *decl = &unit->decls[function];
    bool has_own_name = function && !(decl->flags & (DECL_IS_CONSTRUCTOR | DECL_IS_DESTRUCTOR)) &&
                        !abi_is(unit_string(unit, decl->name), ABI_CONVERSION);
    const char *owner = unit_string(unit, type_resolved(unit, function ? decl->subject : class)->name);
    return (!function || !decl_is_system(unit, decl)) && (*owner || has_own_name) &&
           (!*owner || has_word(outside, owner)) &&
           (!has_own_name || has_word(outside, unit_string(unit, decl->name)));
}

bool outside_trusts_models(const struct outside *outside, symbol_id symbol, const struct escape *escape)
{
    uint32_t files[] = {map_get(&outside->files, symbol), escape->file};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        if (files[i] != NO_ID && outside->surroundings->files.files.items[files[i]]->has_modelled_callbacks)
            return true;
    return false;
}

static const struct unit *unit_of(const struct linkage *linkage, symbol_id symbol)
{
    return &linkage->units[linkage->symbols.items[symbol].unit];
}

enum search_need { NEEDS_NOTHING, NEEDS_LINKED, NEEDS_RUNTIME, NEEDS_INSTALLED };

/* An installed library could export a name of the project's own by chance, unless that is in a namespace. */
static enum search_need need_of(struct outside *outside, symbol_id symbol)
{
    const struct linkage *linkage = outside->program->linkage;
    const struct unit *unit = unit_of(linkage, symbol);
    const struct gim_decl *decl = symbol_decl(linkage, symbol);
    if ((decl->flags & DECL_IS_BUILTIN && decl->flags & DECL_IS_NOTHROW) || !(decl->flags & DECL_IS_PUBLIC) ||
        unit_pointer_bytes(unit) != POINTER_BYTES || model_find(outside->library, linkage, symbol))
        return NEEDS_NOTHING;
    bool is_system = decl_is_system(unit, decl);
    if (decl->kind != DECL_FUNCTION || decl->flags & (DECL_IS_WEAK | DECL_IS_ARTIFICIAL) ||
        (decl->flags & DECL_IS_NOTHROW && is_system) ||
        outside_is_excluded(outside, unit, linkage->symbols.items[symbol].decl, 0))
        return NEEDS_LINKED;
    return is_system || abi_is(symbol_name(linkage, symbol), ABI_NESTED) ||
                   name_has_role(outside->library, unit_string(unit, unit->locations[decl->location].file),
                                 ROLE_INSTALLED_PATH)
               ? NEEDS_INSTALLED
               : NEEDS_RUNTIME;
}

/* The vtable of a virtual call's class, if no unit has it and some library must; else NULL. */
static const char *foreign_vtable(const struct outside *outside, const struct target_set *set)
{
    const struct linkage *linkage = outside->program->linkage;
    const struct unit *unit = &linkage->units[set->unit];
    const struct gim_type *class = type_resolved(unit, set->type);
    for (uint32_t m = class->first_member;
         set->slot != NO_ID && m < class->first_member + class->member_count; m++)
        if (unit->members[m].kind == MEMBER_VIEW) {
            const struct gim_decl *table = &unit->decls[unit->members[m].detail];
            symbol_id symbol = linkage_symbol(linkage, set->unit, unit->members[m].detail);
            return symbol == NO_ID || table->flags & DECL_IS_WEAK ||
                           program_definition(outside->program, symbol) != NO_ID ||
                           unit_pointer_bytes(unit) != POINTER_BYTES ||
                           outside_is_excluded(outside, unit, 0, set->type)
                       ? NULL
                       : unit_string(unit, table->link_name);
        }
    return NULL;
}

static void link_installed(struct outside *outside)
{
    struct prebuilt_files *files = &outside->surroundings->files;
    struct names missing = {0};
    VEC_EACH (symbol, &outside->reach->undefined) {
        const char *name = symbol_name(outside->program->linkage, *symbol);
        if (need_of(outside, *symbol) == NEEDS_INSTALLED && !prebuilt_find(files, NULL, name).part)
            names_intern(&missing, name);
    }
    VEC_EACH (set, &outside->reach->targets.sets) {
        const char *table = set->may_throw ? foreign_vtable(outside, set) : NULL;
        if (table && abi_is(table, ABI_NESTED_VTABLE) && !prebuilt_find(files, NULL, table).part)
            names_intern(&missing, table);
    }
    prebuilt_link_installed(files, &missing);
    names_free(&missing);
}

static void bind_symbols(struct outside *outside, id_vec *used_files)
{
    struct prebuilt_files *files = &outside->surroundings->files;
    VEC_EACH (symbol, &outside->reach->undefined) {
        const char *name = symbol_name(outside->program->linkage, *symbol);
        enum search_need need = need_of(outside, *symbol);
        struct prebuilt_place place = need == NEEDS_NOTHING  ? (struct prebuilt_place){0}
                                      : need == NEEDS_LINKED ? prebuilt_find_linked(files, name)
                                                             : prebuilt_find(files, NULL, name);
        if (!place.part)
            continue;
        if (files->files.items[place.part->file]->is_c_library) {
            map_set(&outside->by_symbol, *symbol, IN_C_LIBRARY);
            continue;
        }
        map_set(&outside->files, *symbol, place.part->file);
        ids_add(used_files, place.part->file);
        if (symbol_decl(outside->program->linkage, *symbol)->kind == DECL_FUNCTION)
            map_set(&outside->by_symbol, *symbol, machine_function(outside->summaries, place));
        else if (!place.part->is_plain)
            machine_use_part(outside->summaries, place.part);
    }
}

/* A library's initialisers run even if the code that refers to it does not. */
static void link_parts(struct outside *outside, id_vec *used_files)
{
    struct prebuilt_files *files = &outside->surroundings->files;
    const struct linkage *linkage = outside->program->linkage;
    bool has_archive = false;
    id_vec parts = {0};
    VEC_EACH (id, prebuilt_listed(files, LIBRARIES_LINKED)) {
        struct prebuilt_file *file = files->files.items[*id];
        if (file->is_installed || file->is_runtime)
            continue;
        if (prebuilt_file_is_archive(file))
            has_archive = true;
        else
            prebuilt_file_parts(files, file, &parts);
    }
    for (symbol_id symbol = 0; has_archive && symbol < linkage->symbols.count; symbol++) {
        struct prebuilt_part *part = program_definition(outside->program, symbol) == NO_ID
                                         ? prebuilt_find_own(files, NULL, symbol_name(linkage, symbol)).part
                                         : NULL;
        if (part)
            vec_push(&parts, part->id);
    }
    VEC_EACH (id, &parts) {
        machine_link_part(outside->summaries, files->parts.items[*id]);
        ids_add(used_files, files->parts.items[*id]->file);
    }
    vec_free(&parts);
}

static void add_to_set(struct outside *outside, uint32_t set, summary_id summary)
{
    MULTIMAP_EACH (at, &outside->by_set, set)
        if (multimap_value(&outside->by_set, at) == summary)
            return;
    multimap_add(&outside->by_set, set, summary);
}

/* Returns the summary of the libraries' overriders, or NO_ID if there can be none. */
static summary_id bind_virtual(struct outside *outside, uint32_t id, const id_vec *used_files)
{
    const struct target_set *set = &outside->reach->targets.sets.items[id];
    const struct linkage *linkage = outside->program->linkage;
    const char *class = unit_string(&linkage->units[set->unit],
                                    type_resolved(&linkage->units[set->unit], set->type)->link_name);
    const char *table = set->may_throw ? foreign_vtable(outside, set) : NULL;
    struct prebuilt_part *part =
        table ? prebuilt_find(&outside->surroundings->files, NULL, table).part : NULL;
    bool is_shared = part || (used_files->count && machine_knows_class(outside->summaries, class));
    if (part) {
        machine_use_part(outside->summaries, part);
        map_set(&outside->accounted, id, true);
    }
    VEC_EACH (file, used_files)
        is_shared = is_shared || class_is_exposed(exposure_of_file(outside, *file),
                                                  class_identity(linkage, set->unit, set->type));
    return is_shared && *class ? machine_slot(outside->summaries, class, set->slot) : NO_ID;
}

/* A call in the program may reach a library's function through an object or a pointer that came from there.
 */
static void bind_sets(struct outside *outside, const id_vec *used_files)
{
    struct call_targets *targets = &outside->reach->targets;
    VEC_EACH (file, used_files) {
        const struct exposure *exposure = exposure_of_file(outside, *file);
        id_vec handed = {0};
        exposed_functions(exposure, &handed);
        VEC_EACH (symbol, &handed)
            if (outside_summary(outside, *symbol) < IN_C_LIBRARY)
                machine_hand_over(outside->summaries, *file, outside_summary(outside, *symbol));
        vec_free(&handed);
        VEC_EACH (pointer, &exposure->pointers)
            if (pointer->may_be_foreign && targets->sets.items[pointer->set].is_called) {
                add_to_set(outside, pointer->set, machine_pointer(outside->summaries, *file));
                map_set(&outside->accounted, pointer->set, true);
            }
    }
    for (uint32_t id = 0; id < targets->sets.count; id++) {
        summary_id summary = targets->sets.items[id].slot != NO_ID && targets->sets.items[id].is_called
                                 ? bind_virtual(outside, id, used_files)
                                 : NO_ID;
        if (summary != NO_ID && machine_has_targets(outside->summaries, summary)) {
            add_to_set(outside, id, summary);
            map_set(&outside->accounted, id, true);
        }
    }
}

static bool has_callback(void *context, const struct escape *escape)
{
    id_vec symbols = {0};
    callbacks_of_escape(exposure_of_file(context, escape->file), escape, &symbols);
    bool has_one = symbols.count;
    vec_free(&symbols);
    return has_one;
}

static bool has_clause(void *context, const struct model_clause *clause)
{
    id_vec symbols = {0};
    callbacks_of_clause(context, clause, 0, 0, &symbols);
    bool has_one = symbols.count;
    vec_free(&symbols);
    return has_one;
}

static void forget_summaries(struct outside *outside)
{
    machine_summaries_free(outside->summaries);
    forget_exposures(outside);
    map_free(&outside->by_symbol);
    map_free(&outside->files);
    multimap_free(&outside->by_set);
    map_free(&outside->accounted);
    vec_free(&outside->overrides);
    outside->has_overrides = false;
}

/* True if the libraries call back something new, which may call more of them. */
static bool summarise(struct outside *outside, struct exception_types *types)
{
    forget_summaries(outside);
    link_installed(outside);
    outside->summaries = machine_summaries_new(&outside->surroundings->files, types,
                                               (struct machine_client){&outside->reach->targets,
                                                                       outside->reach->has_bare_rethrow,
                                                                       outside, has_callback, has_clause});
    id_vec used_files = {0}, called = {0};
    bind_symbols(outside, &used_files);
    if (outside->program->main != NO_ID)
        link_parts(outside, &used_files);
    uint32_t bound;
    do {
        machine_solve(outside->summaries);
        bound = outside->by_set.entries.count;
        bind_sets(outside, &used_files);
    } while (bound < outside->by_set.entries.count);
    machine_solve(outside->summaries);

    uint32_t named = outside->named.count;
    VEC_EACH (symbol, machine_named(outside->summaries))
        ids_add(&outside->named, *symbol);
    VEC_EACH (symbol, &outside->named)
        vec_push(&called, *symbol);
    VEC_EACH (file, &used_files) {
        exposed_functions(exposure_of_file(outside, *file), &called);
        exposed_slot(exposure_of_file(outside, *file), NO_ID, &called);
    }
    bool has_grown = reach_call_back(outside->reach, &called) || named < outside->named.count;
    vec_free(&used_files);
    vec_free(&called);
    return has_grown;
}

/* What comes from a library that is loaded at run time is unknown, and so are the objects that it makes. */
static void open_loaded(struct outside *outside)
{
    struct call_targets *targets = &outside->reach->targets;
    struct exposure loaded = {targets, outside->library, .is_shallow = false};
    VEC_EACH (made, &outside->reach->made_pointers)
        expose_function_type(&loaded, made->unit, made->function);
    exposure_complete(&loaded);
    id_vec sets = {0};
    VEC_EACH (pointer, &loaded.pointers)
        ids_add(&sets, pointer->set);
    for (uint32_t id = 0; id < targets->sets.count; id++) {
        const struct target_set *set = &targets->sets.items[id];
        if (set->slot != NO_ID &&
            class_is_exposed(&loaded, class_identity(outside->program->linkage, set->unit, set->type)) &&
            !class_has_role(outside->library, &outside->program->linkage->units[set->unit], set->type,
                            ROLE_STANDARD))
            vec_push(&sets, id);
    }
    for (uint32_t i = 0; i < sets.count; i++) {
        targets->sets.items[sets.items[i]].is_open = true;
        map_set(&outside->accounted, sets.items[i], false);
        VEC_EACH (superset, &targets->sets.items[sets.items[i]].supersets)
            ids_add(&sets, *superset);
    }
    vec_free(&sets);
    exposure_free(&loaded);
}

static void survey_unknown(struct outside *outside)
{
    const struct linkage *linkage = outside->program->linkage;
    bool loads_code = false;
    VEC_EACH (symbol, &outside->reach->undefined) {
        const struct gim_decl *decl = symbol_decl(linkage, *symbol);
        loads_code |= symbol_has_role(outside->library, linkage, *symbol, ROLE_LOADS_CODE);
        outside->has_unknown_code |= !(decl->flags & (DECL_IS_WEAK | DECL_IS_ARTIFICIAL)) &&
                                     map_get(&outside->files, *symbol) == NO_ID &&
                                     need_of(outside, *symbol) >= NEEDS_RUNTIME &&
                                     outside_summary(outside, *symbol) == NO_ID;
    }
    if (loads_code)
        open_loaded(outside);
}

struct outside *outside_new(struct surroundings *surroundings, struct reach *reach,
                            struct exception_types *types)
{
    struct outside *outside = g_new0(struct outside, 1);
    *outside = (struct outside){surroundings, reach, reach->targets.program, surroundings->files.library,
                                .summaries = NULL};
    clock_t start = clock();
    while (summarise(outside, types))
        continue;
    surroundings->cpu_seconds += (double)(clock() - start) / CLOCKS_PER_SEC;
    for (uint32_t id = 0; id < reach->targets.sets.count; id++)
        reach->targets.sets.items[id].is_open |= multimap_first(&outside->by_set, id) != NO_ID;
    survey_unknown(outside);
    callbacks_of_role(outside, ROLE_INSTALLS_HANDLER, &outside->signal_handlers);
    callbacks_of_role(outside, ROLE_HANDLES_UNEXPECTED, &outside->unexpected_handlers);
    return outside;
}

void outside_free(struct outside *outside)
{
    if (!outside)
        return;
    forget_summaries(outside);
    vec_free(&outside->named);
    vec_free(&outside->signal_handlers);
    vec_free(&outside->unexpected_handlers);
    g_free(outside);
}
