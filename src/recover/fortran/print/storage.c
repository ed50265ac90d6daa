/* COMMON and EQUIVALENCE statements, from the offsets of the variables that share storage. */
#include "recover/fortran/print/specification.h"
#include "recover/fortran/units/heading.h"
#include "recover/fortran/units/linkage.h"

#include <inttypes.h>
#include <string.h>

/* Members that overlap, directly or through others. They are adjacent once sorted by offset. */
struct cluster {
    struct member *members;
    uint32_t count;
    int64_t end;
};

bool storage_is_common(const struct unit *unit, decl_id decl)
{
    const struct gim_decl *global = &unit->decls[decl];
    unsigned kind = type_resolved(unit, global->type)->kind;
    /* The others are a module's variables and its EQUIVALENCE areas. */
    const char *link = unit_string(unit, global->link_name);
    return global->kind == DECL_GLOBAL && (global->flags & DECL_IS_PUBLIC) &&
           (kind == TYPE_STRUCT || kind == TYPE_UNION) && !strstr(link, "_MOD_") && !strchr(link, '.');
}

void storage_add_member(struct specification *specification, uint32_t area, struct variable *variable,
                        uint32_t field)
{
    const struct unit *unit = specification->f->routine.unit;
    if (map_get(&specification->area_by_decl, area) == NO_ID) {
        map_set(&specification->area_by_decl, area, specification->areas.count);
        vec_push(&specification->areas, (struct area){.decl = area});
    }
    struct member member = {.symbol = fortran_symbol(specification->f, variable),
                            .field = field,
                            .offset = unit->members[field].offset / 8,
                            .size = (int64_t)(type_resolved(unit, unit->members[field].type)->bits / 8)};
    member.symbol->is_used = true;
    vec_push(&specification->areas.items[map_get(&specification->area_by_decl, area)].members, member);
}

int64_t storage_element_size(const struct fortran_symbol *symbol)
{
    int64_t size = symbol->element.kind == VALUE_TEXT ? symbol->length->integer : symbol->element.bytes;
    return MAX(size, 1);
}

int64_t storage_extent(const struct fortran_symbol *symbol, uint32_t dimension)
{
    const struct dimension *bounds = &symbol->dimensions[dimension];
    return bounds->high ? MAX(bounds->high->integer - bounds->low->integer + 1, 1) : 1;
}

const char *storage_element_name(struct fortran *f, const struct fortran_symbol *symbol, int64_t index,
                                 const char *first)
{
    GString *text = g_string_new(symbol->name);
    for (uint32_t i = 0; i < symbol->rank; i++) {
        int64_t extent = storage_extent(symbol, i);
        g_string_append_c(text, i ? ',' : '(');
        if (i == 0 && first)
            g_string_append(text, first);
        else
            g_string_append_printf(text, "%" PRId64, symbol->dimensions[i].low->integer + index % extent);
        index /= extent;
    }
    if (symbol->rank)
        g_string_append_c(text, ')');
    const char *name = arena_string(&f->routine.arena, text->str);
    g_string_free(text, true);
    return name;
}

static int64_t member_end(const struct member *member)
{
    return member->offset + member->size;
}

/* By offset, and the largest first. */
static int compare_members(const void *left, const void *right)
{
    const struct member *a = left, *b = right;
    if (a->offset != b->offset)
        return a->offset < b->offset ? -1 : 1;
    if (a->size != b->size)
        return a->size > b->size ? -1 : 1;
    return strcmp(a->symbol->name, b->symbol->name);
}

static struct cluster cluster_at(const struct area *area, uint32_t first)
{
    struct cluster cluster = {&area->members.items[first], 1, member_end(&area->members.items[first])};
    for (; first + cluster.count < area->members.count && cluster.members[cluster.count].offset < cluster.end;
         cluster.count++)
        cluster.end = MAX(cluster.end, member_end(&cluster.members[cluster.count]));
    return cluster;
}

/* Whether a COMMON list that has got to `end` puts the member where it is, given that compilers pad. */
static bool follows(int64_t end, const struct member *member)
{
    struct value_type type = member->symbol->element;
    int64_t alignment = type.kind == VALUE_TEXT ? 1 : type.bytes / (type.kind == VALUE_COMPLEX ? 2 : 1);
    return member->offset == end || (member->offset > end && member->offset - end < alignment);
}

/* Marks the members that the COMMON statement lists: the run without gaps from `start` that gets furthest.
 * Returns where it ends, or -1 if there is none. */
static int64_t choose_listed(struct cluster cluster, int64_t start)
{
    uint32_t *previous = ids_new_unset(cluster.count), best = NO_ID;
    struct map by_end = {0};
    for (uint32_t i = 0; i < cluster.count; i++) {
        const struct member *member = &cluster.members[i];
        bool is_first = follows(start, member) && member->offset == cluster.members[0].offset;
        for (int64_t end = member->offset; !is_first && previous[i] == NO_ID && follows(end, member); end--)
            previous[i] = map_get(&by_end, (uint64_t)end);
        if (!is_first && previous[i] == NO_ID)
            continue;
        if (map_get(&by_end, (uint64_t)member_end(member)) == NO_ID)
            map_set(&by_end, (uint64_t)member_end(member), i);
        if (best == NO_ID || member_end(member) > member_end(&cluster.members[best]))
            best = i;
    }
    for (uint32_t i = best; i != NO_ID; i = previous[i])
        cluster.members[i].is_placed = true;
    g_free(previous);
    map_free(&by_end);
    return best == NO_ID ? -1 : member_end(&cluster.members[best]);
}

