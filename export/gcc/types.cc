// Types. A record gets its id at once and its members later, so recursion stays shallow.
#include "exporter.h"

#include "ipa-utils.h"

namespace
{

gim::gim_type_kind type_kind_of(tree t)
{
    switch (TREE_CODE(t)) {
    case VOID_TYPE: return gim::TYPE_VOID;
    case BOOLEAN_TYPE: return gim::TYPE_BOOLEAN;
    case INTEGER_TYPE: return gim::TYPE_INTEGER;
    case REAL_TYPE: return DECIMAL_FLOAT_TYPE_P(t) ? gim::TYPE_OPAQUE : gim::TYPE_REAL;
    case COMPLEX_TYPE: return gim::TYPE_COMPLEX;
    case ENUMERAL_TYPE: return gim::TYPE_ENUM;
    case POINTER_TYPE: return gim::TYPE_POINTER;
    case REFERENCE_TYPE: return gim::TYPE_REFERENCE;
    case NULLPTR_TYPE: return gim::TYPE_NULLPTR;
    case OFFSET_TYPE: return gim::TYPE_MEMBER_OFFSET;
    case ARRAY_TYPE: return gim::TYPE_ARRAY;
    case VECTOR_TYPE: return gim::TYPE_VECTOR;
    case RECORD_TYPE: return gim::TYPE_STRUCT;
    case UNION_TYPE: return gim::TYPE_UNION;
    case FUNCTION_TYPE: return gim::TYPE_FUNCTION;
    case METHOD_TYPE: return gim::TYPE_METHOD;
    default: return gim::TYPE_OPAQUE;
    }
}

// The TYPE_DECL that gives the type another, original type: a typedef, or a Fortran array's shape.
tree renaming_decl(tree t)
{
    tree name = TYPE_NAME(t);
    return name && TREE_CODE(name) == TYPE_DECL && DECL_ORIGINAL_TYPE(name) && DECL_ORIGINAL_TYPE(name) != t
               ? name
               : nullptr;
}

// The conditions under which link-time optimisation mangles a type too.
bool has_mangled_name(tree t)
{
    tree name = TYPE_NAME(t);
    return name && TREE_CODE(name) == TYPE_DECL && DECL_NAME(name) && TREE_TYPE(name) == t &&
           !TYPE_ARTIFICIAL(t) &&
           (TREE_CODE(t) == ENUMERAL_TYPE || (RECORD_OR_UNION_TYPE_P(t) && TYPE_CXX_ODR_P(t))) &&
           !variably_modified_type_p(t, nullptr);
}

// GCC numbers unnamed types as it meets them, so those of the library would depend on the order of includes.
const char *own_name(tree t)
{
    const char *name = identifier(TYPE_IDENTIFIER(t));
    bool is_numbered = name && startswith(name, "._anon_") && DECL_P(TYPE_NAME(t));
    return is_numbered && DECL_IN_SYSTEM_HEADER(TYPE_NAME(t)) ? "._anon_0" : name;
}

} // namespace

id exporter::alias(tree name, int qualifiers, id target, unsigned alignment)
{
    gim::gim_type entry{};
    entry.kind = gim::TYPE_ALIAS;
    entry.flags = static_cast<uint16_t>(flag_if(qualifiers & TYPE_QUAL_CONST, gim::TYPE_IS_CONST) |
                                        flag_if(qualifiers & TYPE_QUAL_VOLATILE, gim::TYPE_IS_VOLATILE) |
                                        flag_if(qualifiers & TYPE_QUAL_RESTRICT, gim::TYPE_IS_RESTRICT) |
                                        flag_if(qualifiers & TYPE_QUAL_ATOMIC, gim::TYPE_IS_ATOMIC));
    entry.name = out.string(identifier(name));
    entry.target = target;
    entry.bits = out.types[target].bits;
    entry.alignment = static_cast<uint16_t>(alignment);
    return entry.name || entry.flags || entry.alignment ? append(out.types, entry) : target;
}

