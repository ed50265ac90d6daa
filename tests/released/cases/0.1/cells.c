void *malloc(unsigned long);
void *pool_get(void *pool, unsigned long size);
struct cell { long value; struct cell *next; };
struct cell *make(void) { struct cell *p = malloc(sizeof p); return p; }
struct cell *row(void *pool, int n) { return pool_get(pool, n * sizeof(struct cell)); }
