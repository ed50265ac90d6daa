#include "project/exporters/toolbox.h"

#include "project/commands/words.h"

static void tool_free(void *pointer)
{
    struct export_tool *tool = pointer;
    if (!tool)
        return;
    strings_free(&tool->program);
    strings_free(&tool->flags);
    g_free(tool->library);
    g_free(tool->version);
    g_free(tool);
}

void toolbox_open(struct toolbox *toolbox)
{
    toolbox->tools = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, tool_free);
    toolbox->probes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

const struct export_tool *toolbox_find(struct toolbox *toolbox, const struct exporter *exporter,
                                       const struct input *input)
{
    g_autoptr(GString) key = g_string_new(input->command.language->name);
    words_append_key(key, &input->command.compiler);
    words_append_key(key, &input->command.environment);
    if (exporter->append_tool_key)
        exporter->append_tool_key(key, &input->command);
    if (!g_hash_table_contains(toolbox->tools, key->str)) {
        struct export_tool *tool = g_new0(struct export_tool, 1);
        if (!exporter->find_tool(tool, &input->command, input->name, toolbox->probes))
            g_clear_pointer(&tool, tool_free);
        g_hash_table_insert(toolbox->tools, g_strdup(key->str), tool);
    }
    return g_hash_table_lookup(toolbox->tools, key->str);
}

void toolbox_close(struct toolbox *toolbox)
{
    g_hash_table_unref(toolbox->tools);
    g_hash_table_unref(toolbox->probes);
}
