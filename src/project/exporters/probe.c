#include "project/exporters/probe.h"

#include "project/commands/environment.h"
#include "project/commands/words.h"
#include "project/exporters/shortage.h"

struct probe probe_run(const struct unit_command *command, const string_vec *words,
                       const char *const *question)
{
    string_vec argv = {0}, changes = {0};
    words_add_all(&argv, words);
    words_add_each(&argv, question);
    vec_push(&argv, NULL);
    /* The answer must be in English, write no file, and list only the compiler's own folders. */
    words_add_all(&changes, &command->environment);
    words_add_each(&changes, (const char *[]){"LC_ALL=C", "CCACHE_DISABLE=1", "DEPENDENCIES_OUTPUT",
                                              "SUNPRO_DEPENDENCIES", "CPATH", "C_INCLUDE_PATH", NULL});
    g_auto(GStrv) environment = environment_apply(g_get_environ(), &changes);
    struct probe probe = {0};
    g_autoptr(GError) error = NULL;
    probe.has_run = g_spawn_sync(command->directory, argv.items, environment, G_SPAWN_SEARCH_PATH, NULL, NULL,
                                 &probe.output, &probe.messages, &probe.status, &error);
    shortage_check_spawn(argv.items[0], error);
    strings_free(&argv);
    strings_free(&changes);
    return probe;
}

void probe_free(struct probe *probe)
{
    g_free(probe->output);
    g_free(probe->messages);
}
