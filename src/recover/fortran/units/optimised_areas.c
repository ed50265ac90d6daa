/* COMMON blocks and EQUIVALENCE areas in optimised code. Inlining brings the layouts of other routines, and
 * many accesses name only a byte of the area. */
#include "recover/fortran/optimised.h"
#include "recover/fortran/print/specification.h"
#include "recover/fortran/units/heading.h"
#include "recover/fortran/values/raise.h"

#include <string.h>

struct area_member {
    struct variable *area, *variable;
    uint32_t layout, field; /* a record type, and one of its members */
    bool is_chosen;         /* the code uses its layout */
};

/* The routine's own members come first. */
struct areas {
    VEC(struct area_member) members;
    struct map by_field, by_variable, known_areas;
    struct map synonyms, layouts; /* by field: a decl that names it, and its record */
    struct multimap fields;       /* by an area's decl: those that some synonym names */
};

static const struct gim_node *synonym_field(const struct unit *unit, decl_id decl)
{
    const struct gim_node *field = &unit->nodes[unit->decls[decl].value];
    return unit->decls[decl].kind == DECL_SYNONYM && field->op == OP_FIELD &&
                   node_operand(unit, field, 0)->op == OP_DECL
               ? field
               : NULL;
}

static void index_unit(const struct unit *unit, struct areas *areas)
{
    for (uint32_t id = 1; id < unit_count(unit, TABLE_DECLS); id++) {
        const struct gim_node *field = synonym_field(unit, id);
        if (field) {
            map_set(&areas->synonyms, field->ref, id);
            multimap_add(&areas->fields, node_operand(unit, field, 0)->ref, field->ref);
        }
    }
    for (uint32_t id = 1; id < unit_count(unit, TABLE_TYPES); id++) {
        const struct gim_type *type = &unit->types[id];
        for (uint32_t i = 0;
             (type->kind == TYPE_STRUCT || type->kind == TYPE_UNION) && i < type->member_count; i++)
            map_set(&areas->layouts, type->first_member + i, id);
    }
}

static void add_member(struct areas *areas, struct variable *area, struct variable *variable, uint32_t field)
{
    map_set(&areas->by_field, map_pair(area->id, field), areas->members.count);
    map_set(&areas->by_variable, variable->id, areas->members.count);
    vec_push(&areas->members,
             (struct area_member){area, variable, map_get(&areas->layouts, field), field, false});
}

static void add_field(struct fortran *f, struct variable *area, uint32_t field)
{
    const struct unit *unit = f->routine.unit;
    if (!unit->members[field].name || map_get(&f->areas->by_field, map_pair(area->id, field)) != NO_ID)
        return;
    struct variable *variable =
        routine_new_temporary(&f->routine, lift_type(unit, unit->members[field].type));
    uint32_t synonym = map_get(&f->areas->synonyms, field);
    variable->decl = synonym == NO_ID ? 0 : synonym;
    variable->name = unit_string(unit, unit->members[field].name);
    variable->storage = synonym == NO_ID ? STORAGE_LOCAL : area->storage;
    variable->is_temporary = false;
    variable->is_addressed = true;
    add_member(f->areas, area, variable, field);
}

bool fortran_is_area(const struct fortran *f, const struct variable *variable)
{
    const struct unit *unit = f->routine.unit;
    return variable->decl && unit->decls[variable->decl].kind != DECL_SYNONYM &&
           (storage_is_common(unit, variable->decl) || unit->types[variable->type.id].kind == TYPE_UNION);
}

static void add_layouts(struct fortran *f, struct variable *area)
{
    const struct gim_type *type = &f->routine.unit->types[area->type.id];
    if (!map_add(&f->areas->known_areas, area->id))
        return;
    for (uint32_t i = 0; i < type->member_count; i++)
        add_field(f, area, type->first_member + i);
    MULTIMAP_EACH (at, &f->areas->fields, area->decl)
        add_field(f, area, multimap_value(&f->areas->fields, at));
}

