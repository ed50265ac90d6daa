/* Types, each exported when it is first needed. */
#include "exporter.h"

#include <string.h>

static uint32_t type_add(struct exporter *ex, struct gim_type type)
{
    vec_push(&ex->out.types, type);
    return ex->out.types.count - 1;
}

static uint32_t type_add_once(struct exporter *ex, struct map *known, uint64_t key, struct gim_type type)
{
    uint32_t id = map_get(known, key);
    if (id == NO_ID) {
        id = type_add(ex, type);
        map_set(known, key, id);
    }
    return id;
}

static struct gim_type laid_out(enum gim_type_kind kind, CXType type)
{
    long long size = type.kind == CXType_VariableArray ? -1 : clang_Type_getSizeOf(type);
    long long alignment = size < 0 ? 0 : clang_Type_getAlignOf(type);
    return (struct gim_type){.kind = (uint16_t)kind,
                             .bits = size < 0 ? GIM_UNKNOWN_SIZE : (uint64_t)size * 8,
                             .alignment = (uint16_t)CLAMP(alignment, 0, UINT16_MAX)};
}

uint32_t type_resolve(const struct exporter *ex, uint32_t type)
{
    while (ex->out.types.items[type].kind == TYPE_ALIAS)
        type = ex->out.types.items[type].target;
    return type;
}

struct gim_type type_behind(const struct exporter *ex, uint32_t type)
{
    return ex->out.types.items[type_resolve(ex, type)];
}

static uint32_t alias_of(struct exporter *ex, uint32_t target, uint32_t name, uint16_t qualifiers)
{
    struct gim_type behind = ex->out.types.items[target];
    return type_add_once(ex, name ? &ex->typedefs : &ex->qualified_types,
                         map_pair(target, name ? name : qualifiers),
                         (struct gim_type){.kind = TYPE_ALIAS,
                                           .flags = qualifiers,
                                           .name = name,
                                           .target = target,
                                           .bits = behind.bits,
                                           .alignment = behind.alignment});
}

uint32_t type_pointer_to(struct exporter *ex, uint32_t target)
{
    return type_add_once(ex, &ex->pointer_types, target,
                         (struct gim_type){.kind = TYPE_POINTER,
                                           .flags = TYPE_IS_UNSIGNED,
                                           .target = target,
                                           .bits = ex->pointer_bits,
                                           .precision = (uint16_t)ex->pointer_bits,
                                           .alignment = (uint16_t)(ex->pointer_bits / 8)});
}

static uint32_t integer_named(struct exporter *ex, const char *spelling, uint64_t bits, uint16_t flags)
{
    uint32_t name = tables_string(&ex->out, spelling);
    return type_add_once(ex, &ex->basic_types, name,
                         (struct gim_type){.kind = TYPE_INTEGER,
                                           .flags = flags,
                                           .name = name,
                                           .bits = bits,
                                           .precision = (uint16_t)bits,
                                           .alignment = (uint16_t)(bits / 8)});
}

void types_open(struct exporter *ex, CXTranslationUnit unit)
{
    CXTargetInfo target = clang_getTranslationUnitTargetInfo(unit);
    ex->pointer_bits = (uint64_t)clang_TargetInfo_getPointerWidth(target);
    clang_TargetInfo_dispose(target);
    ex->int_type = integer_named(ex, "int", 32, 0);
    ex->difference_type = integer_named(ex, "long", ex->pointer_bits, 0);
    ex->size_type = integer_named(ex, "unsigned long", ex->pointer_bits, TYPE_IS_UNSIGNED);
    vec_push(&ex->records, (CXType){0});
}

static uint32_t basic_type(struct exporter *ex, enum gim_type_kind kind, CXType type, uint16_t flags)
{
    struct gim_type entry = laid_out(kind, type);
    entry.flags = flags;
    entry.name = string_export(ex, clang_getTypeSpelling(clang_getUnqualifiedType(type)));
    if (kind == TYPE_BOOLEAN)
        entry.precision = 1;
    else if (kind == TYPE_INTEGER || kind == TYPE_REAL)
        entry.precision = (uint16_t)entry.bits;
    return type_add_once(ex, &ex->basic_types, entry.name, entry);
}

