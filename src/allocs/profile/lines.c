#include "allocs/profile/lines.h"

#include "base/diag.h"

#include <errno.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>

enum { CHUNK_BYTES = 1 << 16, LONGEST_LINE = 1 << 24 };

struct line_splitter {
    const char *path;
    line_taker *take;
    void *context;
    GString *line;
    ZSTD_DStream *zstd; /* NULL for the other forms */
    bool is_inside_frame;
};

static bool split(struct line_splitter *splitter, const char *bytes, size_t count)
{
    if (memchr(bytes, 0, count) || splitter->line->len > LONGEST_LINE)
        return diag_error("%s: is damaged, or is no heaptrack recording: it does not hold lines of text",
                          splitter->path);
    const char *end = bytes + count;
    for (const char *newline; (newline = memchr(bytes, '\n', (size_t)(end - bytes))); bytes = newline + 1) {
        g_string_append_len(splitter->line, bytes, newline - bytes);
        if (!splitter->take(splitter->context, splitter->line->str))
            return false;
        g_string_truncate(splitter->line, 0);
    }
    g_string_append_len(splitter->line, bytes, end - bytes);
    return true;
}

static bool split_zstd(struct line_splitter *splitter, const char *bytes, size_t count)
{
    char text[CHUNK_BYTES];
    ZSTD_inBuffer in = {bytes, count, 0};
    for (bool has_more = true; has_more;) {
        ZSTD_outBuffer out = {text, sizeof text, 0};
        size_t left = ZSTD_decompressStream(splitter->zstd, &out, &in);
        if (ZSTD_isError(left))
            return diag_error("%s: is damaged: %s", splitter->path, ZSTD_getErrorName(left));
        if (!split(splitter, text, out.pos))
            return false;
        splitter->is_inside_frame = left != 0;
        has_more = in.pos < in.size || (left && out.pos == out.size);
    }
    return true;
}

/* zlib passes on unchanged what is not gzip. */
static bool split_file(struct line_splitter *splitter, gzFile file)
{
    static const char zstd_magic[] = {'\x28', '\xb5', '\x2f', '\xfd'};
    char bytes[CHUNK_BYTES];
    int count = gzread(file, bytes, sizeof bytes);
    if (count >= (int)sizeof zstd_magic && memcmp(bytes, zstd_magic, sizeof zstd_magic) == 0)
        splitter->zstd = ZSTD_createDStream();
    for (; count > 0; count = gzread(file, bytes, sizeof bytes))
        if (!(splitter->zstd ? split_zstd : split)(splitter, bytes, (size_t)count))
            return false;
    int cause = errno;
    int status;
    gzerror(file, &status);
    if (status == Z_ERRNO)
        return diag_error("%s: %s", splitter->path, g_strerror(cause));
    if (status == Z_BUF_ERROR || splitter->is_inside_frame)
        return diag_error("%s: is damaged: it is cut short", splitter->path);
    if (status != Z_OK)
        return diag_error("%s: is damaged: %s", splitter->path, zError(status));
    return !splitter->line->len || splitter->take(splitter->context, splitter->line->str);
}

bool compressed_lines_read(const char *path, line_taker *take, void *context)
{
    gzFile file = gzopen(path, "rbe");
    if (!file)
        return diag_error("%s: %s", path, g_strerror(errno));
    struct line_splitter splitter = {path, take, context, g_string_new(NULL), NULL, false};
    bool is_read = split_file(&splitter, file);
    ZSTD_freeDStream(splitter.zstd);
    g_string_free(splitter.line, true);
    gzclose(file);
    return is_read;
}
