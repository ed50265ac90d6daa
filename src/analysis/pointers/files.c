/* Which stream buffers are a file's, and so throw when they cannot read or convert.
 *
 * A stream stands for its buffer: asked for that, it returns itself at ANY_OFFSET, through which nothing can
 * be followed. So it is a file if it is made as one, or given the buffer of one. */
#include "analysis/pointers/frames.h"

#include "graph/abi.h"

enum { FILE_INPUT = 1, FILE_OUTPUT = 2, FILE_BOTH = FILE_INPUT | FILE_OUTPUT };
/* These two are followed in the same way: a buffer of the user's class, and a stream with `unitbuf`. */
enum { BUFFER_CUSTOM = 4, STREAM_UNBUFFERED = 8 };

bool is_stream_buffer(const struct cell_reader *reader, type_id type)
{
    return class_inherits_role(reader->analysis->library, reader->unit, type, ROLE_STREAM_BUFFER);
}

/* A file of `char` is not converted, and reports a failed write by its result. */
static uint32_t failing_uses(const struct points_to *analysis, const struct unit *unit,
                             const struct gim_node *call, enum model_action action)
{
    if (action == ACTION_THROW_IF_READS_FILE)
        return FILE_INPUT;
    if (action == ACTION_CALL_BUFFER || action == ACTION_ABORT_IF_UNBUFFERED)
        return action == ACTION_CALL_BUFFER ? BUFFER_CUSTOM : STREAM_UNBUFFERED;
    return class_has_role(analysis->library, unit, call_argument_pointee(unit, call, 0), ROLE_NARROW_TEXT)
               ? 0
               : FILE_OUTPUT;
}

static set_id buffer_arguments(struct cell_reader *reader, const struct pointer_site *site)
{
    set_id buffers = stream_arguments(reader, site);
    for (uint32_t i = 0; i < site->argument_count; i++) {
        type_id type = call_argument(reader->unit, site->call, i)->type;
        struct operand argument = site_argument(reader->analysis, site, i);
        if (argument.is_aggregate && is_stream_buffer(reader, type))
            sets_rule(reader->sets, argument.set, RULE_LOAD, buffers, 0);
        else if (is_stream_buffer(reader, type_pointee(reader->unit, type)))
            sets_copy(reader->sets, argument.set, buffers);
    }
    return buffers;
}

static void ask_of_buffers(struct cell_reader *reader, uint32_t id, enum model_action action)
{
    struct file_facts *files = &reader->analysis->files;
    const struct pointer_site *site = &reader->analysis->sites.items[id];
    uint32_t uses = failing_uses(reader->analysis, reader->unit, site->call, action);
    if (action == ACTION_ABORT_IF_UNBUFFERED)
        uses |= BUFFER_CUSTOM |
                failing_uses(reader->analysis, reader->unit, site->call, ACTION_THROW_IF_CONVERTS);
    if (uses && map_get(&files->questions_by_site, id) == NO_ID) {
        map_set(&files->questions_by_site, id, files->questions.count);
        vec_push(&files->questions, (struct file_question){buffer_arguments(reader, site), 0});
    }
    if (uses)
        files->questions.items[map_get(&files->questions_by_site, id)].uses |= uses;
}

/* Whether a constant of that type, at or under the node, has the bit. */
static bool names_flag(const struct unit *unit, const struct gim_node *node, type_id type, uint32_t bit)
{
    for (uint32_t i = 0; i < node->operand_count; i++)
        if (names_flag(unit, node_operand(unit, node, i), type, bit))
            return true;
    return node->op == OP_INTEGER && type_resolved_id(unit, node->type) == type &&
           ((uint64_t)node_integer(unit, node) >> bit & 1);
}

/* Flags that are not constant are made of the constants in their function. Or they were saved from a stream,
 * and bring nothing new. */
