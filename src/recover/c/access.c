/* Storage and addresses. A byte offset becomes subscripts and members where the declared types have an object
 * of the right type there. Elsewhere it stays an offset, under a cast. */
#include "recover/c/offsets.h"

#include <string.h>

enum { MOST_STEPS = 16, ACCESS_QUALIFIERS = TYPE_IS_CONST | TYPE_IS_VOLATILE };

static uint32_t type_of(struct c_function *f, const struct expr *expr)
{
    return c_type_id(f->types, expr->type);
}

static uint32_t target_of(struct c_function *f, uint32_t type)
{
    return c_fixed_element(f->types, c_resolved(f->types, type)->target);
}

static uint32_t part_type(struct c_function *f, uint32_t whole, uint32_t part)
{
    return c_qualified(f->types, part, c_qualifiers(f->types, whole) & ACCESS_QUALIFIERS);
}

static struct c_value dereference(struct c_function *f, struct c_value pointer)
{
    struct c_value object = c_prefix(f, "*", pointer, target_of(f, pointer.type));
    object.pointer = arena_copy(&f->routine.arena, &pointer, sizeof pointer);
    return object;
}

static struct c_value subscript(struct c_function *f, struct c_value base, struct c_value index)
{
    uint32_t element = target_of(f, base.type);
    c_complete(f->c, element);
    return c_text(c_printf(f, "%s[%s]", c_operand(f, base, C_PRIMARY), index.text), C_PRIMARY,
                  c_is_array(f->types, base.type) ? part_type(f, base.type, element) : element);
}

static struct c_value member_of(struct c_function *f, struct c_value record, const struct gim_member *member)
{
    /* An anonymous member is passed over: its own members are the record's. */
    if (!record.is_anonymous)
        c_complete(f->c, record.type);
    record.type = part_type(f, record.type, c_unqualified(f->types, member->type, TYPE_IS_CONST));
    record.is_anonymous = true;
    if (!member->name)
        return record;
    const char *name = c_legal_name(&f->routine.arena, unit_string(f->c->unit, member->name), "");
    return c_text(c_printf(f, "%s%s%s", c_operand(f, record.pointer ? *record.pointer : record, C_PRIMARY),
                           record.pointer ? "->" : ".", name),
                  C_PRIMARY, record.type);
}

struct c_value c_address_of(struct c_function *f, struct c_value object, uint32_t pointee)
{
    if (object.pointer &&
        !(c_is_array(f->types, object.type) && !c_compatible(f->types, object.type, pointee)))
        return *object.pointer;
    bool is_function = c_resolved(f->types, object.type)->kind == TYPE_FUNCTION;
    if (is_function)
        return c_text(object.text, object.precedence, c_pointer_to(f->types, object.type));
    if (c_is_array(f->types, object.type) && !c_compatible(f->types, object.type, pointee))
        return c_text(object.text, object.precedence,
                      c_pointer_to(f->types, part_type(f, object.type, target_of(f, object.type))));
    return c_prefix(f, "&", object, c_pointer_to(f->types, object.type));
}

struct c_value c_pointer_as(struct c_function *f, struct c_value pointer, uint32_t type)
{
    uint32_t from = target_of(f, pointer.type), to = target_of(f, type);
    unsigned kinds[] = {c_resolved(f->types, from)->kind, c_resolved(f->types, to)->kind};
    bool is_generic = (kinds[0] == TYPE_VOID && kinds[1] != TYPE_FUNCTION) ||
                      (kinds[1] == TYPE_VOID && kinds[0] != TYPE_FUNCTION);
    bool keeps_qualifiers = !(c_qualifiers(f->types, from) & ~c_qualifiers(f->types, to) & ACCESS_QUALIFIERS);
    bool is_implicit = (is_generic || c_compatible(f->types, from, to)) && keeps_qualifiers;
    return is_implicit || strcmp(pointer.text, "NULL") == 0 ? pointer : c_cast(f, type, pointer);
}

/* The members and elements that lead to an object. */
struct member_path {
    struct {
        const struct gim_member *member;
        int64_t index;
    } steps[MOST_STEPS];
    uint32_t count;
    uint32_t wanted;
    bool is_address;
};

