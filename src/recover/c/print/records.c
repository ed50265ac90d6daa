/* The bodies of structs, unions and enums. Attributes are not in the unit, so they are inferred: a record is
 * written plainly if the ABI's rules give its offsets, and otherwise packed, with its gaps spelled out. */
#include "recover/c/c.h"

#include <inttypes.h>

static uint64_t round_up(uint64_t value, uint64_t unit)
{
    return (value + unit - 1) / unit * unit;
}

/* In bits, as the type is written. */
static uint64_t alignment_of(const struct c_unit *c, uint32_t id)
{
    const struct gim_type *type = &c->unit->types[id];
    while (c_is_array(&c->types, id) ? type->kind != TYPE_ALIAS || !type->alignment
                                     : type->kind == TYPE_ALIAS && !type->alignment)
        type = &c->unit->types[id = type->target];
    return 8 * (uint64_t)MAX(type->alignment, 1);
}

static bool is_bit_field(const struct c_unit *c, const struct gim_member *member)
{
    return member->detail || (!member->name && c_is_integer(&c->types, member->type));
}

static uint64_t width_of(const struct c_unit *c, const struct gim_member *member)
{
    return is_bit_field(c, member) ? member->detail : 8 * (uint64_t)c_size(&c->types, member->type);
}

/* Where the System V ABI puts a member after `end` bits. */
static uint64_t next_offset(const struct c_unit *c, const struct gim_member *member, uint64_t end,
                            bool is_packed)
{
    uint64_t alignment = alignment_of(c, member->type);
    if (!is_bit_field(c, member))
        return round_up(end, is_packed ? 8 : alignment);
    bool fits =
        is_packed || end % alignment + member->detail <= 8 * (uint64_t)c_size(&c->types, member->type);
    return member->detail && fits ? end : round_up(end, alignment);
}

/* The alignment in bits that the record gets without attributes; 0 if its layout is not the natural one. */
static uint64_t natural_alignment(const struct c_unit *c, const struct gim_type *record)
{
    uint64_t end = 0, alignment = 8, wanted = 8 * (uint64_t)MAX(record->alignment, 1);
    for (uint32_t i = 0; i < record->member_count; i++) {
        const struct gim_member *member = &c->unit->members[record->first_member + i];
        if (record->kind == TYPE_STRUCT && next_offset(c, member, end, false) != (uint64_t)member->offset)
            return 0;
        end = MAX(end, (uint64_t)member->offset + width_of(c, member));
        if (member->name || !is_bit_field(c, member))
            alignment = MAX(alignment, alignment_of(c, member->type));
    }
    return alignment <= wanted && round_up(end, wanted) == record->bits ? alignment : 0;
}

static void add_gap(GString *out, unsigned depth, uint64_t from, uint64_t to)
{
    /* Unnamed bit-fields take no initialiser, and change neither alignment nor how the record is passed. */
    for (; from < to && (from % 8 || to - from < 64); from += MIN(to - from, 8 - from % 8))
        g_string_append_printf(out, "%*sunsigned char : %" PRIu64 ";\n", 4 * depth, "",
                               MIN(to - from, 8 - from % 8));
    if (from < to) {
        g_string_append_printf(out, "%*schar gap_at_%" PRIu64 "[%" PRIu64 "];\n", 4 * depth, "", from / 8,
                               (to - from) / 8);
        add_gap(out, depth, to - to % 8, to);
    }
}

static const char *member_text(struct c_unit *c, const struct gim_member *member, unsigned depth)
{
    /* GIMPLE initialises a record by assigning to its members. */
    uint32_t type = c_unqualified(&c->types, member->type, TYPE_IS_CONST),
             resolved = type_resolved_id(c->unit, type);
    const char *name = member->name ? c_legal_name(&c->arena, unit_string(c->unit, member->name), "") : "";
    if (member->offset < 0 || c_is_variable_array(&c->types, type))
        routine_refuse(c->routine, "a member of variable size");
    if (is_bit_field(c, member))
        return arena_printf(&c->arena, "%s : %u", c_declaration(c, type, name), member->detail);
    if (!member->name && c_is_record(&c->types, type))
        return arena_printf(&c->arena, "%s %s",
                            c->unit->types[resolved].kind == TYPE_UNION ? "union" : "struct",
                            c_type_body(c, resolved, depth));
    struct c_type_state *state = c_type_state(c, resolved);
    if (c_is_record(&c->types, type) && !state->name && !state->named_by)
        state->name = c_take_name(&c->arena, c->tags, name);
    return c_object_declaration(c, type, name);
}

static void add_members(struct c_unit *c, uint32_t id, unsigned depth, GString *out)
{
    const struct gim_type *record = &c->unit->types[id];
    uint64_t natural = natural_alignment(c, record), wanted = 8 * (uint64_t)MAX(record->alignment, 1),
             end = 0;
    for (uint32_t i = 0; i < record->member_count; i++) {
        const struct gim_member *member = &c->unit->members[record->first_member + i];
        if (!natural && !member->detail && is_bit_field(c, member))
            continue;
        if (!natural && member->offset > 0 && next_offset(c, member, end, true) < (uint64_t)member->offset) {
            add_gap(out, depth + 1, end, (uint64_t)member->offset);
            c_type_state(c, id)->is_padded = true;
        }
        g_string_append_printf(out, "%*s%s;\n", 4 * (depth + 1), "", member_text(c, member, depth + 1));
        end = MAX(end, (uint64_t)member->offset + width_of(c, member));
    }
    if (!natural && record->bits != GIM_UNKNOWN_SIZE && round_up(end, wanted) < record->bits) {
        if (record->kind == TYPE_UNION)
            g_string_append_printf(out, "%*schar whole[%" PRIu64 "];\n", 4 * (depth + 1), "",
                                   record->bits / 8);
        else
            add_gap(out, depth + 1, end, record->bits);
    }
    g_string_append_printf(out, "%*s}%s", 4 * depth, "", natural ? "" : " __attribute__((packed))");
    if (wanted > MAX(natural, 8))
        g_string_append_printf(out, " __attribute__((aligned(%u)))", record->alignment);
}

static void add_enumerators(const struct c_unit *c, const struct gim_type *type, GString *out)
{
    uint64_t implied = 0;
    for (uint32_t i = type->first_member; i < type->first_member + type->member_count; i++) {
        int64_t value = c->unit->members[i].offset;
        g_string_append_printf(out, "    %s", c->enumerators[i]);
        if (value < 0 && (type->flags & TYPE_IS_UNSIGNED))
            g_string_append_printf(out, " = %#" PRIx64, (uint64_t)value);
        else if ((uint64_t)value != implied || value > INT32_MAX)
            g_string_append_printf(out, " = %" PRId64, value);
        g_string_append(out, ",\n");
        implied = (uint64_t)value + 1;
    }
    g_string_append(out, type->bits < 32 ? "} __attribute__((packed))" : "}");
}

const char *c_type_body(struct c_unit *c, uint32_t type, unsigned depth)
{
    g_autoptr(GString) out = g_string_new("{\n");
    if (c->unit->types[type].kind == TYPE_ENUM)
        add_enumerators(c, &c->unit->types[type], out);
    else
        add_members(c, type, depth, out);
    return arena_string(&c->arena, out->str);
}
