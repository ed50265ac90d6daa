#include <stdlib.h>
void left(void), right(void);
void other_test_rejoins(int n)
{
    int *v = malloc(n * sizeof *v); /* alloc: array int */
    for (int i = 0; i < n; i++) {
        if (i <= n) left(); else right();
        v[i] = 0;
    }
}
void guarded_on_each_way(int n, int side)
{
    int *v = malloc(n * sizeof *v); /* alloc: array int */
    for (int i = 0; i <= n; i++) {
        if (side) { if (i == n) break; left(); } else { if (i == n) break; right(); }
        v[i] = 0;
    }
}
void guarded_on_one_way(int n, int side)
{
    int *v = malloc(n * sizeof *v); /* alloc: mismatch alloc-too-small */
    for (int i = 0; i <= n; i++) {
        if (side) { if (i == n) break; }
        v[i] = 0;
    }
}
#define TWICE(code) code code
void far_from_the_test(int n, int side)
{
    int *v = malloc(n * sizeof *v); /* alloc: mismatch alloc-too-small */
    for (int i = 0; i <= n; i++) {
        TWICE(TWICE(TWICE(TWICE(TWICE(TWICE(if (side) left();))))))
        v[i] = 0;
    }
}
