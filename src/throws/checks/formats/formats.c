/* The library reaches a type's formatter through a pointer, but takes its address below the call that is
 * given such an argument. So a function's summary takes in all whose address it takes, and the library's own
 * indirect calls add nothing. */
#include "throws/checks/formats/formats.h"

#include "analysis/summaries.h"
#include "throws/build/build.h"
#include "throws/checks/formats/origins.h"

/* What may make a function throw a format error: the text in one of its first parameters, a bit each, or: */
#define BY_TEXT (1ULL << 62)  /* the format string that the library is working on */
#define BY_VALUE (1ULL << 63) /* anything else */
enum { PARAMETER_BITS = 62 };

enum format_role {
    FORMAT_USER,
    FORMAT_LIBRARY, /* it adds no cause of its own, nor does the rest of the standard library */
    FORMAT_PARSER,  /* the compiler has run it, with all that it calls */
};

struct format_use {
    const struct gim_node *call; /* NULL if the address is taken */
    definition_id callee;
};

struct format_summary {
    uint64_t causes;
    uint32_t error;
    bool has_custom;
    enum format_role role;
    VEC(struct format_use) uses;
    struct format_origins origins;
};

struct format_checker {
    const struct outside *outside;
    struct reach *reach;
    const struct program *program;
    struct library *library;
    struct exception_types *types;
    struct summaries summaries;
    struct format_origins origins; /* of the function that was last asked about */
};

bool is_format_error(struct library *library, const struct exception_types *types, uint32_t type)
{
    return name_has_role(library, types->types.items[type].name, ROLE_FORMAT_ERROR);
}

static const char *file_of(const struct linkage *linkage, definition_id definition)
{
    const struct unit *unit = definition_unit(linkage, definition);
    return unit_string(unit, unit->locations[definition_decl(linkage, definition)->location].file);
}

bool is_format_code(struct library *library, const struct linkage *linkage, definition_id definition)
{
    return name_has_role(library, file_of(linkage, definition), ROLE_FORMAT_HEADER);
}

static enum format_role role_of(struct format_checker *checker, definition_id definition)
{
    const struct linkage *linkage = checker->program->linkage;
    const struct unit *unit = definition_unit(linkage, definition);
    decl_id decl = linkage->definitions.items[definition].decl;
    if (function_has_role(checker->library, unit, decl, ROLE_PARSES_FORMAT))
        return FORMAT_PARSER;
    /* The name does not tell, since anybody may specialise a formatter. */
    bool is_standard = decl_is_system(unit, &unit->decls[decl]) &&
                       name_has_role(checker->library, file_of(linkage, definition), ROLE_STANDARD_HEADER);
    return is_standard || is_format_code(checker->library, linkage, definition) ? FORMAT_LIBRARY
                                                                                : FORMAT_USER;
}

static void add_use(struct format_checker *checker, struct format_summary *summary, symbol_id symbol,
                    const struct gim_node *call)
{
    id_vec definitions = {0};
    if (symbol != NO_ID)
        program_resolve(checker->program, symbol, &definitions);
    VEC_EACH (definition, &definitions)
        vec_push(&summary->uses, (struct format_use){call, *definition});
    vec_free(&definitions);
}

static void add_addressed(struct format_checker *checker, struct format_summary *summary, unit_id unit_index,
                          const struct gim_node *node)
{
    const struct linkage *linkage = checker->program->linkage;
    const struct unit *unit = &linkage->units[unit_index];
    if (node->op == OP_DECL)
        add_use(checker, summary, linkage_symbol(linkage, unit_index, node->ref), NULL);
    for (uint32_t i = 0; i < node->operand_count; i++)
        if (node->op != OP_CALL || i != CALL_CALLEE)
            add_addressed(checker, summary, unit_index, node_operand(unit, node, i));
}

/* The compiled part of the library is given the text, as its headers would be. */
static void survey_prebuilt(struct format_checker *checker, struct format_summary *summary, symbol_id symbol)
{
    const struct machine_summaries *summaries = checker->outside->summaries;
    summary_id id = outside_summary(checker->outside, symbol);
    for (uint32_t i = 0; id < IN_C_LIBRARY && i < machine_escape_count(summaries, id); i++) {
        struct escape escape = machine_escape(summaries, id, i);
        if (escape.source == ESCAPE_THROWN &&
            is_format_error(checker->library, checker->types, escape.subject)) {
            summary->error = escape.subject;
            summary->causes |= summary->role == FORMAT_USER ? BY_VALUE : BY_TEXT;
        }
    }
}

