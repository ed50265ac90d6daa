/* Each scenario is one line, which test_sanitizer.py runs: a fault, and then its correct twins. */
#include <alloca.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define SCENARIO(name) void name(const char *a, const char *b)
static void copy_into(char *to, const char *from, size_t room) { while (--room && *from) *to++ = *from++; *to = 0; }
static void *counted_get(size_t bytes) { size_t *p = malloc(bytes + sizeof *p); if (!p) return 0; *p = bytes; return p + 1; }
static void counted_put(void *p) { if (p) free((size_t *)p - 1); }
static void *outer_get(size_t bytes) { return counted_get(bytes); }
static void outer_put(void *p) { counted_put(p); }
static void plain_put(void *p) { free(p); }
static char space[256];
static struct { char *next; } pool = {space};
static void *pool_get(size_t bytes) { char *p = pool.next; pool.next += bytes; return p; }
static void any_put(char *p) { if (p < space || p >= space + sizeof space) free(p); }

SCENARIO(padded) { size_t n = strlen(a), k = strlen(b), i; char *p = malloc(n + k); for (i = 0; i < k; i++) p[i] = ' '; memcpy(p + i, a, n); p[i + n] = 0; } /* alloc: mismatch alloc-too-small */
SCENARIO(padded_well) { size_t n = strlen(a), k = strlen(b), i; char *p = malloc(n + k + 1); for (i = 0; i < k; i++) p[i] = ' '; memcpy(p + i, a, n); p[i + n] = 0; } /* alloc: array char */
SCENARIO(left_early) { size_t n = strlen(a), i; char *p = malloc(n); for (i = 0; i < n; i++) if (!a[i + 1]) break; p[i] = 0; } /* alloc: array char */
SCENARIO(cursor) { size_t n = strlen(a); char *p = malloc(n + 1), *q = p; memcpy(q, a, n); q += n; *q++ = '/'; *q = 0; } /* alloc: mismatch alloc-too-small */
SCENARIO(cursor_well) { size_t n = strlen(a); char *p = malloc(n + 2), *q = p; memcpy(q, a, n); q += n; *q++ = '/'; *q = 0; } /* alloc: array char */
SCENARIO(printed) { char *p = malloc(strlen(a) + strlen(b) + 1); sprintf(p, "%s.%s", a, b); } /* alloc: mismatch alloc-too-small */
SCENARIO(printed_well) { char *p = malloc(strlen(a) + strlen(b) + 2); sprintf(p, "%s%%%s", a, b); } /* alloc: array char */
SCENARIO(printed_part) { char *p = malloc(strlen(a) + 3); sprintf(p, "%.*s%s", 2, b, a); } /* alloc: array char */
SCENARIO(printed_tail) { char *p = malloc(strlen(a)); sprintf(p, "%s", a + 1); } /* alloc: array char */
SCENARIO(appended) { char *p = calloc(strlen(a) + strlen(b) + 1, 1); sprintf(p, "%s/", a); if (*b) strcat(p, b); } /* alloc: mismatch alloc-too-small */
SCENARIO(appended_well) { char *p = calloc(strlen(a) + strlen(b) + 2, 1); sprintf(p, "%s/", a); if (*b) strcat(p, b); } /* alloc: array char */
SCENARIO(part_left_out) { char *p = malloc(strlen(a) + 2); sprintf(p, "%s/%s", a, b); } /* alloc: mismatch alloc-too-small */
SCENARIO(other_string) { char *p = malloc(strlen(a) + 1); strcpy(p, b); } /* alloc: mismatch alloc-too-small */
SCENARIO(compared_first) { char *p = malloc(strlen(a) + 1); if (strlen(b) <= strlen(a)) strcpy(p, b); } /* alloc: array char */
SCENARIO(suffix) { char *p = malloc(strlen(a) + 1); b = strchr(a, '5'); strcpy(p, b); } /* alloc: array char */
SCENARIO(limited) { size_t n = strlen(a); char *p = malloc(n); copy_into(p, a, n + 1); } /* alloc: mismatch alloc-too-small */
SCENARIO(limited_well) { size_t n = strlen(a); char *p = malloc(n); copy_into(p, a, n); } /* alloc: array char */
SCENARIO(measured) { int n = snprintf(0, 0, "<%s>", a); char *p = malloc(n); snprintf(p, n + 1, "<%s>", a); } /* alloc: mismatch alloc-too-small */

SCENARIO(product) { unsigned w = atoi(a), h = atoi(b); if (!w) return; int *p = malloc(w * h * sizeof *p); p[w] = 0; } /* alloc: mismatch alloc-overflow */
SCENARIO(scanned) { unsigned w, h; sscanf(a, "%u", &w); sscanf(b, "%u", &h); size_t n = w * h; int *p = calloc(n, sizeof *p); p[w] = 0; } /* alloc: mismatch alloc-overflow */
static void grid(unsigned w, unsigned h) { int *p = malloc(w * h * sizeof *p); p[w] = 0; } SCENARIO(passed) { grid(atoi(a), atoi(b)); } /* alloc: mismatch alloc-overflow */
SCENARIO(checked) { unsigned w = atoi(a), h = atoi(b); if (w > 999 || h > 999) return; int *p = malloc(w * h * sizeof *p); p[0] = 0; } /* alloc: array int */
SCENARIO(widened) { unsigned w = atoi(a), h = atoi(b); int *p = calloc((size_t)w * h, sizeof *p); if (p) p[w] = 0; } /* alloc: array int */
SCENARIO(narrow) { unsigned char w = atoi(a), h = atoi(b); int *p = malloc((w * h + 1) * sizeof *p); p[0] = 0; } /* alloc: array int */

SCENARIO(header) { long *p = outer_get(sizeof *p); plain_put(p); } /* alloc: mismatch alloc-wrong-release */
SCENARIO(header_well) { long *p = counted_get(sizeof *p); outer_put(p); } /* alloc: object long */
SCENARIO(header_by_hand) { long *p = counted_get(sizeof *p); free((size_t *)p - 1); } /* alloc: object long */
SCENARIO(no_header) { long *p = malloc(sizeof *p); outer_put(p); } /* alloc: mismatch alloc-wrong-release */
SCENARIO(stack) { long *p = alloca(sizeof *p); plain_put(p); } /* alloc: mismatch alloc-wrong-release */
SCENARIO(pooled) { long *p = pool_get(sizeof *p); free(p); } /* alloc: mismatch alloc-wrong-release */
SCENARIO(told_apart) { long *p = pool_get(sizeof *p); any_put((char *)p); } /* alloc: object long */
