#include "base/magic.h"

#include <ar.h>
#include <elf.h>
#include <stdio.h>
#include <string.h>

bool file_starts_with(const char *path, const char *magic)
{
    char start[SARMAG];
    FILE *file = fopen(path, "rbe");
    if (!file)
        return false;
    bool matches = fread(start, strlen(magic), 1, file) == 1 && memcmp(start, magic, strlen(magic)) == 0;
    fclose(file);
    return matches;
}

bool file_is_binary(const char *path)
{
    return file_starts_with(path, ELFMAG) || file_starts_with(path, ARMAG) ||
           file_starts_with(path, THIN_MAGIC);
}
