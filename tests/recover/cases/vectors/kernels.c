/* Loops that GCC vectorises in ways that Fortran cannot ask for, on buffers that may overlap. */
#include <stdio.h>

typedef unsigned char byte;
typedef int quad __attribute__((vector_size(16)));
struct point {
    int x, y, z, w;
};

#define KERNEL(name, type, ...)                                                                              \
    __attribute__((noipa)) static long name(int n, void *first, void *second)                                \
    {                                                                                                        \
        type *a = first, *b = second;                                                                        \
        int total = 0;                                                                                       \
        for (int i = 0; i < n; i++) {                                                                        \
            __VA_ARGS__;                                                                                     \
        }                                                                                                    \
        return total;                                                                                        \
    }

KERNEL(add, unsigned, a[i] += b[i])
KERNEL(reverse, unsigned short, a[i] = b[n - i])
KERNEL(distance, byte, total += __builtin_abs(a[i] - b[i]))
KERNEL(dot, signed char, total += a[i] * b[i])
KERNEL(average, byte, a[i] = (a[i] + b[i] + 1) >> 1)
KERNEL(scale, short, a[i] = (((a[i] * b[i]) >> 14) + 1) >> 1)
KERNEL(high, unsigned short, a[i] = (unsigned)a[i] * b[i] >> 16)
KERNEL(divide, unsigned, a[i] = b[i] / 7)
KERNEL(widen, unsigned, total ^= (unsigned long)a[i] * b[i] >> 20)
KERNEL(swap_bytes, unsigned, a[i] = __builtin_bswap32(b[i]))
KERNEL(rotate, unsigned, a[i] = b[i] << 5 | b[i] >> 27)
KERNEL(shift, unsigned, a[i] >>= b[i] & 15)
KERNEL(compare, byte, a[i] = a[i] > b[i])
KERNEL(upper, char, a[i] = b[i] >= 'a' && b[i] <= 'z' ? b[i] - 32 : b[i])
KERNEL(masked, int, if (b[i] > 0) a[i] = b[i + 1])
KERNEL(long_minimum, long, a[i] = a[i] < b[i] ? a[i] : b[i])
KERNEL(triples, byte, a[i] = b[3 * i] + b[3 * i + 1] - b[3 * i + 2])
KERNEL(members, struct point, a[i / 4] = (struct point){b->y ^ i, b->x ^ i, b->w ^ i, b->z ^ i})
KERNEL(shuffle, quad, a[i / 4] = __builtin_shuffle(a[i / 4], b[0], b[1]); total ^= a[i / 4][1])
KERNEL(mask_value, quad, quad v = a[i / 4] < b[i / 4]; v[2] = i; a[i / 4] = v)

int main(void)
{
    static long (*const kernels[])(int, void *, void *) = {
        add,    reverse, distance, dot,   average, scale,        high,    divide,  widen,   swap_bytes,
        rotate, shift,   compare,  upper, masked,  long_minimum, triples, members, shuffle, mask_value};
    static const int gaps[] = {-16, 0, 16, 32, 1024};
    static byte memory[2048] __attribute__((aligned(32)));
    for (unsigned k = 0; k < sizeof kernels / sizeof *kernels; k++) {
        unsigned long hash = 0;
        for (int run = 0; run < 40; run++) {
            for (unsigned i = 0, seed = run; i < sizeof memory; i++)
                memory[i] = (seed = seed * 1103515245 + 12345) >> 16;
            hash += kernels[k](run * 7 % 101, memory + 32, memory + 32 + gaps[run % 5]);
            for (unsigned i = 0; i < sizeof memory; i++)
                hash = hash * 31 + memory[i];
        }
        printf("%u %lx\n", k, hash);
    }
    return 0;
}
