/* Which of the program's functions a library, or a modelled function, may call later. */
#include "throws/outside/outside.h"

#include "graph/link/identity.h"

enum { KEY_FILE, KEY_NAMES, KEY_ROLE };

/* True if it is new, and still to be filled. */
static bool find_exposure(struct outside *outside, uint64_t key, struct exposure **exposure)
{
    uint32_t id = map_intern(&outside->exposure_ids, key);
    bool is_new = id == outside->exposures.count;
    if (is_new) {
        struct exposure empty = {.targets = &outside->reach->targets, .library = outside->library};
        vec_push(&outside->exposures, g_memdup2(&empty, sizeof empty));
    }
    *exposure = outside->exposures.items[id];
    return is_new;
}

void forget_exposures(struct outside *outside)
{
    VEC_EACH (exposure, &outside->exposures) {
        exposure_free(*exposure);
        g_free(*exposure);
    }
    vec_free(&outside->exposures);
    map_free(&outside->exposure_ids);
}

static bool is_related(struct outside *outside, symbol_id symbol, uint32_t file)
{
    uint32_t home = map_get(&outside->files, symbol);
    return home != NO_ID && prebuilt_are_related(&outside->surroundings->files, home, file);
}

struct exposure *exposure_of_file(struct outside *outside, uint32_t file)
{
    struct exposure *exposure;
    if (!find_exposure(outside, identity_mix(KEY_FILE, file), &exposure))
        return exposure;
    const struct linkage *linkage = outside->program->linkage;
    VEC_EACH (call, &outside->reach->outside_calls)
        if (is_related(outside, call->callee, file))
            expose_call(exposure, call->unit, call->node);
    /* A library's global, or an inherited virtual function of its own, is reached without a call by name. */
    VEC_EACH (symbol, &outside->reach->undefined)
        if (is_related(outside, *symbol, file) && (symbol_decl(linkage, *symbol)->kind == DECL_GLOBAL ||
                                                   symbol_decl(linkage, *symbol)->flags & DECL_IS_VIRTUAL))
            expose_symbol(exposure, *symbol);
    VEC_EACH (symbol, &outside->named)
        expose_symbol(exposure, *symbol);
    exposure_complete(exposure);
    return exposure;
}

static bool may_throw(const struct program *program, symbol_id symbol, uint32_t arity)
{
    definition_id definition = program_definition(program, symbol);
    if (definition == NO_ID)
        return false;
    const struct unit *unit = definition_unit(program->linkage, definition);
    const struct gim_decl *decl = definition_decl(program->linkage, definition);
    const struct gim_type *signature = type_resolved(unit, decl->type);
    uint32_t registers = 0;
    for (uint32_t i = 0; decl->kind == DECL_FUNCTION && i < signature->member_count; i++) {
        enum gim_type_kind kind = type_resolved(unit, unit->members[signature->first_member + i].type)->kind;
        registers +=
            kind == TYPE_POINTER || kind == TYPE_REFERENCE || kind == TYPE_INTEGER || kind == TYPE_ENUM;
    }
    return decl->kind == DECL_FUNCTION && MIN(registers, ARGUMENT_REGISTERS) <= arity &&
           (unit->header->language != LANGUAGE_CXX || !(decl->flags & DECL_IS_NOTHROW));
}

static void keep_throwing(const struct program *program, id_vec *symbols, uint32_t arity)
{
    ids_sort_unique(symbols);
    uint32_t kept = 0;
    VEC_EACH (symbol, symbols)
        if (may_throw(program, *symbol, arity))
            symbols->items[kept++] = *symbol;
    symbols->count = kept;
}

void callbacks_of_escape(const struct exposure *exposure, const struct escape *escape, id_vec *symbols)
{
    if (escape->source == ESCAPE_POINTER)
        exposed_functions(exposure, symbols);
    else
        exposed_slot(exposure, escape->subject, symbols);
    keep_throwing(exposure->targets->program, symbols, escape->arity);
}

