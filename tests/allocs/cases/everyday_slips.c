#include <stdlib.h>
#include <string.h>
#include <stdio.h>
#include <stdint.h>
#include <stddef.h>
#include <wchar.h>
struct node { int key; struct node *next; };
struct vec { int *data; size_t len, cap; };
struct mat { size_t rows, cols; double *cell; };
struct msg { int kind; size_t n; int payload[]; };
typedef struct { float x, y, z; } Vec3;
enum { NODE_BYTES = sizeof(struct node) };
static size_t g_elem = sizeof(Vec3);
void grow(struct vec *v) { v->cap *= 2;
  v->data = realloc(v->data, v->cap); /* alloc: mismatch alloc-unscaled */
  v->data[v->len++] = 1; }
void m1(struct mat *m) {
  m->cell = malloc(m->rows * m->cols); /* alloc: mismatch alloc-unscaled */
  for (size_t i = 0; i < m->rows * m->cols; i++) m->cell[i] = 0; }
void m2(size_t r, size_t c) {
  double **m = malloc(r * sizeof(double *)); /* alloc: array double * */
  for (size_t i = 0; i < r; i++) m[i] = malloc(c * sizeof(float)); /* alloc: mismatch alloc-wrong-type */
}
void m3(size_t r) {
  int **m = malloc(r * sizeof(int)); /* alloc: mismatch alloc-wrong-type */
  m[0] = 0; }
void m4(size_t n) {
  struct msg *m = malloc(sizeof *m + n); /* alloc: mismatch alloc-too-small */
  for (size_t i = 0; i < n; i++) m->payload[i] = 0; }
void m5(size_t n) {
  struct msg *m = malloc(sizeof *m + n * sizeof(short)); /* alloc: mismatch alloc-too-small */
  m->n = n;
  for (size_t i = 0; i < m->n; i++) m->payload[i] = 0; }
void m6(const wchar_t *s) {
  wchar_t *w = malloc(wcslen(s) + 1); /* alloc: mismatch alloc-unscaled */
  wcscpy(w, s); }
void m7(size_t len) {
  int *v = malloc(len); /* alloc: mismatch alloc-unscaled */
  memset(v, 0, len * sizeof(int)); }
void m8(int size) {
  long *v = calloc(size, 1); /* alloc: mismatch alloc-unscaled */
  int i = 0; while (i < size) { v[i] = i; i++; } }
void m9(size_t n) {
  Vec3 *v = malloc(n * sizeof(Vec3 *)); /* alloc: mismatch alloc-pointer-size */
  v[0].x = 1; }
void m10(void) {
  struct node *n = malloc(sizeof(struct node) - sizeof(int)); /* alloc: mismatch alloc-too-small */
  n->next = 0; }
void m11(size_t n) {
  double *d = malloc(n * 4); /* alloc: mismatch alloc-unscaled */
  d[n - 1] = 0; }
void m12(size_t n) {
  int *d = malloc(n * sizeof(int) + 1); /* alloc: mismatch alloc-partly-scaled */
  d[n] = 0; }
void m13(void) {
  struct msg *m = malloc(sizeof(struct msg)); /* alloc: mismatch alloc-too-small */
  m->payload[2] = 1; }
void m14(size_t n) {
  int *d = malloc(n + sizeof(int)); /* alloc: mismatch alloc-partly-scaled */
  for (int *p = d; p < d + n; p++) *p = 0; }
void m16(size_t n) {
  Vec3 *v = malloc(n * sizeof(float)); /* alloc: mismatch alloc-wrong-type */
  for (size_t i = 0; i < n; i++) v[i].z = 1; }
void m17(const char *a, const char *b) {
  char *s = malloc(strlen(a) + strlen(b)); /* alloc: mismatch alloc-too-small */
  strcpy(s, a); strcat(s, b); }
void m19(size_t n) {
  struct node *v = malloc(sizeof(n * sizeof(struct node))); /* alloc: mismatch alloc-wrong-type */
  v[0].next = 0; }
void m20(size_t n) {
  int *v = malloc(sizeof(int)); /* alloc: mismatch alloc-too-small */
  for (size_t i = 0; i < n; i++) v[i] = 0; }
void ok1(void) {
  struct node *n = malloc(NODE_BYTES); /* alloc: object struct node */
  void *p = malloc(g_elem * 3); /* alloc: array Vec3 */
  int *one = malloc(4); /* alloc: object int */
  int (*row)[4] = malloc(sizeof *row); /* alloc: object int[4] */
  int (*rows)[4] = malloc(3 * sizeof *rows); /* alloc: array int[4] */
  int *flat = malloc(sizeof(int[4])); /* alloc: object int[4] */
  const char **names = malloc(3 * sizeof *names); /* alloc: array char * */
  void **slots = malloc(8 * sizeof(void *)); /* alloc: array void * */
  void *al = malloc((sizeof(struct node) + 15) & ~15); /* alloc: object struct node */
  void *al2 = malloc((sizeof(Vec3) + 7) / 8 * 8); /* alloc: object Vec3 */
  void *sh = malloc(sizeof(int) << 3); /* alloc: array int */
  void *two = malloc(sizeof(struct node) + sizeof(Vec3)); /* alloc: composite */
  void (**fns)(int) = malloc(2 * sizeof *fns); /* alloc: array void (*)(int) */
  char *buf = malloc(1024); /* alloc: array char */
  uint8_t *b8 = malloc(100); /* alloc: array unsigned char */
}
void ok2(FILE *f, size_t n) {
  struct node *h = malloc(n); /* alloc: trailing struct node */
  fread(h, 1, n, f); h->key = 1; }
void ok3(size_t total) {
  double *d = malloc(total); /* alloc: array double */
  for (size_t i = 0; i < total / sizeof(double); i++) d[i] = 0; }
void ok4(size_t n) {
  size_t want = n * sizeof(long); if (want < 64) want = 64;
  long *d = malloc(want); /* alloc: array long */
  d[0] = 1; }
void ok5(const char *s) {
  size_t n = strlen(s);
  size_t *p = malloc(sizeof(size_t) + n + 1); /* alloc: trailing unsigned long */
  p[0] = n; memcpy(p + 1, s, n + 1); }
void ok6(size_t n) {
  int *v = malloc(n * sizeof *v); /* alloc: array int */
  for (size_t i = n; i > 0; i--) v[i - 1] = 0;
  for (size_t i = n; i-- > 0;) v[i] = 0;
  for (size_t i = 1; i <= n; i++) v[i - 1] = 0;
  for (size_t i = 0; i < n; i++) v[n - 1 - i] = 0;
  for (size_t i = 0; i < 2 * n; i++) v[i / 2] = 0;
  for (size_t i = 0; i < n; i++) v[(i + 1) % n] = 0; }
void ok7(char **argv) {
  size_t want = strtoul(argv[1], 0, 10);
  uint32_t *w = malloc(want); /* alloc: array unsigned int */
  memset(w, 0, want); w[0] = 1; }
struct msg *m21(size_t n) {
  return malloc(offsetof(struct msg, payload) + n); /* alloc: mismatch alloc-unscaled */
}
