/* The .gim file, as C and C++ both see it; docs/format.md explains it.
 * A unit is a header, its core tables in order, its contents and its optional tables, each padded to 8 bytes,
 * little-endian. In version 1 it ends after the core tables.
 * Entry 0 of every table is zeroed and means "none". Enum values are stored: append only. */
#ifndef GIMLET_GRAPH_FORMAT_H
#define GIMLET_GRAPH_FORMAT_H

#include "graph/ops.h"

#include <stdint.h>

#define GIM_MAGIC "\x89GIM\r\n\x1a\n"
#define GIM_SECTION ".gimlet"    /* where `gimlet wrap` puts units, each as a Zstandard frame */
#define GIM_FIRST_STAGE "gimple" /* what users call the empty `stage` */
#define GIM_UNKNOWN_SIZE UINT64_MAX

enum {
    GIM_OLDEST_VERSION = 1,
    GIM_VERSION = 2,
    GIM_MAX_DEPTH = 1000, /* of expressions and of types, which bounds every recursion over them */
};

/* X(NAME, field, element type) */
#define GIM_CORE_TABLES(X)                                                                                   \
    X(STRINGS, strings, char)                                                                                \
    X(NUMBERS, numbers, int64_t)                                                                             \
    X(LOCATIONS, locations, struct gim_location)                                                             \
    X(TYPES, types, struct gim_type)                                                                         \
    X(MEMBERS, members, struct gim_member)                                                                   \
    X(DECLS, decls, struct gim_decl)                                                                         \
    X(NODES, nodes, struct gim_node)                                                                         \
    X(OPERANDS, operands, uint32_t)

/* A reader skips those that it does not know. Their records never change: new facts get a new table. */
#define GIM_OPTIONAL_TABLES(X)                                                                               \
    X(INPUTS, inputs, struct gim_input)                                                                      \
    X(INLINE_NAMESPACES, inline_namespaces, uint32_t) /* strings: qualified, but not by each other */

#define GIM_TABLES(X) GIM_CORE_TABLES(X) GIM_OPTIONAL_TABLES(X)

enum gim_table {
#define X(name, field, type) TABLE_##name,
    GIM_TABLES(X)
#undef X
        GIM_TABLE_COUNT,
    GIM_CORE_TABLE_COUNT = TABLE_OPERANDS + 1,
};

/* Records of one unit. Entry 0 is "none" and may be read; for every other kind of id, "none" is NO_ID. */
typedef uint32_t string_id, location_id, type_id, member_id, decl_id, node_id;

enum gim_language { LANGUAGE_C, LANGUAGE_CXX, LANGUAGE_FORTRAN, GIM_LANGUAGE_COUNT };

struct gim_header {
    char magic[8];
    uint32_t version;
    uint32_t reserved;
    uint64_t size;     /* of the whole unit */
    uint64_t checksum; /* XXH3 of everything after this field */
    uint32_t language;
    uint32_t source;    /* string: the main file, as the compiler was given it */
    uint32_t directory; /* string: where the compiler ran; relative paths start here */
    uint32_t object;    /* string: the object file of the user's build, which tells programs apart */
    uint32_t producer;  /* string: compiler and version */
    uint32_t stage;     /* string: the pass after which this was exported; empty before optimisation */
    uint32_t counts[GIM_CORE_TABLE_COUNT];
};

/* What the exporter looked for. Without a flag, the absence of such records proves nothing. */
enum gim_holding {
    HOLDS_INPUTS = 1 << 0,
    HOLDS_SIZEOF = 1 << 1, /* SIZEOF and OFFSETOF, where GCC would have folded them */
};

#define GIM_KNOWN_HOLDINGS (HOLDS_INPUTS | HOLDS_SIZEOF)

struct gim_contents {
    uint64_t holds; /* a reader ignores the flags that it does not know... */
    uint64_t needs; /* ...but for these, without which it would misread the core tables */
};

