/* Known objects, and since when unknown code can reach each. That is one time for all paths. */
#include "analysis/symbolic/memory.h"
#include "graph/link/identity.h"

enum { FIRST_ADDRESS = 4096, LAST_ADDRESS = 1 << 30 };

void memory_clear(struct memory *memory)
{
    memory->objects.count = memory->contents.count = memory->changes.count = memory->exposures.count = 0;
    memory->is_start = false;
    struct map *maps[] = {&memory->named_objects, &memory->held, &memory->loads, &memory->owners};
    for (size_t i = 0; i < G_N_ELEMENTS(maps); i++)
        map_free(maps[i]);
    vec_push(&memory->objects, (struct object){.symbol = NO_ID});
    vec_push(&memory->contents, (struct content){0});
    vec_push(&memory->changes, (struct change){0});
    vec_push(&memory->changes, (struct change){.time = ++memory->terms->clock});
}

void memory_free(struct memory *memory)
{
    memory_clear(memory);
    vec_free(&memory->objects);
    vec_free(&memory->contents);
    vec_free(&memory->changes);
    vec_free(&memory->exposures);
}

static term_id add_object(struct memory *memory, struct object object)
{
    /* The range has room for any offset without wrapping on 64 bits, and holds every address on 32. */
    object.address =
        term_leaf(memory->terms, (struct term){.a = memory->objects.count,
                                               .number = -1,
                                               .birth = object.birth,
                                               .range = {FIRST_ADDRESS, (wide)LAST_ADDRESS * LAST_ADDRESS},
                                               .flags = TERM_IS_POINTER | TERM_IS_OBJECT | TERM_HOLDS_OBJECT |
                                                        (object.kind == OBJECT_FUNCTION ? TERM_IS_EVEN : 0)});
    vec_push(&memory->objects, object);
    return object.address;
}

term_id memory_new_object(struct memory *memory, enum object_kind kind)
{
    return add_object(memory, (struct object){.kind = kind,
                                              .birth = ++memory->terms->clock,
                                              .seen_at = NEVER,
                                              .writable_at = NEVER,
                                              .leaked_at = NEVER,
                                              .symbol = NO_ID});
}

static struct object describe_static(struct memory *memory, const struct unit *unit, decl_id id,
                                     symbol_id symbol)
{
    const struct gim_decl *decl = &unit->decls[id];
    struct object object = {decl->kind == DECL_FUNCTION ? OBJECT_FUNCTION : OBJECT_GLOBAL, .symbol = symbol};
    if (object.kind == OBJECT_FUNCTION)
        return object;
    definition_id definition = symbol == NO_ID ? NO_ID : program_definition(memory->program, symbol);
    if (definition != NO_ID) {
        unit = definition_unit(memory->program->linkage, definition);
        id = memory->program->linkage->definitions.items[definition].decl;
        decl = &unit->decls[id];
    }
    bool is_replaceable = (decl->flags & DECL_IS_WEAK) && !(decl->flags & DECL_IS_SHARED);
    if ((definition == NO_ID && !decl->value) || is_replaceable)
        return object;
    object.unit = unit;
    object.type = decl->type;
    object.initial = &unit->nodes[decl->value];
    if (decl->kind == DECL_CONSTANT || (decl->value && decl->flags & DECL_IS_READONLY) ||
        (symbol != NO_ID && memory->is_frozen(memory->context, unit, id)))
        object.writable_at = NEVER;
    return object;
}

term_id memory_static(struct memory *memory, unit_id unit_id, decl_id decl)
{
    const struct linkage *linkage = memory->program->linkage;
    symbol_id symbol = linkage_symbol(linkage, unit_id, decl);
    /* An alias shares its storage. */
    definition_id first = symbol == NO_ID ? NO_ID : linkage->symbols.items[symbol].first_definition;
    if (first != NO_ID && definition_decl(linkage, first)->kind == DECL_GLOBAL &&
        definition_decl(linkage, first)->origin) {
        unit_id = linkage->definitions.items[first].unit;
        decl = definition_decl(linkage, first)->origin;
        symbol = linkage_symbol(linkage, unit_id, decl);
    }
    const struct unit *unit = &linkage->units[unit_id];
    uint64_t key = symbol == NO_ID ? map_pair(unit_id + 1, decl) : symbol;
    term_id address = map_get(&memory->named_objects, key);
    if (address != NO_ID)
        return address;
    /* A weak symbol that nothing defines is null, and an alias of an alias is not followed. */
    const struct gim_decl *declared = &unit->decls[decl];
    if ((declared->flags & DECL_IS_WEAK && program_definition(memory->program, symbol) == NO_ID &&
         !(declared->flags & DECL_IS_SHARED)) ||
        (declared->kind == DECL_GLOBAL && declared->origin))
        address = term_leaf(
            memory->terms,
            (struct term){.a = symbol, .number = -2, .range = {0, UINT64_MAX}, .flags = TERM_IS_POINTER});
    else
        address = add_object(memory, describe_static(memory, unit, decl, symbol));
    map_set(&memory->named_objects, key, address);
    return address;
}

