/* cmocka, and what tests that touch files or expect messages share. */
#ifndef GIMLET_TESTS_UNIT_FIXTURES_H
#define GIMLET_TESTS_UNIT_FIXTURES_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <ftw.h>
#include <glib.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static inline int enter_folder(void **state)
{
    *state = g_dir_make_tmp("gimlet-test-XXXXXX", NULL);
    return *state ? chdir(*state) : -1;
}

static inline int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                               int kind G_GNUC_UNUSED, struct FTW *walk G_GNUC_UNUSED)
{
    return remove(path);
}

static inline int leave_folder(void **state)
{
    g_autofree char *folder = *state;
    return chdir("/") || nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

#define TEST(name) static void name(void **state G_GNUC_UNUSED)
/* Runs a test in a new, empty working folder. */
#define TEST_IN_FOLDER(name) cmocka_unit_test_setup_teardown(name, enter_folder, leave_folder)

static inline void write_file(const char *path, const char *text)
{
    g_autofree char *folder = g_path_get_dirname(path);
    assert_int_equal(g_mkdir_with_parents(folder, 0700), 0);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

/* Holds what is written to standard error. Descriptor 2 is left alone, so a sanitizer's report gets out. */
struct capture {
    FILE *original;
    char *text;
    size_t size;
};

static inline void capture_begin(struct capture *capture)
{
    capture->original = stderr;
    stderr = open_memstream(&capture->text, &capture->size);
}

static inline void capture_expect(struct capture *capture, const char *part)
{
    fclose(stderr);
    stderr = capture->original;
    g_autofree char *text = capture->text;
    if (!strstr(text, part))
        fail_msg("expected \"%s\" in \"%s\"", part, text);
}

#define assert_fails_with(call, message)                                                                     \
    do {                                                                                                     \
        struct capture capture_;                                                                             \
        capture_begin(&capture_);                                                                            \
        bool succeeded_ = call;                                                                              \
        capture_expect(&capture_, message);                                                                  \
        assert_false(succeeded_);                                                                            \
    } while (0)

#endif