static const struct exposure *exposure_of_keepers(struct outside *outside, const char *patterns,
                                                  uint32_t role)
{
    struct exposure *exposure;
    if (!find_exposure(outside,
                       patterns ? identity_mix(KEY_NAMES, (uintptr_t)patterns) : identity_mix(KEY_ROLE, role),
                       &exposure))
        return exposure;
    const struct linkage *linkage = outside->program->linkage;
    struct map fitting = {0};
    VEC_EACH (call, &outside->reach->outside_calls) {
        if (map_get(&fitting, call->callee) == NO_ID)
            map_set(&fitting, call->callee,
                    patterns ? fits_alternatives(patterns, symbol_name(linkage, call->callee))
                             : symbol_has_role(outside->library, linkage, call->callee, role));
        for (uint32_t i = 0; map_get(&fitting, call->callee) && i < call_argument_count(call->node); i++)
            expose_call_argument(exposure, call->unit, call->node, i);
    }
    map_free(&fitting);
    /* A hook of the library is a global that the program assigns. */
    VEC_EACH (symbol, &outside->reach->undefined)
        if (patterns && symbol_decl(linkage, *symbol)->kind == DECL_GLOBAL &&
            reach_function_pointee(&linkage->units[linkage->symbols.items[*symbol].unit],
                                   symbol_decl(linkage, *symbol)->type) &&
            fits_alternatives(patterns, symbol_name(linkage, *symbol)))
            expose_symbol(exposure, *symbol);
    exposure_complete(exposure);
    return exposure;
}

void callbacks_of_role(struct outside *outside, enum library_role role, id_vec *symbols)
{
    exposed_functions(exposure_of_keepers(outside, NULL, role), symbols);
    keep_throwing(outside->program, symbols, ARGUMENT_REGISTERS);
}

static const id_vec *users_overrides(struct outside *outside)
{
    const struct linkage *linkage = outside->program->linkage;
    for (symbol_id symbol = 0; !outside->has_overrides && symbol < linkage->symbols.count; symbol++) {
        definition_id definition =
            outside->reach->is_reached[symbol] ? program_definition(outside->program, symbol) : NO_ID;
        const struct gim_decl *decl = definition == NO_ID ? NULL : definition_decl(linkage, definition);
        if (decl && decl->kind == DECL_FUNCTION && decl->flags & DECL_IS_VIRTUAL &&
            !symbol_has_role(outside->library, linkage, symbol, ROLE_STANDARD_FUNCTION) &&
            class_inherits_role(outside->library, definition_unit(linkage, definition), decl->subject,
                                ROLE_OVERRIDDEN))
            vec_push(&outside->overrides, symbol);
    }
    outside->has_overrides = true;
    return &outside->overrides;
}

static bool is_called_override(struct outside *outside, const struct model_clause *clause, symbol_id symbol,
                               uint64_t class)
{
    const struct linkage *linkage = outside->program->linkage;
    struct definition where = linkage->definitions.items[program_definition(outside->program, symbol)];
    const struct unit *unit = &linkage->units[where.unit];
    const struct gim_decl *decl = &unit->decls[where.decl];
    if (!fits_alternatives(clause->names, unit_string(unit, decl->name)))
        return false;
    return clause->action == ACTION_CALL_ANY_OVERRIDE ||
           (clause->action == ACTION_CALL_OVERRIDES
                ? class_derives_from(linkage, where.unit, decl->subject, class)
                : class_inherits_role(outside->library, unit, decl->subject,
                                      clause_calls_buffer(clause) ? ROLE_STREAM_BUFFER : ROLE_FACET));
}

void callbacks_of_clause(struct outside *outside, const struct model_clause *clause, unit_id unit,
                         type_id class, id_vec *symbols)
{
    if (clause->action == ACTION_CALL_KEPT || clause->action == ACTION_CALL_KEPT_OBJECTS) {
        const struct exposure *exposure = exposure_of_keepers(outside, clause->names, NO_ID);
        exposed_functions(exposure, symbols);
        if (clause->action == ACTION_CALL_KEPT_OBJECTS)
            exposed_slot(exposure, NO_ID, symbols);
    } else {
        uint64_t identity = class ? class_identity(outside->program->linkage, unit, class) : 0;
        const id_vec *overrides = users_overrides(outside);
        VEC_EACH (symbol, overrides)
            if (is_called_override(outside, clause, *symbol, identity))
                vec_push(symbols, *symbol);
    }
    keep_throwing(outside->program, symbols, ARGUMENT_REGISTERS);
}