static bool find_path(struct c_function *f, uint32_t type, int64_t offset, struct member_path *path)
{
    if (offset == 0 && (path->is_address ? c_compatible : c_alike)(f->types, type, path->wanted))
        return !path->count || !path->steps[path->count - 1].member ||
               path->steps[path->count - 1].member->name;
    const struct gim_type *entry = c_resolved(f->types, type);
    uint32_t depth = path->count;
    if (depth == MOST_STEPS || offset < 0)
        return false;
    int64_t element = c_is_array(f->types, type) ? c_size(f->types, entry->target) : 0;
    if (element && (offset < c_size(f->types, type) || c_length(f->types, type) < 0)) {
        path->steps[path->count].member = NULL;
        path->steps[path->count++].index = offset / element;
        if (find_path(f, entry->target, offset % element, path))
            return true;
    }
    for (uint32_t i = 0; c_is_record(f->types, type) && i < entry->member_count; i++) {
        const struct gim_member *member = &f->c->unit->members[entry->first_member + i];
        int64_t inside = offset - member->offset / 8;
        if (member->detail || member->offset < 0 || inside < 0 || inside >= c_size(f->types, member->type))
            continue;
        path->count = depth;
        path->steps[path->count++].member = member;
        if (find_path(f, member->type, inside, path))
            return true;
    }
    path->count = depth;
    return false;
}

static struct c_value follow_path(struct c_function *f, struct c_value object, const struct member_path *path)
{
    for (uint32_t i = 0; i < path->count; i++)
        object = path->steps[i].member
                     ? member_of(f, object, path->steps[i].member)
                     : subscript(f, object, c_number(f, path->steps[i].index, false, false));
    return object;
}

/* An address, taken apart. */
struct object_part {
    struct c_value pointer; /* the base */
    struct c_value object;  /* what the base is the address of, if that is how it is written */
    struct c_offset offset;
    bool is_declared; /* the object is a variable or a part of one, so its type is certain */
};

static struct c_value plain_pointer(struct c_function *f, const struct expr *expr)
{
    if (expr->op == EXPR_LABEL)
        return c_text(c_printf(f, "&&%s", c_label_name(f, (uint32_t)expr->integer, "label")), C_UNARY,
                      c_pointer_to(f->types, f->types->void_type));
    if (expr->op == EXPR_BOXED) {
        uint32_t type = type_of(f, expr->operands[0]);
        return c_text(
            c_printf(f, "&(%s){%s}", c_declaration(f->c, type, ""), c_loose(f, expr->operands[0]).text),
            C_UNARY, c_pointer_to(f->types, type));
    }
    struct c_value value = c_exact(f, expr);
    return c_is_pointer(f->types, value.type) ? value
                                              : c_cast(f, c_pointer_to(f->types, f->types->void_type), value);
}

static struct c_value object_at(struct c_function *f, const struct expr *expr, bool is_written);

static void locate_object(struct c_function *f, const struct expr *object, struct object_part *lvalue);

/* Arithmetic on a null pointer is undefined, but the optimiser uses one as the base of an integer address. */
static struct c_value absolute_address(struct c_function *f, const struct c_offset *offset, int64_t base)
{
    struct c_value sum = c_offset_index(f, offset, 1, (int64_t)((uint64_t)offset->constant + (uint64_t)base));
    return c_cast(f, c_pointer_to(f->types, f->types->char_type), sum);
}

static void locate(struct c_function *f, const struct expr *pointer, struct object_part *lvalue)
{
    const struct expr *base = c_offset_split(f, pointer, &lvalue->offset);
    if (base->op == OP_ADDRESS)
        locate_object(f, base->operands[0], lvalue);
    else if (base->op == OP_INTEGER && (lvalue->offset.count || lvalue->offset.constant))
        *lvalue = (struct object_part){.pointer = absolute_address(f, &lvalue->offset, base->integer)};
    else
        lvalue->pointer = plain_pointer(f, base);
}

static bool is_flattened(struct c_function *f, const struct expr *expr)
{
    return expr->op == OP_INDEX && c_is_variable_array(f->types, type_of(f, expr->operands[0]));
}

static void locate_object(struct c_function *f, const struct expr *object, struct object_part *lvalue)
{
    if (object->op == OP_MEMORY) {
        locate(f, object->operands[0], lvalue);
        c_offset_add(f, &lvalue->offset, object->operands[1], 1);
        if (object->count > 2 && object->operands[2])
            c_offset_add(f, &lvalue->offset, object->operands[2],
                         object->count > 3 && object->operands[3] ? object->operands[3]->integer : 1);
    } else if (is_flattened(f, object)) {
        locate_object(f, object->operands[0], lvalue);
        int64_t size = c_size(f->types, type_of(f, object));
        if (!size)
            c_refuse(f, "an array whose elements have no known size");
        c_offset_add(f, &lvalue->offset, object->operands[1], size);
    } else if (object->op == OP_VIEW ||
               (object->op == OP_FIELD && !f->c->unit->members[object->integer].name)) {
        locate_object(f, object->operands[0], lvalue);
        lvalue->offset.constant +=
            object->op == OP_FIELD ? f->c->unit->members[object->integer].offset / 8 : 0;
    } else {
        lvalue->object = object_at(f, object, false);
        lvalue->pointer = c_address_of(f, lvalue->object, 0);
        while (object->op == OP_FIELD || object->op == OP_INDEX)
            object = object->operands[0];
        lvalue->is_declared = object->op == OP_DECL;
    }
}

