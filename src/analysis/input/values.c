/* What an expression, a branch and a statement's running depend on. */
#include "analysis/access.h"
#include "analysis/input/network.h"

depth_mask depths_shifted(depth_mask depths, int levels)
{
    const depth_mask deepest = 1U << DEEPEST;
    for (; levels > 0; levels--)
        depths = (depths << 1 & ALL_DEPTHS) | (depths & deepest);
    for (; levels < 0; levels++)
        depths = depths >> 1 | (depths & deepest);
    return depths;
}

void doubt_at(struct asking asking, uint32_t position)
{
    network_decide(asking.analysis, asking.user,
                   (struct input_origin){ORIGIN_UNKNOWN, asking.body->definition,
                                         body_statement(asking.body, position)->location, NO_ID},
                   EVIDENCE_DOUBT);
}

bool is_outside_global(const struct input_analysis *analysis, unit_id unit, decl_id global)
{
    const struct program *program = analysis->reach->targets.program;
    const struct unit *source = &program->linkage->units[unit];
    const struct gim_decl *decl = &source->decls[global];
    if (decl->owner || (decl->flags & (DECL_IS_ARTIFICIAL | DECL_IS_READONLY)) ||
        (type_qualifiers(source, decl->type) & TYPE_IS_CONST))
        return false;
    definition_id definition = program_definition(program, linkage_symbol(program->linkage, unit, global));
    if (definition == NO_ID)
        return !function_has_role(analysis->bodies.callees.library, source, global, ROLE_BRINGS_NO_DATA);
    return (program->members[program->linkage->definitions.items[definition].unit] == MEMBER_EXPORTING &&
            (definition_decl(program->linkage, definition)->flags &
             (DECL_IS_PUBLIC | DECL_IS_HIDDEN | DECL_IS_PRIVATE | DECL_IS_SHARED)) == DECL_IS_PUBLIC);
}

static void depend_on_global(struct asking asking, const struct data_variable *variable, depth_mask depths)
{
    const struct data_body *body = asking.body;
    unsigned flags = body->unit->decls[variable->decl].flags;
    /* Such as a vtable. */
    if ((flags & DECL_IS_ARTIFICIAL) && (flags & (DECL_IS_READONLY | DECL_IS_HIDDEN)))
        return;
    if (is_outside_global(asking.analysis, body->unit_index, variable->decl)) {
        location_id location = body_statement(body, variable->last_mention)->location;
        network_decide(asking.analysis, asking.user,
                       (struct input_origin){ORIGIN_GLOBAL, body->definition, location, variable->global},
                       EVIDENCE_SURE);
        return;
    }
    DEPTH_EACH (depth, depths)
        network_depend(asking.analysis, asking.user,
                       (struct question){ASK_ANYWHERE, .depth = depth, .a = variable->global, .b = NO_ID},
                       BIND_SAME);
}

void depend_on_storage(struct asking asking, struct cell_path storage, depth_mask depths, uint32_t time)
{
    if (storage.variable == NO_ID)
        return;
    const struct data_variable *variable = &asking.body->variables.items[storage.variable];
    depths = depths_shifted(depths, storage.level);
    if (storage.field == NO_ID && variable->global != NO_ID) {
        depend_on_global(asking, variable, depths);
        return;
    }
    DEPTH_EACH (depth, depths)
        network_depend(
            asking.analysis, asking.user,
            cell_question(asking.body, storage, (struct question){.view = VIEW_VALUE, .depth = depth}, time),
            BIND_SAME);
}

void depend_on_address(struct asking asking, const struct gim_node *lvalue, uint32_t time)
{
    const struct unit *unit = asking.body->unit;
    const struct gim_node *meaning = synonym_meaning(unit, lvalue);
    if (meaning)
        depend_on_address(asking, meaning, time);
    for (uint32_t i = 0; op_table[lvalue->op].role == ROLE_STORAGE && i < lvalue->operand_count; i++)
        if (i == 0 && lvalue->op != OP_MEMORY)
            depend_on_address(asking, node_operand(unit, lvalue, 0), time);
        else
            depend_on_value(asking, node_operand(unit, lvalue, i), 1, time);
}

void depend_on_fields(struct asking asking, variable_id holder, type_id class, uint32_t time,
                      unsigned nesting)
{
    const struct data_body *body = asking.body;
    const struct gim_type *type = type_resolved(body->unit, class);
    if ((type->kind != TYPE_STRUCT && type->kind != TYPE_UNION) || holder == NO_ID ||
        !budget_allows(asking.analysis->monitor, BUDGET_OBJECT_DEPTH, nesting, body->definition))
        return;
    for (member_id member = type->first_member; member < type->first_member + type->member_count; member++) {
        if (body->unit->members[member].kind != MEMBER_FIELD)
            continue;
        field_id field = field_of(&body->bodies->fields, body->unit_index, class, member);
        if (field != NO_ID)
            depend_on_storage(asking, (struct cell_path){holder, field, 0}, OBJECT_SHAPE, time);
        depend_on_fields(asking, holder, body->unit->members[member].type, time, nesting + 1);
    }
}

