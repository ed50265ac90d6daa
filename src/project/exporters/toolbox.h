/* The tools of one run, each looked for once however many units need it. */
#ifndef GIMLET_PROJECT_EXPORTERS_TOOLBOX_H
#define GIMLET_PROJECT_EXPORTERS_TOOLBOX_H

#include "project/commands/inputs.h"
#include "project/exporters/exporter.h"

struct toolbox {
    GHashTable *tools; /* by language and compiler; NULL for one that is unusable */
    GHashTable *probes;
};

void toolbox_open(struct toolbox *toolbox);
/* NULL if there is none. Only the first input that lacks a tool gets an error. */
const struct export_tool *toolbox_find(struct toolbox *toolbox, const struct exporter *exporter,
                                       const struct input *input);
void toolbox_close(struct toolbox *toolbox);

#endif