static int64_t floor_divide(int64_t value, int64_t size)
{
    return value / size - (value % size < 0);
}

/* The object at the lvalue, by the declared types; no text if they have none. */
static struct c_value resolve(struct c_function *f, const struct object_part *lvalue,
                              struct member_path *path)
{
    const struct c_offset *offset = &lvalue->offset;
    if (lvalue->object.text && !offset->count && find_path(f, lvalue->object.type, offset->constant, path))
        return follow_path(f, lvalue->object, path);
    uint32_t pointee = target_of(f, lvalue->pointer.type);
    int64_t size = c_size(f->types, pointee), index = size ? floor_divide(offset->constant, size) : 0;
    bool is_moved = offset->count || index;
    /* Past a record there may be its flexible member, or a larger record that starts with it. */
    bool may_step =
        size && c_offset_is_multiple(offset, size) &&
        (!lvalue->object.text || c_is_array(f->types, lvalue->object.type)) &&
        (!c_is_record(f->types, pointee) || offset->count || c_compatible(f->types, pointee, path->wanted));
    if ((is_moved && !may_step) || !find_path(f, pointee, offset->constant - index * size, path))
        return (struct c_value){0};
    return follow_path(f,
                       is_moved ? subscript(f, lvalue->pointer, c_offset_index(f, offset, size, index))
                                : dereference(f, lvalue->pointer),
                       path);
}

static struct c_value advance(struct c_function *f, struct c_value pointer, struct c_offset offset,
                              int64_t size)
{
    if (!offset.count && !offset.constant)
        return pointer;
    c_complete(f->c, target_of(f, pointer.type));
    bool is_back = offset.constant <= 0 && offset.constant != INT64_MIN && offset.count <= 1 &&
                   (!offset.count || (offset.terms[0].factor < 0 && offset.terms[0].factor != INT64_MIN));
    if (is_back) {
        offset.constant = -offset.constant;
        offset.terms[0].factor = -offset.terms[0].factor;
    }
    return c_binary(f, pointer, is_back ? "-" : "+", c_offset_index(f, &offset, size, offset.constant / size),
                    pointer.type);
}

static bool steps_by(const struct object_part *lvalue, int64_t size)
{
    return size && c_offset_is_multiple(&lvalue->offset, size) && lvalue->offset.constant % size == 0;
}

/* The address, as a pointer of whatever type takes the least to write. */
static struct c_value raw_address(struct c_function *f, const struct object_part *lvalue)
{
    int64_t size = c_size(f->types, target_of(f, lvalue->pointer.type));
    if (!lvalue->offset.count && !lvalue->offset.constant)
        return lvalue->pointer;
    if (steps_by(lvalue, size))
        return advance(f, lvalue->pointer, lvalue->offset, size);
    return advance(f, c_cast(f, c_pointer_to(f->types, f->types->char_type), lvalue->pointer), lvalue->offset,
                   1);
}

static struct c_value with_qualifiers(struct c_function *f, struct c_value object, bool is_written,
                                      bool is_volatile)
{
    unsigned has = c_qualifiers(f->types, object.type);
    if (!(is_written && (has & TYPE_IS_CONST)) && (!is_volatile || (has & TYPE_IS_VOLATILE)))
        return object;
    uint32_t type = c_qualified(f->types, c_unqualified(f->types, object.type, TYPE_IS_CONST),
                                is_volatile ? TYPE_IS_VOLATILE : 0);
    return dereference(f, c_cast(f, c_pointer_to(f->types, type), c_address_of(f, object, object.type)));
}

