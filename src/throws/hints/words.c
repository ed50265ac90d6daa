/* The constants that an input may have to spell, best first. */
#include "analysis/memory/callees.h"
#include "throws/hints/parts.h"

#include <inttypes.h>
#include <math.h>

/* How near a function is to the findings. */
enum nearness { NEAR_ON_PATH, NEAR_CALLED, NEAR_USERS, NEAR_LIBRARY, NEARNESS_COUNT };

/* Why a constant may matter. */
enum word_use {
    WORD_PROVOKES, /* it fails a library's check */
    WORD_COMPARED,
    WORD_PASSED,   /* to a function that may compare it, or into a table */
    WORD_UNLIKELY, /* it reads like a message, or lies beside a number that is on no path */
    WORD_USE_COUNT
};

struct word_search {
    const struct hinted_program *code;
    struct map path_lines, called; /* sets: of files with lines; of symbols */
    struct map provoked, tables;   /* sets of symbols, each with a nearness */
    struct map unspelled;          /* a set of symbols that no `spell` line fits */
    struct names ranked[NEARNESS_COUNT][WORD_USE_COUNT];
    enum nearness nearness;
};

/* Where a constant stands. */
struct word_site {
    unit_id unit;
    enum word_use use;
    bool takes_numbers; /* and not just characters and strings */
};

static void add_word(struct word_search *search, enum word_use use, const char *word)
{
    if (*word && strlen(word) <= LIMIT_HINTED_BYTES)
        names_intern(&search->ranked[search->nearness][use], word);
}

/* Text of three words or more is taken for a message, unless it is seen to be compared. */
static void add_string(struct word_search *search, enum word_use use, const char *text)
{
    unsigned gaps = 0;
    for (const char *at = text; use == WORD_PASSED && *at; at++)
        gaps += at[0] == ' ' && g_ascii_isalpha(at[1]);
    if (gaps < 2)
        add_word(search, gaps ? WORD_UNLIKELY : use, text);
}

static void add_number(struct word_search *search, enum word_use use, uint64_t bits, bool is_unsigned)
{
    char text[24];
    if (is_unsigned)
        snprintf(text, sizeof text, "%" PRIu64, bits);
    else
        snprintf(text, sizeof text, "%" PRId64, (int64_t)bits);
    add_word(search, use, text);
}

/* A character is often compared as an `int`, and a number is often a text's length. */
static void add_integer(struct word_search *search, struct word_site site, const struct gim_node *node)
{
    const struct unit *unit = &search->code->linkage->units[site.unit];
    const struct gim_type *type = type_resolved(unit, node->type);
    int64_t value = node_integer(unit, node);
    if (type->kind != TYPE_INTEGER)
        return;
    bool is_byte = type->bits == CHAR_BIT, is_compared = site.use == WORD_COMPARED;
    if (is_byte || (site.takes_numbers && value > 0 && value <= CHAR_MAX && g_ascii_isprint((char)value)))
        add_word(search, is_byte ? site.use : WORD_PASSED, (char[]){(char)value, 0});
    if (is_byte || !site.takes_numbers)
        return;
    bool is_unsigned = (type->flags & TYPE_IS_UNSIGNED) && value >= 0;
    add_number(search, site.use, (uint64_t)value, is_unsigned);
    if (!is_compared)
        return;
    enum word_use beside = search->nearness == NEAR_ON_PATH ? WORD_COMPARED : WORD_UNLIKELY;
    add_number(search, beside, (uint64_t)value + 1, is_unsigned);
    add_number(search, beside, (uint64_t)value - 1, false);
    if (search->nearness == NEAR_ON_PATH && is_unsigned && value > 1 && value < LIMIT_HINTED_BYTES) {
        g_autofree char *longer = g_strnfill((size_t)value + 1, 'a');
        add_word(search, WORD_PASSED, longer);
        add_word(search, WORD_PASSED, longer + 1);
    }
}

static void add_real(struct word_search *search, enum word_use use, double value)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    for (int step = -1; isfinite(value) && step <= 1; step++)
        add_word(search, use, g_ascii_formatd(text, sizeof text, "%.15g", value + step));
}

static void add_constants(struct word_search *search, struct word_site site, const struct gim_node *node);

static void add_table(struct word_search *search, symbol_id global)
{
    const struct linkage *linkage = search->code->linkage;
    definition_id table = program_definition(search->code->program, global);
    if (table == NO_ID || !map_add(&search->tables, map_pair(global, search->nearness)))
        return;
    const struct gim_decl *decl = definition_decl(linkage, table);
    const struct unit *unit = definition_unit(linkage, table);
    /* The compiler's own tables of a class have a subject. */
    if (!decl->subject)
        add_constants(search,
                      (struct word_site){linkage->definitions.items[table].unit, WORD_PASSED,
                                         search->nearness == NEAR_ON_PATH},
                      &unit->nodes[decl->value]);
}

