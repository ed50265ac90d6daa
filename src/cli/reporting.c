#include "cli/reporting.h"

#include "base/diag.h"
#include "cli/output_names.h"
#include "report/sarif.h"

bool reporting_load(struct reporting *reporting, struct options *options)
{
    options->request.source_root = reporting->root;
    const char *written = reporting->new_baseline;
    if (written && output_is_same(options->output, written))
        return diag_error("%s: would get both the report and the baseline; give each its own file", written);
    if (written && !(plan_output(written, false) && baseline_may_replace(written)))
        return false;
    /* These are not protected like other inputs, since --write-baseline may renew one. */
    for (char **path = reporting->baselines; path && *path; path++) {
        if (output_is_same(options->output, *path))
            return diag_error("%s: is both the baseline and the output; give -o another file", *path);
        if (!baseline_read(&reporting->accepted, *path))
            return false;
    }
    return sources_open(&reporting->sources, reporting->root) && rules_load(&reporting->rules);
}

void add_users_files(struct names *files, struct linkage *linkage, uint32_t id)
{
    const struct unit *unit = &linkage->units[id];
    names_intern(files, linkage_path(linkage, id, unit->header->source));
    uint32_t previous = 0;
    for (uint32_t i = 1; i < unit_count(unit, TABLE_LOCATIONS); i++) {
        const struct gim_location *location = &unit->locations[i];
        if (location->file != previous && !(location->flags & LOCATION_SYSTEM)) {
            names_intern(files, linkage_path(linkage, id, location->file));
            previous = location->file;
        }
    }
    unit_release_pages(unit);
}

static bool has_lost_its_text(const struct source *source)
{
    return source->stored && source->stored->is_changed && !source->is_read;
}

/* Of the files whose text this run has used: those with a finding or with comments for gimlet. */
static void add_unchecked_sources(struct reporting *reporting)
{
    string_vec unchecked = {0};
    VEC_EACH (path, &reporting->files.texts) {
        const struct source *source = g_hash_table_lookup(reporting->sources.by_path, *path);
        if (source && source->is_read && source->stored && source->stored->is_unchecked)
            vec_push(&unchecked, g_strdup(*path));
    }
    strings_sort(&unchecked);
    gaps_add(
        &reporting->own_gaps, GAP_UNCHECKED_SOURCE, NULL, "changes since the export cannot be noticed in",
        &unchecked,
        "the units have no digest of the text, so after an edit, comments, excerpts and fingerprints would "
        "come from the wrong lines; build or extract again from the sources");
}

static void warn_of_missing_source(struct reporting *reporting, const finding_vec *findings)
{
    VEC_EACH (finding, findings) {
        const struct source *source = sources_get(&reporting->sources, finding->location.file);
        if (!source->is_read && !has_lost_its_text(source)) {
            diag_warning("%s: cannot be read, so its findings match only a baseline that was made without it",
                         finding->location.file);
            return;
        }
    }
}

/* One of the files that its fingerprints need, or NULL. */
static const char *lost_file(struct reporting *reporting, const struct finding *finding)
{
    VEC_EACH (exit, &finding->exits)
        if (has_lost_its_text(sources_get(&reporting->sources, exit->location.file)))
            return exit->location.file;
    const char *file = finding->location.file;
    return has_lost_its_text(sources_get(&reporting->sources, file)) ? file : NULL;
}

static bool write_baseline(struct reporting *reporting, finding_vec *findings, const struct project *project)
{
    if (project->failed.count)
        return diag_error("%s: not written, since some inputs failed; mend them or leave them out",
                          reporting->new_baseline);
    VEC_EACH (finding, findings)
        if (lost_file(reporting, finding))
            return diag_error(
                "%s: not written, since %s has changed since the export; build or extract again",
                reporting->new_baseline, lost_file(reporting, finding));
    struct output output;
    if (!output_open(&output, reporting->new_baseline))
        return false;
    baseline_print(findings, &reporting->sources, output.stream);
    VEC_EACH (finding, findings)
        if (finding->fingerprint)
            finding->suppression = SUPPRESSED_BY_BASELINE;
    return output_commit(&output);
}