/* A store to a whole object, such as a read from a file, is one to each of its fields. */
static void depend_on_enclosing(struct asking asking, const struct gim_node *lvalue, uint32_t time)
{
    const struct data_body *body = asking.body;
    for (; op_table[lvalue->op].role == ROLE_STORAGE && lvalue->op != OP_MEMORY;
         lvalue = node_operand(body->unit, lvalue, 0)) {
        const struct gim_node *whole = node_operand(body->unit, lvalue, 0);
        if (lvalue->op == OP_FIELD &&
            field_of(&body->bodies->fields, body->unit_index, whole->type, lvalue->ref) != NO_ID)
            depend_on_storage(asking, storage_of(body, whole), 1, time);
    }
}

void depend_on_value(struct asking asking, const struct gim_node *value, depth_mask depths, uint32_t time)
{
    const struct unit *unit = asking.body->unit;
    const struct gim_node *first = node_operand(unit, value, 0);
    if (!depths)
        return;
    depth_mask deepest =
        1U << type_depth(&asking.body->bodies->fields, asking.body->unit_index, value->type, DEEPEST);
    depths = depths < deepest ? depths : (depths & (deepest - 1)) | deepest;
    if (value->op == OP_DECL || op_table[value->op].role == ROLE_STORAGE) {
        depend_on_storage(asking, storage_of(asking.body, value), depths, time);
        depend_on_enclosing(asking, value, time);
        /* Such as a test of a bit-field, which reads the word around it. */
        if (value->op != OP_DECL && value->op != OP_FIELD && value->op != OP_INDEX &&
            !type_is_aggregate(unit, value->type))
            depend_on_fields(asking, storage_of(asking.body, value).variable,
                             value->op == OP_MEMORY ? type_pointee(unit, first->type) : first->type, time, 0);
        depend_on_address(asking, value, time);
    } else if (value->op == OP_ADDRESS) {
        depend_on_value(asking, first, depths_shifted(depths, -1), time);
        depend_on_address(asking, first, time);
    } else if (value->op == OP_OPAQUE) {
        network_decide(asking.analysis, asking.user,
                       (struct input_origin){ORIGIN_UNKNOWN, asking.body->definition, value->location, NO_ID},
                       EVIDENCE_DOUBT);
    } else if (value->op == OP_VIRTUAL) {
        depend_on_value(asking, node_operand(unit, value, 1), 1, time);
    } else {
        /* A comparison or a difference of pointers does not look at what they point to. */
        bool is_pointer =
            type_pointee(unit, value->type) || value->op == OP_AGGREGATE || value->op == OP_ELEMENT;
        for (uint32_t i = 0; i < value->operand_count; i++)
            depend_on_value(asking, node_operand(unit, value, i), is_pointer ? depths : 1, time);
    }
}

void expand_condition(struct asking asking, block_id block)
{
    const struct control *control = &asking.body->control;
    const struct gim_node *terminator =
        &asking.body->unit->nodes[control->cfg.blocks.items[block].terminator];
    if (terminator->op == OP_OPAQUE_STATEMENT)
        doubt_at(asking, control_end(control, block));
    else if (!control_is_implicit(control, block))
        depend_on_value(asking, node_operand(asking.body->unit, terminator, 0), 1,
                        control->times[control_end(control, block)]);
}

void depend_on_condition(struct asking asking, block_id branch)
{
    network_depend(asking.analysis, asking.user,
                   (struct question){ASK_CONDITION, .function = asking.body->definition, .a = branch},
                   BIND_SAME);
}

/* A branch counts only if a later read can come after either side of it. So it must lie within the scope of
 * what is stored to, and, unless other functions read that, not merely guard the rest of the function. */
void depend_on_guards(struct asking asking, uint32_t position, block_id scope, bool is_seen_outside)
{
    const struct data_body *body = asking.body;
    block_id block = body->control.blocks[position];
    if (block == NO_ID || (block == scope && scope != 0))
        return;
    bool is_main = body->definition == asking.analysis->reach->targets.program->main;
    block_id limit = is_seen_outside && !is_main ? 0 : body->control.final_dominators[block];
    network_depend(
        asking.analysis, asking.user,
        (struct question){ASK_GUARDS, .function = body->definition, .a = block, .b = scope, .c = limit},
        BIND_SAME);
}

void depend_on_raises(struct asking asking, scope_id try, uint32_t time)
{
    network_depend(asking.analysis, asking.user,
                   (struct question){ASK_RAISES, .function = asking.body->definition, .a = try, .b = time},
                   BIND_SAME);
}

void expand_guards(struct asking asking, struct question question)
{
    const struct control *control = &asking.body->control;
    block_id block = question.a;
    handler_id handler = control->cfg.blocks.items[block].handler;
    block_id entry = handler == NO_ID ? 0 : control->cfg.handlers.items[handler].entry;
    if (!dominates(&control->dominators, entry, question.b) &&
        !dominates(&control->dominators, entry, question.c))
        depend_on_raises(asking, control->cfg.handlers.items[handler].scope, NO_ID);
    ADJACENCY_EACH (side, &control->deciders, block) {
        question.a = control->branches[*side];
        if (!dominates(&control->dominators, question.b, question.a) ||
            !dominates(&control->dominators, question.c, question.a) ||
            (question.b != 0 && control_decides(control, question.a, question.b)))
            continue;
        depend_on_condition(asking, question.a);
        network_depend(asking.analysis, asking.user, question, BIND_SAME);
    }
}
