/* The libraries' own targets of indirect calls: the classes that reached code makes, and the functions whose
 * address it takes. Machine code has no types, so a virtual call reaches that slot of every such class. */
#include "base/demangle.h"
#include "graph/abi.h"
#include "graph/link/identity.h"
#include "library/library.h"
#include "library/machine/elf/classes.h"
#include "library/machine/solver.h"

enum { LONGEST_ARRAY = 256 };

static bool is_hinted(const struct junction *junction)
{
    return junction->class != ANY_TYPE || junction->role != NO_ID;
}

static bool has_rtti(const struct image *image)
{
    VEC_EACH (table, &image->tables)
        if (table->type)
            return true;
    return false;
}

static bool may_reach(struct machine_summaries *summaries, const struct junction *junction,
                      const struct machine_target *target)
{
    const struct prebuilt_part *part = target->place.part;
    if ((junction->slot == POINTER_CALL) != (target->kind == TARGET_FUNCTION) ||
        (junction->slot == INVOKER_CALL) != (target->kind == TARGET_INVOKER) ||
        (junction->slot < INVOKER_CALL && junction->slot >= target->slot_count) ||
        is_hinted(junction) != (target->kind == TARGET_ANY_TABLE))
        return false;
    bool is_related =
        junction->file == NO_ID || prebuilt_are_related(summaries->files, junction->file, part->file) ||
        map_get(&summaries->handed, identity_mix(place_key(target->place), junction->file)) != NO_ID;
    if (!is_hinted(junction))
        return is_related;
    if (target->class == ANY_TYPE)
        return is_related && !has_rtti(&part->image);
    return (is_related || file_of_part(summaries, part)->is_runtime) &&
           machine_class_fits(summaries, target->class, junction->class, junction->role);
}

/* A symbol does not tell a static member from one that has an object, but needing a register for it does. */
static bool is_surely_method(struct machine_summaries *summaries, struct prebuilt_place function)
{
    const char *name = image_name(&function.part->image, function.address);
    if (!name || abi_is(name, ABI_CONST_METHOD) || address_is_import(function.address) ||
        !abi_is(name, ABI_NESTED))
        return name && abi_is(name, ABI_CONST_METHOD);
    g_autofree char *parameters = demangle_parameters(name);
    struct code_part body = prebuilt_code(summaries->files, function)->parts.items[0];
    return g_str_equal(parameters, "()") && body.arity && body.returns_number;
}

static void call_if_fitting(struct machine_summaries *summaries, const struct junction *junction,
                            struct prebuilt_place function)
{
    if (junction->slot == POINTER_CALL && !junction->is_member && is_surely_method(summaries, function))
        return;
    if (junction->unset && !address_is_import(function.address) &&
        prebuilt_code(summaries->files, function)->parts.items[0].arity + junction->unset >
            ARGUMENT_REGISTERS)
        return;
    call_address(summaries, (struct machine_caller){{junction->summary, NO_ID}, FATE_LEAVES, true}, function);
}

static void connect(struct machine_summaries *summaries, struct junction junction,
                    struct machine_target target)
{
    if (!may_reach(summaries, &junction, &target))
        return;
    summaries->functions.items[junction.summary].has_targets = true;
    if (target.kind == TARGET_FUNCTION || target.kind == TARGET_INVOKER)
        call_if_fitting(summaries, &junction, target.place);
    for (uint32_t slot = junction.slot == ANY_SLOT ? 0 : junction.slot;
         slot < target.slot_count && slot <= junction.slot; slot++) {
        machine_address function =
            image_pointer(&target.place.part->image, target.place.address + (uint64_t)slot * POINTER_BYTES);
        if (function && image_is_function(&target.place.part->image, function))
            call_if_fitting(summaries, &junction, (struct prebuilt_place){target.place.part, function});
    }
}

/* Such a class's `rethrow` would seem to be called wherever an object is deleted. */
static bool awaits_handler(struct machine_summaries *summaries, const struct machine_target *target)
{
    if (target->kind != TARGET_MADE_TABLE ||
        !machine_class_fits(summaries, target->class, NO_ID, ROLE_CAUGHT_ONLY))
        return false;
    VEC_EACH (handler, &summaries->caught_classes)
        if (machine_class_fits(summaries, target->class, *handler, NO_ID))
            return false;
    return true;
}

static void add_target(struct machine_summaries *summaries, struct machine_target target)
{
    if (target.kind != TARGET_ANY_TABLE && file_of_part(summaries, target.place.part)->has_modelled_callbacks)
        return;
    if (awaits_handler(summaries, &target)) {
        vec_push(&summaries->awaiting, target);
        return;
    }
    if (!map_add(&summaries->taken, identity_mix(place_key(target.place), target.kind)))
        return;
    vec_push(&summaries->targets, target);
    for (uint32_t i = 0; i < summaries->junctions.count; i++)
        connect(summaries, summaries->junctions.items[i], target);
}

