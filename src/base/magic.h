/* Telling files apart by their first bytes. */
#ifndef GIMLET_BASE_MAGIC_H
#define GIMLET_BASE_MAGIC_H

#include <stdbool.h>

#define THIN_MAGIC "!<thin>\n"

/* `magic` is no longer than an archive's. */
bool file_starts_with(const char *path, const char *magic);
/* Whether the file starts as an ELF file or an archive does. */
bool file_is_binary(const char *path);

#endif
