/* The format strings of std::format and fmt. Where they are in doubt, both answers keep the exception. */
#ifndef GIMLET_LIBRARY_FORMAT_SYNTAX_H
#define GIMLET_LIBRARY_FORMAT_SYNTAX_H

#include <stdbool.h>
#include <stdint.h>

struct library;

enum format_argument {
    FORMAT_CUSTOM, /* it has a formatter of its own */
    FORMAT_PLAIN,  /* a character, a truth value or an address */
    FORMAT_SIGNED,
    FORMAT_UNSIGNED,
    FORMAT_REAL,
    FORMAT_TEXT,
};

/* Whether some value of the right type may be refused, as a negative width is. */
bool format_depends_on_values(struct library *library, const char *text);
/* Whether it surely fits arguments of these kinds. */
bool format_fits(const char *text, const enum format_argument *arguments, uint32_t count);

#endif
