/* Nets as JSON, written one place or transition at a time: a program's tree would not fit in memory. */
#include "base/json.h"
#include "net/export/export.h"
#include "net/export/inscription.h"
#include "net/export/words.h"

struct net_json_writer {
    const struct net_view *view;
    FILE *stream;
    bool is_list_empty;
    uint64_t flat_transition_count;
    bool *is_flat_place; /* for each place: in a shown net, or touched by a transition fused with one */
};

static void begin_list(struct net_json_writer *writer, const char *key)
{
    fprintf(writer->stream, ", \"%s\": [", key);
    writer->is_list_empty = true;
}

static void write_element(struct net_json_writer *writer, json_t *element)
{
    fputs(writer->is_list_empty ? "\n  " : ",\n  ", writer->stream);
    writer->is_list_empty = false;
    json_write(element, 0, writer->stream);
    json_decref(element);
}

static void end_list(struct net_json_writer *writer)
{
    fputc(']', writer->stream);
}

static json_t *id_json(uint32_t id)
{
    return id == NO_ID ? json_null() : json_integer(id);
}

static json_t *word_json(const char *word)
{
    return json_text(word && *word ? word : NULL);
}

static void set_caption(json_t *object, const char *key, struct net_caption caption)
{
    json_object_set_new(object, key, json_text(caption.text));
    json_object_set_new(object, "file", json_text(caption.file));
    json_object_set_new(object, "line", json_integer(caption.line));
    json_object_set_new(object, "column", json_integer(caption.column));
}

/* `kept` has an entry for each place of the composition; NULL keeps all. */
static void write_places(struct net_json_writer *writer, uint32_t id, const bool *kept)
{
    const struct net *net = &writer->view->all->nets.items[id];
    struct place_inscription *places = place_inscriptions_new(writer->view->all, net);
    for (uint32_t i = 0; i < net->place_count; i++)
        if (!kept || kept[net->first_place + i])
            write_element(writer,
                          json_pack("{sososssb}", "id", id_json(net->first_place + i), "net", id_json(id),
                                    "name", places[i].name, "marked", places[i].is_marked));
    place_inscriptions_free(places, net);
}

static json_t *side_json(const struct net_view *view, const struct net_side *side)
{
    json_t *object = json_pack("{sosIsoss}", "net", id_json(side->net), "instance",
                               (json_int_t)(side->instance - view->all->instances.items), "template",
                               json_text(side->instance->template->name), "name", side->transition->name);
    set_caption(object, "caption", view->describe_instance(view->context, side->instance));
    return object;
}

static json_t *transition_json(const struct net_view *view, const struct net_transition *transition)
{
    json_t *inputs = json_array();
    json_t *outputs = json_array();
    for (uint32_t i = 0; i < transition->side_count; i++) {
        const struct net_side *side = &transition->sides[i];
        if (side->transition->input != TEMPLATE_NO_PLACE)
            json_array_append_new(
                inputs, id_json(instance_place(view->all, side->instance, side->transition->input)));
        for (uint8_t arc = 0; arc < side->transition->output_count; arc++)
            json_array_append_new(
                outputs, id_json(instance_place(view->all, side->instance, side->transition->outputs[arc])));
    }
    struct transition_inscription inscription = transition_inscribe(view->all, transition);
    json_t *object = side_json(view, &transition->sides[0]);
    json_object_set_new(object, "inputs", inputs);
    json_object_set_new(object, "outputs", outputs);
    json_object_set_new(object, "guard", word_json(inscription.guard));
    json_object_set_new(object, "effect", word_json(inscription.effect));
    json_object_set_new(object, "rule", word_json(inscription.rule));
    return object;
}

static json_t *access_json(const struct composition *all, const struct net_side *side)
{
    const struct template_transition *transition = side->transition;
    if (transition->role == SYNC_NONE)
        return json_null();
    json_t *object = json_pack("{ssssso}", "role", net_role_words[transition->role], "label",
                               net_label_words[transition->label], "port", id_json(side->instance->port));
    if (transition->role == SYNC_JOIN) {
        const struct net_join *join = side_join(all, side);
        json_t *nets = json_array();
        for (uint32_t i = 0; join && i < join->target_count; i++)
            json_array_append_new(nets, id_json(all->join_targets.items[join->first_target + i]));
        json_object_set_new(object, "nets", nets);
        json_object_set_new(object, "symmetric", json_boolean(join && join->is_symmetric));
    }
    return object;
}

static void write_own_transition(void *context, const struct net_transition *transition)
{
    struct net_json_writer *writer = context;
    json_t *object = transition_json(writer->view, transition);
    json_object_set_new(object, "access", access_json(writer->view->all, &transition->sides[0]));
    write_element(writer, object);
}

