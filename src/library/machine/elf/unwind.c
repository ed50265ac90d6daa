#include "library/machine/elf/unwind.h"

#include "graph/abi.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <string.h>

#define BAD_FRAMES "its unwind tables are damaged"
enum { MOST_CLAUSES = 4096 /* for one call; a longer chain is a loop */ };

struct encoded_reader {
    const struct image *image;
    machine_address at;
    bool has_failed;
};

static int64_t take_fixed(struct encoded_reader *reader, unsigned bytes)
{
    uint64_t left;
    image_bytes(reader->image, reader->at, &left);
    reader->has_failed |= left < bytes;
    reader->at += bytes;
    return image_integer(reader->image, reader->at - bytes, bytes);
}

static uint8_t take_byte(struct encoded_reader *reader)
{
    return (uint8_t)take_fixed(reader, 1);
}

static uint64_t take_leb(struct encoded_reader *reader, bool is_signed)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64;) {
        uint8_t byte = take_byte(reader);
        value |= (uint64_t)(byte & 0x7f) << shift;
        shift += 7;
        if (!(byte & 0x80))
            return is_signed && byte & 0x40 && shift < 64 ? value | UINT64_MAX << shift : value;
    }
    reader->has_failed = true;
    return 0;
}

/* 0 for an encoding without a fixed size. */
static unsigned encoded_bytes(uint8_t encoding)
{
    static const unsigned bytes[8] = {
        [DW_EH_PE_absptr] = 8, [DW_EH_PE_udata2] = 2, [DW_EH_PE_udata4] = 4, [DW_EH_PE_udata8] = 8};
    return bytes[encoding & 7];
}

static machine_address take_encoded(struct encoded_reader *reader, uint8_t encoding)
{
    machine_address place = reader->at;
    unsigned bytes = encoded_bytes(encoding), base = encoding & 0x70;
    bool is_signed = encoding & DW_EH_PE_signed;
    reader->has_failed |= (!bytes && (encoding & 7) != DW_EH_PE_uleb128) || base > DW_EH_PE_pcrel;
    uint64_t value = bytes ? (uint64_t)take_fixed(reader, bytes) : take_leb(reader, is_signed);
    if (bytes && !is_signed)
        value &= UINT64_MAX >> (64 - 8 * bytes);
    if (encoding == DW_EH_PE_absptr && image_pointer(reader->image, place))
        return image_pointer(reader->image, place);
    value += value && base == DW_EH_PE_pcrel ? place : 0;
    if (!value || !(encoding & DW_EH_PE_indirect))
        return value;
    reader->has_failed |= !image_pointer(reader->image, value);
    return image_pointer(reader->image, value);
}

/* What a common information entry says of its frames. */
struct frame_format {
    uint8_t code_encoding, table_encoding;
    bool has_length;
    machine_address personality;
};

static struct encoded_reader reader_in_frames(const struct image *image, const uint8_t *bytes)
{
    return (struct encoded_reader){
        image, bytes ? image->unwind_section.start + (uint64_t)(bytes - image->unwind_section.bytes) : 0,
        false};
}

static bool read_format(const struct image *image, const Dwarf_CIE *entry, struct frame_format *format)
{
    struct encoded_reader reader = reader_in_frames(image, entry->augmentation_data);
    *format = (struct frame_format){DW_EH_PE_absptr, DW_EH_PE_omit, *entry->augmentation == 'z', 0};
    for (const char *letter = entry->augmentation; format->has_length && *letter; letter++) {
        if (*letter == 'R')
            format->code_encoding = take_byte(&reader);
        else if (*letter == 'L')
            format->table_encoding = take_byte(&reader);
        else if (*letter == 'P')
            format->personality = take_encoded(&reader, take_byte(&reader));
    }
    return !reader.has_failed;
}

static bool has_types(const struct image *image, machine_address table)
{
    struct encoded_reader reader = {image, table, false};
    uint8_t encoding = take_byte(&reader);
    if (encoding != DW_EH_PE_omit)
        take_encoded(&reader, encoding);
    return take_byte(&reader) != DW_EH_PE_omit;
}

static const char *add_frame(struct image *image, const Dwarf_FDE *entry, const struct frame_format *format)
{
    struct encoded_reader reader = reader_in_frames(image, entry->start);
    struct image_frame frame = {.start = take_encoded(&reader, format->code_encoding)};
    frame.end = frame.start + take_encoded(&reader, format->code_encoding & 0xf);
    if (format->has_length && take_leb(&reader, false) && format->table_encoding != DW_EH_PE_omit)
        frame.handlers = take_encoded(&reader, format->table_encoding);
    const char *personality =
        frame.handlers ? image_name(image, image_behind_stub(image, format->personality)) : "";
    /* Its throws would then look like calls of any other function. C has its own personality, and no types.
     */
    if (!personality && has_types(image, frame.handlers))
        return "it holds its own copy of the C++ runtime, whose names are stripped";
    frame.is_c = !personality || abi_is(personality, ABI_C_PERSONALITY);
    if (frame.start < frame.end)
        vec_push(&image->frames, frame);
    return reader.has_failed ? BAD_FRAMES : NULL;
}

