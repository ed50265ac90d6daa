/* C++ names as people write them. Each result is a new string; a name that is not mangled comes back as it
 * is. */
#ifndef GIMLET_BASE_DEMANGLE_H
#define GIMLET_BASE_DEMANGLE_H

/* A mangled type, such as "St13runtime_error" or "PKc". */
char *demangle_type(const char *mangled);
/* A function's qualified name, without parameters, and with long template arguments elided. */
char *demangle_short(const char *symbol);
/* A function's qualified name, without parameters or any template arguments. */
char *demangle_bare(const char *symbol);
/* A function's parameter list, in its parentheses; empty if the symbol does not tell. */
char *demangle_parameters(const char *symbol);

#endif
