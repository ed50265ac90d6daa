/* Reads a template, and reorders its places as a user of it would. */
#include "net/template.h"
#include "fuzz.h"

static void require_reversed(struct template_set *set)
{
    const struct template *loaded = template_set_find(set, "input");
    const char *access[TEMPLATE_MAX_PLACES + 1] = {0};
    size_t count = 0;
    for (uint32_t i = loaded->places.count; i-- > 0;)
        if (loaded->places.items[i].is_access)
            access[count++] = loaded->places.items[i].name;
    g_assert(template_set_require(set, "input", access));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    write_input("input.net", data, size);
    struct template_set set = {0};
    if (template_set_load(&set, "."))
        require_reversed(&set);
    template_set_free(&set);
    return 0;
}
