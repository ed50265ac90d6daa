/* One HTML file that needs nothing else: the shell, style and scripts of share/report, and the data. */
#ifndef GIMLET_REPORT_HTML_H
#define GIMLET_REPORT_HTML_H

#include "base/json.h"

/* `scripts` are names in share/report, NULL-terminated; they run after page.js, which has the data as `data`.
 * Takes the data. Returns a new string, or NULL with the error reported. */
char *html_page(const char *const *scripts, json_t *data);

#endif
