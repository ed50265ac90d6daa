/* One line on standard error that is rewritten in place, and only on a terminal. A zeroed one is not shown.
 */
#ifndef GIMLET_PROJECT_EXPORTERS_PROGRESS_H
#define GIMLET_PROJECT_EXPORTERS_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

struct progress {
    bool is_shown;
};

void progress_show(struct progress *progress, uint32_t done, uint32_t total, const char *path);
/* The text must be UTF-8. */
void progress_show_text(struct progress *progress, const char *text);
/* Must come before anything else is printed. */
void progress_clear(struct progress *progress);

#endif
