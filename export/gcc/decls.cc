// Functions, variables and labels.
#include "exporter.h"

namespace
{

gim::gim_decl_kind kind_of(tree t)
{
    switch (TREE_CODE(t)) {
    case FUNCTION_DECL: return gim::DECL_FUNCTION;
    case PARM_DECL: return gim::DECL_PARAMETER;
    case RESULT_DECL: return gim::DECL_RETURNED;
    case LABEL_DECL: return gim::DECL_LABEL;
    case CONST_DECL: return gim::DECL_CONSTANT;
    default:
        if (VAR_P(t) && DECL_HAS_VALUE_EXPR_P(t))
            return gim::DECL_SYNONYM;
        return is_global_var(t) ? gim::DECL_GLOBAL : gim::DECL_LOCAL;
    }
}

unsigned function_flags(tree t)
{
    // The front end marks a helper of its own, such as __tls_init, before it knows all that the helper calls.
    bool is_helper = DECL_ARTIFICIAL(t) && TREE_STATIC(t) && TREE_CODE(TREE_TYPE(t)) == FUNCTION_TYPE;
    return flag_if(TREE_NOTHROW(t) && !is_helper, gim::DECL_IS_NOTHROW) |
           flag_if(TREE_THIS_VOLATILE(t), gim::DECL_IS_NORETURN) |
           flag_if(fndecl_built_in_p(t), gim::DECL_IS_BUILTIN) |
           flag_if(DECL_CXX_CONSTRUCTOR_P(t), gim::DECL_IS_CONSTRUCTOR) |
           flag_if(DECL_CXX_DESTRUCTOR_P(t), gim::DECL_IS_DESTRUCTOR) |
           flag_if(DECL_STATIC_CONSTRUCTOR(t), gim::DECL_RUNS_AT_START) |
           flag_if(DECL_STATIC_DESTRUCTOR(t), gim::DECL_RUNS_AT_EXIT) |
           flag_if(TREE_READONLY(t) || DECL_PURE_P(t), gim::DECL_IS_PURE);
}

unsigned symbol_flags(tree t)
{
    bool is_shared = DECL_COMDAT(t) || DECL_ONE_ONLY(t) || DECL_EXTERNAL(t) || (VAR_P(t) && DECL_COMMON(t));
    return flag_if(TREE_PUBLIC(t), gim::DECL_IS_PUBLIC) | flag_if(is_shared, gim::DECL_IS_SHARED) |
           flag_if(DECL_WEAK(t), gim::DECL_IS_WEAK) | flag_if(DECL_VIRTUAL_P(t), gim::DECL_IS_VIRTUAL) |
           flag_if(DECL_VISIBILITY(t) >= VISIBILITY_HIDDEN, gim::DECL_IS_HIDDEN) |
           flag_if(TREE_PRIVATE(t), gim::DECL_IS_PRIVATE) |
           (VAR_P(t) ? flag_if(DECL_THREAD_LOCAL_P(t), gim::DECL_IS_THREAD_LOCAL) : function_flags(t));
}

bool is_defined_variable(tree t)
{
    varpool_node *node = varpool_node::get(t);
    return !DECL_EXTERNAL(t) && (!TREE_PUBLIC(t) || (node && node->definition));
}

// A method's or vtable's class, or the type that the C++ front end hangs on a type_info's name.
tree subject_of(tree t)
{
    if (VAR_P(t) && DECL_ARTIFICIAL(t) && DECL_NAME(t) && startswith(identifier(DECL_NAME(t)), "_ZTI"))
        return TREE_TYPE(DECL_NAME(t));
    bool has_class = DECL_CONTEXT(t) && TYPE_P(DECL_CONTEXT(t));
    return has_class && (!VAR_P(t) || DECL_VIRTUAL_P(t)) ? DECL_CONTEXT(t) : nullptr;
}

// The C++ front end's DECL_NAMESPACE_INLINE_P, whose header the other front ends cannot link with.
bool is_inline_namespace(tree t)
{
    return TREE_LANG_FLAG_0(t);
}

} // namespace

void exporter::note_namespaces(tree t)
{
    if (out.header.language != gim::LANGUAGE_CXX)
        return;
    for (t = get_containing_scope(t); t; t = get_containing_scope(t)) {
        if (TREE_CODE(t) != NAMESPACE_DECL || !DECL_NAME(t) || !is_inline_namespace(t) ||
            !noted_namespaces.insert(DECL_UID(t)).second)
            continue;
        std::string name = identifier(DECL_NAME(t));
        for (tree outer = DECL_CONTEXT(t); outer && TREE_CODE(outer) == NAMESPACE_DECL;
             outer = DECL_CONTEXT(outer))
            if (DECL_NAME(outer) && !is_inline_namespace(outer))
                name.insert(0, "::").insert(0, identifier(DECL_NAME(outer)));
        out.inline_namespaces.push_back(out.string(name.c_str()));
    }
}

