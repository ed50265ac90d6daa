#include "report/fingerprint.h"

#include <inttypes.h>
#include <xxhash.h>

const char *portable_path(const struct source *source)
{
    return source->relative ? source->relative : strrchr(source->absolute, '/') + 1;
}

/* It names the function or the size, and unlike the later steps does not depend on the callers. */
static const char *own_step(const struct finding *finding)
{
    for (uint32_t i = finding->lead_in; i < finding->path.count; i++)
        if (location_compare(&finding->path.items[i].location, &finding->location) == 0)
            return finding->path.items[i].message;
    return "";
}

char *without_positions(const char *text)
{
    static GRegex *positions;
    if (!positions)
        positions =
            g_regex_new(" at [^']*?:[0-9]+:[0-9]+|#[0-9]+(?=})|(?<=\\._anon_)[0-9]+", G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(positions, text, -1, 0, "", 0, NULL);
}

static const char *code_at(const struct location *location, const struct source *source)
{
    return location->line && location->line <= source->line_count ? source->code[location->line - 1] : "";
}

static char *hash_text(const char *identity)
{
    return g_strdup_printf("%016" PRIx64, (uint64_t)XXH3_64bits(identity, strlen(identity)));
}

static char *hash_of(const struct finding *finding, const char *path, const char *code)
{
    g_autofree char *message = without_positions(finding->message);
    g_autofree char *step = without_positions(own_step(finding));
    g_autofree char *identity = g_strjoin(
        "\n", finding->rule, path, finding->function ? finding->function : "", message, step, code, NULL);
    return hash_text(identity);
}

static char *hash_of_exit(const struct finding_exit *exit, struct sources *sources)
{
    const struct source *source = sources_get(sources, exit->location.file);
    g_autofree char *function = without_positions(exit->function);
    g_autofree char *identity =
        g_strjoin("\n", portable_path(source), function, code_at(&exit->location, source), NULL);
    return hash_text(identity);
}

struct numbering {
    struct names hashes;
    id_vec counts;
};

/* Takes the hash. */
static const char *numbered(struct numbering *numbering, char *hash, struct arena *arena)
{
    uint32_t id = names_intern(&numbering->hashes, hash);
    if (id == numbering->counts.count)
        vec_push(&numbering->counts, 0);
    const char *fingerprint = arena_printf(arena, "%s:%u", hash, ++numbering->counts.items[id]);
    g_free(hash);
    return fingerprint;
}

static void numbering_free(struct numbering *numbering)
{
    vec_free(&numbering->counts);
    names_free(&numbering->hashes);
}

void fingerprints_assign(finding_vec *findings, struct sources *sources, struct arena *arena)
{
    struct numbering of_findings = {0};
    VEC_EACH (finding, findings) {
        if (finding->suppression == SUPPRESSED_BY_COMMENT)
            continue;
        const struct source *source = sources_get(sources, finding->location.file);
        finding->fingerprint =
            numbered(&of_findings,
                     hash_of(finding, portable_path(source), code_at(&finding->location, source)), arena);
        struct numbering of_exits = {0};
        VEC_EACH (exit, &finding->exits)
            exit->fingerprint = numbered(&of_exits, hash_of_exit(exit, sources), arena);
        numbering_free(&of_exits);
    }
    numbering_free(&of_findings);
}

char *fingerprint_outside(const struct finding *finding, const struct source *source, bool with_code)
{
    g_autofree char *name = g_path_get_basename(source->absolute);
    return hash_of(finding, name, with_code ? code_at(&finding->location, source) : "");
}
