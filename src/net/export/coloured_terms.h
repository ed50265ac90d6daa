/* The coloured net's terms. Each is given as text, as in "running(cs, doom(e), None)", and its <structure> is
 * derived from that text, so the two cannot differ. A name before "(" is an operator, any other is a
 * constant if it starts with a capital, else a variable. Terms hold no text of the user's. */
#ifndef GIMLET_NET_EXPORT_COLOURED_TERMS_H
#define GIMLET_NET_EXPORT_COLOURED_TERMS_H

#include "net/colours.h"

#include <stdio.h>

/* The <text> and <structure> of a label. */
void coloured_write_term(FILE *stream, const char *term);
/* The net's <declaration>: sorts, variables, operators, and the constants KindN and SiteN. */
void coloured_write_declarations(FILE *stream, const struct net_colours *colours);

#endif
