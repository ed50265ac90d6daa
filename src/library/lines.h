/* The kinds of line in a model file. Each has a row in the table of library.c, which checks that the line has
 * enough words. */
#ifndef GIMLET_LIBRARY_LINES_H
#define GIMLET_LIBRARY_LINES_H

#include "base/datafile.h"
#include "library/library.h"

bool read_function_line(struct library *library, const struct data_line *line);
bool read_harmless_line(struct library *library, const struct data_line *line);
bool read_also_line(struct library *library, const struct data_line *line);
bool read_after_line(struct library *library, const struct data_line *line);
bool read_class_line(struct library *library, const struct data_line *line);
bool read_allocator_line(struct library *library, const struct data_line *line);
bool read_regex_flags_line(struct library *library, const struct data_line *line);
bool read_role_line(struct library *library, const struct data_line *line);
bool read_contract_line(struct library *library, const struct data_line *line);
bool read_provoke_line(struct library *library, const struct data_line *line);
bool read_spell_line(struct library *library, const struct data_line *line);
bool read_condition_line(struct library *library, const struct data_line *line);

/* Finds a word among `choices`, which NULL ends, or reports that it is no `what`. */
bool read_word(const struct data_line *line, const char *word, const char *what, const char *const *choices,
               uint32_t *index);
/* NO_ID if no role of functions has that word. */
uint32_t function_role_named(const char *word);
/* Whether a line spells a function or class as source does, and not as its symbol. */
bool is_demangled_name(const char *text);

#endif
