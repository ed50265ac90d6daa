/* What one call in machine code runs: a model, the program's function, another library's, or the runtime. */
#include "graph/abi.h"
#include "graph/link/identity.h"
#include "library/library.h"
#include "library/machine/elf/classes.h"
#include "library/machine/solver.h"

enum { THROWN_TYPE = 1 /* the argument of __cxa_throw */, MASK_BYTES = 4 };

static const struct linkage *linkage_of(const struct machine_summaries *summaries)
{
    return summaries->client.targets ? summaries->client.targets->program->linkage : NULL;
}

/* The program's own definition takes the place of the library's, as it does for the linker. */
static symbol_id programs_symbol(const struct machine_summaries *summaries, const char *name, bool is_import)
{
    const struct linkage *linkage = linkage_of(summaries);
    symbol_id symbol = linkage && name ? linkage_find(linkage, name) : NO_ID;
    definition_id definition =
        symbol == NO_ID ? NO_ID : program_definition(summaries->client.targets->program, symbol);
    return definition != NO_ID && definition_decl(linkage, definition)->kind == DECL_FUNCTION &&
                   (is_import || symbol_is_users(linkage, symbol))
               ? symbol
               : NO_ID;
}

bool is_programs_function(const struct machine_summaries *summaries, const char *name)
{
    return programs_symbol(summaries, name, true) != NO_ID;
}

static void link_imports(struct machine_summaries *summaries, struct prebuilt_part *part)
{
    struct names missing = {0};
    for (uint32_t i = 1; i < part->image.symbols.count; i++) {
        const char *name = part->image.symbols.items[i];
        if (map_get(&part->image.needed_imports, i) != NO_ID &&
            (!linkage_of(summaries) || programs_symbol(summaries, name, true) == NO_ID) &&
            !abi_is(name, ABI_LINKER_SYMBOL) && !abi_is(name, ABI_MODULE_HANDLE) &&
            !prebuilt_find(summaries->files, file_of_part(summaries, part), name).part)
            names_intern(&missing, name);
    }
    prebuilt_link_installed(summaries->files, &missing);
    names_free(&missing);
}

struct prebuilt_place defined_place(struct machine_summaries *summaries, struct prebuilt_place place)
{
    const char *name = image_name(&place.part->image, place.address);
    if (!address_is_import(place.address) || !name)
        return address_is_import(place.address) ? (struct prebuilt_place){0} : place;
    struct prebuilt_file *file = file_of_part(summaries, place.part);
    struct prebuilt_place found = prebuilt_find(summaries->files, file, name);
    if (found.part || file->is_shared || !map_add(&summaries->searched_parts, place.part->id))
        return found;
    link_imports(summaries, place.part);
    return prebuilt_find(summaries->files, file, name);
}

static summary_id add_unknown(struct machine_summaries *summaries, const char *symbol)
{
    summary_id id = add_summary(summaries, (struct prebuilt_place){0}, symbol);
    raise_escape(summaries, (struct machine_site){id, NO_ID}, escape_of(ESCAPE_UNKNOWN, 0));
    return id;
}

static bool is_runtime_call(const char *symbol)
{
    return abi_is(symbol, ABI_THROW) || abi_is(symbol, ABI_RETHROW) || abi_is(symbol, ABI_MAKE_EXCEPTION);
}

static struct machine_callee resolve(struct machine_summaries *summaries, struct prebuilt_place place)
{
    const char *name = image_name(&place.part->image, place.address);
    bool is_import = address_is_import(place.address);
    struct machine_callee callee = {name, NULL, programs_symbol(summaries, name, false), NO_ID};
    if (name && (callee.programs != NO_ID || is_runtime_call(name)))
        return callee;
    if (name && !mangled_has_role(summaries->library, name, ROLE_READ_AS_CODE))
        callee.model = model_find_named(summaries->library, linkage_of(summaries), name);
    if (callee.model)
        return callee;
    if (name && mangled_has_role(summaries->library, name, ROLE_UNWINDS)) {
        callee.summary = add_unknown(summaries, name);
        return callee;
    }
    /* These end the program, and the handler that they are called in says whether an exception was why. */
    if (name && is_import && mangled_has_role(summaries->library, name, ROLE_ENDS_PROGRAM))
        return callee;
    struct prebuilt_place defined = defined_place(summaries, place);
    /* An import whose address is taken may turn out to be data. */
    if (defined.part && !file_of_part(summaries, defined.part)->is_c_library &&
        (!is_import || image_is_code(&defined.part->image, defined.address)))
        callee.summary = machine_function(summaries, defined);
    else if (!defined.part && (callee.programs = programs_symbol(summaries, name, true)) == NO_ID &&
             map_get(&place.part->image.needed_imports, (place.address - FIRST_IMPORT) >> IMPORT_BITS) !=
                 NO_ID)
        callee.summary = add_unknown(summaries, name);
    return callee;
}

