/* A template as a net of its own, for its picture. */
#include "net/export/export.h"

static struct net_caption describe_net(void *context, const struct net *net)
{
    const struct composition *all = context;
    return (struct net_caption){.text = all->instances.items[net->first_instance].template->name};
}

static struct net_caption describe_instance(void *context, const struct net_instance *instance)
{
    (void)context;
    (void)instance;
    return (struct net_caption){0};
}

struct net_view template_view(struct composition *all, const struct template *template)
{
    uint32_t net = composition_declare(all, NET_FUNCTION, NO_ID, NO_ID);
    net_begin(all, net);
    uint32_t access[TEMPLATE_MAX_PLACES];
    uint32_t count = 0;
    VEC_EACH (place, &template->places)
        if (place->is_access)
            access[count++] = net_new_place(all, net);
    net_add(all, net, template, access, NO_ID);
    return (struct net_view){.all = all,
                             .context = all,
                             .describe_net = describe_net,
                             .describe_instance = describe_instance,
                             .is_template = true};
}
