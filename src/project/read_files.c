#include "project/read_files.h"

#include "base/output/output.h"
#include "base/output/protect.h"
#include "project/commands/words.h"

static void protect_command(const struct unit_command *command)
{
    static const char *const options[] = {"-include", "-imacros", "-specs=", "--specs=", "-fplugin=", "@"};
    string_vec paths = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
        command_option_paths(command, options[i], &paths);
    for (uint32_t i = 0; i < command->compiler.count; i++) {
        const char *word = command->compiler.items[i];
        char *program = g_find_program_in_path(word);
        vec_push(&paths, program ? program : path_from(command->directory, word));
    }
    VEC_EACH (path, &paths)
        protect_file(*path);
    strings_free(&paths);
}

bool read_files_protect_commands(const struct inputs *inputs)
{
    if (!output_endangers_files())
        return true;
    VEC_EACH (input, &inputs->list)
        protect_command(&input->command);
    return output_check_planned();
}

static void protect_recorded(const struct unit *unit, uint32_t name)
{
    g_autofree char *path = path_from(unit_string(unit, unit->header->directory), unit_string(unit, name));
    protect_file(path);
}

static void protect_unit(const struct unit *unit)
{
    protect_recorded(unit, unit->header->source);
    for (uint32_t i = 1; i < unit_count(unit, TABLE_INPUTS); i++)
        protect_recorded(unit, unit->inputs[i].file);
    /* The places are all that a unit without HOLDS_INPUTS has. */
    for (uint32_t i = 1; i < unit_count(unit, TABLE_LOCATIONS); i++)
        if (unit->locations[i].file != unit->locations[i - 1].file)
            protect_recorded(unit, unit->locations[i].file);
    unit_release_pages(unit);
}

bool read_files_protect_units(const struct unit_set *set)
{
    if (!output_endangers_files())
        return true;
    VEC_EACH (unit, &set->units)
        protect_unit(unit);
    return output_check_planned();
}
