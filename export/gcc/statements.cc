// Function bodies: high GIMPLE, which still has every handler, or basic blocks.
#include "exporter.h"

#include "gimple-iterator.h"

#include "internal-fn.h"
#include "tree-cfg.h"

namespace
{

// Marks of a lifetime's end, and hints, compute nothing.
bool is_inert(const gimple *s)
{
    return gimple_clobber_p(s) || is_gimple_debug(s) || gimple_code(s) == GIMPLE_NOP ||
           gimple_code(s) == GIMPLE_PREDICT;
}

bool is_all_inert(gimple_seq body)
{
    for (const gimple *s = body; s; s = s->next)
        if (!is_inert(s))
            return false;
    return true;
}

bool has_call(const gasm *s)
{
    const char *text = gimple_asm_string(s);
    for (const char *at = text; (at = strstr(at, "call")); at++)
        if (at == text || !ISALPHA(at[-1]))
            return true;
    return false;
}

// These have their comparison as a tree code, whose number means nothing outside this compiler.
bool selects_by_comparison([[maybe_unused]] const gcall *s)
{
#if BUILDING_GCC_MAJOR < 15
    return gimple_call_internal_p(s, IFN_VCOND) || gimple_call_internal_p(s, IFN_VCONDU) ||
           gimple_call_internal_p(s, IFN_VCONDEQ);
#else
    return false;
#endif
}

} // namespace

void exporter::emit(gim::gim_op op, const gimple *source, id ref, const ids &operands)
{
    id where = source ? add_location(gimple_location(source)) : 0;
    statements.push_back(out.node(op, 0, ref, operands));
    out.nodes.back().location = where;
}

id exporter::target(id label, tree low, tree high)
{
    ids bounds;
    for (tree bound : {low, high})
        if (bound)
            bounds.push_back(expression(bound));
    return out.node(gim::OP_TARGET, 0, label, bounds);
}

id exporter::type_info(tree type)
{
    tree address = lang_hooks.eh_runtime_type(type);
    STRIP_NOPS(address);
    return decl(TREE_OPERAND(address, 0));
}

void exporter::assignment(gimple *s)
{
    ids operands;
    for (unsigned i = 1; i < gimple_num_ops(s); i++)
        operands.push_back(expression(gimple_op(s, i)));
    tree lhs = gimple_assign_lhs(s);
    id value = gimple_assign_single_p(s) ? operands[0]
                                         : operation(gimple_assign_rhs_code(s), TREE_TYPE(lhs), operands);
    emit(gim::OP_ASSIGN, s, 0, {expression(lhs), value});
}

void exporter::call(gcall *s)
{
    if (gimple_call_lhs(s) && selects_by_comparison(s)) {
        auto argument = [&](unsigned i) { return expression(gimple_call_arg(s, i)); };
        id mask = operation(static_cast<tree_code>(int_cst_value(gimple_call_arg(s, 4))),
                            truth_type_for(TREE_TYPE(gimple_call_arg(s, 0))), {argument(0), argument(1)});
        id value = operation(VEC_COND_EXPR, TREE_TYPE(gimple_call_lhs(s)), {mask, argument(2), argument(3)});
        emit(gim::OP_ASSIGN, s, 0, {expression(gimple_call_lhs(s)), value});
        return;
    }
    ids operands = {
        expression(gimple_call_lhs(s)),
        gimple_call_internal_p(s)
            ? out.node(gim::OP_INTERNAL, 0, out.string(internal_fn_name(gimple_call_internal_fn(s))))
            : expression(gimple_call_fn(s))};
    for (unsigned i = 0; i < gimple_call_num_args(s); i++)
        operands.push_back(expression(gimple_call_arg(s, i)));
    id signature = type(gimple_call_fntype(s));
    emit(gim::OP_CALL, s, 0, operands);
    gim::gim_node &node = out.nodes.back();
    node.type = signature;
    node.flags = static_cast<uint16_t>(flag_if(gimple_call_flags(s) & ECF_NOTHROW, gim::NODE_IS_NOTHROW) |
                                       flag_if(gimple_call_noreturn_p(s), gim::NODE_IS_NORETURN));
    auto start = throw_starts.find(get_pure_location(gimple_location(s)));
    if (start != throw_starts.end() && gimple_call_noreturn_p(s)) {
        id where = add_location(start->second);
        gim::gim_location whole = out.locations[where];
        whole.debug_line = out.locations[node.location].debug_line;
        node.location = append(out.locations, whole);
    }
}

