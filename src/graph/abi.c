#include "graph/abi.h"

#include <assert.h>
#include <string.h>

static const struct {
    enum { WHOLE, PREFIX, SUFFIX, PART } comparison;
    const char *text;
} names[] = {
#define X(name, comparison, text) {comparison, text},
    ABI_NAMES(X)
#undef X
};

bool abi_is(const char *name, enum abi_name kind)
{
    const char *text = names[kind].text;
    if (names[kind].comparison == WHOLE)
        return strcmp(name, text) == 0;
    if (names[kind].comparison == PART)
        return strstr(name, text);
    return names[kind].comparison == PREFIX ? g_str_has_prefix(name, text) : g_str_has_suffix(name, text);
}

const char *abi_after(const char *name, enum abi_name kind)
{
    assert(names[kind].comparison == PREFIX && abi_is(name, kind));
    return name + strlen(names[kind].text);
}