term_id memory_literal(struct memory *memory, const struct unit *unit, const struct gim_node *string)
{
    uint64_t key = XXH3_64bits(unit_string(unit, string->ref),
                               (size_t)node_integer(unit, node_operand(unit, string, 0)));
    if (map_get(&memory->named_objects, key) == NO_ID)
        map_set(&memory->named_objects, key,
                add_object(memory, (struct object){OBJECT_LITERAL, .writable_at = NEVER, .symbol = NO_ID,
                                                   .unit = unit, .initial = string, .type = string->type}));
    return map_get(&memory->named_objects, key);
}

term_id memory_table_buffer(struct memory *memory, uint32_t table, object_id source)
{
    uint64_t key = identity_mix(table, source);
    if (map_get(&memory->named_objects, key) == NO_ID)
        map_set(&memory->named_objects, key,
                add_object(memory, (struct object){OBJECT_BUFFER, .symbol = NO_ID, .table = table,
                                                   .source = source}));
    return map_get(&memory->named_objects, key);
}

object_id memory_object_of(const struct memory *memory, term_id address)
{
    if (!(term_at(memory->terms, address)->flags & TERM_HOLDS_OBJECT))
        return NO_OBJECT;
    const struct term *base = term_at(memory->terms, term_base(memory->terms, address));
    return base->flags & TERM_IS_OBJECT ? base->a : NO_OBJECT;
}

struct anchor memory_anchor(struct memory *memory, term_id address)
{
    term_id id = term_base(memory->terms, address);
    const struct term *base = term_at(memory->terms, id);
    if (base->flags & TERM_IS_OBJECT)
        return (struct anchor){id, base->a, 0};
    if (id && base->kind == TERM_LEAF)
        return (struct anchor){id, NO_OBJECT, base->birth};
    memory_escape(memory, address);
    return (struct anchor){id, NO_OBJECT, NEVER - 1};
}

/* False if it was within such reach already. */
static bool bring_within_reach(struct memory *memory, object_id id, uint32_t time, bool is_read_only)
{
    struct object *object = object_at(memory, id);
    if (object->kind > OBJECT_BUFFER || (is_read_only ? object->seen_at : object->writable_at) <= time)
        return false;
    if ((is_read_only ? object->seen_at : object->writable_at) == NEVER)
        vec_push(&memory->exposures, object->birth);
    object->seen_at = MIN(object->seen_at, time);
    object->writable_at = is_read_only ? object->writable_at : time;
    return true;
}

/* A list may be as long as the run, so this does not recurse. */
static void expose_contents(struct memory *memory, object_id id, uint32_t time, bool is_read_only)
{
    id_vec waiting = {0}; /* twice an object, and 1 more if it is read-only */
    struct map copied = {0};
    for (uint32_t next = id * 2 + is_read_only; next != NO_ID;
         next = waiting.count ? vec_pop(&waiting) : NO_ID) {
        struct object *object = object_at(memory, next / 2);
        if (object->leaked_at <= time)
            continue;
        if (next % 2 == 0 && object->writable_at <= time)
            object->leaked_at = time;
        for (uint32_t at = object->first_content; at; at = memory->contents.items[at].next) {
            struct content content = memory->contents.items[at];
            bool stays_read_only = next % 2 && content.kind != HOLDS_ADDRESS;
            uint32_t held = content.object * 2 + stays_read_only;
            memory->work++;
            if (content.kind == HOLDS_CONTENTS
                    ? map_add(&copied, held)
                    : bring_within_reach(memory, content.object, time, stays_read_only))
                vec_push(&waiting, held);
        }
    }
    vec_free(&waiting);
    map_free(&copied);
}

static void expose(struct memory *memory, object_id id, uint32_t time, bool is_read_only)
{
    if (bring_within_reach(memory, id, time, is_read_only))
        expose_contents(memory, id, time, is_read_only);
}

