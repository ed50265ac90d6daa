/* Every cap on the work of `throws` and `allocs`. They count steps and sizes, never time, so that output is
 * the same on every run. Running out costs precision: an abort is kept, and a leak or a wrong size is not
 * claimed. */
#ifndef GIMLET_ANALYSIS_BUDGETS_H
#define GIMLET_ANALYSIS_BUDGETS_H

// clang-format off
/* X(NAME, name in reports, limit, what is counted) */
#define BUDGETS(X) \
    X(PROOF_SIZE,         "proof-size",         200,    "inequalities in one proof") \
    \
    X(PROOF_CASES,        "proof-cases",        120,    "cases in one proof") \
    X(FIRST_STEPS,        "first-steps",        1000,   "steps to run one call, before aborts are known") \
    X(CALL_STEPS,         "call-steps",         40000,  "steps to run one call that an abort comes through") \
    X(RUN_STEPS,          "run-steps",          800000, "steps to run one function with its callees") \
    X(LOAD_STEPS,         "load-steps",         3000,   "writes searched for one read") \
    X(TABLE_STEPS,        "table-steps",        200000, "steps to run the initialiser of constant globals") \
    X(INVARIANT_STEPS,    "invariant-steps",    40000,  "steps to prove one invariant") \
    X(INVARIANT_WRITERS,  "invariant-writers",  48,     "functions that write the fields of one invariant") \
    X(INVARIANT_CALLEES,  "invariant-callees",  400,    "functions searched for a use of an invariant's fields") \
    X(INVARIANT_GUESSES,  "invariant-guesses",  12,     "invariants tried for one function") \
    X(VARIANTS,           "variants",           64,     "copies of one function's net for different values") \
    X(ABORTING_DEPTH,     "aborting-depth",     4,      "helpers between a handler and its abort") \
    X(CONSTRUCTION_DEPTH, "construction-depth", 4,      "helpers below a constructor") \
    \
    X(OBJECT_DEPTH,       "object-depth",       32,     "levels of members in one object") \
    \
    X(ADDRESS_FUNCTIONS,  "address-functions",  300000, "functions in which addresses are followed") \
    X(EFFECT_FUNCTIONS,   "effect-functions",   200000, "functions whose writes are summed up") \
    X(VALUE_HOLDERS,      "value-holders",      200000, "fields and variables whose values are followed") \
    X(LISTED_VALUES,      "listed-values",      32,     "values of one field or variable") \
    X(RANGE_REVISIONS,    "range-revisions",    3,      "changes to one range before it is widened") \
    X(IDENTITY_DEPTH,     "identity-depth",     3,      "calls below a function that returns its argument") \
    \
    X(POINTER_TARGETS,    "pointer-targets",    32,     "addresses in one pointer") \
    X(FUNCTION_TARGETS,   "function-targets",   1024,   "functions in one pointer") \
    X(COPIED_STATEMENTS,  "copied-statements",  120000, "statements copied to tell callers apart") \
    X(COPIED_FOR_CALL,    "copied-for-call",    20000,  "statements copied for one call of a library") \
    X(ARRAY_ITEMS,        "array-items",        8,      "items of an array that are told apart") \
    X(COPY_DEPTH,         "copy-depth",         5,      "calls through which callers are told apart") \
    X(RAW_STORAGE,        "raw-storage",        256,    "bytes of a buffer that may hold pointers") \
    X(OFFSET_DEPTH,       "offset-depth",       6,      "steps of an offset's arithmetic") \
    \
    X(INPUT_STEPS,        "input-steps",        3000000, "steps to follow outside data in one program") \
    X(INPUT_DEMANDS,      "input-demands",      96,     "parameters and fields behind one value") \
    X(LITERAL_DEPTH,      "literal-depth",      32,     "variables between a literal and its use as a name") \
    X(HINTED_NAMES,       "hinted-names",       32,     "files, or variables, that a search for inputs sets") \
    X(HINTED_WORDS,       "hinted-words",       400,    "words that a search for inputs is given") \
    X(HINTED_BYTES,       "hinted-bytes",       128,    "bytes in one of those words") \
    \
    X(LEAK_PATHS,         "leak-paths",         48,     "paths into one block") \
    X(LEAK_FACTS,         "leak-facts",         56,     "pointers and values on one path") \
    X(LEAK_TESTS,         "leak-tests",         3,      "tests remembered on one path") \
    X(LEAK_CALL_DEPTH,    "leak-call-depth",    20,     "calls followed below an allocation") \
    X(LEAK_CALL_TARGETS,  "leak-call-targets",  6,      "targets of one indirect call") \
    X(LEAK_CALL_BLOCKS,   "leak-call-blocks",   1000,   "blocks run for one call") \
    X(LEAK_SOURCES,       "leak-sources",       200,    "callers searched for one allocation") \
    X(LEAK_CALLERS,       "leak-callers",       4,      "returns between an allocation and its leak") \
    \
    X(SIZE_STEPS,         "size-steps",         20000,  "steps for one size, or one value that it is given") \
    X(SIZE_NESTING,       "size-nesting",       120,    "levels of one size") \
    X(SIZE_CALL_DEPTH,    "size-call-depth",    4,      "calls followed for one size") \
    X(SIZE_TERMS,         "size-terms",         8,      "terms in one size") \
    X(CALLEE_LENGTH,      "callee-length",      200,    "statements in a function that a block is followed into") \
    X(WRAPPER_PARTS,      "wrapper-parts",      4,      "addends in a wrapper's size") \
    X(WRAPPER_PARAMETERS, "wrapper-parameters", 32,     "parameters of a wrapper") \
    X(USE_STEPS,          "use-steps",          50000,  "steps to follow one block") \
    X(USE_CALL_DEPTH,     "use-call-depth",     2,      "calls that a block is followed into") \
    X(MEMBER_DEPTH,       "member-depth",       8,      "levels of members in an allocated type")

enum budget {
#define X(name, spelling, limit, counted) BUDGET_##name,
    BUDGETS(X)
#undef X
    BUDGET_COUNT
};

enum {
#define X(name, spelling, limit, counted) LIMIT_##name = (limit),
    BUDGETS(X)
#undef X
};
// clang-format on

#endif