void note_caught_class(struct machine_summaries *summaries, uint32_t class)
{
    const char *symbol = machine_type_symbol(summaries, class);
    if (!symbol || !mangled_has_role(summaries->library, symbol, ROLE_CAUGHT_ONLY) ||
        !ids_add(&summaries->caught_classes, class))
        return;
    __typeof__(summaries->awaiting) awaiting = summaries->awaiting;
    summaries->awaiting = (__typeof__(awaiting)){0};
    VEC_EACH (target, &awaiting)
        add_target(summaries, *target);
    vec_free(&awaiting);
}

summary_id junction_for(struct machine_summaries *summaries, struct junction wanted)
{
    uint32_t id = map_intern(
        &summaries->junction_ids,
        identity_mix(map_pair(wanted.file, wanted.slot),
                     map_pair(wanted.class, wanted.role << 4 | wanted.unset << 1 | wanted.is_member)));
    if (id < summaries->junctions.count)
        return summaries->junctions.items[id].summary;
    wanted.summary = add_summary(summaries, (struct prebuilt_place){0}, NULL);
    vec_push(&summaries->junctions, wanted);
    for (uint32_t i = 0; i < summaries->targets.count; i++)
        connect(summaries, wanted, summaries->targets.items[i]);
    return wanted.summary;
}

summary_id machine_slot(struct machine_summaries *summaries, const char *class, uint32_t slot)
{
    g_autofree char *name = demangle_type(class);
    return junction_for(summaries, (struct junction){.file = NO_ID,
                                                     .slot = slot,
                                                     .class = exception_class_named(summaries->types, name),
                                                     .role = NO_ID});
}

summary_id machine_pointer(struct machine_summaries *summaries, uint32_t file)
{
    return junction_for(
        summaries, (struct junction){.file = file, .slot = POINTER_CALL, .role = NO_ID, .is_member = true});
}

void machine_hand_over(struct machine_summaries *summaries, uint32_t file, summary_id function)
{
    struct prebuilt_place place = summaries->functions.items[function].place;
    if (!map_add(&summaries->handed, identity_mix(place_key(place), file)))
        return;
    add_target(summaries, (struct machine_target){place, TARGET_FUNCTION, 0, ANY_TYPE});
    for (uint32_t i = 0; i < summaries->junctions.count; i++)
        if (summaries->junctions.items[i].file == file)
            connect(summaries, summaries->junctions.items[i],
                    (struct machine_target){place, TARGET_FUNCTION, 0, ANY_TYPE});
}

static struct machine_target table_target(struct machine_summaries *summaries, struct prebuilt_part *part,
                                          const struct image_table *table)
{
    return (struct machine_target){
        {part, table->start},
        TARGET_MADE_TABLE,
        table->slot_count,
        table->type ? machine_type(summaries, (struct prebuilt_place){part, table->type}) : ANY_TYPE};
}

/* A class's tables lie together, one for each of its bases. */
static void make_class(struct machine_summaries *summaries, struct prebuilt_part *part,
                       const struct image_table *table)
{
    const struct image_table *first = part->image.tables.items, *end = first + part->image.tables.count;
    while (table > first && table->type && table[-1].type == table->type)
        table--;
    do
        add_target(summaries, table_target(summaries, part, table));
    while (++table < end && table->type && table[-1].type == table->type);
}

/* C has its own vtables: structs of function pointers, some of them null. */
static uint32_t array_length(const struct image *image, machine_address start)
{
    uint32_t length = 0;
    for (uint32_t i = 0; i < LONGEST_ARRAY; i++) {
        machine_address at = start + (uint64_t)i * POINTER_BYTES, value = image_pointer(image, at);
        uint32_t table = ADDRESS_SEARCH(&image->tables, at + POINTER_BYTES);
        if (table != NO_ID && image->tables.items[table].start == at + POINTER_BYTES)
            break;
        if (value && image_is_function(image, value))
            length = i + 1;
        else if (i > length + 2)
            break;
    }
    return length;
}

void take_address(struct machine_summaries *summaries, struct prebuilt_place place)
{
    const struct image *image = &place.part->image;
    /* C code can only call back, and each of its indirect calls says so itself. */
    if ((place.part->is_plain && !address_is_import(place.address)) ||
        !map_add(&summaries->taken, place_key(place)))
        return;
    const char *name = image_name(image, place.address);
    if (address_is_import(place.address) && name && abi_is(name, ABI_VTABLE)) {
        struct prebuilt_place defined = defined_place(summaries, place);
        if (defined.part && !file_of_part(summaries, defined.part)->is_runtime) {
            machine_use_part(summaries, defined.part);
            take_address(summaries, defined);
        }
        return;
    }
    if (image_is_function(image, place.address)) {
        add_target(summaries, (struct machine_target){place, TARGET_FUNCTION, 0, ANY_TYPE});
        return;
    }
    const struct image_table *table = image_table_near(image, place.address);
    uint32_t length = table ? 0 : array_length(image, place.address);
    if (table)
        make_class(summaries, place.part, table);
    else if (length)
        add_target(summaries, (struct machine_target){place, TARGET_ARRAY, length, ANY_TYPE});
    /* An array that follows a vtable looks like more of its slots, so its functions are not among `stored`.
     */
    for (uint32_t i = 0; i < length; i++) {
        machine_address function = image_pointer(image, place.address + (uint64_t)i * POINTER_BYTES);
        if (function && image_is_function(image, function))
            take_address(summaries, (struct prebuilt_place){place.part, function});
    }
}

