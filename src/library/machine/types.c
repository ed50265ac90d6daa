/* Reads a library's type_info objects as exception types, which are then the same as the program's. */
#include "graph/abi.h"
#include "library/library.h"
#include "library/machine/elf/classes.h"
#include "library/machine/solver.h"

#include "base/demangle.h"

#include <inttypes.h>

enum { DEEPEST_TYPE = 100 };

static uint32_t read_type(struct machine_summaries *summaries, struct prebuilt_place place, unsigned depth);

static uint32_t programs_type(struct machine_summaries *summaries, const char *name)
{
    const struct linkage *linkage =
        summaries->client.targets ? summaries->client.targets->program->linkage : NULL;
    symbol_id symbol = linkage ? linkage_find(linkage, name) : NO_ID;
    if (symbol == NO_ID) {
        g_autofree char *class = demangle_type(abi_after(name, ABI_TYPE_INFO));
        return exception_class_named(summaries->types, class);
    }
    struct symbol entry = linkage->symbols.items[symbol];
    return exception_type_of(summaries->types, &linkage->units[entry.unit], entry.unit, entry.decl);
}

static uint32_t add_described(struct machine_summaries *summaries, struct prebuilt_place place,
                              const struct described_type *described, unsigned depth)
{
    g_autofree char *scope =
        described->is_local ? g_strdup_printf("#%" PRIx64, place_key(place)) : g_strdup("");
    uint32_t id = exception_type_mangled(summaries->types, described->mangled, described->is_class, scope);
    map_set(&summaries->type_ids, place_key(place), id);
    map_set(&summaries->mangled_types, id, names_intern(&summaries->mangled, described->mangled));
    uint32_t pointee =
        described->pointee
            ? read_type(summaries, (struct prebuilt_place){place.part, described->pointee}, depth + 1)
            : 0;
    struct exception_type *type = &summaries->types->types.items[id];
    type->takes_namesakes = described->is_local && described->is_compared_by_name;
    if (described->pointee) {
        type->pointee = pointee;
        type->pointee_qualifiers = (described->points_to_const ? TYPE_IS_CONST : 0U) |
                                   (described->points_to_volatile ? TYPE_IS_VOLATILE : 0U);
    }
    bool is_new = !type->has_known_bases;
    type->has_known_bases = true;
    VEC_EACH (base, &described->bases) {
        uint32_t parent = read_type(summaries, (struct prebuilt_place){place.part, base->type}, depth + 1);
        /* A damaged file could make a class its own base. */
        if (is_new && parent != ANY_TYPE && !machine_class_fits(summaries, parent, id, NO_ID))
            vec_push(&summaries->types->types.items[id].bases,
                     (struct exception_base){parent, base->is_public, base->is_virtual});
    }
    return id;
}

static uint32_t read_type(struct machine_summaries *summaries, struct prebuilt_place place, unsigned depth)
{
    uint32_t id = map_get(&summaries->type_ids, place_key(place));
    if (id != NO_ID || depth > DEEPEST_TYPE)
        return id == NO_ID ? ANY_TYPE : id;
    struct prebuilt_place defined = defined_place(summaries, place);
    const char *name = image_name(&place.part->image, place.address);
    struct described_type described = {0};
    if (defined.part && type_info_read(&defined.part->image, defined.address, &described))
        id = add_described(summaries, defined, &described, depth);
    else
        id = name && abi_is(name, ABI_TYPE_INFO) ? programs_type(summaries, name) : ANY_TYPE;
    vec_free(&described.bases);
    map_set(&summaries->type_ids, place_key(place), id);
    return id;
}

uint32_t machine_type(struct machine_summaries *summaries, struct prebuilt_place type_info)
{
    return read_type(summaries, type_info, 0);
}

const char *machine_type_symbol(const struct machine_summaries *summaries, uint32_t type)
{
    uint32_t id = map_get(&summaries->mangled_types, type);
    return id == NO_ID ? NULL : names_text(&summaries->mangled, id);
}

bool machine_class_fits(struct machine_summaries *summaries, uint32_t class, uint32_t base, uint32_t role)
{
    id_vec classes = {0};
    vec_push(&classes, class);
    bool fits = false;
    for (uint32_t i = 0; i < classes.count && !fits; i++) {
        const char *symbol = role == NO_ID ? NULL : machine_type_symbol(summaries, classes.items[i]);
        fits = classes.items[i] == base || (symbol && mangled_has_role(summaries->library, symbol, role));
        VEC_EACH (parent, &summaries->types->types.items[classes.items[i]].bases)
            ids_add(&classes, parent->type);
    }
    vec_free(&classes);
    return fits;
}