static void survey_call(struct format_checker *checker, struct format_summary *summary,
                        const struct gim_node *call)
{
    const struct linkage *linkage = checker->program->linkage;
    definition_id definition = summary->origins.definition;
    unit_id unit_index = linkage->definitions.items[definition].unit;
    const struct unit *unit = &linkage->units[unit_index];
    decl_id callee = call_direct_callee(unit, call);
    if (call_is_throw(unit, call) && throw_type_info(unit, call) != NO_ID) {
        uint32_t type = exception_type_of(checker->types, unit, unit_index, throw_type_info(unit, call));
        if (is_format_error(checker->library, checker->types, type)) {
            summary->error = type;
            summary->causes |= summary->role == FORMAT_USER ? BY_VALUE : BY_TEXT;
        }
    } else if (callee) {
        symbol_id symbol = linkage_symbol(linkage, unit_index, callee);
        const struct model *model = model_find(checker->library, linkage, symbol);
        for (uint32_t i = 0; model && i < model->clauses.count; i++)
            if (model->clauses.items[i].type &&
                name_has_role(checker->library, model->clauses.items[i].type, ROLE_FORMAT_ERROR))
                summary->causes |= BY_VALUE;
        survey_prebuilt(checker, summary, symbol);
        if (!model || model_uses_body(model))
            add_use(checker, summary, symbol, call);
    } else if (node_operand(unit, call, CALL_CALLEE)->op != OP_INTERNAL &&
               !is_format_code(checker->library, linkage, definition)) {
        uint32_t set = targets_of_call(&checker->reach->targets, unit_index, call);
        VEC_EACH (symbol, &checker->reach->targets.sets.items[set].symbols)
            add_use(checker, summary, *symbol, call);
    }
}

static void survey(struct summaries *table, definition_id definition, void *entry, id_vec *callees)
{
    struct format_checker *checker = table->context;
    struct format_summary *summary = entry;
    struct definition where = checker->program->linkage->definitions.items[definition];
    const struct unit *unit = &checker->program->linkage->units[where.unit];
    summary->origins = (struct format_origins){checker->program, checker->library, .definition = definition};
    summary->role = role_of(checker, definition);
    if (function_has_role(checker->library, unit, where.decl, ROLE_REFUSES_SOME))
        summary->causes |= BY_VALUE;
    summary->has_custom = function_has_role(checker->library, unit, where.decl, ROLE_FORMATS_CUSTOM);
    bool is_function = unit->decls[where.decl].kind == DECL_FUNCTION;
    const struct gim_node *body = is_function ? function_part(unit, where.decl, FUNCTION_STATEMENTS)
                                              : &unit->nodes[unit->decls[where.decl].value];
    add_addressed(checker, summary, where.unit, body);
    for (uint32_t i = 0; is_function && i < body->operand_count; i++)
        if (node_operand(unit, body, i)->op == OP_CALL)
            survey_call(checker, summary, node_operand(unit, body, i));
    VEC_EACH (use, &summary->uses)
        vec_push(callees, use->callee);
}

/* The arguments that the library takes its format from: checked strings, or else any text by value. */
static uint64_t format_arguments(struct library *library, const struct unit *unit,
                                 const struct gim_node *call)
{
    uint64_t strings = 0, texts = 0;
    for (uint32_t i = 0; i < MIN(call->operand_count - CALL_FIRST_ARGUMENT, PARAMETER_BITS); i++) {
        type_id type = call_parameter_type(unit, call, i);
        strings |= (uint64_t)class_has_role(library, unit, type, ROLE_FORMAT_STRING) << i;
        texts |= (uint64_t)class_has_role(library, unit, type, ROLE_FORMAT_TEXT) << i;
    }
    return strings ? strings : texts;
}

/* What may make a call in the user's code throw, in the caller's terms. */
static uint64_t causes_of_call(struct format_checker *checker, struct format_origins *origins,
                               struct format_use use, bool *may_be_null)
{
    const struct linkage *linkage = checker->program->linkage;
    const struct unit *unit = definition_unit(linkage, origins->definition);
    const struct format_summary *callee = summaries_get(&checker->summaries, use.callee);
    if (!callee->causes || (callee->causes & BY_VALUE) || !use.call)
        return callee->causes ? BY_VALUE : 0;
    symbol_id symbol = definition_symbol(linkage, use.callee);
    if (symbol_has_role(checker->library, linkage, symbol, ROLE_PACKS_ARGUMENTS))
        return 0;
    uint64_t causes = callee->causes & BY_TEXT;
    uint64_t texts = callee->causes & ~BY_TEXT;
    if (callee->role != FORMAT_USER &&
        !symbol_has_role(checker->library, linkage, symbol, ROLE_FORMATS_VALUE)) {
        texts = format_arguments(checker->library, unit, use.call);
        causes = texts ? 0 : BY_VALUE;
    }
    for (uint32_t i = 0; texts >> i; i++) {
        if (!(texts >> i & 1))
            continue;
        enum nullness nullness = format_nullness(origins, use.call, i);
        uint32_t parameter = format_parameter(origins, use.call, i);
        *may_be_null |= nullness == NULL_UNKNOWN;
        if (parameter < PARAMETER_BITS)
            causes |= 1ULL << parameter;
        else if (!format_is_safe(origins, use.call, i))
            causes |= BY_VALUE;
        causes |= nullness == NULL_UNTESTED ? BY_VALUE : 0;
    }
    return causes;
}

