/* What `--dump` shows. It only reads, so that a dump changes no result. */
#include "allocs/analysis.h"

static void print_flag(bool is_set, const char *text, FILE *stream)
{
    if (is_set)
        fprintf(stream, "; %s", text);
}

/* Atoms are lettered in the order in which they first appear. */
static char letter_of(const struct size *size, uint64_t atom)
{
    uint32_t ordinal = 0;
    for (uint32_t i = 0; size->terms[i].atom != atom; i++)
        ordinal += size->terms[i].atom != 0;
    return atom_letter(ordinal);
}

static void print_term(const struct size *size, const struct size_term *term, FILE *stream)
{
    const char *separator = "";
    if (term->coefficient != 1 || (!term->atom && !term->unit)) {
        fprintf(stream, "%" G_GINT64_FORMAT, term->coefficient);
        separator = " * ";
    }
    if (term->atom) {
        fprintf(stream, "%s%c%s", separator, letter_of(size, term->atom), term->is_bytes ? " (bytes)" : "");
        separator = " * ";
    }
    if (term->unit) {
        fprintf(stream, "%s%s(", separator, term->offset >= 0 ? "offsetof" : "sizeof");
        text_print(term->spelling, stream);
        fputc(')', stream);
    }
}

static void print_size(const struct size *size, FILE *stream)
{
    fputs(size->count ? "    " : "    0", stream);
    for (uint32_t i = 0; i < size->count; i++) {
        fputs(i ? " + " : "", stream);
        print_term(size, &size->terms[i], stream);
    }
    if (size->has_value)
        fprintf(stream, " = %" G_GINT64_FORMAT, size->value);
    fprintf(stream, "; tag %s", tag_names[size->tag]);
    print_flag(size->is_inexact, "inexact", stream);
    print_flag(size->is_ambiguous, "differs from path to path", stream);
    print_flag(size->counts_characters, "counts characters", stream);
    print_flag(size->spent, "cut short", stream);
    fputc('\n', stream);
}

static void print_uses(const struct allocs_analysis *analysis, const struct evidence *evidence, FILE *stream)
{
    const struct block_uses *uses = &evidence->uses;
    VEC_EACH (use, &uses->types) {
        fprintf(stream, "    line %u: used as ", use->location.line);
        text_print(use->spelling, stream);
        print_flag(!use->is_certain, "uncertain", stream);
        print_flag(use == evidence->use, "chosen", stream);
        fputc('\n', stream);
    }
    VEC_EACH (access, &uses->accesses) {
        const struct function *function = access->frame->function;
        struct location location = linkage_location(analysis->code.linkage, function->unit_index,
                                                    function_statement(function, access->position)->location);
        fprintf(stream, "    line %u: %s\n", location.line,
                !access->string       ? "accessed at an offset"
                : access->is_appended ? "a string is appended"
                                      : "a string is copied in");
    }
    fputs(uses->is_returned ? "    returned\n" : "", stream);
    fputs(uses->spent ? "    cut short\n" : "", stream);
}

static FILE *begin_site(const struct allocs_analysis *analysis, const char *dumped,
                        const struct evidence *evidence, const struct allocation_site *site)
{
    FILE *stream = monitor_dump(analysis->monitor, dumped, evidence->call->caller->definition);
    if (stream) {
        fprintf(stream, "  line %u: ", site->location.line);
        text_print(site->allocator, stream);
        fputc('\n', stream);
    }
    return stream;
}

void dump_site(const struct allocs_analysis *analysis, const struct evidence *evidence,
               const struct allocation_site *site)
{
    FILE *stream = begin_site(analysis, "sizes", evidence, site);
    if (stream)
        print_size(&evidence->size, stream);
    stream = begin_site(analysis, "uses", evidence, site);
    if (stream)
        print_uses(analysis, evidence, stream);
}

void dump_wrapper(const struct allocs_analysis *analysis, const struct function *function,
                  const struct wrapper *wrapper)
{
    FILE *stream = monitor_dump(analysis->monitor, "wrappers", function->definition);
    if (!stream)
        return;
    const struct allocator *allocator = function->wrapper;
    fputs("  ", stream);
    text_print(wrapper->size, stream);
    fputs(", through ", stream);
    text_print(wrapper->wraps, stream);
    if (allocator->slack > 0)
        fprintf(stream, "; adds %" G_GINT64_FORMAT " bytes", allocator->slack);
    print_flag(allocator->slack < 0, "adds an unknown amount", stream);
    if (allocator->out != NO_ID)
        fprintf(stream, "; out %u", allocator->out + 1);
    if (allocator->old != NO_ID)
        fprintf(stream, "; old %u", allocator->old + 1);
    print_flag(allocator->regrows, "resizes a field's block", stream);
    print_flag(function->wrapper_spent, "cut short", stream);
    fputc('\n', stream);
}
