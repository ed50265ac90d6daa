/* The inputs that are kept between searches: a folder of files, which are only ever added. */
#ifndef GIMLET_CONFIRM_SEARCH_CORPUS_H
#define GIMLET_CONFIRM_SEARCH_CORPUS_H

#include <glib.h>
#include <stdbool.h>

/* A file's name starts with its kind. Any other file is a sample of the user's. */
#define CORPUS_CRASH "crash-"
#define CORPUS_INPUT "input-"

/* A new array of GByteArray, by name. A NULL kind gives the samples. */
GPtrArray *corpus_read(const char *folder, const char *kind);
/* False, with errno set, if it cannot be written. */
bool corpus_add(const char *folder, const char *kind, const GByteArray *input);
bool corpus_add_file(const char *folder, const char *kind, const char *path);

/* Writes a file whose name is PREFIX, a hash of the bytes, and SUFFIX, unless it is there already. Another
 * file of that name is left alone, and the hash is made longer. The path, or NULL with errno set. */
char *write_by_hash(const char *folder, const char *prefix, const char *suffix, const GByteArray *bytes,
                    unsigned mode);

#endif
