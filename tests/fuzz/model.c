/* Reads a file of library models. */
#include "fuzz.h"
#include "library/models.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    write_input("input.model", data, size);
    struct model_set set = {0};
    model_set_load(&set, "input.model");
    model_set_free(&set);
    return 0;
}