uint32_t type_array_like(struct exporter *ex, CXType array, uint32_t element)
{
    bool is_vector = array.kind == CXType_Vector || array.kind == CXType_ExtVector;
    struct gim_type entry = laid_out(is_vector ? TYPE_VECTOR : TYPE_ARRAY, array);
    entry.target = element;
    entry.low = tables_integer(&ex->out, ex->difference_type, 0);
    if (array.kind == CXType_IncompleteArray)
        entry.flags = TYPE_IS_INCOMPLETE;
    else if (array.kind == CXType_VariableArray)
        entry.high = value_opaque(ex, ex->difference_type, "variable length");
    else
        entry.high = tables_integer(&ex->out, ex->difference_type, clang_getNumElements(array) - 1);
    return type_add(ex, entry);
}

/* Only the spelling shows the attribute. At its end, it may instead belong to a returned function pointer. */
static bool is_noreturn(struct exporter *ex, CXType function, uint32_t result)
{
    struct gim_type returned = type_behind(ex, result);
    if (returned.kind == TYPE_POINTER && type_behind(ex, returned.target).kind == TYPE_FUNCTION)
        return false;
    g_autofree char *spelling = string_taken(clang_getTypeSpelling(function));
    return g_str_has_suffix(spelling, "__attribute__((noreturn))");
}

static uint32_t function_type(struct exporter *ex, CXType type)
{
    struct gim_type entry = {.kind = TYPE_FUNCTION,
                             .flags = clang_isFunctionTypeVariadic(type) ? TYPE_IS_VARIADIC : 0,
                             .target = type_export(ex, clang_getResultType(type)),
                             .bits = GIM_UNKNOWN_SIZE,
                             .member_count = (uint32_t)clang_getNumArgTypes(type)};
    /* A parameter's type may add members of its own, and ours must be adjacent. */
    id_vec parameters = {0};
    for (uint32_t i = 0; i < entry.member_count; i++)
        vec_push(&parameters, type_export_decayed(ex, clang_getArgType(type, i)));
    entry.first_member = ex->out.members.count;
    VEC_EACH (parameter, &parameters)
        vec_push(&ex->out.members, (struct gim_member){.kind = MEMBER_PARAMETER, .type = *parameter});
    vec_free(&parameters);
    uint32_t id = type_add(ex, entry);
    if (is_noreturn(ex, type, entry.target))
        map_add(&ex->noreturn_types, id);
    return id;
}

uint32_t type_with_size_parameters(struct exporter *ex, uint32_t function, uint64_t parameters)
{
    struct gim_type entry = type_behind(ex, function);
    uint32_t original = entry.first_member;
    entry.first_member = ex->out.members.count;
    for (uint32_t i = 0; i < entry.member_count; i++, parameters >>= 1) {
        vec_push(&ex->out.members, ex->out.members.items[original + i]);
        vec_last(&ex->out.members).flags = parameters & 1 ? MEMBER_IS_SIZE : 0;
    }
    return type_add(ex, entry);
}

static void add_enumerators(struct exporter *ex, struct gim_type *entry, CXCursor declaration)
{
    struct gim_type integer = type_behind(ex, type_export(ex, clang_getEnumDeclIntegerType(declaration)));
    entry->flags |= integer.flags & TYPE_IS_UNSIGNED;
    entry->precision = integer.precision;
    entry->first_member = ex->out.members.count;
    cursor_vec children = cursor_children(declaration);
    VEC_EACH (child, &children) {
        if (child->kind != CXCursor_EnumConstantDecl)
            continue;
        vec_push(&ex->out.members,
                 (struct gim_member){.kind = MEMBER_ENUMERATOR,
                                     .name = string_export(ex, clang_getCursorSpelling(*child)),
                                     .offset = clang_getEnumConstantDeclValue(*child)});
        entry->member_count++;
    }
    vec_free(&children);
}

/* libclang spells an untagged type as its typedef or as its place, but then has its location at the keyword.
 */
static uint32_t tag_of(struct exporter *ex, CXCursor declaration)
{
    if (clang_equalLocations(clang_getCursorLocation(declaration),
                             clang_getRangeStart(clang_getCursorExtent(declaration))))
        return 0;
    return string_export(ex, clang_getCursorSpelling(declaration));
}