/* Whether an EQUIVALENCE list can name that byte of the area through the member. */
static bool can_name(const struct member *member, int64_t byte)
{
    return member->offset <= byte && byte < member_end(member) &&
           (member->symbol->element.kind == VALUE_TEXT ||
            (byte - member->offset) % storage_element_size(member->symbol) == 0);
}

/* The first byte that both can name; else -1. The pattern of their elements repeats within a few steps. */
static int64_t meeting_point(const struct member *a, const struct member *b)
{
    enum { LONGEST_PERIOD = 32 };
    int64_t first = MAX(a->offset, b->offset);
    for (int64_t byte = first; byte < first + LONGEST_PERIOD; byte++)
        if (can_name(a, byte) && can_name(b, byte))
            return byte;
    return -1;
}

static const char *byte_name(struct fortran *f, const struct member *member, int64_t byte)
{
    int64_t size = storage_element_size(member->symbol), within = byte - member->offset;
    if (within == 0)
        return member->symbol->name;
    const char *element = storage_element_name(f, member->symbol, within / size, NULL);
    int64_t character = within % size + 1;
    if (character == 1)
        return element;
    return arena_printf(&f->routine.arena, "%s(%" PRId64 ":%" PRId64 ")", element, character, character);
}

static void add_equivalence(struct specification *specification, const char *anchor, const char *name)
{
    struct arena *arena = &specification->f->routine.arena;
    text_vec *lists = &specification->equivalences;
    const char *opening = arena_printf(arena, "(%s, ", anchor), *last = lists->count ? vec_last(lists) : "";
    if (g_str_has_prefix(last, opening) && strlen(last) < MOST_LIST_CHARACTERS / 4)
        vec_last(lists) = arena_printf(arena, "%.*s, %s)", (int)strlen(last) - 1, last, name);
    else
        vec_push(lists, arena_printf(arena, "%s%s)", opening, name));
}

static bool attach(struct specification *specification, struct cluster cluster, struct member *member)
{
    for (const struct member *anchor = cluster.members; anchor < cluster.members + cluster.count; anchor++) {
        int64_t byte = anchor->is_placed ? meeting_point(anchor, member) : -1;
        if (byte < 0)
            continue;
        add_equivalence(specification, byte_name(specification->f, anchor, byte),
                        byte_name(specification->f, member, byte));
        member->is_placed = true;
        return true;
    }
    return false;
}

/* Ties each member to one that has its place, and only once: compilers reject a list that repeats another. */
static void attach_all(struct specification *specification, struct cluster cluster)
{
    for (bool has_progress = true; has_progress;) {
        has_progress = false;
        for (uint32_t i = 0; i < cluster.count; i++)
            has_progress |=
                !cluster.members[i].is_placed && attach(specification, cluster, &cluster.members[i]);
    }
    for (uint32_t i = 0; i < cluster.count; i++)
        if (!cluster.members[i].is_placed)
            routine_refuse(&specification->f->routine,
                           "an EQUIVALENCE of %s that no subscript within bounds gives",
                           cluster.members[i].symbol->name);
}

static const char *common_head(struct fortran *f, decl_id decl)
{
    const struct unit *unit = f->routine.unit;
    const char *link = unit_string(unit, unit->decls[decl].link_name);
    if (strcmp(link, "__BLNK__") == 0)
        return "COMMON";
    if (fortran_is_shared(f, decl))
        return arena_printf(&f->routine.arena, "COMMON /%s/", fortran_shared_name(f, decl));
    if (!fortran_links_plainly(unit, decl))
        routine_refuse(&f->routine, "a COMMON block that links as '%s', as with BIND(C)", link);
    if (unit->decls[decl].flags & DECL_IS_THREAD_LOCAL)
        routine_refuse(&f->routine, "a THREADPRIVATE block");
    return arena_printf(&f->routine.arena, "COMMON /%s/",
                        fortran_upper_case(f, unit_string(unit, unit->decls[decl].name)));
}

void storage_lay_out(struct specification *specification, struct area *area)
{
    struct fortran *f = specification->f;
    bool is_common = storage_is_common(f->routine.unit, area->decl) || fortran_is_shared(f, area->decl);
    if (!is_common && (f->routine.unit->decls[area->decl].flags & DECL_IS_PUBLIC))
        routine_refuse(&f->routine, "a module variable");
    text_vec listed = {0};
    int64_t end = 0;
    vec_sort(&area->members, compare_members);
    for (uint32_t first = 0; first < area->members.count && end >= 0;) {
        struct cluster cluster = cluster_at(area, first);
        if (is_common)
            end = choose_listed(cluster, end);
        else
            cluster.members[0].is_placed = true;
        for (uint32_t i = 0; i < cluster.count; i++)
            if (cluster.members[i].is_placed)
                vec_push(&listed, cluster.members[i].symbol->name);
        if (end < 0 || (!is_common && first))
            routine_refuse(&f->routine, "shared storage with a gap before %s",
                           cluster.members[0].symbol->name);
        attach_all(specification, cluster);
        first += cluster.count;
    }
    if (is_common)
        specification_list(f, common_head(f, area->decl), &listed, &specification->commons);
    vec_free(&listed);
}
