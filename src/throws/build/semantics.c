/* Loads the templates and models, and checks that each template has the access points that the builder uses.
 */
#include "base/install.h"
#include "throws/build/exception_net.h"

enum { MOST_ACCESS_POINTS = 8 };

static const struct {
    const char *name;
    const char *access[MOST_ACCESS_POINTS + 1];
} interfaces[TEMPLATE_ROLE_COUNT] = {
    [USE_LOADER] = {"loader",
                    {"initialise", "initialised", "main", "returned", "finalise", "finalised", "main-raised",
                     "static-raised"}},
    [USE_BODY] = {"body", {"start", "end", "raised"}},
    [USE_CALL] = {"call", {"in", "out"}},
    [USE_CALL_WITH_EXCEPTIONS] = {"call-with-exceptions", {"in", "out", "raise"}},
    [USE_GUARDED_CALL] = {"guarded-call", {"in", "out", "raise"}},
    [USE_INDIRECT_CALL] = {"indirect-call", {"in", "out", "raise"}},
    [USE_OUTSIDE_CALL] = {"outside-call", {"in"}},
    [USE_HANDLING_CALL] = {"handling-call", {"raised", "out", "raise"}},
    [USE_THREAD_ENTRY] = {"thread-entry", {"in", "out"}},
    [USE_ACTION] = {"action", {"in", "out"}},
    [USE_BRANCH] = {"branch", {"in", "then", "else"}},
    [USE_LOOP] = {"loop", {"in", "body", "out"}},
    [USE_SWITCH] = {"switch", {"in", "select"}},
    [USE_DEFAULT] = {"default", {"select", "body"}},
    [USE_CASE_AFTER_BREAK] = {"case-after-break", {"select", "body"}},
    [USE_CASE_FALLING_THROUGH] = {"case-falling-through", {"select", "previous", "body"}},
    [USE_STUB] = {"stub", {"in"}},
    [USE_THROW] = {"throw", {"in", "raise"}},
    [USE_LIBRARY_THROW] = {"library-throw", {"in", "raise"}},
    [USE_RETHROW] = {"rethrow", {"in", "raise"}},
    [USE_STORE] = {"store", {"in", "out"}},
    [USE_STORE_NEW] = {"store-new", {"in"}},
    [USE_STORE_RAISED] = {"store-raised", {"raised"}},
    [USE_LOAD] = {"load", {"in", "raise"}},
    [USE_JOINABLE] = {"joinable", {"raised", "raise"}},
    [USE_TRY] = {"try", {"raised", "waiting", "next", "raise"}},
    [USE_TRY_EXIT] = {"try-exit", {"waiting", "out"}},
    [USE_CATCH] = {"catch", {"start", "raised"}},
    [USE_CATCH_EXIT] = {"catch-exit", {"in"}},
    [USE_CLEANUP] = {"cleanup", {"raised", "start", "end", "failed", "raise"}},
    [USE_NOEXCEPT] = {"noexcept", {"raised"}},
    [USE_EXCEPTION_SPECIFICATION] = {"exception-specification", {"raised", "next", "raise"}},
    [USE_STATIC_INITIALISER] = {"static-initialiser", {"raised"}},
};

/* `name` is the user's folder or, if there is none, a shipped set. */
static bool load_overrides(struct template_set *set, const char *installed, const char *name)
{
    g_autofree char *shipped = g_build_filename(installed, name, NULL);
    bool is_shipped =
        *name && !g_file_test(name, G_FILE_TEST_IS_DIR) && g_file_test(shipped, G_FILE_TEST_IS_DIR);
    return template_set_load(set, is_shipped ? shipped : name);
}

bool semantics_load(struct semantics *semantics, const char *templates, char **models)
{
    g_autofree char *installed_templates = install_path("share/gimlet/templates");
    if (!template_set_load(&semantics->template_set, installed_templates) ||
        (templates && !load_overrides(&semantics->template_set, installed_templates, templates)) ||
        !library_load(&semantics->library, models))
        return false;
    for (size_t role = 0; role < TEMPLATE_ROLE_COUNT; role++) {
        semantics->templates[role] =
            template_set_require(&semantics->template_set, interfaces[role].name, interfaces[role].access);
        if (!semantics->templates[role])
            return false;
    }
    return true;
}

void semantics_free(struct semantics *semantics)
{
    template_set_free(&semantics->template_set);
    carriers_free(&semantics->carriers);
    prebuilt_files_free(&semantics->surroundings.files);
    library_free(&semantics->library);
}
