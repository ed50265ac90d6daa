/* libFuzzer's interface, and what the targets share. */
#ifndef GIMLET_TESTS_FUZZ_H
#define GIMLET_TESTS_FUZZ_H

#include <glib.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

/* For the readers that take a path. Each run has a working folder of its own. */
static inline void write_input(const char *path, const uint8_t *data, size_t size)
{
    GError *error = NULL;
    g_file_set_contents_full(path, (const char *)data, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600, &error);
    g_assert_no_error(error);
}

#endif
