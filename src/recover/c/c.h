/* Recovery into C: what its files share. pipeline.c lists the stages. */
#ifndef GIMLET_RECOVER_C_C_H
#define GIMLET_RECOVER_C_C_H

#include "recover/c/types.h"
#include "recover/recover.h"
#include "recover/structure/structure.h"

struct c_type_state {
    const char *name;  /* its tag or typedef name */
    uint32_t named_by; /* for a type without a tag: the typedef that defines it */
    bool is_mentioned, is_announced, is_started, is_defined, is_padded;
};

struct c_symbol {
    const char *name;
    uint32_t chosen; /* the decl that stands for all with this link name */
    uint32_t home;   /* the function inside which a static variable is defined, or 0 */
    bool is_used, is_declared, needs_prototype;
};

struct c_unit {
    struct c_type_table types;
    const struct unit *unit; /* that of `types` */
    const struct recover_options *options;
    bool is_optimised;
    struct arena arena;
    struct c_symbol *symbols; /* by decl */
    VEC(struct c_type_state *) type_states;
    const char **enumerators; /* by member */
    GHashTable *names, *type_names,
        *tags;                            /* taken at file scope; `type_names` are typedefs and enumerators */
    GString *announcements, *definitions; /* of types */
    struct routine *routine;              /* takes the refusals */
    bool uses_null;
};

struct c_local {
    const char *name;
    uint32_t type;
    uint32_t first, last;       /* the numbers of the nodes that mention it; 0 if none does */
    struct c_node *declared_at; /* NULL: at the top of the function */
};

struct c_function {
    struct c_unit *c;
    struct c_type_table *types;
    struct routine routine;
    const char *note; /* a comment for the statement being printed */
    bool calls_setjmp;
    GHashTable *label_names;
    struct map labels_by_decl;
    VEC(const char *) label_texts;
};

enum c_precedence {
    C_SEQUENCE,
    C_ASSIGNMENT,
    C_CONDITIONAL,
    C_OR,
    C_AND,
    C_BIT_OR,
    C_BIT_XOR,
    C_BIT_AND,
    C_EQUALITY,
    C_RELATION,
    C_SHIFT,
    C_SUM,
    C_PRODUCT,
    C_UNARY,
    C_PRIMARY,
};

/* An expression as text, with the type that a C compiler gives that text. GIMPLE drops conversions that C
 * needs, and has others that C implies, so this type is often not the tree's. */
struct c_value {
    const char *text;
    enum c_precedence precedence;
    uint32_t type;
    const char *left, *symbol, *right; /* of a binary operation, without parentheses */
    const struct c_value *pointer;     /* of *pointer */
    const char *as_statement;          /* a plainer text, if any, for where the value is not used */
    bool is_anonymous;                 /* an anonymous member, whose text is that of the record around it */
};

#define c_printf(f, ...) arena_printf(&(f)->routine.arena, __VA_ARGS__)

/* names.c */
void c_name_unit(struct c_unit *c);
/* A name that C allows, made from the compiler's, or else from `fallback`. */
const char *c_legal_name(struct arena *arena, const char *name, const char *fallback);
/* Takes the name, or the first free one like it. */
const char *c_take_name(struct arena *arena, GHashTable *taken, const char *name);
/* Keeps c_take_name from giving out the name. Nothing else may add to `taken`. */
void c_reserve_name(GHashTable *taken, const char *name);
bool c_is_users_name(const char *name);
/* The name of a function or a static variable, which is then declared in time. */
const char *c_use_symbol(struct c_unit *c, decl_id decl);
/* Whether the compilers know the function without a declaration. */
bool c_is_intrinsic(const struct unit *unit, decl_id decl);
/* The name of a label of the source, or with 0, a new one like `fallback`. */
const char *c_label_name(struct c_function *f, decl_id decl, const char *fallback);