id exporter::type(tree t)
{
    if (!t || !TYPE_P(t))
        return 0;
    if (auto known = type_ids.find(TYPE_UID(t)); known != type_ids.end())
        return known->second;
    tree renaming = renaming_decl(t);
    id result = 0;
    if (renaming && DECL_NAME(renaming)) {
        tree original = DECL_ORIGINAL_TYPE(renaming);
        bool is_realigned = TYPE_USER_ALIGN(t) && TYPE_ALIGN(t) != TYPE_ALIGN(original);
        if (!typedef_ids.count(DECL_UID(renaming)))
            typedef_ids.emplace(DECL_UID(renaming), alias(DECL_NAME(renaming), 0, type(original),
                                                          is_realigned ? TYPE_ALIGN_UNIT(t) : 0));
        result = alias(nullptr, TYPE_QUALS(t) & ~TYPE_QUALS(original), typedef_ids[DECL_UID(renaming)]);
    } else if (t == TYPE_MAIN_VARIANT(t) || TREE_CODE(t) == ARRAY_TYPE) {
        result = new_type(t);
    } else {
        result = alias(nullptr, TYPE_QUALS(t), type(TYPE_MAIN_VARIANT(t)));
    }
    return type_ids[TYPE_UID(t)] = result;
}

id exporter::new_type(tree t)
{
    gim::gim_type entry{};
    entry.kind = static_cast<uint16_t>(type_kind_of(t));
    entry.name = out.string(entry.kind == gim::TYPE_OPAQUE ? get_tree_code_name(TREE_CODE(t)) : own_name(t));
    entry.bits = tree_fits_uhwi_p(TYPE_SIZE(t)) ? tree_to_uhwi(TYPE_SIZE(t)) : GIM_UNKNOWN_SIZE;
    entry.alignment = static_cast<uint16_t>(TYPE_ALIGN_UNIT(t));
    unsigned flags = flag_if(!COMPLETE_TYPE_P(t), gim::TYPE_IS_INCOMPLETE);
    if (INTEGRAL_TYPE_P(t) || SCALAR_FLOAT_TYPE_P(t)) {
        entry.precision = static_cast<uint16_t>(TYPE_PRECISION(t));
        flags |= flag_if(TYPE_UNSIGNED(t), gim::TYPE_IS_UNSIGNED);
        flags |= flag_if(INTEGRAL_TYPE_P(t) && !TYPE_UNSIGNED(t) && flag_wrapv, gim::TYPE_WRAPS);
    } else if (!RECORD_OR_UNION_TYPE_P(t) && entry.kind != gim::TYPE_OPAQUE) {
        entry.target = type(TREE_TYPE(t));
    }
    if (entry.kind == gim::TYPE_INTEGER || entry.kind == gim::TYPE_ARRAY)
        flags |= flag_if(TYPE_STRING_FLAG(t), gim::TYPE_IS_CHARACTER);
    if (entry.kind == gim::TYPE_ARRAY && TYPE_DOMAIN(t)) {
        entry.low = expression(TYPE_MIN_VALUE(TYPE_DOMAIN(t)));
        entry.high = expression(TYPE_MAX_VALUE(TYPE_DOMAIN(t)));
    }
    if (entry.kind == gim::TYPE_ARRAY && renaming_decl(t))
        entry.shape = type(DECL_ORIGINAL_TYPE(renaming_decl(t)));
    if (FUNC_OR_METHOD_TYPE_P(t)) {
        add_parameters(entry, t);
        flags = flag_if(!prototype_p(t) || stdarg_p(t), gim::TYPE_IS_VARIADIC);
    }
    if (out.header.language == gim::LANGUAGE_CXX && has_mangled_name(t)) {
        const char *mangled = identifier(DECL_ASSEMBLER_NAME(TYPE_NAME(t)));
        flags |= flag_if(mangled[0] == '<', gim::TYPE_IS_LOCAL);
        entry.link_name = mangled[0] == '<' ? 0 : out.string(mangled);
        note_namespaces(TYPE_NAME(t));
    }
    if (RECORD_OR_UNION_TYPE_P(t) || entry.kind == gim::TYPE_ENUM) {
        flags |= flag_if(TYPE_PACKED(t), gim::TYPE_IS_PACKED);
        unfilled_records.push_back(t);
    }
    entry.flags = static_cast<uint16_t>(flags);
    return append(out.types, entry);
}

void exporter::add_parameters(gim::gim_type &entry, tree t)
{
    std::vector<gim::gim_member> parameters;
    for (tree list = TYPE_ARG_TYPES(t); list && !VOID_TYPE_P(TREE_VALUE(list)); list = TREE_CHAIN(list))
        parameters.push_back({gim::MEMBER_PARAMETER, 0, 0, type(TREE_VALUE(list)), 0, 0});
    entry.first_member = parameters.empty() ? 0 : static_cast<id>(out.members.size());
    entry.member_count = static_cast<id>(parameters.size());
    out.members.insert(out.members.end(), parameters.begin(), parameters.end());
}

