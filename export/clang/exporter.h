/* The state of one export, and what its files offer each other. Everything is an id in `out`, and 0 is none.
 * The process ends with the export, so what the state holds is never freed. */
#ifndef GIMLET_EXPORT_CLANG_EXPORTER_H
#define GIMLET_EXPORT_CLANG_EXPORTER_H

#include "cursors.h"
#include "tables.h"

struct switch_targets {
    id_vec cases;
    uint32_t default_label;
};

/* The function being lowered. */
struct body {
    uint32_t decl, result_type;
    id_vec locals, statements;
    uint32_t break_label, continue_label;
    struct switch_targets *targets;
};

struct pending_definition {
    decl_id decl;
    CXCursor cursor;
};

struct exporter {
    struct tables out;
    struct body body;
    bool is_static; /* in a constant expression, where there can be no statements */
    uint32_t nesting;

    uint32_t int_type, size_type, difference_type;
    uint64_t pointer_bits;
    struct map types;                     /* by Clang's type */
    struct map tagged_types, fields;      /* by entity */
    struct map basic_types;               /* by name */
    struct map pointer_types;             /* by target */
    struct map typedefs, qualified_types; /* by target, and name or qualifiers */
    struct map noreturn_types;            /* a set of ids */
    struct map unfilled_records;          /* from an id to an index in `records`, or to 0 once it is filled */
    VEC(CXType) records;

    struct map decls, enumerators; /* by entity */
    struct map labels;             /* by statement */
    struct map decl_nodes;
    struct multimap declarations; /* from an entity to indices in `file_scope` */
    cursor_vec file_scope;        /* the declarations that define something or have attributes */
    VEC(struct pending_definition) pending;
};

/* types.c */
void types_open(struct exporter *ex, CXTranslationUnit unit);
uint32_t type_export(struct exporter *ex, CXType type);
/* The same, but an array or a function becomes a pointer. libclang shows a parameter's type as it was
 * written, and so too the type of every value computed from a parameter. */
uint32_t type_export_decayed(struct exporter *ex, CXType type);
uint32_t type_pointer_to(struct exporter *ex, uint32_t target);
uint32_t type_array_like(struct exporter *ex, CXType array, uint32_t element);
/* A copy of a function type, with MEMBER_IS_SIZE on the parameters whose bits are set. */
uint32_t type_with_size_parameters(struct exporter *ex, uint32_t function, uint64_t parameters);
uint32_t type_resolve(const struct exporter *ex, uint32_t type);
/* The record behind typedefs and qualifiers; type_with_fields also exports a struct's or union's fields. */
struct gim_type type_behind(const struct exporter *ex, uint32_t type);
struct gim_type type_with_fields(struct exporter *ex, uint32_t type);
uint32_t field_export(struct exporter *ex, CXCursor field);
/* The field of `record` that is `field`, or the anonymous one that holds it; else 0. */
uint32_t field_towards(struct exporter *ex, uint32_t record, uint32_t field);
void types_finish(struct exporter *ex);

/* decls.c */
void export_definitions(struct exporter *ex, CXTranslationUnit unit);
uint32_t decl_export(struct exporter *ex, CXCursor declaration);
uint32_t decl_unnamed(struct exporter *ex, enum gim_decl_kind kind, uint32_t type);
uint32_t decl_node(struct exporter *ex, decl_id decl);
/* From a label's statement, or from a reference to it. */
uint32_t decl_label(struct exporter *ex, CXCursor label);
void decl_add_flags(struct exporter *ex, decl_id decl, unsigned flags);

/* attributes.c */
struct attributes {
    unsigned flags;           /* enum gim_decl_flag */
    uint64_t size_parameters; /* bit 0 is the first parameter */
    uint32_t link_name;       /* string */
    uint32_t alias_of;        /* string */
    bool has_cleanup;
};
void attributes_add(struct exporter *ex, struct attributes *attributes, CXCursor declaration);

/* code.c */
uint32_t string_export(struct exporter *ex, CXString string);
uint32_t location_export(struct exporter *ex, CXCursor cursor);
/* Bound the recursion over the tree: too deep a nesting ends the process with an error. */
void nesting_enter(struct exporter *ex, CXCursor cursor);
void nesting_leave(struct exporter *ex);
/* Appends a statement that starts where `at` does. */
void emit(struct exporter *ex, CXCursor at, uint32_t statement);
void emit_assign(struct exporter *ex, CXCursor at, uint32_t target, uint32_t value);
void emit_label(struct exporter *ex, uint32_t label);
void emit_goto(struct exporter *ex, CXCursor at, uint32_t label);
void emit_if(struct exporter *ex, CXCursor at, uint32_t comparison, uint32_t then_label, uint32_t else_label);
void emit_opaque(struct exporter *ex, CXCursor at, const char *why, const id_vec *targets);
/* Returns a temporary that holds what the value is now. */
uint32_t emit_copy(struct exporter *ex, CXCursor at, uint32_t value);
uint32_t label_new(struct exporter *ex);
uint32_t label_target(struct exporter *ex, uint32_t label);

