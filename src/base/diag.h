/* Messages on standard error. An error names the file, the cause and, where there is one, the remedy. */
#ifndef GIMLET_BASE_DIAG_H
#define GIMLET_BASE_DIAG_H

#include <glib.h>
#include <stdbool.h>

/* Always false, so that a failing function can `return diag_error(...)`. */
bool diag_error(const char *format, ...) G_GNUC_PRINTF(1, 2);
void diag_warning(const char *format, ...) G_GNUC_PRINTF(1, 2);
void diag_note(const char *format, ...) G_GNUC_PRINTF(1, 2);

#endif
