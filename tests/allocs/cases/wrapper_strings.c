#define _GNU_SOURCE
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static char *copy(const char *s) { char *p = strdup(s); if (!p) abort(); return p; }
static char *copy_or_null(const char *s) { return s ? copy(s) : NULL; }
static char *format(const char *pattern, ...)
{
    char *text;
    va_list rest;
    va_start(rest, pattern);
    if (vasprintf(&text, pattern, rest) < 0) text = NULL;
    va_end(rest);
    return text;
}
static char *by_hand(const char *s)
{
    char *p = malloc(strlen(s) + 1); /* alloc: array char */
    return strcpy(p, s), p;
}
static char *too_short(const char *s)
{
    char *p = malloc(strlen(s)); /* alloc: mismatch alloc-too-small */
    return strcpy(p, s), p;
}
static char *sometimes(char *s)
{
    if (*s) return s;
    return strdup(s); /* alloc: array char */
}
void use(char *s, char **all)
{
    char *title;
    all[0] = copy_or_null(s); /* alloc: array char */
    all[1] = format("%s", s); /* alloc: array char */
    all[2] = by_hand(s); /* alloc: array char */
    all[3] = too_short(s);
    all[4] = sometimes(s);
    asprintf(&title, "%s", s); /* alloc: array char */
}