static json_t *summary_json(const struct net_view *view, uint32_t id)
{
    const struct net *net = &view->all->nets.items[id];
    json_t *templates = json_object();
    json_int_t transition_count = 0;
    for (uint32_t i = 0; i < net->instance_count; i++) {
        const struct template *template = view->all->instances.items[net->first_instance + i].template;
        json_int_t uses = json_integer_value(json_object_get(templates, template->name));
        json_object_set_new(templates, template->name, json_integer(uses + 1));
        transition_count += template->transitions.count;
    }
    json_t *object = json_pack("{soss}", "id", id_json(id), "kind", net_kind_words[net->kind]);
    set_caption(object, "name", view->describe_net(view->context, net));
    json_object_set_new(object, "parent", id_json(net->parent));
    json_object_set_new(object, "places", json_integer(net->place_count));
    json_object_set_new(object, "transitions", json_integer(transition_count));
    json_object_set_new(object, "templates", templates);
    return object;
}

static void write_net(struct net_json_writer *writer, uint32_t id)
{
    json_t *summary = summary_json(writer->view, id);
    fputs("\n {", writer->stream);
    json_dumpf(summary, writer->stream, JSON_EMBED);
    json_decref(summary);
    begin_list(writer, "place_list");
    write_places(writer, id, NULL);
    end_list(writer);
    begin_list(writer, "transition_list");
    net_each_transition(writer->view->all, id, write_own_transition, writer);
    end_list(writer);
    fputc('}', writer->stream);
}

static void count_flat_transition(void *context, const struct net_transition *transition)
{
    struct net_json_writer *writer = context;
    const struct composition *all = writer->view->all;
    writer->flat_transition_count++;
    for (uint32_t i = 0; i < transition->side_count; i++) {
        const struct net_side *side = &transition->sides[i];
        if (side->transition->input != TEMPLATE_NO_PLACE)
            writer->is_flat_place[instance_place(all, side->instance, side->transition->input)] = true;
        for (uint8_t arc = 0; arc < side->transition->output_count; arc++)
            writer->is_flat_place[instance_place(all, side->instance, side->transition->outputs[arc])] = true;
    }
}

static uint32_t count_flat_places(struct net_json_writer *writer)
{
    const struct composition *all = writer->view->all;
    uint32_t count = 0;
    for (uint32_t id = 0; id < all->nets.count; id++) {
        const struct net *net = &all->nets.items[id];
        for (uint32_t place = net->first_place; place < net->first_place + net->place_count; place++) {
            writer->is_flat_place[place] |= net_is_shown(writer->view->shown, id);
            count += writer->is_flat_place[place];
        }
    }
    return count;
}

static void write_flat_transition(void *context, const struct net_transition *transition)
{
    struct net_json_writer *writer = context;
    json_t *object = transition_json(writer->view, transition);
    bool is_fused = transition->side_count == 2;
    json_object_set_new(object, "partner",
                        is_fused ? side_json(writer->view, &transition->sides[1]) : json_null());
    write_element(writer, object);
}

static void write_flat(struct net_json_writer *writer)
{
    const struct net_view *view = writer->view;
    flat_each_transition(view->all, view->shown, count_flat_transition, writer);
    fprintf(writer->stream, ",\n \"flat\": {\"places\": %u, \"transitions\": %" G_GUINT64_FORMAT,
            count_flat_places(writer), writer->flat_transition_count);
    if (view->is_flat) {
        begin_list(writer, "place_list");
        for (uint32_t id = 0; id < view->all->nets.count; id++)
            write_places(writer, id, writer->is_flat_place);
        end_list(writer);
        begin_list(writer, "transition_list");
        flat_each_transition(view->all, view->shown, write_flat_transition, writer);
        end_list(writer);
    }
    fputc('}', writer->stream);
}

void net_write_json(const struct net_view *view, FILE *stream)
{
    g_autofree bool *is_flat_place = g_new0(bool, view->all->place_count);
    struct net_json_writer writer = {.view = view, .stream = stream, .is_flat_place = is_flat_place};
    fputs("{\"schema\": 1", stream);
    begin_list(&writer, "nets");
    const char *separator = "";
    for (uint32_t id = 0; id < view->all->nets.count; id++) {
        if (net_is_shown(view->shown, id)) {
            fputs(separator, stream);
            write_net(&writer, id);
            separator = ",";
        }
    }
    end_list(&writer);
    write_flat(&writer);
    fputs("}\n", stream);
}
