/* What can leave each function of prebuilt libraries that no program calls. */
#include "base/demangle.h"
#include "base/diag.h"
#include "graph/abi.h"
#include "throws/answers.h"
#include "throws/interface.h"

#include <inttypes.h>

struct prebuilt_export {
    const char *symbol;
    struct prebuilt_place place;
    summary_id summary;
    bool is_weak;
};

typedef VEC(struct prebuilt_export) prebuilt_export_vec;

static void add_exports_of(struct machine_summaries *summaries, struct prebuilt_part *part,
                           prebuilt_export_vec *exports)
{
    machine_use_whole(summaries, part);
    VEC_EACH (export, &part->image.exported) {
        struct prebuilt_place place = {part, export->value};
        if (image_is_code(&part->image, place.address))
            vec_push(exports,
                     (struct prebuilt_export){part->image.symbols.items[export->at], place,
                                              machine_function(summaries, place),
                                              map_get(&part->image.weak_exports, export->at) != NO_ID});
    }
}

static void add_model_types(struct throws_answers *answers, struct library *library,
                            struct export_answer *export)
{
    const struct model *model = model_find_named(library, NULL, export->symbol);
    export->has_model = model;
    for (uint32_t i = 0; model && i < model->clauses.count; i++) {
        const struct model_clause *clause = &model->clauses.items[i];
        const char *type = clause->action == ACTION_THROW_IF_PAST_END ? library->failures[FAILURE_POSITION]
                           : clause->action == ACTION_THROW_IF_NAMED  ? library->failures[FAILURE_LOCALE_NAME]
                                                                      : clause->type;
        if (type)
            vec_push(&export->modelled, answers_text(answers, "%s", type));
    }
}

static const char *thrower_of(struct throws_answers *answers, const struct machine_summaries *summaries,
                              summary_id summary, uint32_t index)
{
    machine_step_vec trail = {0};
    machine_trail(summaries, summary, index, &trail);
    struct machine_step last = vec_last(&trail);
    vec_free(&trail);
    g_autofree char *name =
        last.symbol ? demangle_short(last.symbol) : g_strdup_printf("0x%" PRIx64, last.address);
    return answers_text(answers, "%s", name);
}

static void add_export(struct throws_answers *answers, struct semantics *semantics,
                       const struct machine_summaries *summaries, const struct exception_types *types,
                       struct prebuilt_export export)
{
    g_autofree char *name = demangle_short(export.symbol), *parameters = demangle_parameters(export.symbol);
    const char *path =
        answers_text(answers, "%s", semantics->surroundings.files.files.items[export.place.part->file]->path);
    struct export_answer answer = {.location = {path, 0, 0},
                                   .function = answers_text(answers, "%s%s", name, parameters),
                                   .symbol = answers_text(answers, "%s", export.symbol)};
    add_model_types(answers, &semantics->library, &answer);
    for (uint32_t i = 0; i < machine_escape_count(summaries, export.summary); i++) {
        struct escape escape = machine_escape(summaries, export.summary, i);
        /* Only a client can give a stream a mask, which the export's source does not show either. */
        enum exception_cause cause = escape.needs_mask ? CAUSE_PRECONDITION : escape.cause;
        if (escape.fate == FATE_LEAVES && escape.source != ESCAPE_THROWN)
            answer.may_throw_unknown = true;
        if (escape.fate != FATE_LEAVES || escape.source != ESCAPE_THROWN || !answers->options.reports[cause])
            continue;
        uint32_t id = answers_prebuilt_throw(answers, answer.location,
                                             thrower_of(answers, summaries, export.summary, i),
                                             types->types.items[escape.subject].name, cause);
        ids_add(&answer.throws, id);
        if (!(escape.doubts & DOUBT_INDIRECT))
            ids_add(&answer.direct, id);
    }
    vec_push(&answers->exports, answer);
}

static prebuilt_export_vec listed_exports(struct throws_answers *answers, struct library *library,
                                          const prebuilt_export_vec *exports, uint32_t file)
{
    prebuilt_export_vec listed = {0};
    entry_point_vec entries = {0};
    /* Several members of an archive have the same inline function. */
    struct names symbols = {0};
    VEC_EACH (export, exports) {
        if (export->place.part->file != file || names_intern(&symbols, export->symbol) != listed.count)
            continue;
        vec_push(&listed, *export);
        vec_push(&entries,
                 (struct entry_point){.symbol = export->symbol,
                                      .is_shared = export->is_weak && abi_is(export->symbol, ABI_MANGLED),
                                      .is_method = true});
    }
    interface_find(library, &entries);
    listed.count = 0;
    for (uint32_t i = 0; i < entries.count; i++)
        if (entries.items[i].is_interface || answers->options.lists_all_exports)
            listed.items[listed.count++] = listed.items[i];
    answers->unlisted_exports += entries.count - listed.count;
    names_free(&symbols);
    vec_free(&entries);
    return listed;
}

bool list_prebuilt_exports(struct throws_answers *answers, struct semantics *semantics)
{
    struct prebuilt_files *files = &semantics->surroundings.files;
    struct exception_net net;
    exception_net_init(&net, answers->monitor, semantics);
    struct machine_summaries *summaries =
        machine_summaries_new(files, &net.types, (struct machine_client){0});
    prebuilt_export_vec exports = {0};
    id_vec parts = {0};
    bool is_read = true;
    VEC_EACH (path, answers->options.libraries) {
        struct prebuilt_file *file = prebuilt_file_at(files, *path);
        uint32_t known = parts.count;
        prebuilt_file_parts(files, file, &parts);
        if (file->fault && parts.count == known)
            is_read = diag_error("%s: cannot be read, since %s", *path, file->fault);
    }
    ids_sort_unique(&parts);
    VEC_EACH (part, &parts)
        add_exports_of(summaries, files->parts.items[*part], &exports);
    machine_solve(summaries);
    for (uint32_t file = 0; file < files->files.count; file++) {
        prebuilt_export_vec listed = listed_exports(answers, &semantics->library, &exports, file);
        VEC_EACH (export, &listed)
            add_export(answers, semantics, summaries, &net.types, *export);
        vec_free(&listed);
    }
    vec_free(&exports);
    vec_free(&parts);
    machine_summaries_free(summaries);
    exception_net_free(&net);
    return is_read;
}
