/* A table is a global that code builds and that then stays as it is. Its initialiser is run once, and other
 * runs read the table from the state that this leaves. */
#ifndef GIMLET_THROWS_VALUES_TABLES_H
#define GIMLET_THROWS_VALUES_TABLES_H

#include "throws/values/run.h"

/* The address of a function or a global that the running function names. */
term_id table_or_static(struct activation *frame, decl_id decl);
/* Sees where the initialiser of a local static variable starts and ends. False if the path ends here. */
bool tables_pass_call(struct running_call *call);
/* For struct memory. */
term_id table_read(struct memory *memory, object_id id, const struct memory_place *place, wide offset);
void tables_free(struct tables *tables);

#endif
