// GIMPLE to records. It decides nothing, and names no front-end symbol, so one binary serves all three
// compilers. Trees are remembered by UID, never by address: GCC may collect them between functions.
#ifndef GIMLET_EXPORT_EXPORTER_H
#define GIMLET_EXPORT_EXPORTER_H

#include "tables.h"

// GCC's headers work in this order only.
// clang-format off
#include "gcc-plugin.h"
#include "backend.h"
#include "tree.h"
#include "gimple.h"
#include "ssa.h"
#include "cgraph.h"
#include "langhooks.h"
#include "releases.h"
// clang-format on

struct exporter {
    tables out;

    void export_function(function *fun);
    void export_original(function *fun);
    void export_symbols();
    // `scratch` is a folder of gimlet's own, whose files are not the user's inputs; or null.
    static void start_reading(const char *scratch);
    void export_inputs();
    void note_throw_starts(tree function);
    bool mentions(tree t) const
    {
        return decl_ids.count(DECL_UID(t)) != 0;
    }

private:
    std::unordered_map<unsigned, id> type_ids, decl_ids, field_ids, typedef_ids, temporary_ids, decl_nodes;
    std::unordered_map<location_t, id> location_ids;
    std::unordered_map<location_t, location_t> throw_starts;
    std::unordered_set<unsigned> noted_namespaces;
    std::vector<tree> unfilled_records, unfilled_decls;
    ids statements, locals;
    function *current = nullptr;
    id current_function = 0;
    std::vector<unsigned> label_uids;
    std::unordered_map<unsigned, id> carrier_ids;
    ids block_labels;
    std::vector<std::pair<edge, id>> split_edges;

    // places.cc
    id add_location(location_t location);

    // types.cc
    id type(tree t);
    id alias(tree name, int qualifiers, id target, unsigned alignment = 0);
    id new_type(tree t);
    void add_parameters(gim::gim_type &entry, tree t);
    void fill_record(tree t);
    void add_bases(std::vector<gim::gim_member> &members, tree binfo);
    gim::gim_member field_member(tree field);
    id field(tree field);

    // decls.cc
    id decl(tree t);
    void note_namespaces(tree t);
    id decl_node(id decl);
    id temporary(tree name);
    void fill_pending();

    // expressions.cc
    id expression(tree t);
    id operation(tree_code code, tree result_type, const ids &operands);
    id integer(tree t);
    id aggregate(tree t);
    id indexed_address(tree t);
    id opaque(const char *why, id type, const ids &operands = {});

    // statements.cc
    void emit(gim::gim_op op, const gimple *source, id ref = 0, const ids &operands = {});
    id target(id label, tree low = nullptr, tree high = nullptr);
    id type_info(tree type);
    void sequence(gimple_seq body);
    void statement(gimple *s);
    void assignment(gimple *s);
    void call(gcall *s);
    void region(gimple *s);
    void parallel_region(gimple *s);
    void export_body(function *fun, id function);

    // blocks.cc
    void blocks(function *fun);
    void label_blocks(function *fun);
    void block_statement(basic_block block, gimple *s);
    id new_label();
    id carrier(gphi *phi);
    id edge_label(edge way);
    id case_label(const gimple *choice, tree label);
    void edge_copies(edge way);
    void follow(edge way);
};

inline const char *identifier(tree name)
{
    return name ? IDENTIFIER_POINTER(name) : nullptr;
}

inline unsigned flag_if(bool condition, unsigned flag)
{
    return condition ? flag : 0;
}

#endif
