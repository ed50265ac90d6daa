#include "net/export/words.h"

const char *const net_guard_words[] = {
    [GUARD_MATCHES] = "matches", [GUARD_DIFFERS] = "differs",     [GUARD_HANDLING] = "handling",
    [GUARD_IDLE] = "idle",       [GUARD_CATCHABLE] = "catchable", [GUARD_UNGUARDED] = "unguarded",
    [GUARD_INSIDE] = "inside",
};

const char *const net_effect_words[] = {
    [EFFECT_RAISE] = "raise",   [EFFECT_RETHROW] = "rethrow", [EFFECT_HANDLE] = "handle",
    [EFFECT_DETACH] = "detach", [EFFECT_DOOM] = "doom",       [EFFECT_ABORT] = "abort",
    [EFFECT_STORE] = "store",   [EFFECT_LOAD] = "load",
};

const char *const net_role_words[] = {
    [SYNC_JOIN] = "join",
    [SYNC_ACCEPT] = "accept",
};

const char *const net_label_words[] = {
    [LABEL_ENTER] = "enter",
    [LABEL_LEAVE] = "leave",
    [LABEL_UNWIND] = "unwind",
    [LABEL_PASS] = "pass",
};

const char *const net_kind_words[] = {
    [NET_LOADER] = "loader",
    [NET_FUNCTION] = "function",
    [NET_CATCH] = "catch",
};