id exporter::decl(tree t)
{
    auto [known, is_new] = decl_ids.try_emplace(DECL_UID(t), static_cast<id>(out.decls.size()));
    id result = known->second;
    if (!is_new)
        return result;
    out.decls.emplace_back();

    gim::gim_decl entry{};
    gim::gim_decl_kind kind = kind_of(t);
    if (kind == gim::DECL_LABEL)
        label_uids.push_back(DECL_UID(t));
    bool is_variable = VAR_P(t) || kind == gim::DECL_PARAMETER || kind == gim::DECL_RETURNED;
    unsigned flags =
        flag_if(DECL_ARTIFICIAL(t), gim::DECL_IS_ARTIFICIAL) |
        flag_if(kind == gim::DECL_LABEL ? FORCED_LABEL(t) : TREE_ADDRESSABLE(t), gim::DECL_IS_ADDRESSED) |
        flag_if(is_variable && TREE_READONLY(t), gim::DECL_IS_READONLY) |
        flag_if(is_variable && DECL_BY_REFERENCE(t), gim::DECL_IS_BY_REFERENCE);
    if (kind == gim::DECL_FUNCTION || kind == gim::DECL_GLOBAL) {
        flags |= symbol_flags(t) | flag_if(VAR_P(t) && is_defined_variable(t), gim::DECL_IS_DEFINED);
        // A star marks a name that takes no prefix, as from an asm label.
        const char *symbol = DECL_NAME(t) || TREE_PUBLIC(t) ? identifier(DECL_ASSEMBLER_NAME(t)) : "";
        entry.link_name = out.string(symbol + (symbol[0] == '*'));
        entry.subject = type(subject_of(t));
        note_namespaces(t);
    }
    if ((flags & gim::DECL_IS_DEFINED) || kind == gim::DECL_CONSTANT || kind == gim::DECL_SYNONYM)
        unfilled_decls.push_back(t);
    entry.kind = kind & 0xffU;
    entry.flags = flags & 0xffffffU;
    entry.name = out.string(identifier(DECL_NAME(t)));
    entry.type = kind == gim::DECL_LABEL ? 0 : type(TREE_TYPE(t));
    if (out.header.language == gim::LANGUAGE_C && VAR_P(t) && DECL_USER_ALIGN(t) &&
        DECL_ALIGN(t) > TYPE_ALIGN(TREE_TYPE(t)))
        entry.type = alias(nullptr, 0, entry.type, DECL_ALIGN_UNIT(t));
    entry.location = DECL_NAME(t) ? add_location(DECL_SOURCE_LOCATION(t)) : 0;
    if (kind == gim::DECL_LABEL && current && DECL_CONTEXT(t) == current->decl)
        entry.owner = current_function;
    else if (DECL_CONTEXT(t) && TREE_CODE(DECL_CONTEXT(t)) == FUNCTION_DECL)
        entry.owner = decl(DECL_CONTEXT(t));
    out.decls[result] = entry;
    return result;
}

id exporter::decl_node(id decl)
{
    id &known = decl_nodes[decl];
    if (!known)
        known = out.node(gim::OP_DECL, out.decls[decl].type, decl);
    return known;
}

id exporter::temporary(tree name)
{
    // The value on entry is the variable's. Around setjmp, GCC keeps all versions in the variable too.
    if (SSA_NAME_VAR(name) &&
        (SSA_NAME_IS_DEFAULT_DEF(name) || (current->calls_setjmp && SSA_NAME_OCCURS_IN_ABNORMAL_PHI(name))))
        return decl(SSA_NAME_VAR(name));
    if (auto known = temporary_ids.find(SSA_NAME_VERSION(name)); known != temporary_ids.end())
        return known->second;
    gim::gim_decl entry{};
    entry.kind = gim::DECL_TEMPORARY;
    entry.name = out.string(identifier(SSA_NAME_IDENTIFIER(name)));
    entry.type = type(TREE_TYPE(name));
    entry.owner = current_function;
    entry.origin = SSA_NAME_VAR(name) ? decl(SSA_NAME_VAR(name)) : 0;
    return temporary_ids[SSA_NAME_VERSION(name)] = append(out.decls, entry);
}

void exporter::fill_pending()
{
    while (!unfilled_records.empty() || !unfilled_decls.empty()) {
        std::vector<tree> &pending = unfilled_records.empty() ? unfilled_decls : unfilled_records;
        tree t = pending.back();
        pending.pop_back();
        if (TYPE_P(t)) {
            fill_record(t);
            continue;
        }
        tree value = kind_of(t) == gim::DECL_SYNONYM ? DECL_VALUE_EXPR(t) : DECL_INITIAL(t);
        id node = value == error_mark_node ? 0 : expression(value);
        out.decls[decl(t)].value = node;
    }
}

// Everything that the unit defines and that no function's export has covered.
void exporter::export_symbols()
{
    symtab_node *node = nullptr;
    FOR_EACH_DEFINED_SYMBOL(node)
    {
        id symbol = decl(node->decl);
        auto *function = dyn_cast<cgraph_node *>(node);
        symtab_node *origin = node->alias && node->analyzed ? node->get_alias_target() : nullptr;
        if (function && function->thunk && function->callees)
            origin = function->callees->callee;
        if (origin) {
            id forwarded_to = decl(origin->decl);
            out.decls[symbol].origin = forwarded_to;
            out.decls[symbol].flags |= gim::DECL_IS_DEFINED;
        } else if (function && !out.decls[symbol].value && function->has_gimple_body_p() &&
                   function->get_fun() && function->get_fun()->cfg) {
            // Thunks that adjust their result are made already lowered.
            export_function(function->get_fun());
        }
    }
    fill_pending();
}
