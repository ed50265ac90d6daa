/* Command lines as lists of words. Each list owns its strings. */
#ifndef GIMLET_PROJECT_COMMANDS_WORDS_H
#define GIMLET_PROJECT_COMMANDS_WORDS_H

#include "base/vec.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

void words_add(string_vec *words, const char *word);
void words_add_all(string_vec *words, const string_vec *more);
/* These two take lists that end with NULL. */
void words_add_each(string_vec *words, const char *const *more);
bool word_has_prefix(const char *word, const char *const *prefixes);
/* Appends the words of a shell command. Quotes are honoured and nothing is expanded. */
bool words_split(string_vec *words, const char *command, GError **error);
/* Replaces each @FILE with the words in that file. */
bool words_expand_response_files(string_vec *words, const char *directory, GError **error);
/* Appends the words so that different lists never give the same text. */
void words_append_key(GString *key, const string_vec *words);

/* The path by which we reach what a program running in `directory` calls `path`. The caller frees it. */
char *path_from(const char *directory, const char *path);
/* The same, absolute and with links followed; of a file that is missing, only tidied. */
char *path_resolved(const char *directory, const char *path);

#endif
