#include "recover/structure/draft.h"

#include <assert.h>

static void draft_build(struct draft *draft, struct routine *routine, const struct structure_rules *rules)
{
    *draft = (struct draft){.rules = rules};
    draft->end = arena_new(&draft->arena, struct block, 1);
    *draft->end = (struct block){.id = routine->blocks.count, .exit = EXIT_RETURN};
    block_graph_build(&draft->graph, routine);
    structure_place_exits(draft);
    structure_draft(draft);
    structure_resolve_jumps(draft);
}

static void draft_free(struct draft *draft)
{
    block_graph_free(&draft->graph);
    vec_free(&draft->sequences);
    arena_free(&draft->arena);
}

struct tree *routine_structure(struct routine *routine, const struct structure_rules *rules)
{
    if (!routine->entries.count)
        return NULL;
    VEC_EACH (block, &routine->blocks)
        assert((*block)->exit != EXIT_SWITCH && (*block)->exit != EXIT_JUMP);
    struct draft draft;
    draft_build(&draft, routine, rules);
    /* Only a draft shows which jumps would stay, so the tests that cause them are joined second. */
    if (structure_combine(&draft.graph, rules, NULL)) {
        draft_free(&draft);
        draft_build(&draft, routine, rules);
    }
    if (draft.gotos && structure_combine(&draft.graph, rules, draft.is_goto_target)) {
        draft_free(&draft);
        draft_build(&draft, routine, rules);
    }
    struct tree *body = structure_tidy(&draft);
    draft_free(&draft);
    return body;
}
