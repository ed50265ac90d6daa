/* How template files and exports spell the net's enumerations. NULL where a value has no word. */
#ifndef GIMLET_NET_EXPORT_WORDS_H
#define GIMLET_NET_EXPORT_WORDS_H

#include "net/net.h"

extern const char *const net_guard_words[GUARD_INSIDE + 1];
extern const char *const net_effect_words[EFFECT_ABORT + 1];
extern const char *const net_role_words[SYNC_ACCEPT + 1];
extern const char *const net_label_words[LABEL_PASS + 1];
extern const char *const net_kind_words[NET_CATCH + 1];

#endif