/* Before each optional table. They come in ascending order, to the end of the unit. */
struct gim_table_header {
    uint32_t table; /* enum gim_table */
    uint32_t count;
    uint64_t size; /* in bytes, without the padding */
};

enum { INPUT_IS_SYSTEM = 1 };

/* A text file that the compiler read, or that a #line directive names. */
struct gim_input {
    uint32_t file; /* string, spelled as in the locations */
    uint32_t flags;
    uint64_t digest; /* XXH3 of its content; 0 if the exporter could not know what the compiler saw */
};

enum { LOCATION_SYSTEM = 1 }; /* in a system header */

/* Where a construct starts; inside a macro, the outermost use. */
struct gim_location {
    uint32_t file; /* string */
    uint32_t line;
    uint32_t debug_line; /* the line that debug information gives, often the last */
    uint16_t column;
    uint16_t flags;
};

enum gim_type_kind {
    TYPE_NONE,
    TYPE_OPAQUE, /* name: why */
    TYPE_VOID,
    TYPE_BOOLEAN,
    TYPE_INTEGER,
    TYPE_REAL,
    TYPE_COMPLEX, /* target: a part */
    TYPE_ENUM,
    TYPE_POINTER,
    TYPE_REFERENCE,
    TYPE_NULLPTR,
    TYPE_MEMBER_OFFSET, /* pointer to data member */
    TYPE_ARRAY,
    TYPE_VECTOR,
    TYPE_STRUCT,
    TYPE_UNION,
    TYPE_FUNCTION, /* target: result; members: parameters */
    TYPE_METHOD,   /* the first parameter is `this` */
    TYPE_ALIAS,    /* a typedef if it has a name, else only qualifiers; target: what it stands for */
    GIM_TYPE_KIND_COUNT
};

enum gim_type_flag {
    TYPE_IS_CONST = 1 << 0, /* qualifiers are on aliases only */
    TYPE_IS_VOLATILE = 1 << 1,
    TYPE_IS_RESTRICT = 1 << 2,
    TYPE_IS_ATOMIC = 1 << 3,
    TYPE_IS_UNSIGNED = 1 << 4,
    TYPE_IS_CHARACTER = 1 << 5, /* a character, or an array that is a string */
    TYPE_IS_VARIADIC = 1 << 6,  /* with no parameters: not prototyped */
    TYPE_IS_INCOMPLETE = 1 << 7,
    TYPE_IS_LOCAL = 1 << 8, /* no other unit can name it */
    TYPE_IS_PACKED = 1 << 9,
    TYPE_WRAPS = 1 << 10, /* although it is signed, as with -fwrapv */
};

/* `target`, `shape` and parameter types have lower ids, so only fields and bases can form cycles. */
struct gim_type {
    uint16_t kind;
    uint16_t flags;
    uint32_t name;      /* string, unqualified */
    uint32_t link_name; /* string: the mangled name of a C++ class or enum */
    uint32_t target;
    uint64_t bits;      /* size, or GIM_UNKNOWN_SIZE */
    uint16_t precision; /* bits of a number that count */
    uint16_t alignment; /* bytes; of an alias, only if an attribute sets it */
    uint32_t first_member, member_count;
    uint32_t low, high; /* nodes: an array's bounds */
    uint32_t shape;     /* Fortran: the declared array of arrays, first dimension outermost */
};

enum gim_member_kind {
    MEMBER_NONE,
    MEMBER_FIELD,      /* offset in bits; detail: the width of a bit-field */
    MEMBER_BASE,       /* a direct base class */
    MEMBER_ENUMERATOR, /* offset: its value */
    MEMBER_PARAMETER,
    /* For the class and each of its bases with virtual functions. type: that base; detail: the
     * vtable's decl; offset: the byte at which that base's slots start in it. */
    MEMBER_VIEW,
    GIM_MEMBER_KIND_COUNT
};

