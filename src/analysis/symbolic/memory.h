/* Symbolic memory. A state of it is the last of a chain of changes, and a load walks back along that chain.
 * Where the walk cannot tell, the value is a leaf that stands for "what was there after this change". */
#ifndef GIMLET_ANALYSIS_SYMBOLIC_MEMORY_H
#define GIMLET_ANALYSIS_SYMBOLIC_MEMORY_H

#include "analysis/memory/regions.h"
#include "analysis/terms/arithmetic.h"
#include "graph/link/program.h"

typedef uint32_t object_id, history_id;

enum { NO_OBJECT, FIRST_HISTORY = 1 };

#define NEVER UINT32_MAX

enum object_kind {
    OBJECT_VARIABLE /* or a block of the heap */,
    OBJECT_BUFFER,
    OBJECT_GLOBAL,
    OBJECT_LITERAL,
    OBJECT_FUNCTION
};

/* Storage whose address is known. Until it is seen, no unknown pointer or call can reach it. */
struct object {
    enum object_kind kind;
    term_id address;
    uint32_t birth, seen_at, writable_at; /* by the terms' clock */
    uint32_t leaked_at;                   /* when all that it points to was seen */
    uint32_t first_content;               /* of the objects that it may point to; 0 ends them */
    symbol_id symbol;
    const struct unit *unit; /* of `initial`; NULL if that is unknown */
    const struct gim_node *initial;
    type_id type;

    /* A table is constant once code has built it. */
    bool is_examined, has_constant_elements;
    uint32_t table;                       /* the owner's number for what builds it; else 0 */
    object_id source;                     /* of a table's buffer: the one in the memory where it was built */
    history_id building_from, built_from; /* it is not constant in the states between */
};

struct content {
    object_id object;
    uint32_t next;
    enum { HOLDS_ADDRESS, HOLDS_BUFFER, HOLDS_CONTENTS /* whatever that object holds */ } kind;
};

/* A summarised object has a size, elements and keys instead of fields. Characters have a text, which is equal
 * if they are, and a length up to the first NUL. */
enum facet { FACET_SCALAR, FACET_SIZE, FACET_DATA, FACET_KEYS, FACET_TEXT, FACET_LENGTH };

struct memory_place {
    term_id address;
    term_id length; /* of a text, in bytes; NO_TERM for up to a NUL */
    uint16_t bits;
    uint8_t first_bit, facet;
    struct scalar scalar;
    bool is_raw; /* may lie in an object of any type */
    struct region region;
};

/* What an address is counted from. */
struct anchor {
    term_id base;
    object_id object;
    uint32_t since; /* an unknown pointer can lead only to what was seen by then */
};

enum change_kind {
    CHANGE_NONE,
    CHANGE_STORE,
    CHANGE_COPY,     /* `value` is the source, as it was at `first` */
    CHANGE_FILL,     /* each byte is `value` */
    CHANGE_SCRAMBLE, /* `regions` become unknown, in `place.length` bytes or else in the whole object */
    CHANGE_HAVOC,    /* and here in all that is writable */
    CHANGE_JOIN,     /* `value` ? `first` : `second`; the parent is their common ancestor */
};

struct change {
    enum change_kind kind;
    history_id parent, first, second;
    uint32_t depth, time;
    struct anchor anchor;
    term_id value;
    region_set regions;
    uint64_t touched; /* of a join: a bit for each object, modulo 64; all for a change that has none */
    struct memory_place place;
};

/* Set the members down to `context` and zero the rest, then call memory_clear. */
struct memory {
    struct terms *terms;
    struct facts *facts;
    struct regions *regions;
    const struct program *program;
    region_set reached_by_bytes; /* what a write through a `char *` can change in this program */
    /* What a scalar of a region can ever hold, as far as the whole program shows. */
    struct interval (*range_of)(void *context, const struct memory_place *place);
    bool (*is_frozen)(void *context, const struct unit *unit,
                      decl_id global); /* it never differs from its initialiser */
    void *context;
    /* What a table holds at an offset, or NO_TERM. */
    term_id (*read_table)(struct memory *memory, object_id table, const struct memory_place *place,
                          wide offset);
    /* Is told of each leaf that a field or a global is read as, and may give something better. */
    term_id (*read_named)(struct memory *memory, const struct memory_place *place, term_id leaf);

