/* Which patterns libstdc++'s std::regex, for `char`, accepts. */
#ifndef GIMLET_LIBRARY_REGEX_SYNTAX_H
#define GIMLET_LIBRARY_REGEX_SYNTAX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct library;

enum regex_grammar {
    REGEX_ECMASCRIPT,
    REGEX_BASIC,
    REGEX_EXTENDED,
    REGEX_AWK,
    REGEX_GREP,
    REGEX_EGREP,
    REGEX_UNKNOWN, /* no pattern is surely valid */
    /* Added to one of the above. Groups then have no numbers, so every back-reference is an error. */
    REGEX_NO_CAPTURES = 8,
};

/* The bits of a constructor's flags, from the models' `regex-flags` lines. */
struct regex_flags {
    uint32_t grammars[REGEX_UNKNOWN];
    uint32_t no_captures;
    uint32_t neutral; /* these make no pattern invalid */
};

enum regex_grammar regex_grammar_of(const struct library *library, uint64_t flags);
/* True only if the constructor throws no regex_error, whatever the locale, -std and the sign of `char`. */
bool regex_is_surely_valid(const char *pattern, size_t length, enum regex_grammar grammar);

#endif