enum gim_member_flag {
    MEMBER_IS_PUBLIC = 1 << 0,
    MEMBER_IS_VIRTUAL = 1 << 1,
    MEMBER_IS_ARTIFICIAL = 1 << 2, /* a field that holds a base or a vtable pointer */
    MEMBER_IS_SIZE = 1 << 3,       /* a parameter that the function's alloc_size attribute names */
};

struct gim_member {
    uint16_t kind;
    uint16_t flags;
    uint32_t name;
    type_id type;
    uint32_t detail;
    int64_t offset;
};

enum gim_decl_kind {
    DECL_NONE,
    DECL_FUNCTION, /* value: a FUNCTION node; subject: a method's class */
    DECL_GLOBAL,   /* static storage. value: initialiser; subject: what a vtable or type_info describes */
    DECL_LOCAL,
    DECL_PARAMETER,
    DECL_RETURNED,  /* the function's result */
    DECL_TEMPORARY, /* assigned once */
    DECL_LABEL,
    DECL_CONSTANT, /* an unnamed constant whose address is taken. value: it */
    DECL_SYNONYM,  /* a name for other storage, such as a COMMON member. value: that storage */
    GIM_DECL_KIND_COUNT
};

enum gim_decl_flag {
    DECL_IS_PUBLIC = 1 << 0, /* external linkage */
    DECL_IS_DEFINED = 1 << 1,
    DECL_IS_SHARED = 1 << 2, /* inline, a template instance or common: any one copy will do */
    DECL_IS_WEAK = 1 << 3,
    DECL_IS_HIDDEN = 1 << 4, /* not exported from a shared library */
    DECL_IS_ARTIFICIAL = 1 << 5,
    DECL_IS_READONLY = 1 << 6,
    DECL_IS_ADDRESSED = 1 << 7,
    DECL_IS_THREAD_LOCAL = 1 << 8,
    DECL_IS_BY_REFERENCE = 1 << 9,
    DECL_IS_NOTHROW = 1 << 10,
    DECL_IS_NORETURN = 1 << 11,
    DECL_IS_BUILTIN = 1 << 12,
    DECL_IS_VIRTUAL = 1 << 13, /* a virtual function, or a vtable */
    DECL_IS_CONSTRUCTOR = 1 << 14,
    DECL_IS_DESTRUCTOR = 1 << 15,
    DECL_RUNS_AT_START = 1 << 16,
    DECL_RUNS_AT_EXIT = 1 << 17,
    DECL_IS_PURE = 1 << 18,    /* writes no memory */
    DECL_IS_PRIVATE = 1 << 19, /* a private member */
};

struct gim_decl {
    uint32_t kind : 8;
    uint32_t flags : 24;
    uint32_t name;      /* string, unqualified */
    uint32_t link_name; /* string: a function's or global's symbol */
    type_id type;
    location_id location;
    uint32_t owner; /* decl: the function that it is declared in */
    uint32_t value; /* node */
    uint32_t subject;
    uint32_t origin; /* decl: what an alias or thunk forwards to; the variable that a temporary versions */
};

enum gim_node_flag {
    NODE_IS_VOLATILE = 1 << 0,
    NODE_IS_NOTHROW =
        1 << 1, /* a call that the compiler takes not to throw; an opaque statement that calls nothing */
    NODE_IS_NORETURN = 1 << 2,
    NODE_IS_SSA = 1 << 3,      /* a FUNCTION whose scalars are versioned */
    NODE_IS_UNTYPED = 1 << 4,  /* MEMORY that may be misaligned, or hold an object of another type */
    NODE_MAY_TRAP = 1 << 5,    /* a FUNCTION that is compiled with -fnon-call-exceptions */
    NODE_IS_PARALLEL = 1 << 6, /* the ALLOW round an OpenMP region */
};

/* Operands have lower ids than their node, and may be shared. */
struct gim_node {
    uint16_t op;
    uint16_t flags;
    type_id type;
    location_id location;
    uint32_t ref; /* see the operation table */
    uint32_t first_operand, operand_count;
};

#endif
