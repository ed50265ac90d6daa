#include "confirm/run/engine.h"

#include "base/diag.h"
#include "project/commands/words.h"

static char *find_engine(void)
{
    char *path = g_find_program_in_path("afl-fuzz");
    if (!path)
        diag_error("--confirm searches with afl-fuzz, which is not on the path; install afl++");
    return path;
}

bool engine_check(void)
{
    g_autofree char *path = find_engine();
    return path != NULL;
}

bool engine_start(struct sandbox *sandbox, const struct sandboxed_program *program, const char *folder,
                  uint32_t milliseconds, bool makes_havoc)
{
    static const char *const settings[] = {
        "env",
        /* It would ask for changes to the system's settings; the runtime reports crashes itself. */
        "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1", "AFL_SKIP_CPUFREQ=1",
        /* It cannot see from the sandbox which cores are free. */
        "AFL_NO_AFFINITY=1",
        /* What it starts is bwrap. */
        "AFL_SKIP_BIN_CHECK=1", "AFL_MAP_SIZE=65536", "AFL_FORKSRV_INIT_TMOUT=60000",
        /* A search is short. */
        "AFL_FAST_CAL=1", "AFL_EXPAND_HAVOC_NOW=1", "AFL_NO_UI=1", NULL};
    char *path = find_engine();
    if (!path)
        return false;
    string_vec words = {0};
    words_add_each(&words, settings);
    words_add(&words, "AFL_CUSTOM_MUTATOR_LIBRARY=" MUTATOR_INSIDE);
    vec_push(&words, g_strconcat(DICTIONARY_VARIABLE "=", folder, "/" ENGINE_DICTIONARY, NULL));
    /* It would run a slow input again, for longer. */
    vec_push(&words, g_strdup_printf("AFL_HANG_TMOUT=%u", milliseconds));
    if (!makes_havoc)
        words_add(&words, "AFL_CUSTOM_MUTATOR_ONLY=1");
    vec_push(&words, path);
    vec_push(&words, g_strconcat("-i", folder, "/" ENGINE_SEEDS, NULL));
    vec_push(&words, g_strconcat("-x", folder, "/" ENGINE_DICTIONARY, NULL));
    vec_push(&words, g_strconcat("-o", folder, NULL));
    vec_push(&words, g_strdup_printf("-t%u", milliseconds));
    vec_push(&words, g_strdup_printf("-G%d", LONGEST_INPUT));
    words_add(&words, "--");
    bool ok = sandbox_start(sandbox, program, &words, folder);
    strings_free(&words);
    return ok;
}

void engine_discoveries(const char *folder, string_vec *paths)
{
    g_autofree char *queue = g_build_filename(folder, "default", "queue", NULL);
    g_autoptr(GDir) entries = g_dir_open(queue, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));)
        if (g_str_has_prefix(name, "id:") && !strstr(name, ",orig:"))
            vec_push(paths, g_build_filename(queue, name, NULL));
}
