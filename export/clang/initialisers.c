/* Initialisers. libclang shows them as written, so designators and elided braces are resolved here, by the
 * rules of C17 6.7.9. */
#include "base/arena.h"
#include "exporter.h"
#include "spelling.h"

/* An object being initialised, either whole by `value` or through its parts. */
struct object {
    uint32_t type, value;
    int64_t first, last; /* its position in its parent: a field's id, or a range of indices */
    int64_t highest;     /* of its parts' positions */
    VEC(struct object *) parts;
};

/* The path from the innermost braces to the current object; each step is at the part that comes next. */
struct step {
    struct object *object;
    int64_t first, last;
};

typedef VEC(struct step) step_vec;

static bool is_record(enum gim_type_kind kind)
{
    return kind == TYPE_STRUCT || kind == TYPE_UNION;
}

static bool is_aggregate(enum gim_type_kind kind)
{
    return is_record(kind) || kind == TYPE_ARRAY || kind == TYPE_VECTOR;
}

static void object_clear(struct object *object)
{
    VEC_EACH (part, &object->parts)
        object_clear(*part);
    vec_free(&object->parts);
    object->value = 0;
}

static int64_t end_of(struct exporter *ex, const struct object *object)
{
    struct gim_type type = type_with_fields(ex, object->type);
    if (is_record(type.kind))
        return type.first_member + type.member_count;
    struct gim_node high = tables_node_at(&ex->out, type.high);
    return high.op == OP_INTEGER ? ex->out.numbers.items[high.ref] + 1 : INT64_MAX;
}

/* Unnamed bit-fields take no part in initialisation. */
static struct step step_from(struct exporter *ex, struct object *object, int64_t position)
{
    if (is_record(type_behind(ex, object->type).kind))
        while (position < end_of(ex, object) && !ex->out.members.items[position].name &&
               ex->out.members.items[position].detail)
            position++;
    return (struct step){object, position, position};
}

static struct step first_step(struct exporter *ex, struct object *object)
{
    return step_from(ex, object, type_with_fields(ex, object->type).first_member);
}

static void advance(struct exporter *ex, struct step *step)
{
    bool is_union = type_behind(ex, step->object->type).kind == TYPE_UNION;
    *step = step_from(ex, step->object, is_union ? end_of(ex, step->object) : step->last + 1);
}

/* The part at exactly this position, unless a later range has overridden some of it. */
static struct object *earlier_part(struct step step)
{
    if (step.first > step.object->highest)
        return NULL;
    for (uint32_t i = step.object->parts.count; i-- > 0;) {
        struct object *part = step.object->parts.items[i];
        if (part->first <= step.last && step.first <= part->last)
            return part->first == step.first && part->last == step.last ? part : NULL;
    }
    return NULL;
}

static struct object *part_at(struct exporter *ex, struct arena *arena, struct step step)
{
    struct object *part = earlier_part(step);
    if (part)
        return part;
    struct gim_type type = type_behind(ex, step.object->type);
    if (type.kind == TYPE_UNION || step.object->value)
        object_clear(step.object);
    part = arena_new(arena, struct object, 1);
    *part =
        (struct object){.type = is_record(type.kind) ? ex->out.members.items[step.first].type : type.target,
                        .first = step.first,
                        .last = step.last};
    step.object->highest = MAX(step.object->highest, step.last);
    vec_push(&step.object->parts, part);
    return part;
}

/* Leaves the objects that are full. NULL if the braces' own object is. */
static struct object *next_part(struct exporter *ex, struct arena *arena, step_vec *path)
{
    while (vec_last(path).first >= end_of(ex, vec_last(path).object)) {
        if (path->count == 1)
            return NULL;
        path->count--;
        advance(ex, &vec_last(path));
    }
    return part_at(ex, arena, vec_last(path));
}

static bool is_designation(CXCursor item)
{
    return item.kind == CXCursor_UnexposedExpr && clang_getCursorType(item).kind == CXType_Void;
}

/* Points the path at what the designators name, and returns the initialiser that follows them. */
static CXCursor follow_designators(struct exporter *ex, struct arena *arena, step_vec *path,
                                   CXCursor designation)
{
    cursor_vec children = cursor_children(designation);
    CXCursor initialiser = vec_pop(&children);
    path->count = 1;
    for (uint32_t i = 0, bracket = 0; i < children.count; i++) {
        if (i > 0)
            vec_push(path, (struct step){.object = part_at(ex, arena, vec_last(path))});
        struct step *step = &vec_last(path);
        if (children.items[i].kind == CXCursor_MemberRef) {
            step->first = step->last = field_export(ex, clang_getCursorReferenced(children.items[i]));
            continue;
        }
        cursor_integer(children.items[i], &step->first);
        step->last = step->first;
        /* `[1 ... 2]` and `[1][2]` have the same children. */
        bool has_rows = type_behind(ex, type_behind(ex, step->object->type).target).kind == TYPE_ARRAY;
        if (i + 1 < children.count && children.items[i + 1].kind != CXCursor_MemberRef &&
            (!has_rows || spelling_is_range(designation, bracket)))
            cursor_integer(children.items[++i], &step->last);
        bracket++;
    }
    vec_free(&children);
    return initialiser;
}

