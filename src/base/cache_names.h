/* A cache entry is named by 32 hexadecimal digits and one of these. Nothing else in the folder is touched. */
#ifndef GIMLET_BASE_CACHE_NAMES_H
#define GIMLET_BASE_CACHE_NAMES_H

#define CACHED_UNIT_SUFFIX ".unit"
#define CACHED_CODE_SUFFIX ".code"

#endif