static bool sets_unit_buffer(const struct cell_reader *reader, const struct gim_node *argument)
{
    const struct points_to *analysis = reader->analysis;
    const struct unit *unit = reader->unit;
    type_id type = type_resolved_id(unit, argument->type);
    if (unit->types[type].kind != TYPE_ENUM && argument->op != OP_INTEGER)
        return function_has_role(analysis->library, unit, node_addressed_decl(unit, argument),
                                 ROLE_UNBUFFERS);
    decl_id caller =
        analysis->linkage->definitions.items[analysis->frames.items[reader->frame].definition].decl;
    return names_flag(
        unit, argument->op == OP_INTEGER ? argument : function_part(unit, caller, FUNCTION_STATEMENTS), type,
        map_get(&analysis->library->offsets, OFFSET_UNIT_BUFFER) % 64);
}

void note_custom_buffer(struct cell_reader *reader, const struct pointer_site *site, decl_id callee)
{
    struct points_to *analysis = reader->analysis;
    decl_id caller =
        analysis->linkage->definitions.items[analysis->frames.items[reader->frame].definition].decl;
    if (abi_is(unit_string(reader->unit, reader->unit->decls[callee].name), ABI_BASE_CONSTRUCTOR) &&
        is_stream_buffer(reader, reader->unit->decls[callee].subject) &&
        !function_has_role(analysis->library, reader->unit, caller, ROLE_STANDARD_FUNCTION))
        vec_push(&analysis->files.sources,
                 (struct file_source){site_argument(analysis, site, 0).set, SET_NOTHING, BUFFER_CUSTOM});
}

void read_file_clause(struct cell_reader *reader, uint32_t id, const struct model_clause *clause)
{
    struct points_to *analysis = reader->analysis;
    const struct pointer_site *site = &analysis->sites.items[id];
    const struct gim_node *first = call_argument(reader->unit, site->call, 0);
    struct file_source source = {site_argument(analysis, site, 0).set, SET_NOTHING, 0};
    switch (clause->action) {
    case ACTION_OPEN_INPUT: source.uses = FILE_BOTH; break;
    case ACTION_OPEN_OUTPUT: source.uses = FILE_OUTPUT; break;
    case ACTION_SET_BUFFER: source.buffers = site_argument(analysis, site, clause->number).set; break;
    case ACTION_UNBUFFER:
        if (!sets_unit_buffer(reader, call_argument(reader->unit, site->call, clause->number)))
            return;
        /* A manipulator that is only being made may be applied to any stream. */
        analysis->files.is_all_unbuffered |= clause->number == 0;
        source.uses = STREAM_UNBUFFERED;
        break;
    case ACTION_OPEN_STANDARD:
        analysis->files.has_standard_files |= first->op != OP_INTEGER || !node_integer(reader->unit, first);
        return;
    default: ask_of_buffers(reader, id, clause->action); return;
    }
    vec_push(&analysis->files.sources, source);
}

/* A stream that only stands for its buffer stays in view, and so does its mask. */
void keep_buffer(struct points_to *analysis, pointee_id pointee)
{
    if (analysis->sets.pointees.items[pointee].offset != ANY_OFFSET)
        sets_add(&analysis->sets, SET_ESCAPE, pointee);
}

/* A stream that the program does not define is a standard one, or one of which nothing is known. */
static bool is_external_file(const struct points_to *analysis, const struct pointer_object *object)
{
    if (object->kind != OBJECT_MEMORY || object->symbol == NO_ID ||
        program_definition(analysis->program, object->symbol) != NO_ID)
        return false;
    if (symbol_has_role(analysis->library, analysis->linkage, object->symbol, ROLE_STANDARD_STREAM))
        return analysis->files.has_standard_files;
    const struct unit *unit =
        &analysis->linkage->units[analysis->linkage->symbols.items[object->symbol].unit];
    type_id type = symbol_decl(analysis->linkage, object->symbol)->type;
    type_id pointee = type_pointee(unit, type);
    return class_inherits_role(analysis->library, unit, pointee ? pointee : type, ROLE_STREAM_BASE);
}

/* Of an object in view; for ANYWHERE, what was made through a pointer that was lost. */
static uint32_t recorded_uses(const struct points_to *analysis, object_id object)
{
    uint32_t uses = map_get(&analysis->files.uses_by_object, object);
    return uses == NO_ID ? 0 : uses;
}