static struct machine_callee callee_at(struct machine_summaries *summaries, struct prebuilt_place place)
{
    uint32_t id = map_get(&summaries->callee_ids, place_key(place));
    if (id != NO_ID)
        return summaries->callees.items[id];
    struct machine_callee callee = resolve(summaries, place);
    map_set(&summaries->callee_ids, place_key(place), summaries->callees.count);
    vec_push(&summaries->callees, callee);
    return callee;
}

static void raise_for(struct machine_summaries *summaries, struct machine_caller caller, struct escape escape)
{
    escape.fate = caller.fate ? caller.fate : escape.fate;
    raise_escape(summaries, caller.site, escape);
}

static struct prebuilt_part *part_at(const struct machine_summaries *summaries, struct machine_site site)
{
    return summaries->functions.items[site.function].place.part;
}

static const struct call_fact *facts_at(const struct machine_summaries *summaries, struct machine_site site)
{
    const struct machine_code *code = summaries->functions.items[site.function].code;
    return code->facts.count ? code->facts.items + call_at(summaries, site)->facts.first : NULL;
}

static bool has_callback(struct machine_summaries *summaries, const struct escape *escape)
{
    uint64_t key =
        identity_mix(map_pair(escape->file, escape->subject), map_pair(escape->source, escape->arity));
    if (map_get(&summaries->wanted_callbacks, key) == NO_ID)
        map_set(&summaries->wanted_callbacks, key,
                summaries->client.has_callback(summaries->client.context, escape));
    return map_get(&summaries->wanted_callbacks, key);
}

static void use_runtime_classes(struct machine_summaries *summaries)
{
    id_vec parts = {0};
    VEC_EACH (id, prebuilt_listed(summaries->files, LIBRARIES_RUNTIME))
        if (!summaries->files->files.items[*id]->is_c_library &&
            summaries->files->files.items[*id]->is_runtime)
            prebuilt_file_parts(summaries->files, summaries->files->files.items[*id], &parts);
    VEC_EACH (used, &parts)
        machine_use_part(summaries, summaries->files->parts.items[*used]);
    vec_free(&parts);
}

/* An indirect call reaches the libraries' own functions, and those of the program. */
static void call_indirectly(struct machine_summaries *summaries, struct machine_caller caller,
                            struct junction junction, uint8_t passed, uint8_t arity)
{
    if (passed == PASSED_ZERO)
        return;
    junction.file = part_at(summaries, caller.site)->file;
    junction.unset = ARGUMENT_REGISTERS - arity;
    if (junction.role == ROLE_STREAM_BUFFER)
        use_runtime_classes(summaries);
    add_caller(summaries, junction_for(summaries, junction), caller);
    struct escape escape = junction.slot == POINTER_CALL || junction.slot == INVOKER_CALL
                               ? escape_of(ESCAPE_POINTER, 0)
                               : escape_of(ESCAPE_SLOT, junction.slot);
    if (!summaries->client.targets) {
        escape = escape_of(ESCAPE_POINTER, 0);
    } else {
        escape.file = junction.file;
        escape.arity = arity;
    }
    escape.argument = MIN(passed, ANY_ARGUMENT);
    if (passed != PASSED_OWN && (!summaries->client.targets || has_callback(summaries, &escape)))
        raise_for(summaries, caller, escape);
}