gim::gim_member exporter::field_member(tree field)
{
    tree bit_field_type = DECL_BIT_FIELD_TYPE(field);
    bool is_placed = DECL_FIELD_OFFSET(field) && TREE_CODE(DECL_FIELD_OFFSET(field)) == INTEGER_CST;
    return {gim::MEMBER_FIELD,
            static_cast<uint16_t>(flag_if(DECL_ARTIFICIAL(field), gim::MEMBER_IS_ARTIFICIAL)),
            out.string(identifier(DECL_NAME(field))),
            type(bit_field_type ? bit_field_type : TREE_TYPE(field)),
            bit_field_type && DECL_SIZE(field) ? static_cast<id>(tree_to_uhwi(DECL_SIZE(field))) : 0,
            is_placed ? int_bit_position(field) : -1};
}

void exporter::add_bases(std::vector<gim::gim_member> &members, tree binfo)
{
    tree base = nullptr;
    for (unsigned i = 0; BINFO_BASE_ITERATE(binfo, i, base); i++) {
        bool is_public = !BINFO_BASE_ACCESSES(binfo) || BINFO_BASE_ACCESS(binfo, i) == access_public_node;
        unsigned flags = flag_if(is_public, gim::MEMBER_IS_PUBLIC) |
                         flag_if(BINFO_VIRTUAL_P(base), gim::MEMBER_IS_VIRTUAL);
        members.push_back({gim::MEMBER_BASE, static_cast<uint16_t>(flags), 0, type(BINFO_TYPE(base)), 0,
                           tree_to_shwi(BINFO_OFFSET(base)) * BITS_PER_UNIT});
    }
    if (!BINFO_VTABLE(binfo))
        return;
    for (base = binfo; base; base = TREE_CHAIN(base)) {
        if (!BINFO_VTABLE(TYPE_BINFO(BINFO_TYPE(base))))
            continue;
        // A primary base has no vtable of its own: it uses that of the subobject at its address.
        tree holder = binfo;
        while (holder &&
               !(BINFO_VTABLE(holder) && tree_int_cst_equal(BINFO_OFFSET(holder), BINFO_OFFSET(base))))
            holder = TREE_CHAIN(holder);
        tree vtable = nullptr;
        unsigned HOST_WIDE_INT offset = 0;
        if (holder && vtable_pointer_value_to_vtable(BINFO_VTABLE(holder), &vtable, &offset))
            members.push_back(
                {gim::MEMBER_VIEW, 0, 0, type(BINFO_TYPE(base)), decl(vtable), static_cast<int64_t>(offset)});
    }
}

void exporter::fill_record(tree t)
{
    id record = type(t);
    if (out.types[record].member_count || out.types[record].kind == gim::TYPE_ALIAS)
        return;
    std::vector<gim::gim_member> members;
    std::vector<unsigned> field_uids;
    if (TREE_CODE(t) == ENUMERAL_TYPE) {
        for (tree list = TYPE_VALUES(t); list; list = TREE_CHAIN(list)) {
            tree value =
                TREE_CODE(TREE_VALUE(list)) == CONST_DECL ? DECL_INITIAL(TREE_VALUE(list)) : TREE_VALUE(list);
            if (value && TREE_CODE(value) == INTEGER_CST)
                members.push_back({gim::MEMBER_ENUMERATOR, 0, out.string(identifier(TREE_PURPOSE(list))), 0,
                                   0, static_cast<int64_t>(TREE_INT_CST_LOW(value))});
        }
    } else if (COMPLETE_TYPE_P(t)) {
        for (tree member = TYPE_FIELDS(t); member; member = DECL_CHAIN(member))
            if (TREE_CODE(member) == FIELD_DECL) {
                members.push_back(field_member(member));
                field_uids.push_back(DECL_UID(member));
            }
        if (TREE_CODE(t) == RECORD_TYPE && TYPE_BINFO(t))
            add_bases(members, TYPE_BINFO(t));
    }
    id first = static_cast<id>(out.members.size());
    for (id i = 0; i < field_uids.size(); i++)
        field_ids[field_uids[i]] = first + i;
    out.types[record].first_member = members.empty() ? 0 : first;
    out.types[record].member_count = static_cast<id>(members.size());
    out.members.insert(out.members.end(), members.begin(), members.end());
}

id exporter::field(tree field)
{
    if (!field_ids.count(DECL_UID(field)) && DECL_CONTEXT(field))
        fill_record(TYPE_MAIN_VARIANT(DECL_CONTEXT(field)));
    // A variant of a record may have copies of the fields.
    if (!field_ids.count(DECL_UID(field)))
        field_ids.emplace(DECL_UID(field), append(out.members, field_member(field)));
    return field_ids[DECL_UID(field)];
}
