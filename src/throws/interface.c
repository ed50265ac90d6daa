#include "throws/interface.h"

#include "base/demangle.h"
#include "graph/abi.h"

struct home {
    char *scope;  /* the outermost namespace or class; NULL at global scope, and for a global template */
    char *folder; /* absolute, with a final slash; NULL for machine code */
    bool is_template, is_internal, is_vendored;
    bool is_in_namespace; /* for sure: otherwise the scope may be a class */
};

struct owner {
    struct library *library;
    struct names scopes, folders; /* its own */
    char *sources;                /* the folder that holds all its ordinary functions, or NULL */
    char *root;                   /* the project's folder, or NULL */
    bool publishes_headers;       /* in include/, so that those among its sources are private */
};

static struct home home_of(struct library *library, const struct entry_point *entry)
{
    g_autofree char *bare = demangle_bare(entry->symbol), *name = demangle_short(entry->symbol);
    /* An operator's name may hold brackets, or a qualified type. */
    char *conversion = strstr(bare, "operator ");
    if (conversion)
        *conversion = '\0';
    g_auto(GStrv) parts = g_strsplit(bare, "::", 0);
    uint32_t count = g_strv_length(parts);
    const char *bracket = strchr(name, '<'), *operator_name = strstr(name, "operator<");
    struct home home = {.is_template = bracket && (!operator_name || bracket < operator_name),
                        .is_in_namespace = count > 2};
    if (count > 1 && name[strlen(parts[0])] != '<')
        home.scope = g_strdup(parts[0]);
    for (uint32_t i = 0; i + 1 < count; i++)
        home.is_internal |= name_has_role(library, parts[i], ROLE_INTERNAL_NAMESPACE);
    home.is_in_namespace |= home.scope && !entry->is_method;
    if (entry->file) {
        home.folder = g_canonicalize_filename(entry->file, NULL);
        strrchr(home.folder, '/')[1] = '\0';
    }
    return home;
}

/* What one function tells of a scope holds for the others in it. */
static void spread_namespaces(uint32_t count, struct home *homes)
{
    struct names namespaces = {0};
    for (uint32_t i = 0; i < count; i++)
        if (homes[i].scope && homes[i].is_in_namespace)
            names_intern(&namespaces, homes[i].scope);
    for (uint32_t i = 0; i < count; i++)
        homes[i].is_in_namespace = homes[i].scope && names_find(&namespaces, homes[i].scope) != NO_ID;
    names_free(&namespaces);
}

/* The length of the folder that holds both. */
static size_t common_length(const char *a, const char *b)
{
    size_t length = 0;
    for (size_t i = 0; a[i] && a[i] == b[i]; i++)
        length = a[i] == '/' ? i + 1 : length;
    return length;
}

static void find_root(struct owner *owner)
{
    g_auto(GStrv) parts = g_strsplit(owner->sources, "/", 0);
    size_t length = strlen(owner->sources), at = 0;
    for (char **part = parts; *part; at += strlen(*part++) + 1)
        if (name_has_role(owner->library, *part, ROLE_SOURCE_FOLDER))
            length = at;
    owner->root = g_strndup(owner->sources, length);
}

/* The whole library may lie in such a folder, so only what sets this one apart counts. */
static bool is_vendored(const struct owner *owner, const char *folder)
{
    g_auto(GStrv) parts = g_strsplit(folder + common_length(owner->sources, folder), "/", 0);
    for (char **part = parts; *part; part++)
        if (name_has_role(owner->library, *part, ROLE_VENDOR_FOLDER))
            return true;
    return false;
}

static void find_folders(struct owner *owner, const entry_point_vec *entries, struct home *homes)
{
    for (uint32_t i = 0; i < entries->count; i++) {
        if (entries->items[i].is_shared || !homes[i].folder)
            continue;
        if (!owner->sources)
            owner->sources = g_strdup(homes[i].folder);
        owner->sources[common_length(owner->sources, homes[i].folder)] = '\0';
    }
    if (!owner->sources)
        return;
    find_root(owner);
    for (uint32_t i = 0; i < entries->count; i++)
        homes[i].is_vendored = is_vendored(owner, homes[i].folder);
}