static bool is_name_older(struct fortran *f, const struct variable *variable, const char *name)
{
    for (uint32_t id = 0; id < f->routine.variables.count; id++) {
        struct variable *other = f->routine.variables.items[id];
        uint32_t index = map_get(&f->areas->by_variable, id);
        bool counts = index == NO_ID ? !other->is_temporary && !fortran_is_area(f, other)
                                     : f->areas->members.items[index].is_chosen ||
                                           (other->symbol && fortran_symbol(f, other)->is_used);
        if (other != variable && counts && strcmp(fortran_symbol(f, other)->name, name) == 0)
            return true;
    }
    return strcmp(f->name, name) == 0;
}

/* A layout is declared as a whole, so all of its members need names of their own. */
static struct variable *choose(struct fortran *f, const struct area_member *chosen)
{
    if (chosen->is_chosen)
        return chosen->variable;
    VEC_EACH (member, &f->areas->members) {
        if (member->area != chosen->area || member->layout != chosen->layout)
            continue;
        struct fortran_symbol *symbol = fortran_symbol(f, member->variable);
        symbol->name = fortran_legal_name(f, member->variable->name);
        if (is_name_older(f, member->variable, symbol->name))
            symbol->name = fortran_unused_name(f, symbol->name);
        member->is_chosen = true;
    }
    return chosen->variable;
}

static int64_t offset_of(const struct fortran *f, const struct area_member *member)
{
    return f->routine.unit->members[member->field].offset / 8;
}

static bool is_same_element(struct value_type a, struct value_type b)
{
    return (a.kind == b.kind || (value_is_integral(a) && value_is_integral(b))) && a.bytes == b.bytes;
}

static bool is_equivalent(struct fortran *f, const struct area_member *a, const struct area_member *b)
{
    if (a->area != b->area || offset_of(f, a) != offset_of(f, b) ||
        a->variable->type.bytes != b->variable->type.bytes)
        return false;
    const struct fortran_symbol *left = fortran_symbol(f, a->variable),
                                *right = fortran_symbol(f, b->variable);
    return (a == b || a->layout != b->layout) && is_same_element(left->element, right->element) &&
           left->rank == right->rank && storage_element_size(left) == storage_element_size(right);
}

static struct expr *to_member(void *context, struct expr *expr)
{
    struct fortran *f = context;
    uint32_t index = expr->op == OP_DECL ? map_get(&f->areas->by_variable, expr->variable->id) : NO_ID;
    struct expr *whole = expr->op == OP_FIELD ? expr->operands[0] : expr;
    if (whole->op == OP_MEMORY && expr_is_integer(whole->operands[1], 0) &&
        whole->operands[0]->op == OP_ADDRESS)
        whole = whole->operands[0]->operands[0];
    if (expr->op == OP_FIELD && whole->op == OP_DECL && fortran_is_area(f, whole->variable)) {
        add_layouts(f, whole->variable);
        index = map_get(&f->areas->by_field, map_pair(whole->variable->id, (uint32_t)expr->integer));
    }
    if (index == NO_ID)
        return expr;
    const struct area_member *first = f->areas->members.items;
    while (!is_equivalent(f, first, &f->areas->members.items[index]))
        first++;
    struct variable *variable = choose(f, first);
    return variable == expr->variable ? expr : expr_variable(&f->routine, variable);
}

uint32_t fortran_widest_field(const struct unit *unit, struct value_type type)
{
    const struct gim_type *record = &unit->types[type.id];
    uint32_t widest = 0;
    for (uint32_t i = 0; record->kind == TYPE_UNION && i < record->member_count; i++) {
        struct value_type own = lift_type(unit, unit->members[record->first_member + i].type);
        if (own.bytes == type.bytes && own.kind <= VALUE_COMPLEX && (!widest || own.kind != VALUE_LOGICAL))
            widest = record->first_member + i;
    }
    return widest;
}