const char *frames_read(struct image *image, const unsigned char *identification)
{
    Elf_Data data = {.d_buf = (void *)image->unwind_section.bytes,
                     .d_size = image->unwind_section.bytes ? image->unwind_section.size : 0};
    struct map format_ids = {0};
    VEC(struct frame_format) formats = {0};
    const char *fault = NULL;
    Dwarf_CFI_Entry entry;
    for (Dwarf_Off at = 0, next; !fault && at < data.d_size; at = next) {
        int status = dwarf_next_cfi(identification, &data, true, at, &next, &entry);
        if (status > 0)
            break;
        if (status == 0 && dwarf_cfi_cie_p(&entry)) {
            map_set(&format_ids, at, formats.count);
            vec_push(&formats, (struct frame_format){0});
            fault = read_format(image, &entry.cie, &vec_last(&formats)) ? NULL : BAD_FRAMES;
        } else {
            uint32_t format = status ? NO_ID : map_get(&format_ids, entry.fde.CIE_pointer);
            fault = format == NO_ID ? BAD_FRAMES : add_frame(image, &entry.fde, &formats.items[format]);
        }
    }
    map_free(&format_ids);
    vec_free(&formats);
    vec_sort(&image->frames, address_compare);
    return fault;
}

bool handler_table_read(struct handler_table *table, const struct image *image,
                        const struct image_frame *frame)
{
    *table = (struct handler_table){.image = image};
    struct encoded_reader reader = {image, frame->handlers, false};
    uint8_t encoding = take_byte(&reader);
    machine_address pads = encoding == DW_EH_PE_omit ? frame->start : take_encoded(&reader, encoding);
    table->type_encoding = take_byte(&reader);
    if (table->type_encoding != DW_EH_PE_omit) {
        table->types = take_leb(&reader, false);
        table->types += reader.at;
    }
    encoding = take_byte(&reader);
    table->actions = take_leb(&reader, false);
    table->actions += reader.at;
    /* With a section for each basic block, Clang's tables run on into each other. */
    for (machine_address last = 0; reader.at < table->actions && !reader.has_failed && last < frame->end;) {
        struct call_range range = {.start = frame->start + take_encoded(&reader, encoding)};
        range.end = range.start + take_encoded(&reader, encoding);
        range.pad = take_encoded(&reader, encoding);
        range.pad += range.pad ? pads : 0;
        range.action = take_leb(&reader, false);
        if (range.start < last)
            break;
        last = MAX(range.end, last + 1);
        vec_push(&table->ranges, range);
    }
    return !reader.has_failed;
}

void handler_table_free(struct handler_table *table)
{
    vec_free(&table->ranges);
}

const struct call_range *handler_table_range(const struct handler_table *table, machine_address address)
{
    uint32_t id = ADDRESS_SEARCH(&table->ranges, address);
    return id != NO_ID && address < table->ranges.items[id].end ? &table->ranges.items[id] : NULL;
}

static machine_address type_at(const struct handler_table *table, uint64_t index, bool *has_failed)
{
    struct encoded_reader reader = {table->image, table->types - index * encoded_bytes(table->type_encoding),
                                    !table->types};
    machine_address type = take_encoded(&reader, table->type_encoding);
    *has_failed |= reader.has_failed;
    return image_behind_stub(table->image, type);
}

static bool add_specification(const struct handler_table *table, int64_t selector, unwind_clause_vec *clauses)
{
    struct encoded_reader reader = {table->image, table->types + ~(uint64_t)selector, false};
    for (uint64_t index; clauses->count < MOST_CLAUSES && (index = take_leb(&reader, false));)
        vec_push(clauses,
                 (struct unwind_clause){CLAUSE_ALLOW, type_at(table, index, &reader.has_failed), selector});
    vec_push(clauses, (struct unwind_clause){CLAUSE_VIOLATION, 0, selector});
    return !reader.has_failed;
}

bool handler_table_clauses(const struct handler_table *table, const struct call_range *range,
                           unwind_clause_vec *clauses)
{
    struct encoded_reader reader = {table->image, table->actions + range->action - 1, false};
    bool has_cleanup = !range->action;
    for (uint64_t step = range->action, taken = 0; step && !reader.has_failed; taken++) {
        int64_t selector = (int64_t)take_leb(&reader, true);
        has_cleanup |= selector == 0;
        if (selector > 0)
            vec_push(clauses, (struct unwind_clause){CLAUSE_CATCH,
                                                     type_at(table, (uint64_t)selector, &reader.has_failed),
                                                     selector});
        else if (selector < 0)
            reader.has_failed |= !add_specification(table, selector, clauses);
        machine_address link = reader.at;
        step = take_leb(&reader, true);
        reader.at = link + step;
        reader.has_failed |= MAX(taken, clauses->count) >= MOST_CLAUSES;
    }
    if (has_cleanup)
        vec_push(clauses, (struct unwind_clause){CLAUSE_CLEANUP, 0, 0});
    return !reader.has_failed;
}
