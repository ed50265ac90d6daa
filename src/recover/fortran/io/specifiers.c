/* From the fields of a parameter block to a control list. Fields and bits are those of GCC's ioparm.def. */
#include "recover/fortran/io/io.h"

#include <string.h>

enum field_kind {
    FIELD_NUMBER,
    FIELD_TEXT,   /* an address, with the length in a second field */
    FIELD_RESULT, /* the address of a number or a logical */
    FIELD_SPECIAL /* handled by name */
};

enum {
    NO_BIT = 64,
    SECOND_WORD = 32, /* INQUIRE's flags2 */
    BIT_LIST_FORMAT = 7,
    BIT_NAMELIST_READ = 8,
    STANDARD_INPUT = 5,
    STANDARD_OUTPUT = 6,
};

struct field {
    enum io_block block;
    const char *name;
    unsigned bit;
    enum field_kind kind;
    const char *specifier;
};

/* In the order in which they are printed. */
static const struct field FIELDS[] = {
    {IO_COMMON, "filename", NO_BIT, FIELD_SPECIAL, NULL},
    {IO_COMMON, "line", NO_BIT, FIELD_SPECIAL, NULL},
    {IO_COMMON, "flags", NO_BIT, FIELD_SPECIAL, NULL},
    {IO_COMMON, "unit", NO_BIT, FIELD_SPECIAL, NULL},

    {IO_TRANSFER, "internal_unit", 14, FIELD_SPECIAL, NULL},
    {IO_TRANSFER, "internal_unit_desc", NO_BIT, FIELD_SPECIAL, NULL},
    {IO_TRANSFER, "format", 12, FIELD_SPECIAL, NULL},
    {IO_TRANSFER, "namelist_name", 15, FIELD_SPECIAL, NULL},
    {IO_TRANSFER, "rec", 9, FIELD_NUMBER, "REC"},
    {IO_TRANSFER, "advance", 13, FIELD_TEXT, "ADVANCE"},
    {IO_TRANSFER, "size", 10, FIELD_RESULT, "SIZE"},
    {IO_TRANSFER, "iolength", 11, FIELD_RESULT, "IOLENGTH"},
    {IO_TRANSFER, "pos", 17, FIELD_NUMBER, "POS"},
    {IO_TRANSFER, "blank", 19, FIELD_TEXT, "BLANK"},
    {IO_TRANSFER, "decimal", 20, FIELD_TEXT, "DECIMAL"},
    {IO_TRANSFER, "delim", 21, FIELD_TEXT, "DELIM"},
    {IO_TRANSFER, "pad", 22, FIELD_TEXT, "PAD"},
    {IO_TRANSFER, "round", 23, FIELD_TEXT, "ROUND"},
    {IO_TRANSFER, "sign", 24, FIELD_TEXT, "SIGN"},

    {IO_OPEN, "newunit", 23, FIELD_RESULT, "NEWUNIT"},
    {IO_OPEN, "file", 8, FIELD_TEXT, "FILE"},
    {IO_OPEN, "status", 9, FIELD_TEXT, "STATUS"},
    {IO_OPEN, "access", 10, FIELD_TEXT, "ACCESS"},
    {IO_OPEN, "form", 11, FIELD_TEXT, "FORM"},
    {IO_OPEN, "recl_in", 7, FIELD_NUMBER, "RECL"},
    {IO_OPEN, "blank", 12, FIELD_TEXT, "BLANK"},
    {IO_OPEN, "position", 13, FIELD_TEXT, "POSITION"},
    {IO_OPEN, "action", 14, FIELD_TEXT, "ACTION"},
    {IO_OPEN, "delim", 15, FIELD_TEXT, "DELIM"},
    {IO_OPEN, "pad", 16, FIELD_TEXT, "PAD"},
    {IO_OPEN, "convert", 17, FIELD_TEXT, "CONVERT"},
    {IO_OPEN, "decimal", 18, FIELD_TEXT, "DECIMAL"},
    {IO_OPEN, "encoding", 19, FIELD_TEXT, "ENCODING"},
    {IO_OPEN, "round", 20, FIELD_TEXT, "ROUND"},
    {IO_OPEN, "sign", 21, FIELD_TEXT, "SIGN"},
    {IO_OPEN, "asynchronous", 22, FIELD_TEXT, "ASYNCHRONOUS"},
    {IO_OPEN, "readonly", 24, FIELD_SPECIAL, NULL},

    {IO_CLOSE, "status", 7, FIELD_TEXT, "STATUS"},

    {IO_INQUIRE, "file", 14, FIELD_TEXT, "FILE"},
    {IO_INQUIRE, "exist", 7, FIELD_RESULT, "EXIST"},
    {IO_INQUIRE, "opened", 8, FIELD_RESULT, "OPENED"},
    {IO_INQUIRE, "number", 9, FIELD_RESULT, "NUMBER"},
    {IO_INQUIRE, "named", 10, FIELD_RESULT, "NAMED"},
    {IO_INQUIRE, "name", 22, FIELD_TEXT, "NAME"},
    {IO_INQUIRE, "access", 15, FIELD_TEXT, "ACCESS"},
    {IO_INQUIRE, "sequential", 23, FIELD_TEXT, "SEQUENTIAL"},
    {IO_INQUIRE, "direct", 24, FIELD_TEXT, "DIRECT"},
    {IO_INQUIRE, "form", 16, FIELD_TEXT, "FORM"},
    {IO_INQUIRE, "formatted", 25, FIELD_TEXT, "FORMATTED"},
    {IO_INQUIRE, "unformatted", 26, FIELD_TEXT, "UNFORMATTED"},
    {IO_INQUIRE, "recl_out", 12, FIELD_RESULT, "RECL"},
    {IO_INQUIRE, "nextrec", 11, FIELD_RESULT, "NEXTREC"},
    {IO_INQUIRE, "strm_pos_out", 13, FIELD_RESULT, "POS"},
    {IO_INQUIRE, "blank", 17, FIELD_TEXT, "BLANK"},
    {IO_INQUIRE, "position", 18, FIELD_TEXT, "POSITION"},
    {IO_INQUIRE, "action", 19, FIELD_TEXT, "ACTION"},
    {IO_INQUIRE, "delim", 20, FIELD_TEXT, "DELIM"},
    {IO_INQUIRE, "pad", 21, FIELD_TEXT, "PAD"},
    {IO_INQUIRE, "read", 27, FIELD_TEXT, "READ"},
    {IO_INQUIRE, "write", 28, FIELD_TEXT, "WRITE"},
    {IO_INQUIRE, "readwrite", 29, FIELD_TEXT, "READWRITE"},
    {IO_INQUIRE, "convert", 30, FIELD_TEXT, "CONVERT"},
    {IO_INQUIRE, "flags2", 31, FIELD_SPECIAL, NULL},
    {IO_INQUIRE, "asynchronous", SECOND_WORD + 0, FIELD_TEXT, "ASYNCHRONOUS"},
    {IO_INQUIRE, "decimal", SECOND_WORD + 1, FIELD_TEXT, "DECIMAL"},
    {IO_INQUIRE, "encoding", SECOND_WORD + 2, FIELD_TEXT, "ENCODING"},
    {IO_INQUIRE, "round", SECOND_WORD + 3, FIELD_TEXT, "ROUND"},
    {IO_INQUIRE, "sign", SECOND_WORD + 4, FIELD_TEXT, "SIGN"},
    {IO_INQUIRE, "pending", SECOND_WORD + 5, FIELD_RESULT, "PENDING"},
    {IO_INQUIRE, "size", SECOND_WORD + 6, FIELD_RESULT, "SIZE"},
    {IO_INQUIRE, "iqstream", SECOND_WORD + 8, FIELD_TEXT, "STREAM"},

    {IO_COMMON, "iostat", 5, FIELD_RESULT, "IOSTAT"},
    {IO_COMMON, "iomsg", 6, FIELD_TEXT, "IOMSG"},
};

