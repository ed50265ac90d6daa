/* Contracts: what library functions check, return and change, as formulas. docs/models.md gives the language.
 */
#ifndef GIMLET_LIBRARY_CONTRACTS_H
#define GIMLET_LIBRARY_CONTRACTS_H

#include "graph/link/link.h"

struct library;

// clang-format off
/* X(NAME, word, arguments, whether the first must be a `$n`) */
#define CONTRACT_FUNCTIONS(X) \
    X(SIZE, "size", 1, true) X(DATA, "data", 1, true) X(KEYS, "keys", 1, true) \
    X(START, "start", 1, true) X(LENGTH, "length", 1, true) X(TEXT, "text", 1, true) \
    X(KEY, "key", 1, true) X(ENTRY_KEY, "entry-key", 1, true) X(LISTED_KEYS, "listed-keys", 1, true) \
    X(ITEM, "item", 1, true) X(ELEMENT, "element", 1, true) X(STRIDE, "stride", 1, true) \
    X(WORD, "word", 2, false) X(POINTER, "pointer", 2, false) X(CHAR, "char", 1, false) \
    X(PART, "part", 2, false) X(REPEATED, "repeated", 2, false) \
    X(HAS, "has", 2, false) X(WITH, "with", 2, false) X(WITHOUT, "without", 2, false) \
    X(EXACT, "exact", 1, false) X(GROWN, "grown", 1, false) X(PLACE, "place", 2, false) \
    X(ANY, "any", 2, false) X(PURE, "pure", 4, false) X(KNOWN, "known", 1, false) X(MIN, "min", 2, false) X(MAX, "max", 2, false) \
    X(NPOS, "npos", 0, false) X(LARGEST, "largest", 0, false) X(ELEMENTS, "elements", 0, false) \
    X(ENVIRONMENT, "environment", 0, false) X(BUFFER, "buffer", 0, false) X(FRESH, "fresh", 0, false) X(SOMEWHERE, "somewhere", 0, false) \
    X(SEARCH, "search", 6, false) X(AMONG, "among", 3, false) X(REGEX, "regex", 3, false) \
    X(NUMBER, "number", 3, false) X(REAL, "real", 2, false)

#define X(name, word, count, is_typed) CONTRACT_##name,
enum contract_function { CONTRACT_FUNCTIONS(X) CONTRACT_FUNCTION_COUNT };
#undef X
// clang-format on

enum { MOST_FORMULA_PARTS = 6, MOST_CONTRACT_NAMES = 26 };

enum formula_kind { FORMULA_NUMBER, FORMULA_ARGUMENT, FORMULA_NAME, FORMULA_OPERATION, FORMULA_CALL };

struct formula {
    enum formula_kind kind;
    int64_t number; /* or an argument from 1 and 0 for the result, a letter from 0, a gim_op or a function */
    uint32_t count, parts[MOST_FORMULA_PARTS];
};

enum step_kind {
    STEP_LET,
    STEP_NEEDS,   /* throws exactly if the formula is false */
    STEP_SPARES,  /* does not throw if it is true */
    STEP_EXPECTS, /* like `needs`, for an exception that is no finding by default */
    STEP_ASSUME,
    STEP_EFFECTS, /* unless the formula is known to be true */
    STEP_RUN,
    STEP_THROUGH, /* runs a helper of the function on these arguments, or else is `effects` */
    STEP_RETURN,
    STEP_SET,    /* the first formula names what is set */
    STEP_STRING, /* the object, then the start and length of each piece */
    STEP_COPY,
    STEP_FILL,
    STEP_PUT, /* a copy into the elements of the first argument */
};

struct contract_step {
    enum step_kind kind;
    uint32_t letter;
    const char *class, *name;
    uint32_t count, formulas[1 + MOST_FORMULA_PARTS];
};

struct contract {
    const char *takes; /* a pattern for the letters of the arguments, or NULL */
    uint32_t first_step, step_count;
};

struct contracts {
    VEC(struct contract) all; /* one for each name */
    VEC(struct contract_step) steps;
    VEC(struct formula) formulas;
    struct map by_symbol;
    id_vec lists;
};

/* The contracts that name a function, the latest first and ended by NO_ID. None for the user's own code. The
 * list is good until the next call. */
const uint32_t *contracts_find(struct library *library, const struct linkage *linkage, symbol_id symbol);
/* Whether a call's arguments are of the kinds that a contract takes. */
bool contract_takes(struct library *library, const struct contract *contract, const struct unit *unit,
                    const struct gim_node *call);
void contracts_free(struct contracts *contracts);

#endif