/* The manager of a std::function can tell its target's type. Without RTTI, or in another file, any may be
 * one. */
static bool may_be_manager(struct machine_summaries *summaries, struct prebuilt_place place)
{
    const struct image *image = &place.part->image;
    if (!image_is_function(image, place.address))
        return false;
    if (address_is_import(place.address))
        return !place.part->is_plain && abi_is(image_name(image, place.address), ABI_MANGLED) &&
               mangled_has_role(summaries->library, image_name(image, place.address), ROLE_STANDARD_FUNCTION);
    VEC_EACH (address, &prebuilt_code(summaries->files, place)->taken)
        if (image_is_type_info(image, *address))
            return true;
    return !has_rtti(image);
}

/* Whatever makes a std::function takes the address of its manager and of its invoker. */
void take_addresses(struct machine_summaries *summaries, struct prebuilt_part *part,
                    const address_vec *addresses)
{
    uint32_t functions = 0;
    VEC_EACH (address, addresses) {
        take_address(summaries, (struct prebuilt_place){part, *address});
        functions += image_is_function(&part->image, *address);
    }
    bool has_manager = false;
    VEC_EACH (address, addresses)
        has_manager = has_manager || (functions > 1 && !part->is_plain &&
                                      !file_of_part(summaries, part)->has_modelled_callbacks &&
                                      may_be_manager(summaries, (struct prebuilt_place){part, *address}));
    VEC_EACH (address, addresses)
        if (has_manager && image_is_function(&part->image, *address))
            add_target(summaries, (struct machine_target){{part, *address}, TARGET_INVOKER, 0, ANY_TYPE});
}

static bool is_made_by_program(const struct machine_summaries *summaries, uint32_t class)
{
    const char *symbol = machine_type_symbol(summaries, class);
    return symbol && summaries->client.targets &&
           map_get(&summaries->client.targets->instantiated, class_identity_of_name(symbol)) != NO_ID;
}

void machine_use_part(struct machine_summaries *summaries, struct prebuilt_part *part)
{
    if (!map_add(&summaries->used_parts, part->id))
        return;
    image_find_tables(&part->image);
    bool is_whole = map_get(&summaries->whole_parts, part->id) != NO_ID;
    for (uint32_t i = 0; i < part->image.tables.count && !part->is_plain; i++) {
        struct machine_target target = table_target(summaries, part, &part->image.tables.items[i]);
        if (is_whole || is_made_by_program(summaries, target.class))
            add_target(summaries, target);
        target.kind = TARGET_ANY_TABLE;
        add_target(summaries, target);
    }
    if ((file_of_part(summaries, part)->is_runtime && !is_whole) ||
        file_of_part(summaries, part)->has_modelled_callbacks)
        return;
    VEC_EACH (address, &part->image.stored)
        take_address(summaries, (struct prebuilt_place){part, *address});
    for (uint32_t i = 0; i < part->image.initialisers.count && !part->is_plain; i++)
        call_address(summaries, (struct machine_caller){{summaries->start, NO_ID}, FATE_STATIC, false},
                     (struct prebuilt_place){part, part->image.initialisers.items[i]});
}

void machine_link_part(struct machine_summaries *summaries, struct prebuilt_part *first)
{
    id_vec pending = {0};
    vec_push(&pending, first->id);
    while (pending.count) {
        struct prebuilt_part *part = summaries->files->parts.items[vec_pop(&pending)];
        const struct prebuilt_file *file = file_of_part(summaries, part);
        if (file->is_installed || !map_add(&summaries->linked_parts, part->id))
            continue;
        if (part->image.initialisers.count && !part->is_plain)
            machine_use_part(summaries, part);
        for (uint32_t i = 1; i < part->image.symbols.count; i++) {
            const char *name = part->image.symbols.items[i];
            if (map_get(&part->image.needed_imports, i) == NO_ID || is_programs_function(summaries, name))
                continue;
            struct prebuilt_part *next =
                prebuilt_find_own(summaries->files, file_of_part(summaries, part), name).part;
            if (next)
                vec_push(&pending, next->id);
        }
    }
    vec_free(&pending);
}

void machine_use_whole(struct machine_summaries *summaries, struct prebuilt_part *part)
{
    map_add(&summaries->whole_parts, part->id);
}
