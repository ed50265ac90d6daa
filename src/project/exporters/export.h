/* Exports inputs in parallel and loads them in order. */
#ifndef GIMLET_PROJECT_EXPORTERS_EXPORT_H
#define GIMLET_PROJECT_EXPORTERS_EXPORT_H

#include "project/commands/inputs.h"
#include "project/project.h"

/* Appends each input to the project's units or, after its error, to its failures. Unless the request keeps
 * going, it stops at the first failure. False if it could not run at all. */
bool export_inputs(struct project *project, struct inputs *inputs, const struct project_request *request);

#endif
