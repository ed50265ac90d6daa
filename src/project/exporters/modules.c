#include "project/exporters/modules.h"

#include "project/cache/survey.h"
#include "project/commands/words.h"

static const XXH128_hash_t absent = {0}, replaced = {1, 1};

void modules_open(struct modules *modules, const char *scratch)
{
    *modules = (struct modules){scratch, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                                g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
}

static GBytes *read_module(const struct modules *modules, const char *name)
{
    g_autofree char *path = path_from(modules->scratch, name);
    char *bytes;
    gsize size;
    return g_file_get_contents(path, &bytes, &size, NULL) ? g_bytes_new_take(bytes, size) : NULL;
}

static XXH128_hash_t digest_now(const struct modules *modules, const char *name)
{
    g_autoptr(GBytes) bytes = read_module(modules, name);
    return bytes ? XXH3_128bits(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)) : absent;
}

static XXH128_hash_t digest_as_seen(const struct modules *modules, const char *name,
                                    const struct trace_record *record)
{
    if (!record->signature)
        return absent;
    XXH128_hash_t digest = digest_now(modules, name);
    return survey_signature_now(record->text) == record->signature ? digest : replaced;
}

/* gfortran writes NAME.mod0 and renames it. */
static void take_made(const struct modules *modules, const char *draft, struct module_traffic *traffic,
                      GHashTable *own)
{
    g_autofree char *name = g_strndup(draft, strlen(draft) - 1);
    if (!trace_is_module(name))
        return;
    g_hash_table_add(own, g_path_get_basename(name));
    GBytes *bytes = read_module(modules, name);
    if (bytes)
        vec_push(&traffic->made, (struct made_module){g_steal_pointer(&name), bytes});
}

void modules_take(const struct modules *modules, const struct trace *trace, struct module_traffic *traffic)
{
    g_autofree char *prefix = g_strconcat(modules->scratch, "/" MODULE_FOLDER_PREFIX, NULL);
    g_autoptr(GHashTable) own = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    VEC_EACH (record, &trace->records) {
        if (!g_str_has_prefix(record->text, prefix))
            continue;
        const char *name = record->text + strlen(modules->scratch) + 1;
        if (record->event == TRACE_WROTE)
            take_made(modules, name, traffic, own);
        else if (record->event == TRACE_READ && trace_is_module(name) &&
                 !g_hash_table_contains(own, basename(name)) &&
                 g_hash_table_add(seen, g_strdup_printf("%jx %s", (uintmax_t)record->signature, name)))
            vec_push(&traffic->used,
                     (struct used_module){g_strdup(name), digest_as_seen(modules, name, record)});
    }
}

enum module_match modules_match(const struct modules *modules, const struct module_traffic *traffic)
{
    enum module_match match = MODULES_SAME;
    VEC_EACH (used, &traffic->used) {
        XXH128_hash_t now = digest_now(modules, used->name);
        if (XXH128_isEqual(now, used->digest))
            continue;
        if (!XXH128_isEqual(now, absent))
            return MODULES_DIFFERENT;
        match = MODULES_MISSING;
    }
    return match;
}

bool modules_restore(const struct modules *modules, const struct module_traffic *traffic)
{
    VEC_EACH (made, &traffic->made) {
        g_autofree char *path = path_from(modules->scratch, made->name);
        g_autofree char *folder = g_path_get_dirname(path);
        if (g_mkdir_with_parents(folder, 0700) != 0 ||
            !g_file_set_contents_full(
                path, g_bytes_get_data(made->bytes, NULL), (gssize)g_bytes_get_size(made->bytes),
                G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0600, NULL))
            return false;
    }
    return true;
}

void modules_claim(struct modules *modules, const struct module_traffic *traffic, uint32_t unit)
{
    VEC_EACH (made, &traffic->made) {
        void *maker;
        if (!g_hash_table_lookup_extended(modules->makers, made->name, NULL, &maker))
            g_hash_table_insert(modules->makers, g_strdup(made->name), GUINT_TO_POINTER(unit));
        else if (GPOINTER_TO_UINT(maker) != unit)
            g_hash_table_add(modules->contested, g_strdup(made->name));
    }
}

bool modules_are_contested(const struct modules *modules, const struct module_traffic *traffic)
{
    bool is_contested = false;
    VEC_EACH (made, &traffic->made)
        is_contested |= g_hash_table_contains(modules->contested, made->name);
    VEC_EACH (used, &traffic->used)
        is_contested |= g_hash_table_contains(modules->contested, used->name);
    return is_contested;
}

void modules_close(struct modules *modules)
{
    g_hash_table_unref(modules->makers);
    g_hash_table_unref(modules->contested);
}

void module_traffic_free(struct module_traffic *traffic)
{
    VEC_EACH (used, &traffic->used)
        g_free(used->name);
    VEC_EACH (made, &traffic->made) {
        g_free(made->name);
        g_bytes_unref(made->bytes);
    }
    vec_free(&traffic->used);
    vec_free(&traffic->made);
}