static void add_constants(struct word_search *search, struct word_site site, const struct gim_node *node)
{
    const struct unit *unit = &search->code->linkage->units[site.unit];
    uint32_t count = node->operand_count;
    if (node_literal(unit, node))
        add_string(search, site.use, node_literal(unit, node));
    else if (node->op == OP_INTEGER)
        add_integer(search, site, node);
    else if (node->op == OP_REAL && site.use == WORD_COMPARED)
        add_real(search, site.use, g_ascii_strtod(unit_string(unit, node->ref), NULL));
    else if (node->op == OP_DECL && unit->decls[node->ref].kind == DECL_GLOBAL)
        add_table(search, linkage_symbol(search->code->linkage, site.unit, node->ref));
    else if (node->op == OP_DECL && unit->decls[node->ref].kind == DECL_CONSTANT)
        add_constants(search, site, &unit->nodes[unit->decls[node->ref].value]);

    if (op_table[node->op].role == ROLE_COMPARE || node->op == OP_TARGET)
        site = (struct word_site){site.unit, WORD_COMPARED, true};
    /* The other operands of these are offsets, indices and lengths. */
    if (op_table[node->op].role == ROLE_STORAGE || node->op == OP_ELEMENT || node->op == OP_POINTER_ADD)
        count = 1;
    for (uint32_t i = 0; i < count && node->op != OP_STRING && node->op != OP_VIRTUAL; i++)
        add_constants(search, site, node_operand(unit, node, i));
}

static bool is_on_path(const struct word_search *search, unit_id unit, const struct gim_node *statement)
{
    if (!statement->location)
        return false;
    struct location location = linkage_location(search->code->linkage, unit, statement->location);
    return map_get(&search->path_lines, map_pair(g_str_hash(location.file), location.line)) != NO_ID;
}

static void add_statement(struct word_search *search, definition_id function,
                          const struct gim_node *statement)
{
    const struct hinted_program *code = search->code;
    unit_id id = code->linkage->definitions.items[function].unit;
    const struct unit *unit = &code->linkage->units[id];
    struct word_site site = {id, WORD_PASSED, search->nearness == NEAR_ON_PATH};
    decl_id callee = statement->op == OP_CALL ? call_direct_callee(unit, statement) : 0;
    if (callee) {
        symbol_id symbol = linkage_symbol(code->linkage, id, callee);
        if (search->nearness == NEAR_ON_PATH)
            map_add(&search->called, symbol);
        /* A check that is on no path cannot abort, but its failure may lead to a handler that does. */
        enum nearness near = search->nearness == NEAR_ON_PATH && !is_on_path(search, id, statement)
                                 ? NEAR_CALLED
                                 : search->nearness;
        if (map_add(&search->provoked, map_pair(symbol, near)))
            input_words_find(code->library, &code->library->provocations, code->linkage, symbol,
                             &search->ranked[near][WORD_PROVOKES]);
        if (map_get(&search->unspelled, symbol) == NO_ID &&
            !hints_spell_call(&search->ranked[search->nearness][WORD_COMPARED], code, function, statement,
                              symbol))
            map_add(&search->unspelled, symbol);
        if (function_has_role(code->library, unit, callee, ROLE_SHOWS_TEXT))
            return;
        if (function_has_role(code->library, unit, callee, ROLE_COMPARES_TEXT))
            site = (struct word_site){id, WORD_COMPARED, false};
    }
    if (op_table[statement->op].role == ROLE_STATEMENT)
        add_constants(search, site, statement);
}

static bool has_path(const struct word_search *search, definition_id function)
{
    const struct linkage *linkage = search->code->linkage;
    const struct gim_node *statements = site_statements(linkage, function);
    for (uint32_t i = 0; i < statements->operand_count; i++)
        if (is_on_path(search, linkage->definitions.items[function].unit,
                       node_operand(definition_unit(linkage, function), statements, i)))
            return true;
    return false;
}

static void add_function(struct word_search *search, definition_id function, enum nearness nearness)
{
    const struct linkage *linkage = search->code->linkage;
    const struct gim_node *statements = site_statements(linkage, function);
    search->nearness = nearness;
    for (uint32_t i = 0; i < statements->operand_count; i++)
        add_statement(search, function, node_operand(definition_unit(linkage, function), statements, i));
}

static void add_functions(struct word_search *search)
{
    struct linkage *linkage = search->code->linkage;
    id_vec others = {0};
    VEC_EACH (function, &search->code->functions) {
        linkage_visit(linkage, *function);
        if (has_path(search, *function))
            add_function(search, *function, NEAR_ON_PATH);
        else
            vec_push(&others, *function);
    }
    VEC_EACH (function, &others) {
        linkage_visit(linkage, *function);
        bool is_system =
            decl_is_system(definition_unit(linkage, *function), definition_decl(linkage, *function));
        bool is_called = map_get(&search->called, definition_symbol(linkage, *function)) != NO_ID;
        add_function(search, *function, is_called ? NEAR_CALLED : is_system ? NEAR_LIBRARY : NEAR_USERS);
    }
    vec_free(&others);
}

static void take_rank(struct names *words, struct names *rank)
{
    VEC_EACH (word, &rank->texts)
        if (words->texts.count < LIMIT_HINTED_WORDS)
            names_intern(words, *word);
    names_free(rank);
}

void hints_find_words(struct names *words, const struct hinted_program *code, const finding_vec *findings)
{
    struct word_search search = {.code = code};
    VEC_EACH (finding, findings)
        VEC_EACH (step, &finding->path)
            map_add(&search.path_lines, map_pair(g_str_hash(step->location.file), step->location.line));
    add_functions(&search);

    for (enum nearness nearness = 0; nearness < NEARNESS_COUNT; nearness++)
        for (enum word_use use = 0; use < WORD_UNLIKELY; use++)
            take_rank(words, &search.ranked[nearness][use]);
    for (enum nearness nearness = 0; nearness < NEARNESS_COUNT; nearness++)
        take_rank(words, &search.ranked[nearness][WORD_UNLIKELY]);
    struct map *maps[] = {&search.path_lines, &search.called, &search.provoked, &search.tables,
                          &search.unspelled};
    for (size_t i = 0; i < G_N_ELEMENTS(maps); i++)
        map_free(maps[i]);
}
