/* Reads a shared library or an archive, and summarises all its exports. */
#include "fuzz.h"
#include "library/library.h"
#include "library/machine/summaries.h"

#include <glob.h>

static struct library library;

static void read_models(void)
{
    glob_t models;
    if (glob("models/*.model", 0, NULL, &models) != 0)
        abort();
    for (size_t i = 0; i < models.gl_pathc; i++)
        if (!library_read(&library, models.gl_pathv[i]))
            abort();
    globfree(&models);
}

static void add_exports(struct machine_summaries *summaries, struct prebuilt_part *part, id_vec *exports)
{
    machine_use_whole(summaries, part);
    VEC_EACH (export, &part->image.exported)
        if (image_is_code(&part->image, export->value))
            vec_push(exports, machine_function(summaries, (struct prebuilt_place){part, export->value}));
}

static void follow_escapes(const struct machine_summaries *summaries, summary_id summary)
{
    for (uint32_t i = 0; i < machine_escape_count(summaries, summary); i++) {
        machine_step_vec steps = {0};
        machine_trail(summaries, summary, i, &steps);
        vec_free(&steps);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!library.models.count)
        read_models();
    struct prebuilt_files files = {.library = &library};
    struct exception_types types;
    exception_types_init(&types);
    struct machine_summaries *summaries = machine_summaries_new(&files, &types, (struct machine_client){0});
    g_autoptr(GBytes) bytes = g_bytes_new(data, size);
    id_vec parts = {0}, exports = {0};
    prebuilt_file_parts(&files, prebuilt_file_of(&files, "libinput", bytes), &parts);
    VEC_EACH (part, &parts)
        add_exports(summaries, files.parts.items[*part], &exports);
    machine_solve(summaries);
    VEC_EACH (export, &exports)
        follow_escapes(summaries, *export);
    vec_free(&exports);
    vec_free(&parts);
    machine_summaries_free(summaries);
    exception_types_free(&types);
    prebuilt_files_free(&files);
    return 0;
}
