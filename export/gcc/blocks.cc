// Function bodies that have a control-flow graph. Each block gets a label of ours and ends in explicit jumps.
// A PHI becomes copies: each edge sets a carrier, which the block then reads. No two PHIs share a carrier, so
// the order of the copies does not matter.
#include "exporter.h"

// clang-format off
#include "gimple-iterator.h"
#include "tree-cfg.h"
// clang-format on

namespace
{

bool is_value(gphi *phi)
{
    return !virtual_operand_p(gimple_phi_result(phi));
}

bool has_values(basic_block block)
{
    for (gphi_iterator at = gsi_start_phis(block); !gsi_end_p(at); gsi_next(&at))
        if (is_value(at.phi()))
            return true;
    return false;
}

} // namespace

id exporter::new_label()
{
    gim::gim_decl label{};
    label.kind = gim::DECL_LABEL;
    label.flags = gim::DECL_IS_ARTIFICIAL;
    label.owner = current_function;
    return append(out.decls, label);
}

// The program's own labels become names of their blocks.
void exporter::label_blocks(function *fun)
{
    block_labels.assign(static_cast<size_t>(last_basic_block_for_fn(fun)), 0);
    basic_block block = nullptr;
    FOR_EACH_BB_FN(block, fun)
    {
        id label = block_labels[static_cast<size_t>(block->index)] = new_label();
        for (gimple *s = bb_seq(block); s && gimple_code(s) == GIMPLE_LABEL; s = s->next) {
            tree own = gimple_label_label(as_a<glabel *>(s));
            decl_ids[DECL_UID(own)] = label;
            if (FORCED_LABEL(own))
                out.decls[label].flags |= gim::DECL_IS_ADDRESSED;
            if (DECL_NAME(own))
                out.decls[label].name = out.string(identifier(DECL_NAME(own)));
        }
    }
}

id exporter::carrier(gphi *phi)
{
    id result = temporary(gimple_phi_result(phi));
    id &known = carrier_ids[SSA_NAME_VERSION(gimple_phi_result(phi))];
    if (!known) {
        gim::gim_decl entry{};
        entry.kind = gim::DECL_LOCAL;
        entry.flags = gim::DECL_IS_ARTIFICIAL;
        entry.type = out.decls[result].type;
        entry.owner = current_function;
        entry.origin = result;
        known = append(out.decls, entry);
    }
    return decl_node(known);
}

void exporter::edge_copies(edge way)
{
    for (gphi_iterator at = gsi_start_phis(way->dest); !gsi_end_p(at); gsi_next(&at))
        if (is_value(at.phi())) {
            emit(gim::OP_ASSIGN, nullptr, 0,
                 {carrier(at.phi()), expression(PHI_ARG_DEF_FROM_EDGE(at.phi(), way))});
            id where = add_location(gimple_phi_arg_location_from_edge(at.phi(), way));
            out.nodes[statements.back()].location = where;
        }
}

// An edge with copies gets a block of its own.
id exporter::edge_label(edge way)
{
    if (!has_values(way->dest))
        return block_labels[static_cast<size_t>(way->dest->index)];
    for (const auto &[known, label] : split_edges)
        if (known == way)
            return label;
    split_edges.emplace_back(way, new_label());
    return split_edges.back().second;
}

void exporter::follow(edge way)
{
    edge_copies(way);
    emit(gim::OP_GOTO, nullptr, block_labels[static_cast<size_t>(way->dest->index)]);
}

id exporter::case_label(const gimple *choice, tree label)
{
    basic_block block = gimple_bb(choice);
    return block ? edge_label(find_edge(block, label_to_block(current, label))) : decl(label);
}

void exporter::block_statement(basic_block block, gimple *s)
{
    edge way = nullptr;
    edge_iterator at;
    if (gimple_code(s) == GIMPLE_COND) {
        edge not_taken = nullptr;
        extract_true_false_edges_from_block(block, &way, &not_taken);
        ids sides = {expression(gimple_cond_lhs(s)), expression(gimple_cond_rhs(s))};
        emit(gim::OP_IF, s, 0,
             {operation(gimple_cond_code(s), boolean_type_node, sides), target(edge_label(way)),
              target(edge_label(not_taken))});
        return;
    }
    // The edges of a computed jump cannot be split.
    if (gimple_code(s) == GIMPLE_GOTO || (gimple_code(s) == GIMPLE_ASM && !s->next && !single_succ_p(block)))
        FOR_EACH_EDGE(way, at, block->succs)
    edge_copies(way);
    if (gimple_code(s) != GIMPLE_LABEL)
        statement(s);
}

void exporter::blocks(function *fun)
{
    carrier_ids.clear();
    label_blocks(fun);
    for (tree variable : fun->local_decls)
        if (VAR_P(variable) && !is_gimple_reg(variable))
            locals.push_back(expression(variable));
    follow(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(fun)));
    basic_block block = nullptr;
    FOR_EACH_BB_FN(block, fun)
    {
        emit(gim::OP_LABEL, nullptr, block_labels[static_cast<size_t>(block->index)]);
        for (gphi_iterator at = gsi_start_phis(block); !gsi_end_p(at); gsi_next(&at))
            if (is_value(at.phi()))
                emit(gim::OP_ASSIGN, nullptr, 0,
                     {expression(gimple_phi_result(at.phi())), carrier(at.phi())});
        for (gimple *s = bb_seq(block); s; s = s->next)
            block_statement(block, s);
        if (edge next = find_fallthru_edge(block->succs))
            follow(next);
        for (const auto &[way, label] : split_edges) {
            emit(gim::OP_LABEL, nullptr, label);
            follow(way);
        }
        split_edges.clear();
    }
}