static bool revise(struct summaries *table, G_GNUC_UNUSED definition_id definition, void *entry,
                   G_GNUC_UNUSED const id_vec *callees)
{
    struct format_summary *summary = entry;
    uint64_t causes = summary->causes;
    uint32_t error = summary->error;
    bool had_custom = summary->has_custom;
    VEC_EACH (use, &summary->uses) {
        const struct format_summary *callee = summaries_get(table, use->callee);
        summary->has_custom |= callee->has_custom;
        if (!callee->causes)
            continue;
        uint64_t added = summary->role == FORMAT_PARSER || callee->causes == BY_TEXT ? BY_TEXT : BY_VALUE;
        bool may_be_null = false;
        if (summary->role == FORMAT_USER)
            added = causes_of_call(table->context, &summary->origins, *use, &may_be_null);
        summary->causes |= added;
        if (added && summary->error == ANY_TYPE)
            summary->error = callee->error;
    }
    return summary->causes != causes || summary->error != error || summary->has_custom != had_custom;
}

static void free_summary(void *entry)
{
    struct format_summary *summary = entry;
    vec_free(&summary->uses);
    format_origins_free(&summary->origins);
}

struct format_checker *format_checker_new(const struct outside *outside, struct exception_types *types)
{
    static const struct summary_rules rules = {sizeof(struct format_summary), survey, revise, free_summary};
    struct format_checker *checker = g_new(struct format_checker, 1);
    *checker = (struct format_checker){outside,
                                       outside->reach,
                                       outside->program,
                                       outside->library,
                                       types,
                                       .summaries = {.rules = &rules, .context = checker},
                                       .origins = {.definition = NO_ID}};
    return checker;
}

void format_checker_free(struct format_checker *checker)
{
    summaries_free(&checker->summaries);
    format_origins_free(&checker->origins);
    g_free(checker);
}

static bool passes_format_string(struct library *library, const struct unit *unit,
                                 const struct gim_node *call)
{
    for (uint32_t i = 0; CALL_FIRST_ARGUMENT + i < call->operand_count; i++) {
        type_id type = call_parameter_type(unit, call, i);
        if (class_has_role(library, unit, type_pointee(unit, type) ? type_pointee(unit, type) : type,
                           ROLE_FORMAT_STRING))
            return true;
    }
    return false;
}

static struct format_verdict verdict_on(struct format_checker *checker, struct format_use use)
{
    const struct format_summary *callee = summaries_get(&checker->summaries, use.callee);
    struct format_verdict verdict = {.error = callee->error};
    if (callee->error == ANY_TYPE || (callee->causes & BY_VALUE))
        return verdict;
    bool is_safe = !causes_of_call(checker, &checker->origins, use, &verdict.may_be_null);
    verdict.facts = is_safe ? FORMAT_IS_SAFE : 0;
    if (!callee->has_custom && (is_safe || callee->role == FORMAT_LIBRARY))
        verdict.facts |= FORMAT_HAS_NO_CUSTOM;
    return verdict;
}

struct format_verdict format_check_call(struct format_checker *checker, definition_id caller,
                                        const struct gim_node *call)
{
    const struct linkage *linkage = checker->program->linkage;
    const struct unit *unit = definition_unit(linkage, caller);
    struct format_verdict verdict = {0};
    if (!call_direct_callee(unit, call) || !passes_format_string(checker->library, unit, call))
        return verdict;
    if (checker->origins.definition != caller) {
        format_origins_free(&checker->origins);
        checker->origins = (struct format_origins){checker->program, checker->library, .definition = caller};
    }
    id_vec callees = {0};
    program_resolve(
        checker->program,
        linkage_symbol(linkage, linkage->definitions.items[caller].unit, call_direct_callee(unit, call)),
        &callees);
    if (callees.count == 1)
        verdict = verdict_on(checker, (struct format_use){call, callees.items[0]});
    vec_free(&callees);
    return verdict;
}