static void call_argument_of(struct machine_summaries *summaries, struct machine_caller caller,
                             uint32_t number, enum escape_fate fate)
{
    const struct code_call *call = call_at(summaries, caller.site);
    bool is_listed = false;
    struct machine_caller inner = {caller.site, (uint8_t)(fate == FATE_LEAVES ? caller.fate : fate), false};
    for (uint32_t i = 0; i < call->facts.count; i++) {
        struct call_fact fact = facts_at(summaries, caller.site)[i];
        struct prebuilt_place place = {part_at(summaries, caller.site), fact.address};
        if (fact.kind == number && image_is_function(&place.part->image, fact.address)) {
            is_listed = true;
            call_address(summaries, inner, place);
        }
    }
    if (!is_listed)
        call_indirectly(summaries, inner, (struct junction){.slot = POINTER_CALL, .role = NO_ID},
                        number < ARGUMENT_REGISTERS && call->passed[number] != PASSED_OWN
                            ? call->passed[number]
                            : PASSED_OTHER,
                        ARGUMENT_REGISTERS);
}

static void throw_class(struct machine_summaries *summaries, struct machine_caller caller, const char *class,
                        enum exception_cause cause, uint32_t masked_file)
{
    struct escape escape = escape_of(ESCAPE_THROWN, exception_class_named(summaries->types, class));
    escape.cause = (uint8_t)cause;
    escape.doubts = caller.site.call == NO_ID ? DOUBT_CHECK | DOUBT_INDIRECT : DOUBT_CHECK;
    escape.needs_mask = masked_file != NO_ID;
    escape.file = masked_file;
    if (caller.fate == FATE_LEAVES)
        raise_escape(summaries, caller.site, escape);
}

static void leave_to_program(struct machine_summaries *summaries, struct machine_caller caller,
                             const struct model_clause *clause)
{
    uint32_t id = map_intern(&summaries->clause_ids, (uintptr_t)clause);
    if (id == summaries->clauses.count)
        vec_push(&summaries->clauses, clause);
    struct escape escape = escape_of(ESCAPE_CLAUSE, id);
    if (summaries->client.targets && summaries->client.has_clause(summaries->client.context, clause))
        raise_for(summaries, caller, escape);
}

/* Those that the C++ library's headers decide on are never reached by a call in machine code. */
static void apply_clause(struct machine_summaries *summaries, struct machine_caller caller,
                         const struct model_clause *clause, uint32_t file)
{
    const struct code_call *call = caller.passes_arguments ? call_at(summaries, caller.site) : NULL;
    const char *const *failures = summaries->library->failures;
    struct escape escape = escape_of(ESCAPE_CAPTURED, 0);
    switch (clause->action) {
    case ACTION_THROW: throw_class(summaries, caller, clause->type, clause->cause, NO_ID); break;
    case ACTION_THROW_IF_MASKED: throw_class(summaries, caller, clause->type, clause->cause, file); break;
    case ACTION_THROW_IF_PAST_END:
        if (!call || clause->number >= ARGUMENT_REGISTERS || call->passed[clause->number] != PASSED_ZERO)
            throw_class(summaries, caller, failures[FAILURE_POSITION], clause->cause, NO_ID);
        break;
    case ACTION_THROW_IF_NAMED:
        throw_class(summaries, caller, failures[FAILURE_LOCALE_NAME],
                    call && clause->number < ARGUMENT_REGISTERS && call->passed[clause->number] == PASSED_OWN
                        ? CAUSE_PRECONDITION
                        : clause->cause,
                    NO_ID);
        break;
    case ACTION_THROW_IF_READS_FILE:
        throw_class(summaries, caller, clause->type, clause->cause, NO_ID);
        break;
    case ACTION_THROW_IF_EMPTY:
    case ACTION_THROW_IF_VALUELESS:
    case ACTION_THROW_IF_CONVERTS:
        throw_class(summaries, caller, clause->type, CAUSE_PRECONDITION, NO_ID);
        break;
    case ACTION_SET_MASK:
        if (!call || clause->number >= ARGUMENT_REGISTERS || call->passed[clause->number] != PASSED_ZERO)
            map_add(&summaries->masking_files, file);
        break;
    case ACTION_CALL:
    case ACTION_THREAD:
    case ACTION_AT_EXIT:
        if (call)
            call_argument_of(summaries, caller, clause->number,
                             clause->action == ACTION_CALL     ? FATE_LEAVES
                             : clause->action == ACTION_THREAD ? FATE_THREAD
                                                               : FATE_STATIC);
        break;
    case ACTION_THREAD_OBJECT:
        if (call)
            call_indirectly(summaries, (struct machine_caller){caller.site, FATE_THREAD, false},
                            (struct junction){.slot = clause->number, .role = ROLE_THREAD_STATE}, PASSED_OWN,
                            1);
        break;
    case ACTION_CAPTURE:
    case ACTION_CAPTURE_NESTED:
        escape.fate = FATE_STORED;
        raise_escape(summaries, caller.site, escape);
        break;
    case ACTION_RETHROW:
    case ACTION_RETHROW_NESTED: raise_for(summaries, caller, escape_of(ESCAPE_STORED, 0)); break;
    case ACTION_CALL_KEPT:
    case ACTION_CALL_KEPT_OBJECTS:
    case ACTION_CALL_BUFFER:
    case ACTION_CALL_FACETS: leave_to_program(summaries, caller, clause); break;
    default: break;
    }
}

