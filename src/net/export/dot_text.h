/* A user's text inside one of Graphviz's HTML-like labels. */
#ifndef GIMLET_NET_EXPORT_DOT_TEXT_H
#define GIMLET_NET_EXPORT_DOT_TEXT_H

#include <stdint.h>
#include <stdio.h>

/* Text of more than `longest` characters ends in an ellipsis. */
void dot_write_text(FILE *stream, const char *bytes, uint32_t longest);

#endif