static struct c_value access_lvalue(struct c_function *f, const struct object_part *lvalue, uint32_t type,
                                    bool is_untyped)
{
    bool is_bytes = c_is_integer(f->types, type) && c_size(f->types, type) == 1;
    struct member_path path = {.wanted = type};
    struct c_value object =
        is_untyped && !is_bytes && !lvalue->is_declared ? (struct c_value){0} : resolve(f, lvalue, &path);
    if (object.text)
        return object;
    /* The optimiser's accesses, and one to a variable of another type, have no type that C could rely on. */
    bool is_scalar = !c_is_record(f->types, type) && !c_is_array(f->types, type);
    if (!is_bytes && c_size(f->types, type) &&
        (is_untyped || (is_scalar && (f->c->is_optimised || lvalue->is_declared))))
        type = c_untyped(f->types, type);
    uint32_t pointer = c_pointer_to(f->types, type);
    int64_t size = c_size(f->types, type);
    if (lvalue->offset.count && steps_by(lvalue, size))
        return subscript(f, c_cast(f, pointer, lvalue->pointer),
                         c_offset_index(f, &lvalue->offset, size, lvalue->offset.constant / size));
    return dereference(f, c_cast(f, pointer, raw_address(f, lvalue)));
}

static bool is_in_memory(const struct expr *expr)
{
    while (expr->op != OP_MEMORY && expr->op < GIM_OP_COUNT && op_table[expr->op].role == ROLE_STORAGE)
        expr = expr->operands[0];
    return expr->op == OP_MEMORY || expr->op == OP_DECL || expr->op == OP_STRING;
}

static bool is_scalar(const struct expr *expr)
{
    return expr->type.kind != VALUE_OTHER;
}

static struct c_value reinterpreted(struct c_function *f, struct c_value value, uint32_t from, uint32_t to)
{
    bool are_words = (c_is_integer(f->types, from) || c_is_pointer(f->types, from)) &&
                     (c_is_integer(f->types, to) || c_is_pointer(f->types, to));
    if (are_words)
        return c_cast(f, to, value);
    return c_text(c_printf(f, "(union { %s; %s; }){%s}.to", c_object_declaration(f->c, from, "from"),
                           c_object_declaration(f->c, to, "to"), c_operand(f, value, C_ASSIGNMENT)),
                  C_PRIMARY, to);
}

static struct c_value bits_of(struct c_function *f, const struct expr *expr, bool is_written)
{
    const struct expr *whole = expr->operands[0];
    uint32_t type = type_of(f, expr);
    int64_t width = expr->operands[1]->integer, start = expr->operands[2]->integer;
    bool is_in_word = value_is_integral(whole->type) && !is_written && start >= 0;
    if (!is_in_word && is_in_memory(whole) && start % 8 == 0 && width == 8 * c_size(f->types, type)) {
        struct object_part lvalue = {.offset.constant = start / 8};
        locate_object(f, whole, &lvalue);
        return access_lvalue(f, &lvalue, type, !lvalue.is_declared);
    }
    if (is_written || start < 0 || width <= 0 ||
        (!is_in_word && (!is_in_memory(whole) || start % 8 + width > 64)))
        return c_refuse(f, "an access to bits that are no member");
    struct c_value word = {0};
    if (is_in_word) {
        word = c_typed(f, whole);
    } else {
        /* Byte by byte, since a whole word might reach past the object. */
        for (int64_t at = start / 8; 8 * at < start + width; at++) {
            struct object_part lvalue = {.offset.constant = at};
            locate_object(f, whole, &lvalue);
            struct c_value byte =
                c_cast(f, f->types->size_type, access_lvalue(f, &lvalue, f->types->integers[0][1], false));
            word = !word.text ? byte
                              : c_binary(f, word, "|",
                                         c_binary(f, byte, "<<",
                                                  c_number(f, 8 * (at - start / 8), false, false), byte.type),
                                         byte.type);
        }
        start %= 8;
    }
    word = start ? c_binary(f, word, ">>", c_number(f, start, false, false), c_promoted(f->types, word.type))
                 : word;
    return c_is_integer(f->types, type)
               ? c_wrapped(f, word, type)
               : reinterpreted(f, word, c_integer_type(f->types, (unsigned)width, true), type);
}

static struct c_value variable(struct c_function *f, const struct variable *variable)
{
    const struct c_local *local = variable->symbol;
    if (local)
        return c_text(local->name, C_PRIMARY, local->type);
    decl_id decl = f->c->symbols[variable->decl].chosen;
    if (!f->c->symbols[decl].name)
        return c_refuse(f, "a use of an enclosing function's variable");
    return c_text(c_use_symbol(f->c, decl), C_PRIMARY, f->c->unit->decls[decl].type);
}