static void throw_given(struct machine_summaries *summaries, struct machine_site site, enum escape_fate fate)
{
    const struct code_call *call = call_at(summaries, site);
    bool is_known = false;
    for (uint32_t i = 0; i < call->facts.count; i++) {
        struct call_fact fact = facts_at(summaries, site)[i];
        if (fact.kind != THROWN_TYPE)
            continue;
        uint32_t type =
            machine_type(summaries, (struct prebuilt_place){part_at(summaries, site), fact.address});
        struct escape escape = escape_of(type == ANY_TYPE ? ESCAPE_UNKNOWN : ESCAPE_THROWN, type);
        /* An allocator's own `throw` is no likelier than that of `new`. */
        if (name_has_role(summaries->library, summaries->types->types.items[type].name, ROLE_MEMORY_ERROR))
            escape.cause = CAUSE_MEMORY;
        raise_for(summaries, (struct machine_caller){site, (uint8_t)fate, false}, escape);
        is_known = true;
    }
    if (!is_known)
        raise_for(summaries, (struct machine_caller){site, (uint8_t)fate, false},
                  escape_of(ESCAPE_UNKNOWN, 0));
}

static void call_runtime(struct machine_summaries *summaries, struct machine_site site, const char *symbol)
{
    const struct code_call *call = call_at(summaries, site);
    const struct machine_code *code = summaries->functions.items[site.function].code;
    struct escape current = escape_of(ESCAPE_CURRENT, 0);
    if (abi_is(symbol, ABI_THROW) || abi_is(symbol, ABI_MAKE_EXCEPTION)) {
        throw_given(summaries, site, abi_is(symbol, ABI_THROW) ? FATE_LEAVES : FATE_STORED);
    } else if (abi_is(symbol, ABI_RETHROW)) {
        raise_escape(summaries, site, current);
    } else if (call->handler != NO_ID && !code->handler_exits.items[call->handler] &&
               mangled_has_role(summaries->library, symbol, ROLE_ABORTS)) {
        current.fate = FATE_TERMINATES;
        raise_escape(summaries, site, current);
    } else if (call->stored_field == MASK_BYTES * map_get(&summaries->library->offsets, OFFSET_STREAM_MASK) &&
               mangled_has_role(summaries->library, symbol, ROLE_CHECKS_MASK)) {
        /* That is all that is left of `exceptions(mask)` once it is inlined. */
        map_add(&summaries->masking_files, part_at(summaries, site)->file);
    }
}

void call_address(struct machine_summaries *summaries, struct machine_caller caller,
                  struct prebuilt_place place)
{
    struct machine_callee callee = callee_at(summaries, place);
    if (callee.symbol && caller.passes_arguments && caller.site.call != NO_ID)
        call_runtime(summaries, caller.site, callee.symbol);
    for (uint32_t i = 0; callee.model && i < callee.model->clauses.count; i++)
        apply_clause(summaries, caller, &callee.model->clauses.items[i], place.part->file);
    if (callee.summary != NO_ID)
        add_caller(summaries, callee.summary, caller);
    if (callee.programs != NO_ID) {
        ids_add(&summaries->named, callee.programs);
        raise_for(summaries, caller, escape_of(ESCAPE_NAMED, callee.programs));
    }
}

