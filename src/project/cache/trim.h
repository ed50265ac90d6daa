/* Keeps a cache's folder within its size. */
#ifndef GIMLET_PROJECT_CACHE_TRIM_H
#define GIMLET_PROJECT_CACHE_TRIM_H

#include <stdbool.h>
#include <stdint.h>

/* Removes what killed runs left, then the least recently used entries. Other files are never touched. */
void cache_trim(const char *folder, uint64_t limit);
/* Reads a positive size such as 500M, in bytes or with K, M or G for powers of 1024. */
bool cache_parse_size(const char *text, uint64_t *size);

#endif