/* A specialisation says nothing, since it lies in the scope of whoever wrote the template. A well-known
 * library's scope is that of a bundled copy, unless it has the most functions. */
static void find_scopes(struct owner *owner, const entry_point_vec *entries, const struct home *homes)
{
    struct names scopes = {0};
    id_vec counts = {0};
    uint32_t most = 0;
    for (uint32_t i = 0; i < entries->count; i++) {
        if (entries->items[i].is_shared || homes[i].is_template || homes[i].is_vendored)
            continue;
        uint32_t id = names_intern(&scopes, homes[i].scope ? homes[i].scope : "");
        if (id == counts.count)
            vec_push(&counts, 0);
        counts.items[id]++;
        most = MAX(most, counts.items[id]);
    }
    for (uint32_t id = 0; id < counts.count; id++)
        if (counts.items[id] == most ||
            !name_has_role(owner->library, names_text(&scopes, id), ROLE_FOREIGN_NAMESPACE))
            names_intern(&owner->scopes, names_text(&scopes, id));
    vec_free(&counts);
    names_free(&scopes);
}

static bool has_own_scope(const struct owner *owner, const struct home *home)
{
    return home->scope && !home->is_vendored && names_find(&owner->scopes, home->scope) != NO_ID;
}

static bool is_published(const struct owner *owner, const struct home *home)
{
    return owner->root && g_str_has_prefix(home->folder, owner->root) &&
           g_str_has_prefix(home->folder + strlen(owner->root), "include/");
}

static bool is_own(const struct owner *owner, const struct home *home)
{
    /* Without an ordinary function nothing tells. */
    if (!owner->scopes.texts.count || has_own_scope(owner, home))
        return true;
    if (home->is_vendored ||
        (home->scope && name_has_role(owner->library, home->scope, ROLE_FOREIGN_NAMESPACE)))
        return false;
    if (!home->folder)
        return !home->is_in_namespace;
    return names_find(&owner->folders, home->folder) != NO_ID || is_published(owner, home) ||
           (!home->is_in_namespace && g_str_has_prefix(home->folder, owner->root));
}

/* A template's instance in a private file may be an explicit one, which is made for clients. */
static bool can_be_called(const struct owner *owner, const struct entry_point *entry, const struct home *home)
{
    bool is_private = entry->is_in_main_file || (owner->publishes_headers && !is_published(owner, home) &&
                                                 g_str_has_prefix(home->folder, owner->sources));
    return !home->is_internal && !abi_is(entry->symbol, ABI_LOCAL) && (!is_private || home->is_template);
}

void interface_find(struct library *library, entry_point_vec *entries)
{
    struct owner owner = {.library = library};
    g_autofree struct home *homes = g_new(struct home, (size_t)entries->count + 1);
    for (uint32_t i = 0; i < entries->count; i++)
        homes[i] = home_of(library, &entries->items[i]);
    spread_namespaces(entries->count, homes);
    find_folders(&owner, entries, homes);
    find_scopes(&owner, entries, homes);
    for (uint32_t i = 0; i < entries->count; i++) {
        if (!homes[i].folder || (entries->items[i].is_shared && !has_own_scope(&owner, &homes[i])))
            continue;
        names_intern(&owner.folders, homes[i].folder);
        owner.publishes_headers |= is_published(&owner, &homes[i]);
    }
    for (uint32_t i = 0; i < entries->count; i++) {
        struct entry_point *entry = &entries->items[i];
        entry->is_interface =
            !entry->is_artificial && !abi_is(entry->symbol, ABI_SPECIAL) &&
            !abi_is(entry->symbol, ABI_GENERATED) &&
            (!entry->is_shared || (can_be_called(&owner, entry, &homes[i]) && is_own(&owner, &homes[i])));
        g_free(homes[i].scope);
        g_free(homes[i].folder);
    }
    names_free(&owner.scopes);
    names_free(&owner.folders);
    g_free(owner.sources);
    g_free(owner.root);
}
