/* Composition, flattening and the exports, on nets built by hand. */
#include "fixtures.h"
#include "net/export/export.h"
#include "net/export/inscription.h"

#include <jansson.h>

enum { CALLER, CALLEE, OTHER_CALLEE, NET_COUNT };
enum { START, END };

struct model {
    struct template_set templates;
    const struct template *body, *call, *step;
    struct composition all;
};

static const struct template *require(struct model *model, const char *name)
{
    return template_set_require(&model->templates, name, (const char *[]){"in", "out", NULL});
}

/* Instantiates a template between the net's first two places. */
static struct net_instance *add(struct model *model, uint32_t net, const struct template *template)
{
    uint32_t first = model->all.nets.items[net].first_place;
    return net_add(&model->all, net, template, (uint32_t[]){first + START, first + END}, NO_ID);
}

static void begin(struct model *model, uint32_t net)
{
    net_begin(&model->all, net);
    net_new_place(&model->all, net);
    net_new_place(&model->all, net);
}

/* Builds the callees, with places 0 to 3, and leaves the caller, from place 4 on, open. */
static void model_init(struct model *model)
{
    write_file("set/body.net", "access in out\ntransition enter -> in accept enter\n"
                               "transition leave out -> when idle accept leave\n");
    write_file("set/call.net", "access in out\nplace waiting\ntransition call in -> waiting join enter\n"
                               "transition return waiting -> out do raise join leave\n"
                               "transition unwind waiting -> out join unwind\n");
    write_file("set/step.net", "access in out\nmarked token\ntransition step in -> out\n");
    *model = (struct model){0};
    assert_true(template_set_load(&model->templates, "set"));
    model->body = require(model, "body");
    model->call = require(model, "call");
    model->step = require(model, "step");
    for (uint32_t net = 0; net < NET_COUNT; net++)
        assert_int_equal(composition_declare(&model->all, NET_FUNCTION, net, NO_ID), net);
    for (uint32_t net = CALLEE; net <= OTHER_CALLEE; net++) {
        begin(model, net);
        add(model, net, model->body);
    }
    begin(model, CALLER);
}

static void model_free(struct model *model)
{
    composition_free(&model->all);
    template_set_free(&model->templates);
}

static struct net_instance *add_call(struct model *model, uint32_t callee_count, bool is_symmetric)
{
    struct net_instance *call = add(model, CALLER, model->call);
    call->join =
        composition_join(&model->all, (uint32_t[]){CALLEE, OTHER_CALLEE}, callee_count, is_symmetric);
    return call;
}

/* Every caption is the context, so that a test can choose it. */
static struct net_caption describe_net(void *context, const struct net *net G_GNUC_UNUSED)
{
    return (struct net_caption){context, context, 3, 4};
}

static struct net_caption describe_instance(void *context, const struct net_instance *instance G_GNUC_UNUSED)
{
    return describe_net(context, NULL);
}

static char *export(void (*write)(const struct net_view *, FILE *), struct net_view view)
{
    view.describe_net = describe_net;
    view.describe_instance = describe_instance;
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    write(&view, stream);
    fclose(stream);
    return text;
}

static json_t *export_json(struct net_view view)
{
    g_autofree char *text = export(net_write_json, view);
    json_t *report = json_loads(text, JSON_REJECT_DUPLICATES, NULL);
    assert_non_null(report);
    return report;
}

/* One line for each transition: its name, inputs, outputs, guard and effect. */
static void assert_flat(const struct model *model, const bool *shown, json_int_t place_count,
                        const char *expected)
{
    json_auto_t *report = export_json((struct net_view){.all = &model->all, .shown = shown, .is_flat = true});
    json_t *flat = json_object_get(report, "flat");
    json_t *transitions = json_object_get(flat, "transition_list");
    g_autoptr(GString) lines = g_string_new(NULL);
    const char *const keys[] = {"name", "inputs", "outputs", "guard", "effect"};
    for (size_t i = 0; i < json_array_size(transitions); i++) {
        for (size_t key = 0; key < G_N_ELEMENTS(keys); key++) {
            json_t *value = json_object_get(json_array_get(transitions, i), keys[key]);
            g_autofree char *text = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);
            g_string_append_printf(lines, "%s%c", g_strdelimit(text, "\"", '\''),
                                   key + 1 < G_N_ELEMENTS(keys) ? ' ' : '\n');
        }
    }
    assert_string_equal(lines->str, expected);
    assert_int_equal(json_integer_value(json_object_get(flat, "transitions")), json_array_size(transitions));
    assert_int_equal(json_integer_value(json_object_get(flat, "places")), place_count);
    assert_int_equal(json_array_size(json_object_get(flat, "place_list")), place_count);
}