static uint32_t tagged_type(struct exporter *ex, CXType type)
{
    CXCursor declaration = clang_getTypeDeclaration(type);
    uint32_t id = map_get(&ex->tagged_types, cursor_entity(declaration));
    if (id != NO_ID)
        return id;
    enum gim_type_kind record_kind = declaration.kind == CXCursor_UnionDecl ? TYPE_UNION : TYPE_STRUCT;
    struct gim_type entry = laid_out(type.kind == CXType_Enum ? TYPE_ENUM : record_kind, type);
    entry.name = tag_of(ex, declaration);
    if (entry.bits == GIM_UNKNOWN_SIZE) {
        entry.flags = TYPE_IS_INCOMPLETE;
    } else if (entry.kind == TYPE_ENUM) {
        add_enumerators(ex, &entry, declaration);
    } else if (clang_Cursor_hasAttrs(declaration) &&
               !clang_Cursor_isNull(cursor_child_of_kind(declaration, CXCursor_PackedAttr))) {
        entry.flags = TYPE_IS_PACKED;
    }
    id = type_add_once(ex, &ex->tagged_types, cursor_entity(declaration), entry);
    /* Fields wait, so that a chain of records that point to each other causes no recursion. */
    if (entry.kind != TYPE_ENUM && entry.bits != GIM_UNKNOWN_SIZE) {
        map_set(&ex->unfilled_records, id, ex->records.count);
        vec_push(&ex->records, type);
    }
    return id;
}

/* typeof and its like. Of what they stand for, libclang tells only a typedef's name and the canonical type.
 */
static uint32_t unexposed_type(struct exporter *ex, CXType type)
{
    CXType canonical = clang_getCanonicalType(type);
    if (canonical.kind == type.kind)
        return basic_type(ex, TYPE_OPAQUE, canonical, 0);
    uint32_t target = type_export(ex, canonical);
    uint32_t name = string_export(ex, clang_getTypedefName(type));
    return name ? alias_of(ex, target, name, 0) : target;
}

static uint32_t unqualified_type(struct exporter *ex, CXType type)
{
    switch (type.kind) {
    case CXType_Invalid: return 0;
    case CXType_Void: return basic_type(ex, TYPE_VOID, type, 0);
    case CXType_Bool: return basic_type(ex, TYPE_BOOLEAN, type, TYPE_IS_UNSIGNED);
    case CXType_Char_U:
    case CXType_UChar: return basic_type(ex, TYPE_INTEGER, type, TYPE_IS_CHARACTER | TYPE_IS_UNSIGNED);
    case CXType_Char_S:
    case CXType_SChar: return basic_type(ex, TYPE_INTEGER, type, TYPE_IS_CHARACTER);
    case CXType_UShort:
    case CXType_UInt:
    case CXType_ULong:
    case CXType_ULongLong:
    case CXType_UInt128: return basic_type(ex, TYPE_INTEGER, type, TYPE_IS_UNSIGNED);
    case CXType_Short:
    case CXType_Int:
    case CXType_Long:
    case CXType_LongLong:
    case CXType_Int128: return basic_type(ex, TYPE_INTEGER, type, 0);
    case CXType_Half:
    case CXType_Float16:
    case CXType_Float:
    case CXType_Double:
    case CXType_LongDouble:
    case CXType_Float128: return basic_type(ex, TYPE_REAL, type, 0);
    case CXType_NullPtr: return basic_type(ex, TYPE_NULLPTR, type, 0);
    case CXType_Complex: {
        uint32_t part = type_export(ex, clang_getElementType(type));
        uint32_t id = basic_type(ex, TYPE_COMPLEX, type, 0);
        ex->out.types.items[id].target = part;
        return id;
    }
    case CXType_Pointer: return type_pointer_to(ex, type_export(ex, clang_getPointeeType(type)));
    case CXType_ConstantArray:
    case CXType_IncompleteArray:
    case CXType_VariableArray:
    case CXType_Vector:
    case CXType_ExtVector: return type_array_like(ex, type, type_export(ex, clang_getElementType(type)));
    case CXType_FunctionProto:
    case CXType_FunctionNoProto: return function_type(ex, type);
    case CXType_Record:
    case CXType_Enum: return tagged_type(ex, type);
    case CXType_Elaborated: return type_export(ex, clang_Type_getNamedType(type));
    case CXType_Atomic:
        return alias_of(ex, type_export(ex, clang_Type_getValueType(type)), 0, TYPE_IS_ATOMIC);
    case CXType_Typedef: {
        CXCursor declaration = clang_getTypeDeclaration(type);
        nesting_enter(ex, declaration);
        uint32_t target = type_export(ex, clang_getTypedefDeclUnderlyingType(declaration));
        nesting_leave(ex);
        return alias_of(ex, target, string_export(ex, clang_getCursorSpelling(declaration)), 0);
    }
    default: return unexposed_type(ex, type);
    }
}

