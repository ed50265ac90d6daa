/* The statements of a target language that are neither assignments nor plain calls. */
#ifndef GIMLET_RECOVER_IR_KEYWORDS_H
#define GIMLET_RECOVER_IR_KEYWORDS_H

// clang-format off
/* X(NAME, name in dumps, fewest operands, most). The operands are those of the statement's LIST `value`. */
#define KEYWORDS(X) \
    X(NONE,           "none",           0, 0) \
    /* Fortran */ \
    X(ENTRY,          "entry",          2, 3) /* name, LIST of dummies and stars, result? */ \
    X(ASSIGN,         "assign",         2, 2) /* label, variable */ \
    X(ASSIGNED_GOTO,  "assigned-goto",  2, 2) /* variable, LIST of labels */ \
    X(COMPUTED_GOTO,  "computed-goto",  2, 2) /* LIST of labels, index */ \
    X(LABELLED_CALL,  "labelled-call",  2, 2) /* subroutine, LIST of arguments and alternate returns */ \
    X(INTRINSIC_CALL, "intrinsic-call", 1, 1) /* EXPR_INTRINSIC */ \
    X(STOP,           "stop",           0, 1) /* code? */ \
    X(ERROR_STOP,     "error-stop",     0, 1) \
    X(PAUSE,          "pause",          0, 1) \
    X(ALLOCATE,       "allocate",       2, 2) /* vector, size */ \
    X(DEALLOCATE_IF,  "deallocate-if",  2, 2) /* condition, vector */ \
    X(APPEND,         "append",         3, 3) /* target, vector, value */ \
    X(READ,           "read",           1, 2) /* LIST of specifiers, LIST of items? */ \
    X(WRITE,          "write",          1, 2) \
    X(INQUIRE,        "inquire",        1, 2) \
    X(OPEN,           "open",           1, 1) \
    X(CLOSE,          "close",          1, 1) \
    X(REWIND,         "rewind",         1, 1) \
    X(BACKSPACE,      "backspace",      1, 1) \
    X(ENDFILE,        "endfile",        1, 1) \
    X(FLUSH,          "flush",          1, 1) \
    /* C, where `value` is the one operand itself, or NULL */ \
    X(SWITCH,         "switch",         1, 1) /* the block keeps its `cases` */ \
    X(GOTO_ADDRESS,   "goto-address",   1, 1) \
    X(RELEASE_STACK,  "release-stack",  0, 0) /* where the compiler frees variable-length arrays */

enum keyword {
#define X(name, spelling, fewest, most) KEYWORD_##name,
    KEYWORDS(X)
#undef X
    KEYWORD_COUNT,
    KEYWORD_FIRST_OF_C = KEYWORD_SWITCH,
};
// clang-format on

struct keyword_info {
    const char *spelling;
    unsigned fewest, most;
};

extern const struct keyword_info keyword_table[KEYWORD_COUNT];

#endif