/* values.c: nodes from nodes */
uint32_t value_type(const struct exporter *ex, uint32_t value);
enum gim_type_kind value_kind(const struct exporter *ex, uint32_t value);
uint32_t value_opaque(struct exporter *ex, uint32_t type, const char *why);
uint32_t value_binary(struct exporter *ex, enum gim_op op, uint32_t type, uint32_t left, uint32_t right);
uint32_t value_small(struct exporter *ex, uint32_t type, int number);
/* As by assignment: arrays and functions decay, and a value that has the type already is left alone. */
uint32_t value_converted(struct exporter *ex, uint32_t value, uint32_t type);
uint32_t value_cast(struct exporter *ex, uint32_t value, uint32_t type);
uint32_t value_decayed(struct exporter *ex, uint32_t value);
/* A comparison that holds if the value is not zero. */
uint32_t value_tested(struct exporter *ex, uint32_t value);
uint32_t value_address(struct exporter *ex, uint32_t storage, uint32_t type);
uint32_t value_pointee(struct exporter *ex, uint32_t pointer);
uint32_t value_field(struct exporter *ex, uint32_t record, uint32_t field);
/* `left op right` for an arithmetic operator, on numbers or pointers. */
uint32_t value_arithmetic(struct exporter *ex, enum gim_op op, uint32_t type, uint32_t left, uint32_t right);
bool value_is_zero(const struct exporter *ex, uint32_t value);

/* expressions.c. Side effects become statements, and what is returned has none. */
uint32_t lower_value(struct exporter *ex, CXCursor expression);
/* The same, but an array or a function stays one. */
uint32_t lower_undecayed(struct exporter *ex, CXCursor expression);
void lower_effects(struct exporter *ex, CXCursor expression);
/* Gives 0 for an expression that has no value, and may do so if the value is not used. */
uint32_t lower_expression(struct exporter *ex, CXCursor expression, bool is_used);
/* The type of an expression that is not an lvalue. */
uint32_t result_type(struct exporter *ex, CXCursor expression);

/* operators.c */
uint32_t lower_unary(struct exporter *ex, CXCursor expression, bool is_used);
uint32_t lower_binary(struct exporter *ex, CXCursor expression, bool is_used);

/* conditions.c */
enum outcome { OUTCOME_FALSE, OUTCOME_TRUE, OUTCOME_JUMPED };
/* Jumps to one of the labels; but for a constant condition control falls through, and the result tells. */
enum outcome lower_condition(struct exporter *ex, CXCursor condition, uint32_t then_label,
                             uint32_t else_label);
/* Always jumps. */
void lower_branch(struct exporter *ex, CXCursor condition, uint32_t then_label, uint32_t else_label);
uint32_t lower_logical(struct exporter *ex, CXCursor expression);
uint32_t lower_conditional(struct exporter *ex, CXCursor expression, bool is_used);
uint32_t lower_generic(struct exporter *ex, CXCursor expression, bool is_used);

/* calls.c */
uint32_t lower_call(struct exporter *ex, CXCursor call, bool is_used);
/* For a builtin that Clang parses as syntax, such as va_arg. */
uint32_t lower_builtin_syntax(struct exporter *ex, CXCursor expression, bool is_used);
/* Whether this is __builtin_expect or its like, whose value is its first argument. */
bool call_is_hint(CXCursor call);

/* constants.c */
/* The number that Clang folds the expression to, or an OPAQUE. */
uint32_t lower_folded(struct exporter *ex, CXCursor expression);
uint32_t lower_string(struct exporter *ex, CXCursor literal);
uint32_t lower_enumerator(struct exporter *ex, CXCursor use, CXCursor enumerator);
uint32_t constant_real(struct exporter *ex, uint32_t type, double value);

/* sizes.c */
uint32_t lower_sizeof(struct exporter *ex, CXCursor expression);
uint32_t lower_offsetof(struct exporter *ex, CXCursor expression);
/* An OFFSETOF if the storage is a member of an object at address 0; else 0. */
uint32_t offset_from_null(struct exporter *ex, uint32_t storage);

/* initialisers.c */
uint32_t lower_initialiser(struct exporter *ex, CXCursor initialiser, uint32_t type);
uint32_t lower_static_initialiser(struct exporter *ex, CXCursor initialiser, uint32_t type);
uint32_t lower_compound_literal(struct exporter *ex, CXCursor literal);

/* statements.c */
/* Returns the FUNCTION node. */
uint32_t lower_function(struct exporter *ex, decl_id decl, CXCursor definition);
uint32_t lower_statement_expression(struct exporter *ex, CXCursor expression, bool is_used);

#endif