void exporter::region(gimple *s)
{
    gimple_seq handlers = gimple_try_cleanup(s);
    if (is_all_inert(handlers)) {
        sequence(gimple_try_eval(s));
        return;
    }
    emit(gim::OP_TRY, s);
    sequence(gimple_try_eval(s));
    if (gimple_code(handlers) == GIMPLE_EH_FILTER || gimple_code(handlers) == GIMPLE_EH_MUST_NOT_THROW) {
        ids allowed;
        if (gimple_code(handlers) == GIMPLE_EH_FILTER)
            for (tree list = gimple_eh_filter_types(handlers); list; list = TREE_CHAIN(list))
                allowed.push_back(decl_node(type_info(TREE_VALUE(list))));
        emit(gim::OP_ALLOW, s, 0, allowed);
    } else if (gimple_code(handlers) == GIMPLE_CATCH) {
        for (gimple *next = handlers; next; next = next->next) {
            auto *handler = as_a<gcatch *>(next);
            tree caught = gimple_catch_types(handler);
            emit(gim::OP_CATCH, handler, caught ? type_info(caught) : 0);
            sequence(gimple_catch_handler(handler));
        }
    } else {
        emit(gimple_try_kind(s) == GIMPLE_TRY_FINALLY ? gim::OP_FINALLY : gim::OP_CLEANUP, s);
        sequence(handlers);
    }
    emit(gim::OP_END, nullptr);
}

// GCC puts the boundary round the body only when it lowers the directive.
void exporter::parallel_region(gimple *s)
{
    if (gimple_code(s) == GIMPLE_OMP_FOR)
        sequence(gimple_omp_for_pre_body(s));
    emit(gim::OP_TRY, s);
    sequence(gimple_omp_body(s));
    emit(gim::OP_ALLOW, s);
    out.nodes.back().flags = gim::NODE_IS_PARALLEL;
    emit(gim::OP_END, nullptr);
}