TEST(instances_share_access_places_and_own_the_others)
{
    struct model model;
    model_init(&model);
    net_add(&model.all, CALLER, model.step, (uint32_t[]){4, 5}, NO_ID);
    const struct net_instance *back = net_add(&model.all, CALLER, model.call, (uint32_t[]){5, 4}, 9);
    assert_true(back->subject == 9 && back->join == NO_ID && back->port == 0);
    assert_int_equal(instance_place(&model.all, back, 0), 5);
    assert_int_equal(instance_place(&model.all, back, 2), 7);
    const struct net *net = &model.all.nets.items[CALLER];
    assert_true(net->first_place == 4 && net->place_count == 4 && net->instance_count == 2);
    struct place_inscription *places = place_inscriptions_new(&model.all, net);
    assert_string_equal(places[0].name, "in/out");
    assert_string_equal(places[1].name, "out/in");
    assert_string_equal(places[3].name, "waiting");
    assert_true(places[2].is_marked && !places[3].is_marked);
    place_inscriptions_free(places, net);
    model_free(&model);
}

TEST(access_transitions_without_a_partner_vanish)
{
    struct model model;
    model_init(&model);
    add(&model, CALLER, model.step);
    add(&model, CALLER, model.call);
    assert_flat(&model, NULL, 8, "'step' [4] [5] null null\n");
    model_free(&model);
}

TEST(each_call_takes_a_copy_guarded_by_the_stack)
{
    struct model model;
    model_init(&model);
    add_call(&model, 1, false);
    add_call(&model, 1, false);
    assert_flat(&model, NULL, 8,
                "'call' [4] [6,0] null 'sp = cs; rp = push(cs); cs = rp'\n"
                "'return' [6,1] [5] 'cs == rp && idle' 'cs = sp; raise'\n"
                "'call' [4] [7,0] null 'sp = cs; rp = push(cs); cs = rp'\n"
                "'return' [7,1] [5] 'cs == rp && idle' 'cs = sp; raise'\n");
    model_free(&model);
}

TEST(a_symmetric_join_fuses_with_every_target_and_leaves_the_stack)
{
    struct model model;
    model_init(&model);
    add_call(&model, 2, true);
    assert_flat(&model, NULL, 7,
                "'call' [4] [6,0] null null\n'call' [4] [6,2] null null\n"
                "'return' [6,1] [5] 'idle' 'raise'\n'return' [6,3] [5] 'idle' 'raise'\n");
    model_free(&model);
}

TEST(ports_separate_normal_exits_only)
{
    struct model model;
    model_init(&model);
    add_call(&model, 1, true)->port = 1;
    assert_flat(&model, NULL, 7, "'call' [4] [6,0] null null\n");
    model_free(&model);
}

TEST(a_shown_net_keeps_the_transitions_fused_with_its_own)
{
    struct model model;
    model_init(&model);
    add_call(&model, 2, true);
    add(&model, CALLER, model.step);
    const bool shown[NET_COUNT] = {[OTHER_CALLEE] = true};
    assert_flat(&model, shown, 5, "'call' [4] [6,2] null null\n'return' [6,3] [5] 'idle' 'raise'\n");
    g_autofree char *dot = export(net_write_dot, (struct net_view){.all = &model.all, .shown = shown});
    assert_non_null(strstr(dot, "cluster_2"));
    assert_null(strstr(dot, "cluster_0"));
    assert_non_null(strstr(dot, "n0 [shape=box"));
    assert_null(strstr(dot, "n1 [shape=box"));
    model_free(&model);
}

TEST(captions_stay_text)
{
    struct model model;
    model_init(&model);
    struct net_view view = {.all = &model.all, .context = "a<\"\\N&\x01\xff"};
    json_auto_t *report = export_json(view);
    json_t *name = json_object_get(json_array_get(json_object_get(report, "nets"), 0), "name");
    assert_string_equal(json_string_value(name), "a<\"\\N&\x01\xef\xbf\xbd");
    g_autofree char *dot = export(net_write_dot, view);
    assert_non_null(strstr(dot, ">a&#60;&#34;\\\\N&#38;&#xfffd;&#65533;<"));
    model_free(&model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_IN_FOLDER(instances_share_access_places_and_own_the_others),
        TEST_IN_FOLDER(access_transitions_without_a_partner_vanish),
        TEST_IN_FOLDER(each_call_takes_a_copy_guarded_by_the_stack),
        TEST_IN_FOLDER(a_symmetric_join_fuses_with_every_target_and_leaves_the_stack),
        TEST_IN_FOLDER(ports_separate_normal_exits_only),
        TEST_IN_FOLDER(a_shown_net_keeps_the_transitions_fused_with_its_own),
        TEST_IN_FOLDER(captions_stay_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
