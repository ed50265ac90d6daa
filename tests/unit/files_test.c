/* Data files, and output that appears whole or not at all. */
#include "base/datafile.h"
#include "base/output/output.h"
#include "fixtures.h"

#include <fcntl.h>
#include <sys/stat.h>

static bool record_line(void *context, const struct data_line *line)
{
    g_autofree char *words = g_strjoinv("|", line->words);
    g_string_append_printf(context, "%u:%s ", line->number, words);
    return strcmp(words, "bad") != 0 || datafile_error(line, "no %s lines", words);
}

static void assert_reads_as(const char *text, const char *expected)
{
    g_autoptr(GString) seen = g_string_new(NULL);
    write_file("data", text);
    assert_true(datafile_read("data", record_line, seen));
    assert_string_equal(seen->str, expected);
}

static void assert_holds(const char *path, const char *expected)
{
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    assert_string_equal(text, expected);
}

static uint32_t count_files(void)
{
    string_vec paths = {0};
    assert_true(datafile_list(".", "", &paths));
    uint32_t count = paths.count;
    strings_free(&paths);
    return count;
}

static void publish(const char *path, const char *text)
{
    struct output output;
    assert_true(output_open(&output, path));
    fputs(text, output.stream);
    assert_true(output_commit(&output));
}

TEST(data_lines_are_words_without_comments)
{
    assert_reads_as("# heading\n\n  one\ttwo # why\n'a b' \"c # d\"", "3:one|two 4:a b|c # d ");
    assert_reads_as("", "");
}

TEST(data_files_may_come_from_any_editor)
{
    assert_reads_as("\xef\xbb\xbfone\r\n\r\ntwo\rthree\n", "1:one 3:two 4:three ");
}

TEST(data_errors_name_the_line_and_stop_the_reading)
{
    g_autoptr(GString) seen = g_string_new(NULL);
    write_file("data", "good\nbad\nunread\n");
    assert_fails_with(datafile_read("data", record_line, seen), "data:2: no bad lines");
    assert_string_equal(seen->str, "1:good 2:bad ");
    write_file("data", "\n'open\n");
    assert_fails_with(datafile_read("data", record_line, seen), "data:2: a quote is not closed");
    assert_true(g_file_set_contents("data", "a\0b\0", 4, NULL));
    assert_fails_with(datafile_read("data", record_line, seen), "data: not UTF-8");
    assert_fails_with(datafile_read("absent", record_line, seen), "absent");
}

TEST(data_folders_are_listed_in_order)
{
    write_file("set/b.net", "");
    write_file("set/a.net", "");
    write_file("set/a.net~", "");
    string_vec paths = {0};
    assert_true(datafile_list("set", ".net", &paths));
    assert_int_equal(paths.count, 2);
    assert_string_equal(paths.items[0], "set/a.net");
    assert_string_equal(paths.items[1], "set/b.net");
    assert_fails_with(datafile_list("absent", ".net", &paths), "absent");
    strings_free(&paths);
}

TEST(output_replaces_a_file_only_on_commit)
{
    write_file("result", "old");
    struct output output;
    assert_true(output_open(&output, "result"));
    fputs("new", output.stream);
    fflush(output.stream);
    assert_holds("result", "old");
    assert_true(output_commit(&output));
    assert_holds("result", "new");
    assert_int_equal(count_files(), 1);
}

TEST(output_that_fails_leaves_the_old_file)
{
    write_file("result", "old");
    struct output output;
    assert_true(output_open(&output, "result"));
    fputs("new", output.stream);
    int unwritable = open("result", O_RDONLY);
    assert_true(dup2(unwritable, fileno(output.stream)) >= 0);
    close(unwritable);
    assert_fails_with(output_commit(&output), "result: cannot write");
    assert_holds("result", "old");
    assert_int_equal(count_files(), 1);
    assert_fails_with(output_open(&output, "absent/result"), "absent/result: cannot write");
}

TEST(output_keeps_links_and_permissions)
{
    write_file("private", "old");
    assert_int_equal(chmod("private", 0600), 0);
    assert_int_equal(symlink("private", "link"), 0);
    publish("link", "new");
    assert_holds("private", "new");
    struct stat status;
    assert_int_equal(stat("private", &status), 0);
    assert_int_equal(status.st_mode & 0777, 0600);
}

TEST(output_writes_into_a_pipe)
{
    assert_int_equal(mkfifo("pipe", 0600), 0);
    int reader = open("pipe", O_RDONLY | O_NONBLOCK);
    publish("pipe", "sent");
    char received[8] = {0};
    assert_int_equal(read(reader, received, sizeof received), 4);
    assert_string_equal(received, "sent");
    close(reader);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_IN_FOLDER(data_lines_are_words_without_comments),
        TEST_IN_FOLDER(data_files_may_come_from_any_editor),
        TEST_IN_FOLDER(data_errors_name_the_line_and_stop_the_reading),
        TEST_IN_FOLDER(data_folders_are_listed_in_order),
        TEST_IN_FOLDER(output_replaces_a_file_only_on_commit),
        TEST_IN_FOLDER(output_that_fails_leaves_the_old_file),
        TEST_IN_FOLDER(output_keeps_links_and_permissions),
        TEST_IN_FOLDER(output_writes_into_a_pipe),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