uint32_t type_export(struct exporter *ex, CXType type)
{
    /* There is no hash of types; this is the word that clang_equalTypes compares. */
    uint64_t key = (uintptr_t)type.data[0];
    uint32_t id = map_get(&ex->types, key);
    if (id != NO_ID)
        return id;
    id = unqualified_type(ex, type);
    int qualifiers = (clang_isConstQualifiedType(type) ? TYPE_IS_CONST : 0) |
                     (clang_isVolatileQualifiedType(type) ? TYPE_IS_VOLATILE : 0) |
                     (clang_isRestrictQualifiedType(type) ? TYPE_IS_RESTRICT : 0);
    if (qualifiers)
        id = alias_of(ex, id, 0, (uint16_t)qualifiers);
    map_set(&ex->types, key, id);
    return id;
}

uint32_t type_export_decayed(struct exporter *ex, CXType type)
{
    uint32_t id = type_export(ex, type);
    struct gim_type behind = type_behind(ex, id);
    if (behind.kind == TYPE_ARRAY)
        return type_pointer_to(ex, behind.target);
    return behind.kind == TYPE_FUNCTION ? type_pointer_to(ex, id) : id;
}

static enum CXVisitorResult add_field(CXCursor field, CXClientData data)
{
    cursor_vec *fields = data;
    vec_push(fields, field);
    return CXVisit_Continue;
}

/* libclang spells an anonymous member as a description of its type. */
static uint32_t field_name(struct exporter *ex, CXCursor field)
{
    g_autofree char *name = string_taken(clang_getCursorSpelling(field));
    return strchr(name, '(') ? 0 : tables_string(&ex->out, name);
}

static void fill_record(struct exporter *ex, uint32_t id, CXType record)
{
    cursor_vec fields = {0};
    clang_Type_visitFields(record, add_field, &fields);
    /* A field's type may add members of its own, and ours must be adjacent. */
    VEC_EACH (field, &fields)
        type_export(ex, clang_getCursorType(*field));
    ex->out.types.items[id].first_member = ex->out.members.count;
    VEC_EACH (field, &fields) {
        int width = clang_getFieldDeclBitWidth(*field);
        if (width == 0)
            continue;
        map_set(&ex->fields, cursor_entity(*field), ex->out.members.count);
        vec_push(&ex->out.members, (struct gim_member){.kind = MEMBER_FIELD,
                                                       .flags = MEMBER_IS_PUBLIC,
                                                       .name = field_name(ex, *field),
                                                       .type = type_export(ex, clang_getCursorType(*field)),
                                                       .detail = (uint32_t)MAX(width, 0),
                                                       .offset = clang_Cursor_getOffsetOfField(*field)});
        ex->out.types.items[id].member_count++;
    }
    vec_free(&fields);
}

struct gim_type type_with_fields(struct exporter *ex, uint32_t type)
{
    uint32_t id = type_resolve(ex, type);
    uint32_t index = map_get(&ex->unfilled_records, id);
    if (index != NO_ID && index != 0) {
        map_set(&ex->unfilled_records, id, 0);
        fill_record(ex, id, ex->records.items[index]);
    }
    return ex->out.types.items[id];
}

uint32_t field_export(struct exporter *ex, CXCursor field)
{
    uint64_t entity = cursor_entity(field);
    if (map_get(&ex->fields, entity) == NO_ID)
        type_with_fields(ex, type_export(ex, clang_getCursorType(clang_getCursorSemanticParent(field))));
    member_id member = map_get(&ex->fields, entity);
    return member == NO_ID ? 0 : member;
}

uint32_t field_towards(struct exporter *ex, uint32_t record, uint32_t field)
{
    struct gim_type type = type_with_fields(ex, record);
    if (type.kind != TYPE_STRUCT && type.kind != TYPE_UNION)
        return 0;
    uint32_t end = type.first_member + type.member_count;
    if (field >= type.first_member && field < end)
        return field;
    for (member_id member = type.first_member; member < end; member++)
        if (!ex->out.members.items[member].name &&
            field_towards(ex, ex->out.members.items[member].type, field))
            return member;
    return 0;
}

void types_finish(struct exporter *ex)
{
    for (uint32_t id = 1; id < ex->out.types.count; id++)
        type_with_fields(ex, id);
}