static uint32_t uses_of_set(const struct points_to *analysis, set_id set)
{
    uint32_t uses = analysis->files.is_all_unbuffered ? STREAM_UNBUFFERED : 0;
    VEC_EACH (pointee, &analysis->sets.sets.items[set].pointees) {
        const struct pointer_object *object = pointee_object(&analysis->sets, *pointee);
        uses |= recorded_uses(analysis, analysis->sets.pointees.items[*pointee].object) |
                (object->has_escaped ? recorded_uses(analysis, ANYWHERE) : 0) |
                (*pointee == ANYWHERE ? analysis->files.stray_uses : 0);
    }
    return uses;
}

/* True if that is news. */
static bool record_source(struct points_to *analysis, const struct file_source *source)
{
    uint32_t uses = source->uses | (uses_of_set(analysis, source->buffers) & ~(uint32_t)STREAM_UNBUFFERED);
    bool has_grown = false;
    VEC_EACH (pointee, &analysis->sets.sets.items[source->streams].pointees) {
        object_id object = analysis->sets.pointees.items[*pointee].object;
        has_grown |= (uses & ~recorded_uses(analysis, object)) != 0;
        map_set(&analysis->files.uses_by_object, object, uses | recorded_uses(analysis, object));
        if (analysis->sets.objects.items[object].has_escaped)
            analysis->files.stray_uses |= uses;
    }
    return has_grown;
}

void find_files(struct points_to *analysis)
{
    struct file_facts *files = &analysis->files;
    files->has_standard_files |= analysis->program->main == NO_ID;
    if (files->has_standard_files || files->has_foreign_streams)
        files->stray_uses = FILE_BOTH;
    for (object_id object = 0; object < analysis->sets.objects.count; object++)
        if (is_external_file(analysis, &analysis->sets.objects.items[object])) {
            map_set(&files->uses_by_object, object, FILE_BOTH);
            files->stray_uses |= FILE_BOTH;
        }
    VEC_EACH (object, &analysis->sets.objects)
        if (object->kind == OBJECT_MEMORY &&
            symbol_has_role(analysis->library, analysis->linkage, object->symbol, ROLE_UNBUFFERS)) {
            object_id id = (object_id)(object - analysis->sets.objects.items);
            map_set(&files->uses_by_object, id, recorded_uses(analysis, id) | STREAM_UNBUFFERED);
        }
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        VEC_EACH (source, &files->sources)
            has_grown |= record_source(analysis, source);
        /* The flags go wherever the mask does. */
        VEC_EACH (flow, &files->mask_flows)
            if (!flow->is_tie && uses_of_set(analysis, flow->from) & STREAM_UNBUFFERED)
                has_grown |=
                    record_source(analysis, &(struct file_source){flow->to, SET_NOTHING, STREAM_UNBUFFERED});
    }
}

bool may_be_file(const struct points_to *analysis, struct file_question question)
{
    return uses_of_set(analysis, question.buffers) & question.uses;
}

uint32_t site_file_answer(const struct points_to *analysis, const struct pointer_site *site)
{
    uint32_t id = map_get(&analysis->files.questions_by_site, (uint32_t)(site - analysis->sites.items));
    if (id == NO_ID)
        return 0;
    struct file_question question = analysis->files.questions.items[id];
    return (uses_of_set(analysis, question.buffers) ^ uses_of_set(analysis, SET_UNKNOWN)) & question.uses;
}

bool points_to_may_use_file(const struct points_to *analysis, struct frame_point point,
                            const struct gim_node *call, enum model_action action)
{
    const struct pointer_site *site = site_at(analysis, point);
    uint32_t uses = uses_of_set(analysis, SET_UNKNOWN) ^ (site ? site_file_answer(analysis, site) : 0);
    return uses & failing_uses(analysis, definition_unit(analysis->linkage, point.definition), call, action);
}

void file_facts_free(struct file_facts *files)
{
    vec_free(&files->sources);
    vec_free(&files->mask_flows);
    vec_free(&files->questions);
    map_free(&files->questions_by_site);
    map_free(&files->uses_by_object);
}