static struct expr *stored(struct io_region *region, const char *field)
{
    return bindings_get(&region->bindings, region->parameters, field, 0);
}

static struct expr *stored_length(struct io_region *region, const char *field)
{
    char name[32];
    g_snprintf(name, sizeof name, "%s_len", field);
    return stored(region, name);
}

static uint64_t stored_bits(struct io_region *region, const char *field)
{
    struct expr *bits = stored(region, field);
    return bits && bits->op == OP_INTEGER ? (uint32_t)bits->integer : 0;
}

static struct expr *word(struct fortran *f, const char *text)
{
    return fortran_raised(expr_text(&f->routine, EXPR_WORD, text, NULL));
}

static struct expr *result_variable(struct io_region *region, struct expr *address)
{
    VEC_EACH (copy, &region->copies)
        if (copy->temporary == fortran_addressed_temporary(address))
            return fortran_value(region->f, copy->target);
    if (fortran_addressed_temporary(address) || fortran_bare_address(address)->op == EXPR_BOXED)
        return routine_refuse(&region->f->routine, "an I/O specifier whose variable cannot be found");
    return fortran_referent(region->f, fortran_bare_address(address), NULL);
}

static struct expr *field_value(struct io_region *region, const struct field *field, struct expr *value)
{
    if (field->kind == FIELD_NUMBER)
        return raise_index(region->f, value);
    if (field->kind == FIELD_RESULT)
        return result_variable(region, value);
    return fortran_referent(region->f, bindings_apply(&region->bindings, value),
                            stored_length(region, field->name));
}