static struct c_value string(struct c_function *f, const struct expr *expr)
{
    uint32_t type = c_unqualified(f->types, type_of(f, expr), TYPE_IS_CONST);
    int64_t width = CLAMP(c_size(f->types, target_of(f, type)), 1, 4), length = expr->integer;
    bool is_terminated = length >= width && memcmp(expr->text + length - width, "\0\0\0", (size_t)width) == 0;
    struct c_value text = c_text(c_string(f, expr, is_terminated ? length - width : length), C_PRIMARY, type);
    if (width > 1 || c_compatible(f->types, target_of(f, type), f->types->char_type))
        return text;
    return dereference(f, c_cast(f, c_pointer_to(f->types, type), text));
}

static struct c_value object_at(struct c_function *f, const struct expr *expr, bool is_written)
{
    uint32_t type = type_of(f, expr);
    const struct expr *inner = expr->count ? expr->operands[0] : NULL;
    if (expr->op == OP_VIEW && !is_written && is_scalar(inner))
        return reinterpreted(f, c_converted(f, inner, type_of(f, inner)), type_of(f, inner), type);
    if (expr->op == OP_VIEW && !is_in_memory(inner))
        return reinterpreted(f,
                             c_text(inner->op == OP_AGGREGATE ? c_initialiser(f, inner, type_of(f, inner))
                                                              : c_loose(f, inner).text,
                                    C_PRIMARY, type_of(f, inner)),
                             type_of(f, inner), type);
    if (expr->op == OP_MEMORY || expr->op == OP_VIEW || is_flattened(f, expr)) {
        struct object_part lvalue = {0};
        locate_object(f, expr, &lvalue);
        bool is_untyped = expr->op == OP_VIEW || (expr->flags & NODE_IS_UNTYPED);
        return with_qualifiers(f, access_lvalue(f, &lvalue, type, is_untyped), is_written,
                               expr->flags & NODE_IS_VOLATILE);
    }
    switch (expr->op) {
    case OP_DECL: return variable(f, expr->variable);
    case OP_STRING: return string(f, expr);
    case OP_BITS: return bits_of(f, expr, is_written);
    case OP_FIELD: return member_of(f, object_at(f, inner, is_written), &f->c->unit->members[expr->integer]);
    case OP_INDEX: {
        struct c_value array = object_at(f, inner, is_written);
        return subscript(f, array, c_exact(f, expr->operands[1]));
    }
    case OP_REAL_PART:
    case OP_IMAG_PART:
        return c_prefix(f, expr->op == OP_REAL_PART ? "__real__ " : "__imag__ ",
                        object_at(f, inner, is_written), type);
    default: return c_exact(f, expr);
    }
}

struct c_value c_storage(struct c_function *f, const struct expr *expr, bool is_written)
{
    if (expr->op == OP_FIELD && !f->c->unit->members[expr->integer].name) {
        struct object_part lvalue = {0};
        locate_object(f, expr, &lvalue);
        return dereference(f, c_cast(f, c_pointer_to(f->types, type_of(f, expr)), raw_address(f, &lvalue)));
    }
    struct c_value object = object_at(f, expr, is_written);
    if (!c_is_array(f->types, object.type))
        c_complete(f->c, object.type);
    return object;
}

struct c_value c_pointer(struct c_function *f, const struct expr *expr, uint32_t pointee)
{
    struct object_part lvalue = {0};
    locate(f, expr, &lvalue);
    bool is_moved = lvalue.offset.count || lvalue.offset.constant;
    if (!is_moved && lvalue.object.text && c_compatible(f->types, lvalue.object.type, pointee))
        return c_address_of(f, lvalue.object, pointee);
    uint32_t own = target_of(f, lvalue.pointer.type);
    pointee = c_fixed_element(f->types, pointee ? pointee : is_moved ? target_of(f, type_of(f, expr)) : 0);
    /* A pointer to a member is no way to reach the bytes around it. */
    bool wants_member = c_size(f->types, pointee) > 1 && !c_compatible(f->types, own, pointee) &&
                        (is_moved || lvalue.object.text);
    struct c_value object =
        wants_member ? resolve(f, &lvalue, &(struct member_path){.wanted = pointee, .is_address = true})
                     : (struct c_value){0};
    if (object.text)
        return c_address_of(f, object, pointee);
    if (is_moved && !steps_by(&lvalue, c_size(f->types, own)) && steps_by(&lvalue, c_size(f->types, pointee)))
        lvalue.pointer = c_cast(f, c_pointer_to(f->types, pointee), lvalue.pointer);
    return raw_address(f, &lvalue);
}