/* type_text.c. What a text relies on is appended to the unit's definitions. */
struct c_type_state *c_type_state(struct c_unit *c, uint32_t type);
const char *c_declaration(struct c_unit *c, uint32_t type, const char *declarator);
/* The same for an object or a member, whose type must be complete, with its alignment. */
const char *c_object_declaration(struct c_unit *c, uint32_t type, const char *name);
void c_complete(struct c_unit *c, uint32_t type);
void c_announce_undefined(struct c_unit *c);

/* records.c */
/* The braces of a struct, union or enum, and the attributes after them. */
const char *c_type_body(struct c_unit *c, uint32_t type, unsigned depth);

/* values.c */
struct c_value c_text(const char *text, enum c_precedence precedence, uint32_t type);
/* The text, in parentheses if it binds less tightly than that. */
const char *c_operand(struct c_function *f, struct c_value value, enum c_precedence least);
struct c_value c_binary(struct c_function *f, struct c_value left, const char *symbol, struct c_value right,
                        uint32_t type);
struct c_value c_prefix(struct c_function *f, const char *symbol, struct c_value operand, uint32_t type);
struct c_value c_cast(struct c_function *f, uint32_t type, struct c_value value);
/* Refuses the routine, and returns something to go on with. */
struct c_value c_refuse(struct c_function *f, const char *construct);

/* constants.c */
struct c_value c_number(struct c_function *f, int64_t value, bool is_unsigned, bool as_bits);
/* An integer constant with the suffix or cast that gives it a promoted type. */
struct c_value c_typed_number(struct c_function *f, int64_t value, uint32_t type, bool as_bits);
/* The enumerator or character that the constant is when it meets a value of `type`; else no text. */
struct c_value c_named_number(struct c_function *f, const struct expr *constant, uint32_t type);
struct c_value c_constant(struct c_function *f, const struct expr *constant);
/* A literal for the first `length` bytes. */
const char *c_string(struct c_function *f, const struct expr *string, int64_t length);

/* expressions.c */
/* Has exactly the tree's value, though maybe in a narrower or wider type. */
struct c_value c_exact(struct c_function *f, const struct expr *expr);
/* Has the tree's value once it is converted, as if by assignment, to the tree's type. */
struct c_value c_loose(struct c_function *f, const struct expr *expr);
/* For assignment to `type`. */
struct c_value c_converted(struct c_function *f, const struct expr *expr, uint32_t type);
/* Has the tree's promoted type, as an argument without a prototype must. */
struct c_value c_typed(struct c_function *f, const struct expr *expr);
struct c_value c_condition(struct c_function *f, const struct expr *expr);

/* arithmetic.c */
struct c_value c_arithmetic(struct c_function *f, const struct expr *expr);
struct c_value c_comparison(struct c_function *f, const struct expr *expr);
/* Reduces a value to the range of an integer type, and of its precision. */
struct c_value c_wrapped(struct c_function *f, struct c_value value, uint32_t type);

/* access.c */
struct c_value c_storage(struct c_function *f, const struct expr *expr, bool is_written);
/* A pointer-valued tree, as a pointer to `pointee` if that takes no cast. 0 asks for no type. */
struct c_value c_pointer(struct c_function *f, const struct expr *expr, uint32_t pointee);
struct c_value c_address_of(struct c_function *f, struct c_value object, uint32_t pointee);
/* Adds a cast unless assignment allows the conversion. */
struct c_value c_pointer_as(struct c_function *f, struct c_value pointer, uint32_t type);

/* calls.c */
struct c_value c_call(struct c_function *f, const struct expr *call);

/* The name of a called internal function, or of a builtin without its prefix; else "". */
const char *c_builtin_name(const struct routine *routine, const struct expr *call);

/* assignments.c */
struct c_value c_assignment(struct c_function *f, const struct expr *target, const struct expr *value);
/* What follows the = of a declaration. It may have several lines. */
const char *c_initialiser(struct c_function *f, const struct expr *value, uint32_t type);

/* prepare.c */
void c_mark_effects(struct c_function *f);
void c_flatten_arrays(struct c_function *f);
void c_split_pairs(struct c_function *f);
void c_split_returns(struct c_function *f);
/* Switches become EXIT_LABELS, and computed jumps become statements. */
void c_expose_jumps(struct c_function *f);

