#include "library/lines.h"

static bool read_position(struct allocator *allocator, const struct data_line *line, uint32_t at)
{
    const char *clause = line->words[at];
    guint64 number;
    if (!g_strv_contains((const char *[]){"size", "out", "old", NULL}, clause))
        return datafile_error(line,
                              "'%s' is no clause; they are `size N`, `out N`, `old N`, `string`, `unsized`, "
                              "`stream`, `stack`, `untracked` and `as NAME`",
                              clause);
    if (at + 1 == line->count ||
        !g_ascii_string_to_unsigned(line->words[at + 1], 10, 1, MOST_PARAMETERS, &number, NULL))
        return datafile_error(line, "'%s' takes an argument's position, from 1 to %d", clause,
                              MOST_PARAMETERS);
    if (strcmp(clause, "size") == 0)
        allocator->parts[0].arguments |= 1U << (number - 1);
    else
        *(strcmp(clause, "out") == 0 ? &allocator->out : &allocator->old) = (uint32_t)number - 1;
    return true;
}

static void add_allocator(struct library *library, const char *name, struct allocator allocator)
{
    uint32_t id = library->allocators.count;
    vec_push(&library->allocators, allocator);
    if (is_demangled_name(name))
        vec_push(&library->demangled_allocators,
                 (struct named_fact){pattern_parse(&library->names, name), true, id});
    else
        map_set(&library->allocators_by_name, names_intern(&library->names, name), id);
}

bool read_allocator_line(struct library *library, const struct data_line *line)
{
    struct allocator allocator = {.parts = {{.coefficient = 1}}, .out = NO_ID, .old = NO_ID};
    const char *shown = line->words[1];
    bool is_unsized = false;
    bool is_stream = false;
    for (uint32_t i = 2; i < line->count; i++) {
        const char *clause = line->words[i];
        if (strcmp(clause, "string") == 0)
            allocator.is_string = true;
        else if (strcmp(clause, "stack") == 0)
            allocator.is_on_stack = true;
        else if (strcmp(clause, "untracked") == 0)
            allocator.is_untracked = true;
        else if (strcmp(clause, "unsized") == 0)
            is_unsized = true;
        else if (strcmp(clause, "stream") == 0)
            is_stream = true;
        else if (strcmp(clause, "as") == 0)
            shown = line->words[++i];
        else if (!read_position(&allocator, line, i++))
            return false;
    }
    if (!shown)
        return datafile_error(line, "'as' needs a name after it");
    allocator.part_count = allocator.parts[0].arguments != 0;
    if (!allocator.part_count && !allocator.is_string && !is_unsized && !is_stream)
        return datafile_error(line, "'%s' needs a `size N` or `string` clause, or else `unsized` or `stream`",
                              line->words[1]);
    g_autofree char *resource = g_strdup_printf("the %s from '%s'", is_stream ? "stream" : "block", shown);
    allocator.resource = arena_string(&library->names.arena, resource);
    add_allocator(library, line->words[1], allocator);
    return true;
}
