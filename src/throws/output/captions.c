/* Names and locations for the parts of an exception net. */
#include "base/demangle.h"
#include "throws/build/exception_net.h"

struct location event_location(const struct exception_net *net, const struct event *event)
{
    if (event->function == NO_ID)
        return (struct location){.file = ""};
    return linkage_location(net->linkage, net->linkage->definitions.items[event->function].unit,
                            event->location);
}

static struct net_caption caption(struct exception_net *net, const struct event *event, const char *text)
{
    struct location location = event_location(net, event);
    return (struct net_caption){text, location.line ? location.file : NULL, location.line, location.column};
}

static const char *kept_name(struct exception_net *net, symbol_id symbol)
{
    g_autofree char *name = symbol_display_name(net->linkage, symbol);
    return arena_string(&net->captions, name);
}

struct net_caption exception_net_describe(void *context, const struct net *described)
{
    struct exception_net *net = context;
    const struct event *event = &net->events.items[described->subject];
    if (described->kind == NET_LOADER)
        return caption(net, event, "loader");
    const char *name = kept_name(net, definition_symbol(net->linkage, event->function));
    if (described->kind == NET_CATCH)
        name =
            arena_printf(&net->captions, "%s: catch (%s)", name, net->types.types.items[event->value].name);
    return caption(net, event, name);
}

struct net_caption exception_net_describe_instance(void *context, const struct net_instance *instance)
{
    struct exception_net *net = context;
    const struct event *event = &net->events.items[instance->subject];
    switch (event->kind) {
    case EVENT_THROW:
    case EVENT_LIBRARY_THROW:
        return caption(net, event, net->types.types.items[colour_unpack(event->value).type].name);
    case EVENT_HANDLER: return caption(net, event, net->types.types.items[event->value].name);
    default: return caption(net, event, event->callee == NO_ID ? NULL : kept_name(net, event->callee));
    }
}