/* conditions.c */
/* Folds, and joins branches into &&, || and ?:, until neither finds more. */
void c_fold(struct c_function *f);
/* The condition with an assignment or a call done first. */
struct expr *c_after_statement(struct routine *routine, const struct statement *statement,
                               struct expr *condition);

/* idioms.c */
void c_raise_increments(struct c_function *f);
void c_raise_initialisers(struct c_function *f);

enum c_node_kind {
    C_STATEMENT,
    C_IF,
    C_LOOP,
    C_DO,
    C_SWITCH,
    C_CASE,
    C_LABEL,
    C_GOTO,
    C_BREAK,
    C_CONTINUE,
    C_RETURN,
    C_NOTHING,
};

struct c_label {
    struct block *block;  /* NULL for one that only stands for a place */
    struct c_label *same; /* leads to the one label that stands for all at this place */
    const char *name;
    uint32_t uses, case_uses;
    uint32_t votes;                 /* scratch for counting jumps */
    bool is_next_iteration, is_end; /* of a loop; of the function */
    uint32_t first_use, last_use;   /* node numbers */
};

struct c_node {
    enum c_node_kind kind;
    uint32_t line;
    uint32_t number, end; /* in the order of the text; `end` is the last number inside it */
    struct statement *statement;
    struct expr *condition; /* also what a switch tests, in its cases too, and what is returned */
    struct c_node *body, *otherwise, *next;
    struct c_node *start, *steps;    /* the other clauses of a `for` */
    struct c_label *label;           /* of a label or a goto; for a loop, where the next iteration starts */
    struct block *block;             /* of a switch */
    const struct switch_case *range; /* of a case; NULL for the default */
    bool declares;                   /* the statement's target */
    bool stops;                      /* the statement does not return */
    bool is_array;                   /* what it declares is a variable-length array */
};

struct c_stop {
    enum { C_BEFORE_NODE, C_AFTER_NODE, C_AFTER_LIST } when;
    struct c_node *node;   /* NULL after a list */
    struct c_node **list;  /* that it is in, or that has ended */
    struct c_node *parent; /* of the list; NULL for the outermost */
};

typedef VEC(struct c_stop) c_stop_vec;

/* tour.c. A new list of the stops through a list and all inside it, in the order of the text. */
c_stop_vec c_tour(struct c_node **list);
/* shape.c. C's own statements: switch, for, do, and the jumps that need no label in them. */
struct c_node *c_shape(struct c_function *f, const struct tree *tree);
/* switches.c. Gives each C_SWITCH of a list the nodes that belong in its body. */
void c_gather_switches(struct c_function *f, struct c_node *list, struct c_label **labels);
struct c_node *c_new_node(struct c_function *f, struct c_node model);
struct c_node *c_new_label(struct c_function *f, struct c_node *next);
struct c_node *c_new_goto(struct c_function *f, struct c_label *label, struct c_node *next);
bool c_falls_through(const struct c_node *node);

/* counts.c. Gives the loop the clauses of a TREE_COUNT. Returns it, or what must come before it. */
struct c_node *c_count(struct c_function *f, struct c_node *loop, const struct tree *tree);

/* scopes.c. Gives each local its type, its name and its place of declaration. */
void c_place_locals(struct c_function *f, struct c_node *body, const id_vec *statics);
/* The number of bytes, if the statement allocates a variable-length array; else NULL. */
struct expr *c_variable_array_size(const struct statement *statement);

/* print.c */
void c_print_function(struct c_function *f, const struct c_node *body, const id_vec *statics, GString *out);

/* globals.c */
void c_place_statics(struct c_unit *c);
/* Functions and variables that the unit defines, in the order of the source. */
id_vec c_defined_symbols(const struct c_unit *c);
/* Storage class and attributes. */
const char *c_specifiers(struct c_unit *c, uint32_t id);
const char *c_variable_definition(struct c_function *f, uint32_t id);
void c_print_prototypes(struct c_unit *c, GString *out);

#endif