/* The results of entries with different types are a union, which travels as its widest member. */
static void narrow_union(void *context, struct expr **expr)
{
    struct routine *routine = context;
    uint32_t field = fortran_widest_field(routine->unit, (*expr)->type);
    if (!field || ((*expr)->op != OP_DECL && (*expr)->op != OP_CALL && (*expr)->op != OP_MEMORY))
        return;
    struct value_type type = lift_type(routine->unit, routine->unit->members[field].type);
    if ((*expr)->op == OP_DECL) {
        *expr = EXPR(routine, OP_FIELD, type, *expr);
        (*expr)->integer = field;
    } else {
        *expr = expr_new(routine, (*expr)->op, type, (*expr)->count, (*expr)->operands);
    }
}

void fortran_find_members(struct fortran *f)
{
    struct routine *routine = &f->routine;
    const struct unit *unit = routine->unit;
    f->areas = g_new0(struct areas, 1);
    index_unit(unit, f->areas);
    for (uint32_t id = 0; id < routine->variables.count; id++) {
        struct variable *variable = routine->variables.items[id];
        const struct gim_node *field = synonym_field(unit, variable->decl);
        struct variable *area = field ? lift_variable(routine, node_operand(unit, field, 0)->ref) : NULL;
        if (area && fortran_is_area(f, area))
            add_member(f->areas, area, variable, field->ref);
    }
    VEC_EACH (block, &routine->blocks)
        block_each_expr(routine, *block, narrow_union, routine);
    routine_map(routine, to_member, f);
}

struct variable *fortran_member_at(struct fortran *f, struct variable *block, int64_t likely_offset,
                                   struct value_type wanted, int64_t *member_offset)
{
    if (!fortran_is_area(f, block))
        return NULL;
    add_layouts(f, block);
    bool wants_text = wanted.kind == VALUE_TEXT || is_character_type(f->routine.unit, wanted.id);
    const struct area_member *best = NULL;
    unsigned best_score = 0;
    VEC_EACH (member, &f->areas->members) {
        int64_t within = likely_offset - offset_of(f, member);
        if (member->area != block || within < 0 || within >= member->variable->type.bytes)
            continue;
        const struct fortran_symbol *symbol = fortran_symbol(f, member->variable);
        bool is_text = symbol->element.kind == VALUE_TEXT;
        bool is_aligned = is_text || within % storage_element_size(symbol) == 0;
        bool fits = is_aligned && (wants_text ? is_text : is_same_element(symbol->element, wanted));
        unsigned score = 1 + 8U * fits + 4U * is_aligned + member->is_chosen +
                         2U * (is_aligned && symbol->element.bytes == wanted.bytes && wanted.bytes);
        if (score > best_score) {
            best = member;
            best_score = score;
        }
    }
    if (!best)
        return NULL;
    *member_offset = offset_of(f, best);
    return choose(f, best);
}

struct variable *fortran_area_of(const struct fortran *f, const struct variable *member, int64_t *offset)
{
    uint32_t index = f->areas ? map_get(&f->areas->by_variable, member->id) : NO_ID;
    if (index == NO_ID)
        return NULL;
    *offset = offset_of(f, &f->areas->members.items[index]);
    return f->areas->members.items[index].area;
}

void areas_declare(struct specification *specification)
{
    struct fortran *f = specification->f;
    struct map used = {0};
    VEC_EACH (member, &f->areas->members)
        if (member->variable->symbol && fortran_symbol(f, member->variable)->is_used)
            map_add(&used, map_pair(member->area->id, member->layout));
    VEC_EACH (member, &f->areas->members)
        if (map_get(&used, map_pair(member->area->id, member->layout)) != NO_ID)
            storage_add_member(specification, member->area->decl, member->variable, member->field);
    map_free(&used);
}

void fortran_areas_free(struct fortran *f)
{
    if (!f->areas)
        return;
    vec_free(&f->areas->members);
    map_free(&f->areas->by_field);
    map_free(&f->areas->by_variable);
    map_free(&f->areas->known_areas);
    map_free(&f->areas->synonyms);
    map_free(&f->areas->layouts);
    multimap_free(&f->areas->fields);
    g_free(f->areas);
}
