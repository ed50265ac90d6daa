#ifndef GIMLET_NET_EXPORT_XML_H
#define GIMLET_NET_EXPORT_XML_H

#include <stdio.h>

/* Any bytes, as XML text or an attribute's value. What XML cannot hold becomes U+FFFD. */
void xml_write_text(FILE *stream, const char *bytes);

#endif
