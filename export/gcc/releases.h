// What some releases from GCC 11 on lack.
#ifndef GIMLET_EXPORT_RELEASES_H
#define GIMLET_EXPORT_RELEASES_H

#include "bversion.h"

#if BUILDING_GCC_MAJOR < 12
inline bool startswith(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}
#endif

#endif
