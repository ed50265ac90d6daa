/* The folder that holds the user's sources, and what became of the files that stored units were made of. */
#ifndef GIMLET_BASE_CHECKOUT_H
#define GIMLET_BASE_CHECKOUT_H

#include "base/vec.h"

/* The real path of `given`. Without one, the Git checkout around the working directory, or else that
 * directory. NULL, reported, if it is no folder. */
char *checkout_root(const char *given);
/* The rest of an absolute path after the folder and its slash; NULL if it lies outside. */
const char *path_below(const char *folder, const char *path);

/* What stored units have under the folder `from` is now under `to`. */
struct folder_move {
    char *from, *to;
};

typedef VEC(struct folder_move) folder_move_vec;

/* Where the file or folder of a real path is now, by the first move that applies. The caller frees it. */
char *moves_apply(const folder_move_vec *moves, const char *path);
void moves_free(folder_move_vec *moves);

struct stored_file {
    char *text; /* the path of a file that has the text which was exported; NULL if there is none */
    bool is_moved;
    bool is_changed;   /* it is there, but not as some unit saw it */
    bool is_unchecked; /* a unit has no digest of it, so `text` is taken on trust */
};

/* From the real path that a file has now to its struct stored_file, both of which the table owns. */
GHashTable *stored_files_new(void);

#endif
