/* The one table of operations, shared by the exporters, the verifier and the printer.
 * Positions are stored in .gim files: append, never reorder.
 *
 *   X(name, spelling, role, what `ref` holds, fewest operands, most operands)
 *
 * Operands marked ? may be absent (id 0); all others are present. */
#ifndef GIMLET_GRAPH_OPS_H
#define GIMLET_GRAPH_OPS_H

// clang-format off
#define GIM_OPS(X) \
    X(NONE,          "none",          OTHER,     NOTHING, 0, 0) \
    X(OPAQUE,        "opaque",        VALUE,     STRING,  0, GIM_MANY) /* ref: why; the operands that are known */ \
    X(LIST,          "list",          OTHER,     NOTHING, 0, GIM_MANY) \
    X(FUNCTION,      "function",      OTHER,     NOTHING, 3, 3)  /* lists: parameters, locals, statements */ \
    /* Leaves */ \
    X(DECL,          "decl",          VALUE,     DECL,    0, 0) \
    X(INTEGER,       "integer",       VALUE,     NUMBER,  0, 0)  /* extended to 64 bits by its type's sign */ \
    X(WIDE_INTEGER,  "wide-integer",  VALUE,     NOTHING, 2, 2)  /* low 64 bits, high 64 bits */ \
    X(REAL,          "real",          VALUE,     STRING,  0, 0)  /* exact: C hexadecimal, [+-]Inf or [+-]NaN */ \
    X(STRING,        "string",        VALUE,     STRING,  1, 1)  /* length in bytes, which may include NULs */ \
    X(INTERNAL,      "internal",      VALUE,     STRING,  0, 0)  /* a callee that is one of GCC's operations */ \
    /* Aggregates */ \
    X(AGGREGATE,     "aggregate",     VALUE,     NOTHING, 0, GIM_MANY) /* elements; the rest is zero */ \
    X(ELEMENT,       "element",       OTHER,     MEMBER,  1, 3)  /* value, first index?, last index?; ref: field or 0 */ \
    /* Storage */ \
    X(FIELD,         "field",         STORAGE,   MEMBER,  1, 1)  /* record */ \
    X(INDEX,         "index",         STORAGE,   NOTHING, 2, 2)  /* array, index (from the type's low bound) */ \
    X(MEMORY,        "memory",        STORAGE,   NOTHING, 2, 4)  /* address, byte offset, index?, byte step? */ \
    X(BITS,          "bits",          STORAGE,   NOTHING, 3, 3)  /* object, bit count, bit offset */ \
    X(REAL_PART,     "real-part",     STORAGE,   NOTHING, 1, 1) \
    X(IMAG_PART,     "imag-part",     STORAGE,   NOTHING, 1, 1) \
    X(VIEW,          "view",          STORAGE,   NOTHING, 1, 1)  /* the same bits as another type */ \
    X(ADDRESS,       "&",             VALUE,     NOTHING, 1, 1) \
    X(VIRTUAL,       "virtual",       VALUE,     TYPE,    3, 3)  /* loaded pointer, object, slot; ref: class */ \
    /* Unary */ \
    X(CONVERT,       "convert",       UNARY,     NOTHING, 1, 1)  /* reals truncate towards zero */ \
    X(NEGATE,        "-",             UNARY,     NOTHING, 1, 1) \
    X(BIT_NOT,       "~",             UNARY,     NOTHING, 1, 1) \
    X(NOT,           "!",             UNARY,     NOTHING, 1, 1) \
    X(ABS,           "abs",           UNARY,     NOTHING, 1, 1) \
    X(CONJUGATE,     "conjugate",     UNARY,     NOTHING, 1, 1) \
    X(PAREN,         "paren",         UNARY,     NOTHING, 1, 1)  /* forbids reassociation */ \
    /* Binary */ \
    X(ADD,           "+",             BINARY,    NOTHING, 2, 2) \
    X(SUBTRACT,      "-",             BINARY,    NOTHING, 2, 2) \
    X(MULTIPLY,      "*",             BINARY,    NOTHING, 2, 2) \
    X(DIVIDE,        "/",             BINARY,    NOTHING, 2, 2)  /* integers truncate towards zero */ \
    X(REMAINDER,     "%",             BINARY,    NOTHING, 2, 2) \
    X(FLOOR_DIVIDE,  "floor-divide",  BINARY,    NOTHING, 2, 2) \
    X(FLOOR_MODULO,  "floor-modulo",  BINARY,    NOTHING, 2, 2) \
    X(POINTER_ADD,   "p+",            BINARY,    NOTHING, 2, 2)  /* pointer, bytes */ \
    X(POINTER_DIFF,  "p-",            BINARY,    NOTHING, 2, 2)  /* in bytes */ \
    X(MIN,           "min",           BINARY,    NOTHING, 2, 2) \
    X(MAX,           "max",           BINARY,    NOTHING, 2, 2) \
    X(SHIFT_LEFT,    "<<",            BINARY,    NOTHING, 2, 2) \
    X(SHIFT_RIGHT,   ">>",            BINARY,    NOTHING, 2, 2) \
    X(ROTATE_LEFT,   "rotate-left",   BINARY,    NOTHING, 2, 2) \
    X(ROTATE_RIGHT,  "rotate-right",  BINARY,    NOTHING, 2, 2) \
    X(BIT_AND,       "&",             BINARY,    NOTHING, 2, 2) \
    X(BIT_OR,        "|",             BINARY,    NOTHING, 2, 2) \
    X(BIT_XOR,       "^",             BINARY,    NOTHING, 2, 2) \
    X(COMPLEX,       "complex",       BINARY,    NOTHING, 2, 2) \
    /* Comparisons; the "u" forms also hold when an operand is a NaN */ \
    X(LESS,          "<",             COMPARE,   NOTHING, 2, 2) \
    X(LESS_EQUAL,    "<=",            COMPARE,   NOTHING, 2, 2) \
    X(GREATER,       ">",             COMPARE,   NOTHING, 2, 2) \
    X(GREATER_EQUAL, ">=",            COMPARE,   NOTHING, 2, 2) \
    X(EQUAL,         "==",            COMPARE,   NOTHING, 2, 2) \
    X(NOT_EQUAL,     "!=",            COMPARE,   NOTHING, 2, 2) \
    X(U_LESS,        "u<",            COMPARE,   NOTHING, 2, 2) \
    X(U_LESS_EQUAL,  "u<=",           COMPARE,   NOTHING, 2, 2) \
    X(U_GREATER,     "u>",            COMPARE,   NOTHING, 2, 2) \
    X(U_GREATER_EQUAL, "u>=",         COMPARE,   NOTHING, 2, 2) \
    X(U_EQUAL,       "u==",           COMPARE,   NOTHING, 2, 2) \
    X(LESS_GREATER,  "<>",            COMPARE,   NOTHING, 2, 2) \
    X(UNORDERED,     "unordered",     COMPARE,   NOTHING, 2, 2) \
    X(ORDERED,       "ordered",       COMPARE,   NOTHING, 2, 2) \
    X(SELECT,        "select",        VALUE,     NOTHING, 3, 3)  /* condition, then, else */ \
    /* Statements. A function is a flat list of them, and control falls from one to the next. */ \
    X(ASSIGN,        "assign",        STATEMENT, NOTHING, 2, 2)  /* target, value */ \
    X(CALL,          "call",          STATEMENT, NOTHING, 2, GIM_MANY) /* result?, callee, arguments; type: signature */ \
    X(LABEL,         "label",         STATEMENT, DECL,    0, 0) \
    X(GOTO,          "goto",          STATEMENT, DECL,    0, 0) \
    X(GOTO_ADDRESS,  "goto-address",  STATEMENT, NOTHING, 1, 1)  /* to any label whose address is taken */ \
    X(IF,            "if",            STATEMENT, NOTHING, 3, 3)  /* condition, then target, else target */ \
    X(SWITCH,        "switch",        STATEMENT, NOTHING, 2, GIM_MANY) /* value, default target, case targets */ \
    X(TARGET,        "target",        OTHER,     DECL,    0, 2)  /* lowest value?, highest value?; ref: label */ \
    X(RETURN,        "return",        STATEMENT, NOTHING, 0, 1) \
    X(OPAQUE_STATEMENT, "opaque-statement", STATEMENT, STRING, 0, GIM_MANY) /* ref: why; targets that it may jump to */ \
    /* Regions: TRY, its body, then catches or one other section, then END. */ \
    X(TRY,           "try",           REGION,    NOTHING, 0, 0) \
    X(CATCH,         "catch",         REGION,    DECL,    0, 0)  /* ref: the type_info, or 0 for anything */ \
    X(CLEANUP,       "cleanup",       REGION,    NOTHING, 0, 0)  /* runs when an exception leaves the body */ \
    X(FINALLY,       "finally",       REGION,    NOTHING, 0, 0)  /* runs however the body is left */ \
    X(ALLOW,         "allow",         REGION,    NOTHING, 0, GIM_MANY) /* type_infos that may pass; none for noexcept */ \
    X(END,           "end",           REGION,    NOTHING, 0, 0) \
    /* Only the libclang exporter keeps these symbolic. The operand is the value in bytes. */ \
    X(SIZEOF,        "sizeof",        VALUE,     TYPE,    1, 2)  /* value, the STRING if it measures a literal? */ \
    X(OFFSETOF,      "offsetof",      VALUE,     TYPE,    1, 1) \
    /* A line of -fopt-info, in no function's body. */ \
    X(REMARK,        "remark",        OTHER,     STRING,  1, 1)  /* an OPAQUE whose ref is the function's symbol */
// clang-format on

#define GIM_MANY 0xffffffffU

enum gim_op {
#define X(name, spelling, role, ref, fewest, most) OP_##name,
    GIM_OPS(X)
#undef X
        GIM_OP_COUNT
};

enum gim_role {
    ROLE_OTHER,
    ROLE_VALUE,
    ROLE_STORAGE,
    ROLE_UNARY,
    ROLE_BINARY,
    ROLE_COMPARE,
    ROLE_STATEMENT,
    ROLE_REGION,
};

enum gim_ref { REF_NOTHING, REF_STRING, REF_NUMBER, REF_DECL, REF_TYPE, REF_MEMBER };

#endif