    bool is_start;    /* before the first change, every global has its initial value */
    id_vec exposures; /* for each object that came within reach of more than before, its birth */
    uint64_t work, literal_reads;
    VEC(struct object) objects;
    VEC(struct content) contents;
    VEC(struct change) changes;
    struct map named_objects, held, loads, owners;
};

void memory_clear(struct memory *memory);
void memory_free(struct memory *memory);

/* objects.c. Each of these returns an address. */
term_id memory_new_object(struct memory *memory, enum object_kind kind);
/* Of a function, a global or an unnamed constant. */
term_id memory_static(struct memory *memory, unit_id unit, decl_id decl);
term_id memory_literal(struct memory *memory, const struct unit *unit, const struct gim_node *string);
term_id memory_table_buffer(struct memory *memory, uint32_t table, object_id source);

static inline struct object *object_at(const struct memory *memory, object_id id)
{
    return &memory->objects.items[id];
}

/* The object that an address points into, or NO_OBJECT. */
object_id memory_object_of(const struct memory *memory, term_id address);
/* An address that is not counted from one pointer lets all objects in it escape. */
struct anchor memory_anchor(struct memory *memory, term_id address);
/* Unknown code gets a value, and so the objects that it leads to. */
void memory_escape(struct memory *memory, term_id value);
/* It gets the address of characters or of a container, and can only read them. */
void memory_show(struct memory *memory, term_id address);
/* It gets what the object at an address points to. Buffers stay read-only if `is_read_only`. */
void memory_escape_contents(struct memory *memory, term_id address, bool is_read_only);
void memory_leak(struct memory *memory, object_id object, uint32_t time);
void memory_note_stored(struct memory *memory, struct anchor into, term_id value, bool is_buffer);
void memory_note_copied(struct memory *memory, struct anchor into, struct anchor from);

/* A pointer forgets which field it was made from, so that is kept here. */
void memory_note_owner(struct memory *memory, term_id address, struct region region);
region_owner memory_owner(const struct memory *memory, term_id address, region_kind kind);

/* changes.c. Each returns the state afterwards. A length is in bytes. */
history_id memory_store(struct memory *memory, history_id before, struct memory_place place, term_id value);
/* `regions` are those that are written. With `is_typed`, both sides have the same fields. */
history_id memory_copy(struct memory *memory, history_id before, term_id to, term_id from,
                       history_id from_state, term_id length, region_set regions, bool is_typed);
history_id memory_fill(struct memory *memory, history_id before, term_id to, term_id byte, term_id length,
                       region_set regions);
/* The length may be NO_TERM. */
history_id memory_scramble(struct memory *memory, history_id before, term_id address, term_id length,
                           region_set regions);
history_id memory_havoc(struct memory *memory, history_id before, region_set regions);
history_id memory_join(struct memory *memory, term_id is_first, history_id first, history_id second);

/* An address that is one of two. A null one is left out, since nothing is there. */
struct address_choice {
    term_id condition, then, otherwise;
};

bool address_splits(struct memory *memory, term_id address, struct address_choice *choice);

/* loads.c */
term_id memory_load(struct memory *memory, history_id state, struct memory_place place);
struct memory_place place_of_text(const struct memory *memory, term_id address, term_id length,
                                  enum facet facet);
/* What a load of a text gives if its characters are constants. It is the same in all runs. */
term_id memory_text_of(struct memory *memory, const GString *text);
/* What sizes and lengths can be. */
struct interval memory_size_range(struct scalar size);
bool places_are_same(const struct memory_place *a, const struct memory_place *b);

/* initial.c. NO_TERM if the initialiser does not tell. */
term_id memory_initial(struct memory *memory, object_id id, const struct memory_place *place);

#endif
