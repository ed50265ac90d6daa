/* The words of model files that the analyses ask for. docs/models.md says what each means, and share/models
 * which names of the library it fits. */
#ifndef GIMLET_LIBRARY_VOCABULARY_H
#define GIMLET_LIBRARY_VOCABULARY_H

// clang-format off
/* X(NAME, word, what has it: a FUNCTION, a CLASS, or an unqualified NAME) */
#define ROLES(X) \
    X(ABORTS,            "aborts",            FUNCTION) \
    X(CHANGES_ENVIRONMENT, "changes-environment", FUNCTION) \
    X(RETURNS_TWICE,     "returns-twice",     FUNCTION) \
    X(RUNTIME,           "runtime",           FUNCTION) /* changes nothing that a program can read */ \
    X(STANDARD_FUNCTION, "standard-function", FUNCTION) \
    X(RELEASES,          "releases",          FUNCTION) /* frees or closes its first argument */ \
    X(PLACEMENT,         "placement",         FUNCTION) /* overrides RELEASES */ \
    X(DISOWNS,           "disowns",           FUNCTION) /* takes a block back from a smart pointer */ \
    X(KEEPS_ARGUMENTS,   "keeps-arguments",   FUNCTION) \
    X(RETURNS_FIRST,     "returns-first",     FUNCTION) \
    X(RETURNS_LENGTH,    "returns-length",    FUNCTION) /* an allocator whose success is not 0 */ \
    X(COPIES_BYTES,      "copies-bytes",      FUNCTION) /* from its second argument to its first */ \
    X(RETURNS_FRESH,     "returns-fresh",     FUNCTION) /* memory that holds no pointer yet */ \
    X(IGNORES_POINTERS,  "ignores-pointers",  FUNCTION) \
    X(PASSES_POINTER,    "passes-pointer",    FUNCTION) /* returns its first argument, and keeps nothing */ \
    X(RETURNS_BUFFER,    "returns-buffer",    FUNCTION) /* of the stream that is its first argument */ \
    X(STANDARD_STREAM,   "standard-stream",   FUNCTION) /* a global, in fact */ \
    X(PASSES_FORMAT,     "passes-format",     FUNCTION) /* gives the text of its one argument */ \
    X(PACKS_ARGUMENTS,   "packs-arguments",   FUNCTION) /* for a later call to format */ \
    X(PARSES_FORMAT,     "parses-format",     FUNCTION) \
    X(FORMATS_VALUE,     "formats-value",     FUNCTION) /* by what was parsed */ \
    X(FORMATS_CUSTOM,    "formats-custom",    FUNCTION) /* runs the formatter of one type */ \
    X(MAKES_POSITION,    "makes-position",    FUNCTION) /* a valid one, for an overload of itself */ \
    X(WRITES_FILE,       "writes-file",       FUNCTION) /* what it throws is no precondition */ \
    X(REFUSES_SOME,      "refuses-some",      FUNCTION) /* a formatter, whatever the format */ \
    X(MAY_RETURN_NULL,   "may-return-null",   FUNCTION) \
    X(SELECTS_ITEM,      "selects-item",      FUNCTION) /* of the array that is its object's first field */ \
    X(RUNS_OWN_WORK,     "runs-own-work",     FUNCTION) /* an event loop to which the user posts nothing */ \
    X(CASTS,             "casts",             FUNCTION) \
    X(FINDS_PROMISE,     "finds-promise",     FUNCTION) \
    X(LINKS_TREE,        "links-tree",        FUNCTION) \
    X(LINKS_LIST,        "links-list",        FUNCTION) \
    X(REPLACES_VALUE,    "replaces-value",    FUNCTION) /* of a variant */ \
    X(GETS,              "gets",              FUNCTION) /* from a tuple, a variant or the like */ \
    X(GETS_ALTERNATIVE,  "gets-alternative",  FUNCTION) \
    X(VISITS,            "visits",            FUNCTION) \
    X(VISIT_TABLE,       "visit-table",       FUNCTION) \
    X(WRITES_NOTHING,    "writes-nothing",    FUNCTION) \
    X(WRITES_BEHIND,     "writes-behind",     FUNCTION) /* through pointers in its arguments, or kept ones */ \
    X(WRITES_ANYTHING,   "writes-anything",   FUNCTION) \
    X(READS_EXTRAS,      "reads-extras",      FUNCTION) /* does not write through its variable arguments */ \
    X(SETS_GLOBALS,      "sets-globals",      FUNCTION) \
    X(SETS_BYTES,        "sets-bytes",        FUNCTION) \
    X(RETURNS_ZEROES,    "returns-zeroes",    FUNCTION) \
    X(HANDS_ON,          "hands-on",          FUNCTION) /* keeps a pointer, or gives a kept one back */ \
    X(LENDS_BUFFER,      "lends-buffer",      FUNCTION) /* a stream goes on to write the caller's memory */ \
    X(LENDS_FUNCTION,    "lends-function",    FUNCTION) /* or to call the caller's function */ \
    X(OWNS_EXCEPTION,    "owns-exception",    FUNCTION) /* is given an exception's destructor, or runs it */ \
    X(HANDLES_EXTRAS,    "handles-extras",    FUNCTION) /* sets up a `va_list` */ \
    X(ADDS_KEY,          "adds-key",          FUNCTION) /* overrides ACCESSOR */ \
    X(SYNCHRONISES,      "synchronises",      FUNCTION) \
    X(ATOMIC,            "atomic",            FUNCTION) \
    X(COUNTS_REFERENCES, "counts-references", FUNCTION) /* so its atomic operations publish nothing */ \
    X(INSTALLS_HANDLER,  "installs-handler",  FUNCTION) \
    X(RUNS_THREAD,       "runs-thread",       FUNCTION) \
    X(CANCELLATION_POINT, "cancellation-point", FUNCTION) \
    X(HANDLES_UNEXPECTED, "handles-unexpected", FUNCTION) /* installs the handler for a violated `throw(...)` */ \
    X(UNBUFFERS,         "unbuffers",         FUNCTION) /* a manipulator, or a global stream that starts so */ \
    X(TIED_STREAM,       "tied-stream",       FUNCTION) /* a global that flushes a TIE_TARGET */ \
    X(TIE_TARGET,        "tie-target",        FUNCTION) \
    X(NEVER_RETURNS,     "never-returns",     FUNCTION) \
    X(ENDS_PROGRAM,      "ends-program",      FUNCTION) \
    X(UNWINDS,           "unwinds",           FUNCTION) /* with an exception that is not of C++ */ \
    X(READ_AS_CODE,      "read-as-code",      FUNCTION) /* its model holds only for callers with source */ \
    X(LOADS_CODE,        "loads-code",        FUNCTION) \
    X(CHECKS_MASK,       "checks-mask",       FUNCTION) \
    X(QUIET_VIRTUAL,     "quiet-virtual",     FUNCTION) /* none of its overriders throws */ \
    \
    X(STANDARD,          "standard",          CLASS) \
    X(SUMMARISED,        "summarised",        CLASS) /* its state is known only through contracts */ \
    X(BYTE,              "byte",              CLASS) /* an enum that may alias anything */ \
    X(TEXT,              "text",              CLASS) /* a string of any character */ \
    X(LIBRARY_STATE,     "library-state",     CLASS) /* its fields are not told apart */ \
    X(OVERRIDDEN,        "overridden",        CLASS) /* the library calls its virtual functions */ \
    X(PLAIN_VECTOR,      "plain-vector",      CLASS) /* its allocator is the standard one */ \
    X(MAP,               "map",               CLASS) /* its entries are pairs that start with the key */ \
    X(TEXT_KEYS,         "text-keys",         CLASS) /* a map or set whose keys are strings of char */ \
    X(NUMBER_KEYS,       "number-keys",       CLASS) /* or are integers, but not `bool` */ \
    X(CONSUMED,          "consumed",          CLASS) /* reading through it changes what it refers to */ \
    X(IGNORES_CONST,     "ignores-const",     CLASS) /* its const methods may change what it holds */ \
    X(PLAIN_COMPARISON,  "plain-comparison",  CLASS) /* under it, different numbers or texts are different keys */ \
    X(TRANSPARENT,       "transparent",       CLASS) /* overrides PLAIN_COMPARISON */ \
    X(PAIR,              "pair",              CLASS) \
    X(STREAM_BASE,       "stream-base",       CLASS) \
    X(STREAM_BUFFER,     "stream-buffer",     CLASS) /* or an iterator that starts with a pointer to one */ \
    X(FUNCTION_WRAPPER,  "function-wrapper",  CLASS) \
    X(MANAGER_OPERATION, "manager-operation", CLASS) \
    X(THREAD,            "thread",            CLASS) \
    X(HOLDS_THREADS,     "holds-threads",     CLASS) /* a thread too */ \
    X(OWNER,             "owner",             CLASS) /* a smart pointer */ \
    X(NARROW_TEXT,       "narrow-text",       CLASS) /* a string, stream or buffer of char */ \
    X(FORMAT_STRING,     "format-string",     CLASS) \
    X(FORMAT_TEXT,       "format-text",       CLASS) \
    X(COMPILED_STRING,   "compiled-string",   CLASS) \
    X(UNCHECKED_FORMAT,  "unchecked-format",  CLASS) \
    X(REFUSES_NULL,      "refuses-null",      CLASS) \
    X(ALWAYS_SUSPENDS,   "always-suspends",   CLASS) \
    X(THREAD_STATE,      "thread-state",      CLASS) \
    X(OPAQUE_DATA,       "opaque-data",       CLASS) /* prebuilt code calls nothing through its fields */ \
    X(CAUGHT_ONLY,       "caught-only",       CLASS) /* machine code calls it only once it has caught one */ \
    X(FACET,             "facet",             CLASS) \
    X(CUSTOMISABLE,      "customisable",      CLASS) /* its models hold only if it is STOCK */ \
    X(STOCK,             "stock",             CLASS) \
    \
    X(STANDARD_SYMBOL,   "standard-symbol",   FUNCTION) \
    X(READS_OUTSIDE,     "reads-outside",     FUNCTION) \
    X(READS_CLOCK,       "reads-clock",       FUNCTION) \
    X(COMPUTES,          "computes",          FUNCTION) /* although it has no body, it reads no outside data */ \
    X(REPORTS_STATUS,    "reports-status",    FUNCTION) \
    X(BRINGS_NO_DATA,    "brings-no-data",    FUNCTION) \
    X(PASSES_ON,         "passes-on",         FUNCTION) /* these six: see `enum data_flow` */ \
    X(MEASURES,          "measures",          FUNCTION) \
    X(ACCESSES,          "accesses",          FUNCTION) \
    X(ADDS_ELEMENT,      "adds-element",      FUNCTION) \
    X(MAKES_OBJECT,      "makes-object",      FUNCTION) \
    X(CHANGES_NOTHING,   "changes-nothing",   FUNCTION) \
    X(INSERTS_KEY,       "inserts-key",       FUNCTION) \
    X(FILLS_ARGUMENTS,   "fills-arguments",   FUNCTION) \
    X(STANDS_FOR,        "stands-for",        FUNCTION) /* a store to its result is one to its arguments */ \
    X(WRITES_LATER,      "writes-later",      FUNCTION) /* through the addresses that it is given */ \
    X(STANDARD_INPUT,    "standard-input",    FUNCTION) /* reads it, or is a global that stands for it */ \
    X(READS_DESCRIPTOR,  "reads-descriptor",  FUNCTION) /* that is its first argument */ \
    X(READS_VARIABLE,    "reads-variable",    FUNCTION) /* of the environment */ \
    X(OPENS_FILE,        "opens-file",        FUNCTION) \
    X(COMPARES_TEXT,     "compares-text",     FUNCTION) \
    X(SHOWS_TEXT,        "shows-text",        FUNCTION) /* so no input need spell its constants */ \
    X(HIDES_ELEMENTS,    "hides-elements",    CLASS) /* the types of its fields do not tell what it holds */ \
    X(PLAIN_DATA,        "plain-data",        CLASS) /* leads to no object of the user's */ \
    \
    X(INPUT_DEVICE,      "input-device",      NAME) /* a path of standard input */ \
    X(C_HEADER,          "c-header",          NAME) \
    X(FORMAT_ERROR,      "format-error",      NAME) /* a qualified class */ \
    X(STANDARD_HEADER,   "standard-header",   NAME) /* a path */ \
    X(FORMAT_HEADER,     "format-header",     NAME) /* a path */ \
    X(REFUSES_VALUES,    "refuses-values",    NAME) /* a format specification */ \
    X(MEMORY_ERROR,      "memory-error",      NAME) /* a qualified class */ \
    X(FORCED_UNWIND,     "forced-unwind",     NAME) /* likewise */ \
    X(INLINE_NAMESPACE,  "inline-namespace",  NAME) /* qualified, but not by another one */ \
    X(HAS_DEFAULTS,      "has-defaults",      NAME) /* a qualified template */ \
    X(DEFAULT_ARGUMENT,  "default-argument",  NAME) /* likewise */ \
    X(HAS_TEXT_ALIAS,    "has-text-alias",    NAME) /* likewise */ \
    X(WRAPS_EXCEPTION,   "wraps-exception",   NAME) /* likewise */ \
    X(WRAPS_STREAM_FAILURE, "wraps-stream-failure", NAME) /* a qualified class */ \
    X(FOREIGN_NAMESPACE, "foreign-namespace", NAME) /* an outermost one */ \
    X(INTERNAL_NAMESPACE, "internal-namespace", NAME) /* unqualified */ \
    X(VENDOR_FOLDER,     "vendor-folder",     NAME) \
    X(SOURCE_FOLDER,     "source-folder",     NAME) \
    X(C_LIBRARY,         "c-library",         NAME) /* a file */ \
    X(RUNTIME_LIBRARY,   "runtime-library",   NAME) \
    X(MODELLED_CALLBACKS, "modelled-callbacks", NAME) \
    X(INSTALLED_PATH,    "installed-path",    NAME) \
    X(DEREFERENCES,      "dereferences",      NAME) /* a method that leaves a smart pointer its object */ \
    X(NEVER_CALLED,      "never-called",      NAME) /* a field that points to a function */ \
    X(CLASSIC_LOCALE,    "classic-locale",    NAME) \
    X(ACCESSOR,          "accessor",          NAME) /* a method that leaves a summarised object as it is */ \
    X(ADDS_THREAD,       "adds-thread",       NAME) /* a method of a container of threads */ \
    X(REPLACES_THREAD,   "replaces-thread",   NAME) /* a method of a thread, or of its owner */ \
    X(KEEPS_THREADS,     "keeps-threads",     NAME) /* a method that neither joins nor hands on */ \
    X(COUNTS_BYTES,      "counts-bytes",      NAME) /* a C function, in its third argument */ \
    X(COUNTS_ITEMS,      "counts-items",      NAME) /* its second argument times its third is bytes */ \
    X(FILLS_BYTES,       "fills-bytes",       NAME) /* as many as its third argument says */ \
    X(SEARCHES_BLOCK,    "searches-block",    NAME) /* so its result is no new block */ \
    X(COPIES_STRING,     "copies-string",     NAME) \
    X(APPENDS_STRING,    "appends-string",    NAME) \
    X(PRINTS_STRING,     "prints-string",     NAME) \
    X(PRINTS_BOUNDED,    "prints-bounded",    NAME) \
    X(COPIES_BOUNDED,    "copies-bounded",    NAME) \
    X(PARSES_NUMBER,     "parses-number",     NAME) \
    X(READS_NUMBERS,     "reads-numbers",     NAME) \
    X(HEAP_BLOCK,        "heap-block",        NAME) \
    X(POOLED_BLOCK,      "pooled-block",      NAME) \
    X(FREES_BLOCK,       "frees-block",       NAME) \
    X(APPENDS_PART,      "appends-part",      NAME) \
    X(STRING_LENGTH,     "string-length",     NAME) \
    X(BOUNDED_LENGTH,    "bounded-length",    NAME) \
    X(HINT,              "hint",              NAME) /* its value is its first argument */

/* The library's checks, each of which throws one class. */
#define FAILURES(X) \
    X(POSITION, "position") X(LOCALE_NAME, "locale-name") X(ALTERNATIVE, "alternative") \
    X(NULL_POINTER, "null-pointer") X(UNEXPECTED, "unexpected") X(STREAM, "stream")

/* Fields that the library's compiled code uses. */
#define OFFSETS(X) \
    X(INVOKER, "invoker") X(PROMISE, "promise") X(TREE_LINKS, "tree-links") \
    X(TREE_LINKS_END, "tree-links-end") X(LIST_LINKS, "list-links") X(LIST_LINKS_END, "list-links-end") \
    X(STREAM_BUFFER, "stream-buffer") X(STREAM_MASK, "stream-mask") X(UNIT_BUFFER, "unit-buffer")

#define X(name, word, subject) ROLE_##name,
enum library_role { ROLES(X) LIBRARY_ROLE_COUNT };
#undef X
#define X(name, word) FAILURE_##name,
enum library_failure { FAILURES(X) LIBRARY_FAILURE_COUNT };
#undef X
#define X(name, word) OFFSET_##name,
enum library_offset { OFFSETS(X) LIBRARY_OFFSET_COUNT };
#undef X
// clang-format on

#endif