static bool initialises_whole(const struct exporter *ex, uint32_t value, uint32_t type)
{
    struct gim_type whole = type_behind(ex, type);
    if (is_record(whole.kind))
        return type_resolve(ex, value_type(ex, value)) == type_resolve(ex, type);
    if (whole.kind == TYPE_ARRAY) /* by a string */
        return value_kind(ex, value) == TYPE_ARRAY && type_behind(ex, whole.target).kind == TYPE_INTEGER;
    return whole.kind != TYPE_VECTOR || value_kind(ex, value) == TYPE_VECTOR;
}

static void set_whole(struct exporter *ex, struct object *object, uint32_t value)
{
    object_clear(object);
    object->value = value_converted(ex, value, object->type);
}

static void fill(struct exporter *ex, struct arena *arena, struct object *object, CXCursor initialiser);

static void fill_next(struct exporter *ex, struct arena *arena, step_vec *path, CXCursor item)
{
    struct object *part = next_part(ex, arena, path);
    if (part && item.kind == CXCursor_InitListExpr) {
        fill(ex, arena, part, item);
    } else if (part) {
        uint32_t value = lower_value(ex, item);
        while (part && !initialises_whole(ex, value, part->type)) {
            vec_push(path, first_step(ex, part));
            part = next_part(ex, arena, path);
        }
        if (part)
            set_whole(ex, part, value);
    }
    if (part)
        advance(ex, &vec_last(path));
}

static bool is_braced_string(const struct exporter *ex, struct gim_type type, CXCursor item)
{
    return type.kind == TYPE_ARRAY && type_behind(ex, type.target).kind == TYPE_INTEGER &&
           cursor_unwrapped(item).kind == CXCursor_StringLiteral;
}

static void fill(struct exporter *ex, struct arena *arena, struct object *object, CXCursor initialiser)
{
    if (initialiser.kind != CXCursor_InitListExpr) {
        set_whole(ex, object, lower_value(ex, initialiser));
        return;
    }
    nesting_enter(ex, initialiser);
    object_clear(object);
    struct gim_type type = type_behind(ex, object->type);
    cursor_vec items = cursor_children(initialiser);
    if (items.count && (!is_aggregate(type.kind) || is_braced_string(ex, type, items.items[0]))) {
        fill(ex, arena, object, items.items[0]);
    } else {
        step_vec path = {0};
        vec_push(&path, first_step(ex, object));
        VEC_EACH (item, &items)
            fill_next(ex, arena, &path,
                      is_designation(*item) ? follow_designators(ex, arena, &path, *item) : *item);
        vec_free(&path);
    }
    vec_free(&items);
    nesting_leave(ex);
}

static uint32_t object_node(struct exporter *ex, const struct object *object)
{
    enum gim_type_kind kind = type_behind(ex, object->type).kind;
    if (object->value || !is_aggregate(kind))
        return object->value ? object->value : value_small(ex, object->type, 0);
    id_vec elements = {0};
    for (uint32_t i = 0; i < object->parts.count; i++) {
        const struct object *part = object->parts.items[i];
        uint32_t operands[3] = {object_node(ex, part)};
        uint32_t count = 1;
        if (!is_record(kind))
            operands[count++] = tables_integer(&ex->out, ex->difference_type, part->first);
        if (part->last != part->first)
            operands[count++] = tables_integer(&ex->out, ex->difference_type, part->last);
        vec_push(&elements, tables_node(&ex->out, OP_ELEMENT, 0, is_record(kind) ? (uint32_t)part->first : 0,
                                        operands, count));
    }
    node_id node = tables_node(&ex->out, OP_AGGREGATE, object->type, 0, elements.items, elements.count);
    vec_free(&elements);
    return node;
}

uint32_t lower_initialiser(struct exporter *ex, CXCursor initialiser, uint32_t type)
{
    struct arena arena = {0};
    struct object object = {.type = type};
    fill(ex, &arena, &object, initialiser);
    node_id node = object_node(ex, &object);
    object_clear(&object);
    arena_free(&arena);
    return node;
}

uint32_t lower_static_initialiser(struct exporter *ex, CXCursor initialiser, uint32_t type)
{
    bool was_static = ex->is_static;
    ex->is_static = true;
    node_id node = lower_initialiser(ex, initialiser, type);
    ex->is_static = was_static;
    return node;
}

uint32_t lower_compound_literal(struct exporter *ex, CXCursor literal)
{
    uint32_t type = type_export(ex, clang_getCursorType(literal));
    uint32_t value = lower_initialiser(ex, cursor_operands(literal).last, type);
    decl_id decl = decl_unnamed(ex, ex->is_static ? DECL_GLOBAL : DECL_LOCAL, type);
    if (ex->is_static) {
        ex->out.decls.items[decl].value = value;
        decl_add_flags(ex, decl, DECL_IS_DEFINED);
    } else {
        emit_assign(ex, literal, decl_node(ex, decl), value);
    }
    return decl_node(ex, decl);
}
