/* Turns an input into a run's arguments, standard input, files and environment, as a reproducer does. */
#include "runtime.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/landlock.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { FIXED_VARIABLES = 4, LONGEST_NAME = 256, DEEPEST_FOLDER = 64, MOST_PROCESSES = 4096 };

struct name_table {
    char *names[MOST_NAMES];
    uint32_t count;
};

char *run_arguments[MOST_ARGUMENTS + 2];
int run_argument_count;

static struct name_table variables, files;
static char *environment[MOST_NAMES + FIXED_VARIABLES + 1], *library_path;
static char texts[LONGEST_INPUT + (MOST_ARGUMENTS + MOST_NAMES) * (LONGEST_NAME + 2)];
static int standard_input, nowhere, scratch;

static void read_names(struct name_table *table, const char *variable)
{
    char *rest = getenv(variable);
    for (char *name; table->count < MOST_NAMES && (name = strsep(&rest, "\n"));)
        if (*name && strlen(name) < LONGEST_NAME)
            table->names[table->count++] = name;
}

static void limit(int resource, rlim_t most)
{
    struct rlimit now;
    if (getrlimit((__rlimit_resource_t)resource, &now) == 0 && now.rlim_max >= most)
        setrlimit((__rlimit_resource_t)resource, &(struct rlimit){most, most});
}

/* A read-only mount still lets a named pipe be written to. Only a kernel with Landlock can forbid that. */
static void forbid_pipes(void)
{
    const struct landlock_ruleset_attr handled = {.handled_access_fs = LANDLOCK_ACCESS_FS_WRITE_FILE |
                                                                       LANDLOCK_ACCESS_FS_REFER};
    int rules = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
    if (rules < 0)
        return;
    const struct landlock_path_beneath_attr own = {handled.handled_access_fs, open("/dev", O_PATH)};
    if (syscall(SYS_landlock_add_rule, rules, LANDLOCK_RULE_PATH_BENEATH, &own, 0) != 0 ||
        syscall(SYS_landlock_restrict_self, rules, 0) != 0)
        perror("Landlock");
    close(own.parent_fd);
    close(rules);
}

void surroundings_open(void)
{
    read_names(&variables, VARIABLES_VARIABLE);
    read_names(&files, FILES_VARIABLE);
    char *folders = getenv("LD_LIBRARY_PATH");
    library_path = folders ? folders - strlen("LD_LIBRARY_PATH=") : NULL;
    standard_input = memfd_create("input", 0);
    nowhere = open("/dev/null", O_WRONLY);
    scratch = open(SCRATCH_FOLDER, O_RDONLY | O_DIRECTORY);
    forbid_pipes();
    /* With 0, the kernel would still pipe a core to the system's collector. */
    limit(RLIMIT_CORE, 1);
    limit(RLIMIT_AS, (rlim_t)RUN_MEMORY_MIB << 20);
    limit(RLIMIT_FSIZE, (rlim_t)RUN_MEMORY_MIB << 20);
    limit(RLIMIT_NPROC, MOST_PROCESSES);
}

static void fill(int file, const struct input_field *field)
{
    if (pwrite(file, field->bytes, field->size, 0) != (ssize_t)field->size)
        perror("an input of the run");
}

static void make_file(const char *name, const struct input_field *field)
{
    char path[sizeof RUN_FOLDER + LONGEST_NAME + 1];
    snprintf(path, sizeof path, RUN_FOLDER "/%s", name);
    for (char *slash = path + sizeof RUN_FOLDER; (slash = strchr(slash, '/')); *slash++ = '/') {
        *slash = '\0';
        mkdir(path, 0777);
    }
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    if (file >= 0) {
        fill(file, field);
        close(file);
    }
}

static char *append_text(char *at, const struct input_field *field)
{
    at = mempcpy(at, field->bytes, field->size);
    *at = '\0';
    return at + 1;
}

static void make_environment(const struct decoded_input *input, char *text)
{
    char **next = environment;
    for (uint32_t i = 0; i < variables.count; i++) {
        if (!input->variables[i].bytes)
            continue;
        *next++ = text;
        text = append_text(stpcpy(stpcpy(text, variables.names[i]), "="), &input->variables[i]);
    }
    char *const fixed[FIXED_VARIABLES] = {"PATH=" RUN_PATH, "HOME=" RUN_FOLDER, "TMPDIR=" RUN_FOLDER,
                                          library_path};
    for (uint32_t i = 0; i < FIXED_VARIABLES && fixed[i]; i++) {
        char **same = environment;
        while (same < next && strncmp(*same, fixed[i], strcspn(fixed[i], "=") + 1) != 0)
            same++;
        if (same == next)
            *next++ = fixed[i];
    }
    *next = NULL;
}

void surroundings_prepare(const uint8_t *bytes, uint32_t size)
{
    struct decoded_input input;
    input_decode(&input, bytes, size, variables.count, files.count);
    mkdir(RUN_FOLDER, 0700);
    fill(standard_input, &input.standard_input);
    if (ftruncate(standard_input, input.standard_input.size) != 0 || lseek(standard_input, 0, SEEK_SET) != 0)
        perror("the run's standard input");
    for (uint32_t i = 0; i < files.count; i++)
        if (input.files[i].bytes)
            make_file(files.names[i], &input.files[i]);
    char *text = texts;
    for (uint32_t i = 0; i < input.argument_count; i++) {
        run_arguments[i + 1] = text;
        if (input.arguments[i].kind == FIELD_ARGUMENT) {
            text = append_text(text, &input.arguments[i]);
        } else {
            text += snprintf(text, LONGEST_NAME, FILE_ARGUMENT_NAME, i + 1) + 1;
            make_file(run_arguments[i + 1], &input.arguments[i]);
        }
    }
    run_argument_count = (int)input.argument_count + 1;
    run_arguments[run_argument_count] = NULL;
    make_environment(&input, text);
}

void surroundings_enter(void)
{
    if (chdir(RUN_FOLDER) != 0)
        _exit(EXIT_FAILURE);
    dup2(standard_input, STDIN_FILENO);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    close(standard_input);
    close(nowhere);
    close(scratch);
    environ = environment;
}

/* Without opendir, which would use the program's heap. */
static void empty_folder(int folder, unsigned depth)
{
    _Alignas(struct dirent64) char entries[1024];
    for (ssize_t size; (size = getdents64(folder, entries, sizeof entries)) > 0;)
        for (ssize_t at = 0; at < size; at += ((struct dirent64 *)&entries[at])->d_reclen) {
            const struct dirent64 *entry = (struct dirent64 *)&entries[at];
            const char *name = entry->d_name;
            if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0 ||
                unlinkat(folder, name, entry->d_type == DT_DIR ? AT_REMOVEDIR : 0) == 0 ||
                entry->d_type != DT_DIR || depth == DEEPEST_FOLDER)
                continue;
            fchmodat(folder, name, 0700, 0);
            int inner = openat(folder, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
            if (inner >= 0) {
                empty_folder(inner, depth + 1);
                close(inner);
            }
            unlinkat(folder, name, AT_REMOVEDIR);
        }
}

void surroundings_clean(void)
{
    fchmod(scratch, 0700);
    lseek(scratch, 0, SEEK_SET);
    empty_folder(scratch, 0);
}