void exporter::statement(gimple *s)
{
    if (is_inert(s))
        return;
    ids operands;
    switch (gimple_code(s)) {
    case GIMPLE_ASSIGN: return assignment(s);
    case GIMPLE_CALL: return call(as_a<gcall *>(s));
    case GIMPLE_TRY: return region(s);
    case GIMPLE_BIND:
        for (tree variable = gimple_bind_vars(as_a<gbind *>(s)); variable; variable = DECL_CHAIN(variable))
            if (VAR_P(variable))
                locals.push_back(expression(variable));
        return sequence(gimple_bind_body(as_a<gbind *>(s)));
    case GIMPLE_LABEL: return emit(gim::OP_LABEL, s, decl(gimple_label_label(as_a<glabel *>(s))));
    case GIMPLE_GOTO:
        if (TREE_CODE(gimple_goto_dest(s)) == LABEL_DECL)
            return emit(gim::OP_GOTO, s, decl(gimple_goto_dest(s)));
        return emit(gim::OP_GOTO_ADDRESS, s, 0, {expression(gimple_goto_dest(s))});
    case GIMPLE_COND:
        operands = {expression(gimple_cond_lhs(s)), expression(gimple_cond_rhs(s))};
        return emit(gim::OP_IF, s, 0,
                    {operation(gimple_cond_code(s), boolean_type_node, operands),
                     target(decl(gimple_cond_true_label(as_a<gcond *>(s)))),
                     target(decl(gimple_cond_false_label(as_a<gcond *>(s))))});
    case GIMPLE_SWITCH: {
        auto *choice = as_a<gswitch *>(s);
        operands.push_back(expression(gimple_switch_index(choice)));
        for (unsigned i = 0; i < gimple_switch_num_labels(choice); i++) {
            tree label = gimple_switch_label(choice, i);
            operands.push_back(target(case_label(s, CASE_LABEL(label)), CASE_LOW(label), CASE_HIGH(label)));
        }
        return emit(gim::OP_SWITCH, s, 0, operands);
    }
    case GIMPLE_RETURN:
        if (tree value = gimple_return_retval(as_a<greturn *>(s)))
            operands.push_back(expression(value));
        return emit(gim::OP_RETURN, s, 0, operands);
    case GIMPLE_ASM:
        for (unsigned i = 0; i < gimple_asm_nlabels(as_a<gasm *>(s)); i++)
            operands.push_back(target(decl(TREE_VALUE(gimple_asm_label_op(as_a<gasm *>(s), i)))));
        emit(gim::OP_OPAQUE_STATEMENT, s, out.string("inline assembly"), operands);
        out.nodes.back().flags =
            static_cast<uint16_t>(flag_if(!has_call(as_a<gasm *>(s)), gim::NODE_IS_NOTHROW));
        return;
    default:
        emit(gim::OP_OPAQUE_STATEMENT, s, out.string(gimple_code_name[gimple_code(s)]));
        out.nodes.back().flags =
            static_cast<uint16_t>(flag_if(is_gimple_omp(s) || is_a<gtransaction *>(s), gim::NODE_IS_NOTHROW));
        if (is_gimple_omp(s) && gimple_has_substatements(s))
            parallel_region(s);
        else if (auto *transaction = dyn_cast<gtransaction *>(s))
            sequence(gimple_transaction_body(transaction));
    }
}

void exporter::sequence(gimple_seq body)
{
    for (gimple *s = body; s; s = s->next)
        statement(s);
}

// Optimisation removes the code that gives a Fortran array its bounds, so the original is kept beside it.
void exporter::export_original(function *fun)
{
    id function = decl(fun->decl);
    gim::gim_decl original = out.decls[function];
    original.flags = gim::DECL_IS_ARTIFICIAL;
    original.link_name = 0;
    original.owner = function;
    export_body(fun, append(out.decls, original));
}

void exporter::export_function(function *fun)
{
    export_body(fun, decl(fun->decl));
}

void exporter::export_body(function *fun, id function)
{
    current = fun;
    current_function = function;
    statements.clear();
    locals.clear();
    temporary_ids.clear();
    // Each body has labels of its own.
    if (out.header.stage)
        for (unsigned uid : label_uids)
            decl_ids.erase(uid);
    label_uids.clear();
    ids parameters;
    for (tree parameter = DECL_ARGUMENTS(fun->decl); parameter; parameter = DECL_CHAIN(parameter))
        parameters.push_back(expression(parameter));
    if (fun->static_chain_decl) {
        emit(gim::OP_OPAQUE_STATEMENT, nullptr, out.string("use of an enclosing function's variables"));
        out.nodes.back().flags = gim::NODE_IS_NOTHROW;
    }
    if (fun->cfg)
        blocks(fun);
    else
        sequence(gimple_body(fun->decl));
    ids parts;
    for (const ids *part : {&parameters, &locals, &statements})
        parts.push_back(out.node(gim::OP_LIST, 0, 0, *part));
    out.decls[current_function].value = out.node(gim::OP_FUNCTION, 0, 0, parts);
    out.nodes.back().flags =
        static_cast<uint16_t>(flag_if(gimple_in_ssa_p(fun), gim::NODE_IS_SSA) |
                              flag_if(fun->can_throw_non_call_exceptions, gim::NODE_MAY_TRAP));
    out.decls[current_function].flags |= gim::DECL_IS_DEFINED;
    fill_pending();
}
