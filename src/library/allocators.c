#include "library/allocators.h"

#include "base/datafile.h"
#include "base/install.h"

#include <string.h>

static bool read_line(void *context, const struct data_line *line)
{
    struct allocator_set *set = context;
    if (strcmp(line->words[0], "allocator") != 0 || line->count < 2)
        return datafile_error(line, "a line is `allocator NAME` and then clauses such as `size 1`");
    struct allocator allocator = {.parts = {{.coefficient = 1}}, .out = NO_ID, .old = NO_ID};
    for (uint32_t i = 2; i < line->count; i++) {
        const char *clause = line->words[i];
        guint64 number;
        if (strcmp(clause, "string") == 0) {
            allocator.is_string = true;
            continue;
        }
        if (!g_strv_contains((const char *[]){"size", "out", "old", NULL}, clause))
            return datafile_error(line, "'%s' is no clause; they are `size N`, `out N`, `old N` and `string`",
                                  clause);
        if (++i == line->count ||
            !g_ascii_string_to_unsigned(line->words[i], 10, 1, MOST_PARAMETERS, &number, NULL))
            return datafile_error(line, "'%s' takes an argument's position, from 1 to %d", clause,
                                  MOST_PARAMETERS);
        if (strcmp(clause, "size") == 0)
            allocator.parts[0].arguments |= 1U << (number - 1);
        else
            *(strcmp(clause, "out") == 0 ? &allocator.out : &allocator.old) = (uint32_t)number - 1;
    }
    allocator.part_count = allocator.parts[0].arguments != 0;
    if (!allocator.part_count && !allocator.is_string)
        return datafile_error(line, "'%s' needs a `size N` or `string` clause", line->words[1]);
    uint32_t id = names_intern(&set->names, line->words[1]);
    if (id == set->allocators.count)
        vec_push(&set->allocators, allocator);
    set->allocators.items[id] = allocator;
    return true;
}

bool allocator_set_load(struct allocator_set *set, char **files)
{
    g_autofree char *folder = install_path("share/gimlet/allocators");
    string_vec paths = {0};
    bool is_loaded = datafile_list(folder, ".allocators", &paths);
    for (; files && *files; files++)
        vec_push(&paths, g_strdup(*files));
    VEC_EACH (path, &paths)
        is_loaded = is_loaded && datafile_read(*path, read_line, set);
    strings_free(&paths);
    return is_loaded;
}

const struct allocator *allocator_named(const struct allocator_set *set, const char *name)
{
    uint32_t id = names_find(&set->names, name);
    return id == NO_ID ? NULL : &set->allocators.items[id];
}

void allocator_set_free(struct allocator_set *set)
{
    names_free(&set->names);
    vec_free(&set->allocators);
}