static bool names_role(struct machine_summaries *summaries, struct prebuilt_place place,
                       enum library_role role)
{
    const char *name = image_name(&place.part->image, place.address);
    return name && mangled_has_role(summaries->library, name, role);
}

void read_machine_call(struct machine_summaries *summaries, struct machine_site site)
{
    const struct code_call *call = call_at(summaries, site);
    struct machine_caller caller = {site, FATE_LEAVES, true};
    unsigned shapes = call->is_counted ? 0 : call->shapes;
    for (uint32_t i = 0; i < call->facts.count; i++) {
        struct call_fact fact = facts_at(summaries, site)[i];
        struct prebuilt_place place = {part_at(summaries, site), fact.address};
        if (fact.kind == FACT_CALLEE)
            call_address(summaries, caller, place);
        else if (fact.kind == FACT_GUESS && names_role(summaries, place, ROLE_QUIET_VIRTUAL))
            shapes = 0;
        else if (fact.kind == FACT_SOURCE && names_role(summaries, place, ROLE_LOADS_CODE))
            shapes = CALLS_UNDECODED;
    }
    uint8_t arity = 0;
    while (arity < ARGUMENT_REGISTERS && call->passed[arity] != PASSED_NOTHING)
        arity++;
    if (shapes & CALLS_UNDECODED)
        raise_escape(summaries, site, escape_of(ESCAPE_UNKNOWN, 0));
    bool is_wrapped = shapes & CALLS_WRAPPED && !part_at(summaries, site)->is_plain;
    if (shapes & CALLS_POINTER)
        call_indirectly(summaries, caller,
                        (struct junction){.slot = is_wrapped ? INVOKER_CALL : POINTER_CALL,
                                          .is_member = shapes & CALLS_ANY_SLOT,
                                          .role = NO_ID},
                        call->source, arity);
    /* A stream's buffer is called from inline code, and the field that it was loaded from gives it away. */
    bool is_buffer =
        call->receiver_field == POINTER_BYTES * map_get(&summaries->library->offsets, OFFSET_STREAM_BUFFER);
    if (shapes & (CALLS_SLOT | CALLS_ANY_SLOT))
        call_indirectly(summaries, caller,
                        (struct junction){.slot = shapes & CALLS_SLOT ? call->slot : ANY_SLOT,
                                          .role = is_buffer ? ROLE_STREAM_BUFFER : NO_ID},
                        call->source, arity);
}

static bool may_hear_of_exceptions(struct machine_summaries *summaries, struct prebuilt_part *part)
{
    struct prebuilt_file *file = file_of_part(summaries, part);
    if (!part->is_plain || !file->is_shared || !summaries->client.targets)
        return true;
    VEC_EACH (id, prebuilt_needed(summaries->files, file))
        if (summaries->files->files.items[*id]->is_runtime &&
            !summaries->files->files.items[*id]->is_c_library)
            return true;
    for (uint32_t id = 0; id < summaries->files->files.count; id++)
        if (id != file->id && summaries->files->files.items[id]->used.count &&
            prebuilt_are_related(summaries->files, id, file->id) && !ids_contain(&file->needed, id))
            return true;
    VEC_EACH (name, &part->image.symbols)
        if (programs_symbol(summaries, *name, false) != NO_ID)
            return true;
    struct escape pointer = escape_of(ESCAPE_POINTER, 0), slot = escape_of(ESCAPE_SLOT, ANY_SLOT);
    pointer.file = slot.file = file->id;
    pointer.arity = slot.arity = ARGUMENT_REGISTERS;
    return file->lacks_needed || has_callback(summaries, &pointer) || has_callback(summaries, &slot);
}

/* A C library that needs no C++, and that nothing hands a function which throws. */
bool is_surely_harmless(struct machine_summaries *summaries, struct prebuilt_part *part)
{
    if (map_get(&summaries->quiet_files, part->id) == NO_ID)
        map_set(&summaries->quiet_files, part->id, !may_hear_of_exceptions(summaries, part));
    return map_get(&summaries->quiet_files, part->id);
}
