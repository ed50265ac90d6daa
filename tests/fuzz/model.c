/* Reads a file of library models. */
#include "fuzz.h"
#include "library/library.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    write_input("input.model", data, size);
    struct library set = {0};
    library_read(&set, "input.model");
    library_free(&set);
    return 0;
}
