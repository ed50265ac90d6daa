/* Which definition a symbol means in one program. */
#include "graph/link/program.h"

enum { LONGEST_ALIAS_CHAIN = 16 };

int definition_strength(const struct linkage *linkage, definition_id definition)
{
    unsigned flags = definition_decl(linkage, definition)->flags;
    if (!(flags & DECL_IS_PUBLIC))
        return 2;
    if (flags & DECL_IS_SHARED)
        return 1;
    return flags & DECL_IS_WEAK ? 0 : 2;
}

static void choose(const struct program *program, symbol_id symbol, id_vec *chosen)
{
    const struct linkage *linkage = program->linkage;
    uint32_t first = chosen->count;
    int best = -1;
    DEFINITION_EACH (definition, linkage, symbol) {
        if (!program->members[linkage->definitions.items[definition].unit])
            continue;
        int strength = definition_strength(linkage, definition);
        if (strength > best) {
            chosen->count = first;
            best = strength;
        } else if (strength < best) {
            continue;
        }
        vec_push(chosen, definition);
        /* Looking on through every unit's copy would touch them all. A template's explicit
         * specialisation has to be declared before use, so no unit has a copy of that. */
        if (strength == 1 && (definition_decl(linkage, definition)->flags & DECL_IS_WEAK))
            break;
    }
    if (best == 1)
        chosen->count = first + 1;
}

static void resolve(const struct program *program, symbol_id symbol, id_vec *definitions, unsigned depth)
{
    const struct linkage *linkage = program->linkage;
    id_vec chosen = {0};
    choose(program, symbol, &chosen);
    VEC_EACH (definition, &chosen) {
        uint32_t origin = definition_decl(linkage, *definition)->origin;
        uint32_t target = linkage_symbol(linkage, linkage->definitions.items[*definition].unit, origin);
        if (target == NO_ID)
            vec_push(definitions, *definition);
        else if (depth < LONGEST_ALIAS_CHAIN)
            resolve(program, target, definitions, depth + 1);
    }
    vec_free(&chosen);
}

void program_resolve(const struct program *program, symbol_id symbol, id_vec *definitions)
{
    resolve(program, symbol, definitions, 0);
}

uint32_t program_definition(const struct program *program, symbol_id symbol)
{
    id_vec definitions = {0};
    program_resolve(program, symbol, &definitions);
    uint32_t first = definitions.count ? definitions.items[0] : NO_ID;
    vec_free(&definitions);
    return first;
}

void program_functions(const struct program *program, id_vec *definitions)
{
    const struct linkage *linkage = program->linkage;
    id_vec chosen = {0};
    for (symbol_id symbol = 0; symbol < linkage->symbols.count; symbol++) {
        chosen.count = 0;
        choose(program, symbol, &chosen);
        VEC_EACH (definition, &chosen) {
            const struct gim_decl *decl = definition_decl(linkage, *definition);
            if (decl->kind == DECL_FUNCTION && decl->value)
                vec_push(definitions, *definition);
        }
    }
    vec_free(&chosen);
}
