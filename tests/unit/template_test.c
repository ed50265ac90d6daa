/* The template parser. */
#include "fixtures.h"
#include "net/template.h"

static const struct template *load(struct template_set *set, const char *text, const char *const *access)
{
    write_file("set/t.net", text);
    assert_true(template_set_load(set, "set"));
    return template_set_require(set, "t", access);
}

static void assert_rejected(const char *line, const char *cause)
{
    struct template_set set = {0};
    g_autofree char *text = g_strconcat("access in out\ntransition first in -> out\n", line, NULL);
    g_autofree char *message = g_strconcat("set/t.net:3: ", cause, NULL);
    write_file("set/t.net", text);
    assert_fails_with(template_set_load(&set, "set"), message);
    template_set_free(&set);
}

TEST(every_clause_is_read)
{
    struct template_set set = {0};
    const struct template *template = load(&set,
                                           "access in\nplace inner\nmarked start\n"
                                           "transition fork in -> inner start when matches do handle\n"
                                           "transition die inner -> join unwind abort terminate-badly\n"
                                           "transition enter -> in accept enter\n",
                                           (const char *[]){"in", NULL});
    assert_non_null(template);
    const struct template_place *places = template->places.items;
    assert_true(places[0].is_access && !places[1].is_access && !places[1].is_marked && places[2].is_marked);
    const struct template_transition *fork = &template->transitions.items[0];
    assert_true(fork->input == 0 && fork->output_count == 2 && fork->outputs[0] == 1 &&
                fork->outputs[1] == 2);
    assert_true(fork->guard == GUARD_MATCHES && fork->effect == EFFECT_HANDLE && fork->role == SYNC_NONE);
    const struct template_transition *die = &template->transitions.items[1];
    assert_true(die->role == SYNC_JOIN && die->label == LABEL_UNWIND && die->effect == EFFECT_ABORT);
    assert_string_equal(die->rule, "terminate-badly");
    const struct template_transition *enter = &template->transitions.items[2];
    assert_true(enter->input == TEMPLATE_NO_PLACE && enter->role == SYNC_ACCEPT &&
                enter->label == LABEL_ENTER);
    template_set_free(&set);
}

TEST(access_places_take_the_callers_order_and_arcs_follow)
{
    struct template_set set = {0};
    const struct template *template = load(&set, "place inner\naccess out in\ntransition t in -> inner out\n",
                                           (const char *[]){"in", "out", NULL});
    assert_non_null(template);
    assert_string_equal(template->places.items[0].name, "in");
    assert_string_equal(template->places.items[1].name, "out");
    const struct template_transition *transition = template->transitions.items;
    assert_true(transition->input == 0 && transition->outputs[0] == 2 && transition->outputs[1] == 1);
    template_set_free(&set);
}

TEST(access_places_must_be_the_expected_ones)
{
    struct template_set set = {0};
    const char *const access[] = {"in", "out", NULL};
    const char *message = "set/t.net: the access places must be exactly: in out";
    assert_fails_with(load(&set, "access in\n", access), message);
    assert_fails_with(load(&set, "access in\nplace out\n", access), message);
    assert_fails_with(load(&set, "access in extra out\n", access), message);
    assert_fails_with(template_set_require(&set, "other", access), "other.net is missing");
    template_set_free(&set);
}

TEST(a_later_folder_replaces_namesakes_and_warns_of_strangers)
{
    struct template_set set = {0};
    const char *const access[] = {"in", NULL};
    assert_non_null(load(&set, "access in\n", access));
    write_file("edited/t.net", "access in\ntransition stop in ->\n");
    write_file("edited/typo.net", "access in\n");
    struct capture capture;
    capture_begin(&capture);
    bool loaded = template_set_load(&set, "edited");
    capture_expect(&capture, "warning: edited/typo.net: no template is named `typo`");
    assert_true(loaded);
    assert_int_equal(template_set_require(&set, "t", access)->transitions.count, 1);
    template_set_free(&set);
}

TEST(a_folder_must_hold_templates)
{
    struct template_set set = {0};
    write_file("set/notes.txt", "");
    assert_fails_with(template_set_load(&set, "set"), "set: no *.net file");
    assert_fails_with(template_set_load(&set, "absent"), "absent");
    template_set_free(&set);
}

TEST(malformed_locations_are_rejected)
{
    assert_rejected("places a", "unexpected `places`");
    assert_rejected("marked", "`marked` needs the name of a place");
    assert_rejected("place in", "place `in` is declared twice");
    assert_rejected("place a<b", "`a<b` is not a name");
    assert_rejected("place ''", "`` is not a name");
    assert_rejected("place join", "`join` is a keyword");
    g_autoptr(GString) crowd = g_string_new("place");
    for (int i = 2; i <= TEMPLATE_MAX_PLACES; i++)
        g_string_append_printf(crowd, " p%d", i);
    assert_rejected(crowd->str, "a template has at most 32 places");
}

TEST(malformed_arcs_are_rejected)
{
    assert_rejected("transition", "expected `transition NAME");
    assert_rejected("transition -> out", "`->` is not a name");
    assert_rejected("transition first in -> out", "transition `first` is declared twice");
    assert_rejected("transition t", "expected `->`");
    assert_rejected("transition t in out -> out", "expected `->`; a transition has one input");
    assert_rejected("transition t nowhere -> out", "`nowhere` is not a place");
    assert_rejected("transition t in -> nowhere", "`nowhere` is not a place");
    assert_rejected("transition t in -> out out out out out", "a transition has at most 4 outputs");
    assert_rejected("transition t -> out", "the transition needs an input place");
    assert_rejected("transition t -> out join enter", "the transition needs an input place");
    assert_rejected("transition t in -> out accept enter", "`accept enter` has no input place");
    assert_rejected("transition t in -> out accept leave", "`accept leave` has no output places");
}

TEST(malformed_clauses_are_rejected)
{
    assert_rejected("transition t in -> out when",
                    "`when` takes one of: matches, differs, handling, idle, catchable");
    assert_rejected("transition t in -> out do abort",
                    "`do` takes one of: raise, rethrow, handle, detach, doom, store, load\n");
    assert_rejected("transition t in -> out join us", "`join` takes one of: enter, leave, unwind, pass");
    assert_rejected("transition t in -> out abort", "`abort` takes a rule");
    assert_rejected("transition t in -> out abort dead-catch", "`abort` takes a rule");
    assert_rejected("transition t in -> out when idle when idle", "unexpected `when`");
    assert_rejected("transition t in -> out do raise abort terminate-x", "unexpected `abort`");
    assert_rejected("transition t in -> join leave accept leave", "unexpected `accept`");
    assert_rejected("transition t in -> when idle out", "unexpected `out`");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_IN_FOLDER(every_clause_is_read),
        TEST_IN_FOLDER(access_places_take_the_callers_order_and_arcs_follow),
        TEST_IN_FOLDER(access_places_must_be_the_expected_ones),
        TEST_IN_FOLDER(a_later_folder_replaces_namesakes_and_warns_of_strangers),
        TEST_IN_FOLDER(a_folder_must_hold_templates),
        TEST_IN_FOLDER(malformed_locations_are_rejected),
        TEST_IN_FOLDER(malformed_arcs_are_rejected),
        TEST_IN_FOLDER(malformed_clauses_are_rejected),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
