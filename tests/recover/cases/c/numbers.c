/* Conversions, wrapping, and the operations that the optimiser invents. */
#include <complex.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define OPAQUE __attribute__((noipa))

OPAQUE long narrow(signed char c, unsigned char u, short s, unsigned short w)
{
    c += 100;
    u -= 200;
    s = -s * 3;
    w *= w;
    return c + (u >> 1) + (s < w) + (unsigned char)~c + (short)(w << 3) / 7 + (c == (signed char)u);
}

OPAQUE unsigned long mixed(int i, unsigned u, long l)
{
    return (i < u) + (l < u) * 2 + (i / u) + (unsigned long)i * u + (u >> 31) - (i >> 4) + (u + i) % 1000L +
           (i ? l : u) + (1L << (i & 63)) + (i == INT_MIN) + abs(i % 100);
}

OPAQUE uint64_t rotate(uint64_t x, uint8_t b, int n)
{
    return (x << n | x >> (-n & 63)) ^ (uint8_t)(b << 3 | b >> 5) ^ __builtin_popcountl(x) ^ __builtin_ctz(n);
}

OPAQUE int checked(int a, unsigned long b)
{
    int sum;
    unsigned long product = b * b;
    return __builtin_add_overflow(a, INT_MAX, &sum) + 2 * (b && product / b != b) + sum % 8 * 4;
}

OPAQUE double reals(float f, double d, int i)
{
    long double third = 1.0L / 3;
    return f * 0.1f + f * 0.1 + i / 2 + (float)i / 3 + (double)(third * d) + !(d < NAN) + fabs(-d) + (int)d +
           (isinf(d / 0.0) != 0) + floor(d) + sqrt(d) + sin(d) * cos(d) + (d > f ? d : f) + lround(d);
}

OPAQUE int table(unsigned n)
{
    switch (n) {
    case 0: return 11;
    case 1: return -4;
    case 2: return 19;
    case 3: return 7;
    case 5: return 100;
    default: return 0;
    }
}

OPAQUE int vectors(short *restrict out, const unsigned char *in, float *f, int n)
{
    int most = 0;
    for (int i = 0; i < n; i++)
        out[i] = in[i] > 9 ? in[i] * 3 : -in[i];
    for (int i = 0; i < n; i++)
        f[i] = out[i] * 0.5f;
    for (int i = n - 1; i >= 0; i--)
        most = out[i] > most ? out[i] : most;
    return most;
}

__attribute__((noinline)) int order(double a, double b)
{
    if (a == b)
        return 0;
    if (a < b)
        return -1;
    return a > b ? 1 : 2;
}

__attribute__((noinline)) int rank(double a, double b)
{
    if (a == b)
        return 7;
    return a < b ? -3 : 5;
}

int main(void)
{
    static const double samples[] = {-1, 0, 1, NAN};
    for (int i = 0; i < 4; i++)
        printf("%d %d\n", order(samples[i], samples[1]), rank(samples[1], samples[i]));
    printf("%ld %ld\n", narrow(100, 3, -32768, 65535), narrow(-7, 255, 12345, 256));
    printf("%lu %lu\n", mixed(-5, 4000000000U, -1), mixed(INT_MIN, 3, LONG_MAX));
    printf("%lx %d %d\n", rotate(0x8123456789abcdefUL, 0x9d, 12), checked(5, 1UL << 40), checked(-5, 3));
    printf("%.12g %g %g %d %d\n", reals(1.7f, 2.6, 16777217), NAN, -INFINITY, table(2), table(4));
    unsigned __int128 huge = ((unsigned __int128)0xfedcba9876543210 << 64) / (table(3) + 2);
    double complex z = (table(0) + 2.0 * I) * (3 - 0.5 * I) / (table(1) + I);
    printf("%lx %lx %.9g %.9g\n", (unsigned long)(huge >> 64), (unsigned long)huge, creal(z), cimag(conj(z)));
    unsigned char in[77];
    short out[77];
    float f[77];
    for (int i = 0; i < 77; i++)
        in[i] = (unsigned char)(i * i);
    int most = vectors(out, in, f, 77);
    printf("%d %d %g\n", most, out[3], f[76]);
    return 0;
}