static struct expr *internal_unit(struct io_region *region, struct expr *address)
{
    struct expr *length = stored_length(region, "internal_unit"),
                *array = stored(region, "internal_unit_desc");
    struct variable *descriptor = array ? fortran_addressed_temporary(array) : NULL;
    if (!descriptor)
        return fortran_referent(region->f, address, length);
    struct expr *section = descriptor_section(&region->bindings, descriptor, length);
    return section ? section
                   : routine_refuse(&region->f->routine, "an internal file that is not a plain array");
}

/* NULL for a statement that names no unit. gfortran gives `*` the standard units' numbers. */
static struct expr *unit_specifier(struct io_region *region, bool is_formatted)
{
    struct expr *internal = stored(region, "internal_unit"), *number = stored(region, "unit");
    if (internal)
        return internal_unit(region, internal);
    if (!number || stored(region, "newunit") || stored(region, "iolength") ||
        (region->verb->block == IO_INQUIRE && stored(region, "file")))
        return NULL;
    if (is_formatted && !stored(region, "rec") && !stored(region, "pos") &&
        expr_is_integer(number, region->verb->is_input ? STANDARD_INPUT : STANDARD_OUTPUT))
        return word(region->f, "*");
    if (number->op == OP_CONVERT && region->is_unit_checked)
        number = number->operands[0];
    return without_promotion(region->f, fortran_value(region->f, number));
}

/* NULL for unformatted I/O. Clears the flags that it accounts for. */
static struct expr *format_specifier(struct io_region *region, uint64_t *flags)
{
    struct expr *format = stored(region, "format"), *group = stored(region, "namelist_name");
    if (format)
        return io_format(region->f, bindings_apply(&region->bindings, format),
                         stored_length(region, "format"));
    if (group) {
        *flags &= ~(UINT64_C(1) << BIT_NAMELIST_READ);
        return io_namelist(region->f,
                           fortran_referent(region->f, group, stored_length(region, "namelist_name")),
                           &region->namelist);
    }
    if (!(*flags & UINT64_C(1) << BIT_LIST_FORMAT))
        return NULL;
    *flags &= ~(UINT64_C(1) << BIT_LIST_FORMAT);
    return word(region->f, "*");
}

static void check_nothing_is_lost(struct io_region *region, uint64_t other_flags)
{
    struct routine *routine = &region->f->routine;
    VEC_EACH (binding, &region->bindings.all)
        if (binding->variable == region->parameters && !binding->is_read)
            routine_refuse(routine, "the I/O specifier %s", binding->field);
    if (other_flags)
        routine_refuse(routine, "an I/O statement with the flags %#" G_GINT64_MODIFIER "x", other_flags);
    struct expr *read_only = stored(region, "readonly"), *status = stored(region, "iostat");
    if (read_only && !expr_is_integer(read_only, 0))
        routine_refuse(routine, "the I/O specifier READONLY");
    if (region->cleared &&
        (!status || !expr_same(fortran_value(region->f, region->cleared), result_variable(region, status))))
        routine_refuse(routine, "an assignment inside an I/O statement");
}

unsigned io_specifiers(struct io_region *region, expr_vec *specifiers)
{
    uint64_t flags = stored_bits(region, "flags") | stored_bits(region, "flags2") << SECOND_WORD;
    struct expr *format = region->verb->block == IO_TRANSFER ? format_specifier(region, &flags) : NULL;
    struct expr *unit = unit_specifier(region, format != NULL);
    if (unit)
        vec_push(specifiers, unit);
    if (format)
        vec_push(specifiers, format);

    for (const struct field *field = FIELDS; field < FIELDS + G_N_ELEMENTS(FIELDS); field++) {
        bool applies = field->block == IO_COMMON || field->block == region->verb->block;
        struct expr *value = applies ? stored(region, field->name) : NULL;
        if (!value)
            continue;
        /* A field without its flag leaves a bit set, as does a flag without its field. */
        if (field->bit != NO_BIT)
            flags ^= UINT64_C(1) << field->bit;
        if (field->kind != FIELD_SPECIAL)
            vec_push(specifiers, fortran_raised(expr_text(&region->f->routine, EXPR_NAMED, field->specifier,
                                                          field_value(region, field, value))));
    }
    unsigned branches = (unsigned)flags & (IO_HAS_ERR | IO_HAS_END | IO_HAS_EOR);
    check_nothing_is_lost(region, flags ^ branches);
    return branches;
}
