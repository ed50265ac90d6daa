/* What every JSON writer needs on top of Jansson. */
#ifndef GIMLET_BASE_JSON_H
#define GIMLET_BASE_JSON_H

#include <jansson.h>
#include <stdio.h>

/* A JSON string from any bytes: what is not UTF-8 becomes U+FFFD. NULL gives null. */
json_t *json_text(const char *bytes);
/* As json_dumpf, but in one write instead of one for each token. */
void json_write(const json_t *value, size_t flags, FILE *stream);
/* Prints the value and a newline, and releases it. */
void json_print(json_t *value, FILE *stream);

#endif
