/* Each line is a letter and hexadecimal numbers. Strings, addresses and traces count from 1, blocks from 0.
 */
#include "allocs/profile/recording.h"

#include "allocs/profile/lines.h"
#include "base/diag.h"
#include "base/output/protect.h"

#include <inttypes.h>
#include <string.h>

enum { FILE_FORMAT = 3 };

struct recording_reader {
    struct recording *recording;
    const char *at;
    uint64_t line;
    text_vec strings;
    id_vec frame_ends; /* for each address: where its frames end, and the next one's start */
    id_vec traces;     /* to stacks */
    uint64_t bytes, peak_bytes, peaks;
    bool has_ended;
};

static bool read_number(struct recording_reader *reader, uint64_t *value)
{
    if (reader->at[0] != ' ' || !g_ascii_isxdigit(reader->at[1]))
        return false;
    *value = 0;
    for (reader->at++; g_ascii_isxdigit(*reader->at); reader->at++) {
        if (*value >> 60)
            return false;
        *value = *value << 4 | (uint64_t)g_ascii_xdigit_value(*reader->at);
    }
    return true;
}

static bool read_below(struct recording_reader *reader, uint32_t limit, uint32_t *value)
{
    uint64_t wide;
    if (!read_number(reader, &wide) || wide >= limit)
        return false;
    *value = (uint32_t)wide;
    return true;
}

static bool read_text(struct recording_reader *reader, const char **text)
{
    uint32_t index;
    if (!read_below(reader, reader->strings.count, &index))
        return false;
    *text = reader->strings.items[index];
    return true;
}

static void add_string(struct recording_reader *reader, const char *text)
{
    struct names *texts = &reader->recording->texts;
    uint32_t id = names_intern(texts, text);
    vec_push(&reader->strings, names_text(texts, id));
}

static bool take_string(struct recording_reader *reader)
{
    uint64_t length;
    if (!read_number(reader, &length) || *reader->at != ' ' || strlen(reader->at + 1) != length)
        return false;
    add_string(reader, reader->at + 1);
    reader->at += length + 1;
    return true;
}

/* The innermost frame comes first. The first string is the executable's path. */
static bool take_address(struct recording_reader *reader)
{
    uint64_t address;
    const char *module;
    if (!read_number(reader, &address) || !read_text(reader, &module))
        return false;
    const char *none = reader->strings.items[0];
    do {
        struct recorded_frame frame = {none, none, module, 0, *module && module == reader->strings.items[1]};
        if (*reader->at && !read_text(reader, &frame.function))
            return false;
        if (*reader->at && !(read_text(reader, &frame.file) && read_below(reader, NO_ID, &frame.line)))
            return false;
        vec_push(&reader->recording->frames, frame);
    } while (*reader->at);
    vec_push(&reader->frame_ends, reader->recording->frames.count);
    return true;
}

static bool take_trace(struct recording_reader *reader)
{
    uint32_t address;
    uint32_t caller;
    if (!read_below(reader, reader->frame_ends.count, &address) ||
        !read_below(reader, reader->traces.count, &caller))
        return false;
    uint32_t stack = reader->traces.items[caller];
    const uint32_t *ends = reader->frame_ends.items;
    for (uint32_t frame = ends[address]; address && frame > ends[address - 1]; frame--) {
        vec_push(&reader->recording->stacks, (struct recorded_stack){frame - 1, stack});
        stack = reader->recording->stacks.count - 1;
    }
    vec_push(&reader->traces, stack);
    return true;
}

static bool take_blocks(struct recording_reader *reader)
{
    uint64_t size;
    uint32_t trace;
    if (!read_number(reader, &size) || !read_below(reader, reader->traces.count, &trace))
        return false;
    vec_push(&reader->recording->blocks,
             (struct recorded_blocks){.size = size, .stack = reader->traces.items[trace]});
    return true;
}

/* Blocks that have not changed since the last peak still hold what they held then. So one pass is enough, and
 * a new peak costs nothing. */
static void catch_up(const struct recording_reader *reader, struct recorded_blocks *blocks)
{
    if (blocks->peaks_seen != reader->peaks)
        blocks->cost.peak_bytes = blocks->cost.leaked_bytes;
    blocks->peaks_seen = reader->peaks;
}

static bool take_event(struct recording_reader *reader, bool is_release)
{
    uint32_t index;
    if (!read_below(reader, reader->recording->blocks.count, &index))
        return false;
    struct recorded_blocks *blocks = &reader->recording->blocks.items[index];
    if (blocks->size > (is_release ? blocks->cost.leaked_bytes : INT64_MAX - reader->bytes))
        return false;
    catch_up(reader, blocks);
    if (is_release) {
        blocks->cost.leaked_bytes -= blocks->size;
        reader->bytes -= blocks->size;
        return true;
    }
    blocks->cost.allocations++;
    blocks->cost.leaked_bytes += blocks->size;
    reader->bytes += blocks->size;
    if (reader->bytes > reader->peak_bytes) {
        reader->peak_bytes = reader->bytes;
        reader->peaks++;
    }
    return true;
}

static bool take_version(struct recording_reader *reader, char kind)
{
    const char *path = reader->recording->path;
    uint64_t release;
    uint64_t format;
    if (kind != 'v' || !read_number(reader, &release) || !read_number(reader, &format))
        return diag_error("%s: is no heaptrack recording", path);
    return format == FILE_FORMAT || diag_error("%s: has heaptrack's file format %" PRIu64
                                               ", and gimlet reads format %d, which heaptrack "
                                               "1.4 writes",
                                               path, format, FILE_FORMAT);
}

static bool take_record(struct recording_reader *reader, char kind)
{
    switch (kind) {
    case 's': return take_string(reader);
    case 'i': return take_address(reader);
    case 't': return take_trace(reader);
    case 'a': return take_blocks(reader);
    case '+':
    case '-': return take_event(reader, kind == '-');
    default: return false;
    }
}

static bool take_line(void *context, const char *line)
{
    struct recording_reader *reader = context;
    const char *path = reader->recording->path;
    reader->at = *line ? line + 1 : line;
    if (reader->line++ == 0)
        return take_version(reader, *line);
    reader->has_ended = g_str_has_prefix(line, "# ips: ");
    /* Empty lines, comments, the command, the machine, the clock, resident size, attaching, suppressions. */
    if (strchr("#XIcRAS", *line))
        return true;
    if (*line == 'x' || *line == 'm')
        return diag_error("%s: is a raw recording, whose stacks have no names; record without --raw", path);
    return (take_record(reader, *line) && !*reader->at) ||
           diag_error("%s: is damaged: line %" PRIu64 " is malformed, or does not fit those before it", path,
                      reader->line);
}

bool recording_read(struct recording *recording, const char *path)
{
    *recording = (struct recording){.path = path};
    protect_file(path);
    struct recording_reader reader = {.recording = recording};
    add_string(&reader, "");
    vec_push(&reader.frame_ends, 0);
    vec_push(&reader.traces, NO_ID);
    bool is_read = compressed_lines_read(path, take_line, &reader);
    if (is_read && !reader.has_ended)
        is_read = diag_error("%s: is damaged: it is %s", path, reader.line ? "cut short" : "empty");
    VEC_EACH (blocks, &recording->blocks)
        catch_up(&reader, blocks);
    vec_free(&reader.strings);
    vec_free(&reader.frame_ends);
    vec_free(&reader.traces);
    return is_read;
}

void recording_free(struct recording *recording)
{
    names_free(&recording->texts);
    vec_free(&recording->frames);
    vec_free(&recording->stacks);
    vec_free(&recording->blocks);
}
