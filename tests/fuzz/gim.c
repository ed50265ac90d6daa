/* Whatever the verifier accepts must be safe to print and to make control flow of. */
#include "fuzz.h"
#include "graph/cfg.h"
#include "graph/print/print.h"

#include <xxhash.h>

enum { WINDOW = 16, RESIZE_ONE_IN = 16 };

/* A change of size fails the first check, so most mutations stay in place. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    if (size <= WINDOW || seed % RESIZE_ONE_IN == 0)
        return LLVMFuzzerMutate(data, size, capacity);
    LLVMFuzzerMutate(data + seed / RESIZE_ONE_IN % (size - WINDOW + 1), WINDOW, WINDOW);
    return size;
}

static void repair_checksum(struct gim_header *header, size_t size)
{
    size_t summed = offsetof(struct gim_header, language);
    if (size >= sizeof *header && header->size >= sizeof *header && header->size <= size)
        header->checksum = XXH3_64bits((const char *)header + summed, header->size - summed);
}

static void use(const struct unit *unit)
{
    FILE *nowhere = fopen("/dev/null", "w");
    g_assert(nowhere);
    unit_print_text(unit, nowhere);
    fclose(nowhere);
    json_decref(unit_to_json(unit));
    for (uint32_t id = 1; id < unit_count(unit, TABLE_DECLS); id++)
        if (unit->decls[id].kind == DECL_FUNCTION && unit->decls[id].value) {
            struct cfg cfg;
            cfg_build(&cfg, unit, id);
            cfg_free(&cfg);
        }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    void *copy = g_memdup2(data, size);
    repair_checksum(copy, size);
    g_autoptr(GBytes) bytes = g_bytes_new_take(copy, size);
    struct unit_set set = {0};
    if (unit_set_add(&set, bytes, "input.gim"))
        VEC_EACH (unit, &set.units)
            use(unit);
    unit_set_free(&set);
    return 0;
}
