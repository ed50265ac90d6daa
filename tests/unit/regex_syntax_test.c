/* Which patterns are surely valid, against the real std::regex. An argument gives the number of patterns. */
#include "fixtures.h"
#include "library/library.h"

bool regex_oracle_accepts(const char *pattern, size_t length, unsigned flags);

enum { ICASE = 1, NOSUBS = 2, ECMASCRIPT = 16, BASIC = 32, EXTENDED = 64, AWK = 128, FLAG_BITS = 12 };

static struct library library;
static unsigned pattern_count = 20000;

static bool is_surely_valid(const char *pattern, unsigned flags)
{
    bool is_valid = regex_is_surely_valid(pattern, strlen(pattern), regex_grammar_of(&library, flags));
    if (is_valid && !regex_oracle_accepts(pattern, strlen(pattern), flags))
        fail_msg("std::regex refuses '%s' with flags %u", pattern, flags);
    return is_valid;
}

static void append_one(GString *text, GRand *random, const char *choices)
{
    g_auto(GStrv) words = g_strsplit(choices, " ", 0);
    g_string_append(text, words[g_rand_int_range(random, 0, (int)g_strv_length(words))]);
}

static void append_brackets(GString *text, GRand *random)
{
    append_one(text, random, "[ [ [^");
    for (int left = g_rand_int_range(random, 0, 5); left > 0; left--)
        append_one(text, random,
                   g_rand_int_range(random, 0, 12)
                       ? "a z A 0 9 - - - a-z 0-9 ] [ ^ . , \\d \\W \\b \\n \\] \\\\ \\- \\x41 \\u0130 \\0 "
                         "\\101 [:alpha:] [:w:] \xe9 \xf0"
                       : "\\B \\1 \\x4 \\cA \\xff [:word:] [:alpha [.a.] [.ab.] [=a=] [: [. \\");
    g_string_append_c(text, ']');
}

static void append_terms(GString *text, GRand *random, bool is_basic, int depth)
{
    for (int left = g_rand_int_range(random, 0, 5); left > 0; left--) {
        int kind = g_rand_int_range(random, 0, 16);
        if (kind < 3) {
            append_brackets(text, random);
        } else if (kind < 6 && depth < 3) {
            append_one(text, random, is_basic ? "\\(" : "( ( ( ( ( (?: (?= (?!");
            append_terms(text, random, is_basic, depth + 1);
            g_string_append(text, is_basic ? "\\)" : ")");
        } else if (kind == 6) {
            append_one(text, random, "( ) [ { \\ \\( \\) \\{ \\} \\] (? (?< \\x1 \\u12 \\cA \\8 \\12 {, {1");
        } else {
            append_one(text, random,
                       "a b 1 . . ^ $ | | \n ] } - \xe9 \\. \\\\ \\d \\b \\t \\/ \\x20 \\1 \\1 \\2");
        }
        if (g_rand_int_range(random, 0, 4) == 0)
            append_one(text, random,
                       is_basic ? "* * ** \\{2\\} \\{0,\\} \\{1,3\\} \\{3,1\\} \\{2}"
                                : "* + ? *? +? ** {2} {0} {0,} {1,3} {1,3}? {3,1} {,3} {}");
    }
}

static void random_patterns_are_judged_as_the_library_does(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    unsigned accepted = 0;
    unsigned proved = 0;
    for (unsigned i = 0; i < pattern_count; i++) {
        unsigned grammar = i % 2 ? ECMASCRIPT : (unsigned)BASIC << i / 2 % 5;
        unsigned flags = grammar | (i % 7 ? 0 : NOSUBS) | (i % 11 ? 0 : ICASE);
        g_autoptr(GString) text = g_string_new(NULL);
        append_terms(text, random, grammar == BASIC || grammar == 2 * AWK, 0);
        if (text->len && i % 13 == 0)
            g_string_erase(text, g_rand_int_range(random, 0, (int)text->len), 1);
        bool is_proved = is_surely_valid(text->str, flags);
        proved += is_proved;
        accepted += is_proved || regex_oracle_accepts(text->str, text->len, flags);
    }
    print_message("%u patterns, %u valid, %u proved\n", pattern_count, accepted, proved);
    assert_in_range(accepted, pattern_count / 4, pattern_count * 3 / 4);
    assert_true(proved >= accepted * 0.98);
}

static void everyday_patterns_are_valid(void **state)
{
    (void)state;
    assert_true(is_surely_valid("", 0));
    assert_true(is_surely_valid("^[\\w.+-]+@[A-Za-z0-9-]{1,63}(?:\\.[a-z]{2,})+$", 0));
    assert_true(is_surely_valid("(\\d{4})-(\\d\\d)(?=T)|([\"']).*?\\3", ECMASCRIPT | ICASE));
    assert_true(is_surely_valid("^([[:xdigit:]]{2}:){5}[[:xdigit:]]{2}$", EXTENDED));
    assert_true(is_surely_valid("\\([a-z]\\{2,\\}\\)\\1", BASIC));
}

/* The largest count that is proved is the one most likely to be wrong. */
static void repeats_stay_within_the_limit_on_states(void **state)
{
    (void)state;
    const char *const operands[] = {"a", "(a|b|c|)", "(?:a?b?){0,3}"};
    for (size_t i = 0; i < G_N_ELEMENTS(operands); i++) {
        unsigned count = 0;
        for (unsigned step = 1U << 17; step; step /= 2) {
            g_autofree char *text = g_strdup_printf("%s{1,%u}", operands[i], count + step);
            count += regex_is_surely_valid(text, strlen(text), REGEX_ECMASCRIPT) ? step : 0;
        }
        g_autofree char *text = g_strdup_printf("%s{1,%u}", operands[i], count);
        assert_true(count > 500 && is_surely_valid(text, 0));
    }
    assert_false(is_surely_valid("(a{1000}){1000}", 0));
    assert_false(is_surely_valid("a{18446744073709551617}", 0));
}

static void each_flag_has_the_meaning_that_the_models_give_it(void **state)
{
    (void)state;
    const char *const patterns[] = {"(a)\\1", "\\(a\\)\\1", "(?:a)", "a{", "\\/", "\\d", "a\n*"};
    for (unsigned first = 0; first < FLAG_BITS; first++)
        for (unsigned second = 0; second <= first; second++) {
            unsigned flags = 1U << first | 1U << second;
            for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++)
                if (regex_grammar_of(&library, flags) != REGEX_UNKNOWN)
                    assert_int_equal(is_surely_valid(patterns[i], flags),
                                     regex_oracle_accepts(patterns[i], strlen(patterns[i]), flags));
        }
    assert_false(is_surely_valid("a", BASIC | EXTENDED));
}

int main(int argc, char **argv)
{
    if (argc > 1)
        pattern_count = (unsigned)g_ascii_strtoull(argv[1], NULL, 10);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_patterns_are_judged_as_the_library_does),
        cmocka_unit_test(everyday_patterns_are_valid),
        cmocka_unit_test(repeats_stay_within_the_limit_on_states),
        cmocka_unit_test(each_flag_has_the_meaning_that_the_models_give_it),
    };
    int failed =
        !library_read(&library, MODELS "/20-regex.model") || cmocka_run_group_tests(tests, NULL, NULL);
    library_free(&library);
    return failed;
}