static void set_aside(finding_vec *findings, finding_vec *suppressed)
{
    uint32_t kept = 0;
    VEC_EACH (finding, findings) {
        if (finding->suppression == NOT_SUPPRESSED)
            findings->items[kept++] = *finding;
        else
            vec_push(suppressed, *finding);
    }
    findings->count = kept;
}

bool reporting_sift(struct reporting *reporting, finding_vec *findings, struct linkage *linkage,
                    const struct project *project)
{
    reporting->omissions.failed = &project->failed;
    reporting->omissions.sources = &reporting->sources;
    reporting->sources.stored_files = project->set.stored_files;
    for (uint32_t unit = 0; unit < linkage->unit_count; unit++)
        add_users_files(&reporting->files, linkage, unit);
    VEC_EACH (finding, findings)
        names_intern(&reporting->files, finding->location.file);
    /* The finding that a comment is meant for may need a unit that failed, or that a binary lacks. */
    bool is_incomplete = project->failed.count || gaps_make_incomplete(&project->set.gaps);
    const struct names none = {0};
    const struct ignore_scope scope = {&reporting->files, &reporting->rules,
                                       is_incomplete ? &none : &reporting->checked, reporting->open_prefix};
    ignores_apply(findings, &scope, &reporting->sources, &reporting->arena);
    VEC_EACH (finding, findings)
        if (reporting->has_triggers && g_str_equal(finding->rule, RULE_UNUSED_IGNORE))
            finding->trigger = TRIGGER_INTERNAL;
    fingerprints_assign(findings, &reporting->sources, &reporting->arena);
    add_unchecked_sources(reporting);
    VEC_EACH (gap, &project->set.gaps)
        vec_push(&reporting->omissions.gaps, *gap);
    VEC_EACH (gap, &reporting->own_gaps)
        vec_push(&reporting->omissions.gaps, *gap);
    if (reporting->baselines || reporting->new_baseline)
        warn_of_missing_source(reporting, findings);
    struct baseline_outcome outcome = baseline_apply(&reporting->accepted, findings, &reporting->sources);
    if (outcome.gone && !reporting->new_baseline)
        diag_note("this run does not have %u of the baseline's findings; --write-baseline renews it",
                  outcome.gone);
    if (outcome.lacks_exits && !reporting->new_baseline)
        diag_note("%s: is of an older kind, which also accepts new calls that lead to its findings; "
                  "--write-baseline renews it",
                  outcome.lacks_exits);
    if (reporting->new_baseline && !write_baseline(reporting, findings, project))
        return false;
    set_aside(findings, &reporting->omissions.suppressed);
    return true;
}

static bool write_report(struct reporting *reporting, const struct options *options,
                         const finding_vec *findings, const struct report_printers *printers, void *context)
{
    if (options_format_is(options, "html")) {
        g_autofree char *page = printers->html(context);
        return page && output_write(options->output, page);
    }
    struct output output;
    if (!output_open(&output, options->output))
        return false;
    if (options_format_is(options, "sarif"))
        sarif_print(
            &(struct sarif_input){findings, &reporting->omissions, &reporting->rules, &reporting->sources},
            output.stream);
    else
        (options_format_is(options, "json") ? printers->json : printers->text)(context, output.stream);
    return output_commit(&output);
}

enum exit_status reporting_write(struct reporting *reporting, const struct options *options,
                                 const finding_vec *findings, const struct report_printers *printers,
                                 void *context)
{
    if (!write_report(reporting, options, findings, printers, context))
        return EXIT_TROUBLE;
    uint32_t failures =
        reporting->fails_on_input_only ? findings_count(findings, TRIGGER_INPUT) : findings->count;
    if (reporting->fails_on_confirmed_only)
        failures = findings_count_confirmed(findings);
    return failures && !reporting->exits_zero ? EXIT_FINDINGS : EXIT_CLEAN;
}

void reporting_free(struct reporting *reporting)
{
    g_strfreev(reporting->baselines);
    g_free(reporting->new_baseline);
    g_free(reporting->root);
    names_free(&reporting->checked);
    rules_free(&reporting->rules);
    sources_close(&reporting->sources);
    baseline_free(&reporting->accepted);
    names_free(&reporting->files);
    findings_free(&reporting->omissions.suppressed);
    vec_free(&reporting->omissions.gaps);
    gaps_free(&reporting->own_gaps);
    arena_free(&reporting->arena);
}