typedef void visit_object(struct memory *memory, object_id object, const void *context);

static void visit_objects(struct memory *memory, term_id term, visit_object *visit, const void *context)
{
    struct terms *terms = memory->terms;
    id_vec waiting = {0};
    for (terms->mark++; term; term = waiting.count ? vec_pop(&waiting) : NO_TERM) {
        struct term *at = term_at(terms, term);
        if (!(at->flags & TERM_HOLDS_OBJECT) || at->mark == terms->mark)
            continue;
        at->mark = terms->mark;
        if (at->flags & TERM_IS_OBJECT)
            visit(memory, at->a, context);
        term_id parts[MOST_ADDENDS];
        for (uint32_t i = term_parts(terms, term, parts); i-- > 0;)
            if (parts[i])
                vec_push(&waiting, parts[i]);
    }
    vec_free(&waiting);
}

static void expose_now(struct memory *memory, object_id object, const void *is_read_only)
{
    expose(memory, object, memory->terms->clock, *(const bool *)is_read_only);
}

static void expose_contents_now(struct memory *memory, object_id object, const void *is_read_only)
{
    expose_contents(memory, object, memory->terms->clock, *(const bool *)is_read_only);
}

/* What was made before now must not count as able to reach it. */
static void expose_all(struct memory *memory, term_id value, visit_object *visit, bool is_read_only)
{
    memory->terms->clock++;
    visit_objects(memory, value, visit, &is_read_only);
}

void memory_escape(struct memory *memory, term_id value)
{
    expose_all(memory, value, expose_now, false);
}

void memory_show(struct memory *memory, term_id address)
{
    expose_all(memory, address, expose_now, true);
}

void memory_escape_contents(struct memory *memory, term_id address, bool is_read_only)
{
    expose_all(memory, address, expose_contents_now, is_read_only);
}

void memory_leak(struct memory *memory, object_id object, uint32_t time)
{
    expose_contents(memory, object, time, false);
}

struct holding {
    object_id holder;
    unsigned kind;
};

static void add_content(struct memory *memory, object_id object, const void *context)
{
    const struct holding *holding = context;
    if (object_at(memory, object)->kind > OBJECT_BUFFER ||
        !map_add(&memory->held, map_pair(holding->holder, object * 4 + holding->kind)))
        return;
    struct object *holder = object_at(memory, holding->holder);
    vec_push(&memory->contents, (struct content){object, holder->first_content, holding->kind});
    holder->first_content = memory->contents.count - 1;
    vec_push(&memory->exposures, MAX(holder->birth, object_at(memory, object)->birth));
}

void memory_note_stored(struct memory *memory, struct anchor into, term_id value, bool is_buffer)
{
    if (!(term_at(memory->terms, value)->flags & TERM_HOLDS_OBJECT))
        return;
    const struct object *holder = object_at(memory, into.object);
    if (holder->seen_at != NEVER)
        expose_all(memory, value, expose_now, is_buffer && holder->writable_at == NEVER);
    if (into.object)
        visit_objects(memory, value, add_content,
                      &(struct holding){into.object, is_buffer ? HOLDS_BUFFER : HOLDS_ADDRESS});
}

void memory_note_copied(struct memory *memory, struct anchor into, struct anchor from)
{
    if (!object_at(memory, from.object)->first_content || into.object == from.object)
        return;
    if (object_at(memory, into.object)->seen_at != NEVER)
        memory_leak(memory, from.object, ++memory->terms->clock);
    else
        add_content(memory, from.object, &(struct holding){into.object, HOLDS_CONTENTS});
}

void memory_note_owner(struct memory *memory, term_id address, struct region region)
{
    if (region.owner == OWNER_ANY && !region.overlay)
        return;
    /* On two paths, one address may be that of the fields of two classes. */
    uint32_t known = map_get(&memory->owners, map_pair(address, region.kind));
    bool is_ambiguous = region.overlay || (known != NO_ID && known != region.owner);
    map_set(&memory->owners, map_pair(address, region.kind), is_ambiguous ? OWNER_ANY : region.owner);
}

region_owner memory_owner(const struct memory *memory, term_id address, region_kind kind)
{
    uint32_t owner = map_get(&memory->owners, map_pair(address, kind));
    if (owner != NO_ID)
        return owner;
    term_id base = term_base(memory->terms, address);
    bool is_element = map_get(&memory->owners, map_pair(base, kind)) == OWNER_ELEMENT;
    return is_element ? OWNER_ELEMENT : OWNER_ANY;
}
