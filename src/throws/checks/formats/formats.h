/* Finds the calls below which no format error can be thrown, since their format string is known to be right.
 */
#ifndef GIMLET_THROWS_CHECKS_FORMATS_FORMATS_H
#define GIMLET_THROWS_CHECKS_FORMATS_FORMATS_H

#include "graph/calls/reach.h"
#include "library/library.h"
#include "throws/outside/outside.h"

enum format_fact {
    FORMAT_IS_SAFE = 1 << 0,       /* no format error is thrown */
    FORMAT_HAS_NO_CUSTOM = 1 << 1, /* no argument has a formatter that is called through a pointer */
};

struct format_verdict {
    unsigned facts;   /* that hold in all that the call runs */
    uint32_t error;   /* the class of its format errors */
    bool may_be_null; /* one is thrown after all for a null string, which the caller should not pass */
};

struct format_checker *format_checker_new(const struct outside *outside, struct exception_types *types);
void format_checker_free(struct format_checker *checker);

struct format_verdict format_check_call(struct format_checker *checker, definition_id caller,
                                        const struct gim_node *call);
bool is_format_error(struct library *library, const struct exception_types *types, uint32_t type);
/* Whether a function is the formatting library's own, and no formatter that its user wrote. */
bool is_format_code(struct library *library, const struct linkage *linkage, definition_id definition);

#endif
