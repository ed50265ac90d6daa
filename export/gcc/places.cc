// Source positions.
#include "exporter.h"

id exporter::add_location(location_t location)
{
    if (LOCATION_LOCUS(location) <= BUILTINS_LOCATION)
        return 0;
    id &known = location_ids[location];
    if (known)
        return known;
    location_t start = expansion_point_location(get_start(location));
    if (start <= BUILTINS_LOCATION)
        start = expansion_point_location(location);
    expanded_location where = expand_location(start);
    return known = append(out.locations, {out.string(where.file), static_cast<uint32_t>(where.line),
                                          static_cast<uint32_t>(expand_location(location).line),
                                          static_cast<uint16_t>(MIN(where.column, UINT16_MAX)),
                                          static_cast<uint16_t>(flag_if(where.sysp, gim::LOCATION_SYSTEM))});
}

// GIMPLE keeps only a throw's last token, so its start is read from the C++ front end's tree.
void exporter::note_throw_starts(tree function)
{
    auto visit = [](tree *node, int *, void *starts) -> tree {
        if (!EXPR_P(*node) || strcmp(get_tree_code_name(TREE_CODE(*node)), "throw_expr") != 0)
            return nullptr;
        tree call = TREE_OPERAND(*node, 0);
        while (call && (TREE_CODE(call) == COMPOUND_EXPR || TREE_CODE(call) == CLEANUP_POINT_EXPR))
            call = TREE_OPERAND(call, TREE_CODE(call) == COMPOUND_EXPR ? 1 : 0);
        if (call && EXPR_HAS_LOCATION(call) && EXPR_HAS_LOCATION(*node))
            (*static_cast<decltype(throw_starts) *>(starts))[get_pure_location(EXPR_LOCATION(call))] =
                get_start(EXPR_LOCATION(*node));
        return nullptr;
    };
    if (!DECL_IN_SYSTEM_HEADER(function))
        walk_tree_without_duplicates(&DECL_SAVED_TREE(function), visit, &throw_starts);
}
