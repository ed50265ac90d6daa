#include "report/sarif.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

static void long_path_keeps_its_ends(void **state)
{
    (void)state;
    struct finding finding = {
        .location = {"a.cpp", 1, 1}, .rule = "terminate-own", .message = "in {lambda}", .fingerprint = "0:1"};
    for (uint32_t line = 1; line <= 10007; line++)
        vec_push(&finding.path, (struct step){{"a.cpp", line, 1}, "a call"});
    finding_vec findings = {0};
    vec_push(&findings, finding);
    struct sources sources = {0};
    assert_true(sources_open(&sources, "."));
    FILE *stream = tmpfile();
    const struct omissions omissions = {.failed = &(string_vec){0}};
    sarif_print(&(struct sarif_input){&findings, &omissions, &(rule_vec){0}, &sources}, stream);
    assert_int_equal(fseek(stream, 0, SEEK_SET), 0);

    json_t *log = json_loadf(stream, 0, NULL);
    json_t *steps = NULL;
    const char *message = NULL;
    const char *note = NULL;
    assert_int_equal(json_unpack(log, "{s:[{s:[{s:{s:s}, s:[{s:{s:s}, s:[{s:o}]}]}]}]}", "runs", "results",
                                 "message", "text", &message, "codeFlows", "message", "text", &note,
                                 "threadFlows", "locations", &steps),
                     0);
    assert_string_equal(message, "in {{lambda}}");
    assert_string_equal(note, "7 steps in the middle are left out");
    assert_int_equal(json_array_size(steps), 10000);
    int last = 0;
    json_unpack(json_array_get(steps, 9999), "{s:{s:{s:{s:i}}}}", "location", "physicalLocation", "region",
                "startLine", &last);
    assert_int_equal(last, 10007);
    json_decref(log);
    fclose(stream);
    sources_close(&sources);
    findings_free(&findings);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(long_path_keeps_its_ends)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
