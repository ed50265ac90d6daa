#include "throws/output/views.h"

#include "base/demangle.h"
#include "base/diag.h"

void select_users_nets(struct net_selection *selection, const struct exception_net *net)
{
    selection->shown = g_new0(bool, net->all.nets.count);
    for (uint32_t id = 0; id < net->all.nets.count; id++) {
        const struct net *candidate = &net->all.nets.items[id];
        selection->shown[id] =
            candidate->kind == NET_LOADER || net->events.items[candidate->subject].is_users;
    }
}

static bool is_named(const struct linkage *linkage, definition_id definition, const char *wanted)
{
    const char *symbol = symbol_name(linkage, definition_symbol(linkage, definition));
    g_autofree char *name = demangle_short(symbol);
    g_autofree char *bare = demangle_bare(symbol);
    g_autofree char *in_scope = g_strconcat("::", wanted, NULL);
    return strcmp(symbol, wanted) == 0 || strcmp(name, wanted) == 0 || strcmp(bare, wanted) == 0 ||
           g_str_has_suffix(bare, in_scope);
}

bool select_function(struct net_selection *selection, const struct exception_net *net, const char *name)
{
    bool *shown = selection->shown = g_new0(bool, net->all.nets.count);
    bool found = false;
    for (uint32_t id = 0; id < net->all.nets.count; id++) {
        const struct net *candidate = &net->all.nets.items[id];
        shown[id] = candidate->kind != NET_LOADER &&
                    is_named(net->linkage, net->events.items[candidate->subject].function, name);
        found |= shown[id];
    }
    return found || diag_error("no function '%s' has a body in the inputs, or is left by --reduce; `gimlet "
                               "net --format json` lists the names",
                               name);
}

struct net_view selection_view(const struct net_selection *selection, struct exception_net *net)
{
    return (struct net_view){.all = &net->all,
                             .shown = selection->shown,
                             .context = net,
                             .describe_net = exception_net_describe,
                             .describe_instance = exception_net_describe_instance,
                             .drawn = selection->drawn.count ? &selection->drawn : NULL};
}

void selection_free(struct net_selection *selection)
{
    g_free(selection->shown);
    map_free(&selection->drawn);
}
