#include "report/baseline.h"

struct matching {
    const struct baseline *baseline;
    struct names hashes;
    struct multimap by_hash; /* the accepted findings */
    bool *is_taken;
    struct baseline_outcome outcome;
};

/* From the strictest on. Identical findings may change places, so their numbers count only at first. */
enum fit { FIT_NUMBER, FIT_EXITS, FIT_EXIT_COUNT, FIT_HASH };

static bool has_exit(const struct baseline *baseline, uint32_t id, const struct finding_exit *exit)
{
    return baseline->findings.items[id].takes_any_exit ||
           map_get(&baseline->exits,
                   map_pair(id, names_find(&baseline->exit_fingerprints, exit->fingerprint))) != NO_ID;
}

static bool covers(const struct baseline *baseline, uint32_t id, const struct finding *finding, enum fit fit)
{
    const struct accepted_finding *accepted = &baseline->findings.items[id];
    if (finding->trigger == TRIGGER_INPUT && !accepted->is_input)
        return false;
    if (fit == FIT_EXIT_COUNT)
        return accepted->takes_any_exit || finding->exits.count <= accepted->exit_count;
    VEC_EACH (exit, &finding->exits)
        if (!has_exit(baseline, id, exit))
            return false;
    return true;
}

static void note_news(const struct baseline *baseline, uint32_t id, struct finding *finding)
{
    finding->news = "the baseline has this finding, but outside data can now set it off";
    VEC_EACH (exit, &finding->exits) {
        exit->is_new = !has_exit(baseline, id, exit);
        if (exit->is_new)
            finding->news = "the baseline has this finding, but it now aborts through another statement";
    }
}

static bool take(struct matching *matching, uint32_t id, struct finding *finding, enum fit fit)
{
    const struct baseline *baseline = matching->baseline;
    if (id == NO_ID || matching->is_taken[id] || (fit != FIT_HASH && !covers(baseline, id, finding, fit)))
        return false;
    matching->is_taken[id] = true;
    matching->outcome.gone--;
    if (fit == FIT_HASH)
        note_news(baseline, id, finding);
    else
        finding->suppression = SUPPRESSED_BY_BASELINE;
    if (finding->exits.count && baseline->findings.items[id].takes_any_exit)
        matching->outcome.lacks_exits = baseline->findings.items[id].file;
    return true;
}

static void match(struct matching *matching, struct finding *finding, const char *fingerprint, enum fit fit)
{
    if (!fingerprint || finding->suppression != NOT_SUPPRESSED || finding->news || !matching->outcome.gone)
        return;
    if (fit == FIT_NUMBER) {
        take(matching, names_find(&matching->baseline->fingerprints, fingerprint), finding, fit);
        return;
    }
    g_autofree char *hash = g_strndup(fingerprint, HASH_DIGITS);
    MULTIMAP_EACH (at, &matching->by_hash, names_find(&matching->hashes, hash))
        if (take(matching, multimap_value(&matching->by_hash, at), finding, fit))
            return;
}

/* A baseline may have been written when the file was not found in this checkout. It then counted as outside
 * the root, and had no code if its old folder was gone. Nor can the exits be told apart. */
static void match_as_outside(struct matching *matching, struct finding *finding, struct sources *sources)
{
    const struct source *source = sources_get(sources, finding->location.file);
    for (int with_code = 1; with_code >= 0 && source->stored && source->stored->is_moved; with_code--) {
        g_autofree char *hash = fingerprint_outside(finding, source, with_code);
        match(matching, finding, hash, FIT_EXIT_COUNT);
    }
}

struct baseline_outcome baseline_apply(const struct baseline *baseline, finding_vec *findings,
                                       struct sources *sources)
{
    g_autofree bool *is_taken = g_new0(bool, (size_t)baseline->findings.count + 1);
    struct matching matching = {baseline, .is_taken = is_taken, .outcome = {baseline->findings.count, NULL}};
    for (uint32_t id = 0; id < baseline->findings.count; id++) {
        g_autofree char *hash = g_strndup(names_text(&baseline->fingerprints, id), HASH_DIGITS);
        multimap_add(&matching.by_hash, names_intern(&matching.hashes, hash), id);
    }
    for (enum fit fit = FIT_NUMBER; fit <= FIT_HASH; fit++)
        VEC_EACH (finding, findings) {
            if (fit == FIT_EXIT_COUNT)
                match_as_outside(&matching, finding, sources);
            else
                match(&matching, finding, finding->fingerprint, fit);
        }
    names_free(&matching.hashes);
    multimap_free(&matching.by_hash);
    return matching.outcome;
}
