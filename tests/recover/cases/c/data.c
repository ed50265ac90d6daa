/* Layouts, initialisers, and accesses that cross types. */
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

struct flags { int low : 3; unsigned middle : 9; int : 0; long wide : 40; _Bool on : 1; unsigned long big : 33; };
struct __attribute__((packed)) wire { char tag; uint32_t length; uint16_t port : 11; double weight; };
#pragma pack(push, 2)
struct half { char c; long l; char d; };
#pragma pack(pop)
struct spaced { char c; _Alignas(32) short s; char rest[3]; };
typedef struct { const int id; union { float real; uint32_t bits; struct { char a, b; }; }; } cell;
typedef struct node { struct node *next; int (*visit)(struct node *, int); size_t count; short items[]; } node;
enum __attribute__((packed)) colour { RED, GREEN = 200 };
typedef int loose_int __attribute__((aligned(1)));

static int grid[3][4] = {{1, 2}, [2] = {[1 ... 3] = 9}};
int *corner = &grid[2][3];
char *inside = (char *)grid + 4;
static const char *const names[] = {"tab\t\"q\"??/", "caf\xc3\xa9\0hidden", [3] = "\377"};
static const wchar_t wide[] = L"w\x20acz";
struct flags flags = {-2, 300, .wide = -5, 1, 1UL << 32};
cell cells[] = {{1, {.real = 1.5f}}, {2, .b = 'x'}};
int *literal = (int[]){4, 5, 6};
_Alignas(64) char aligned[3] = "abc";
static _Thread_local long own = 7;
_Atomic int counter;
static struct ring { struct ring *self; enum colour colour; } ring = {&ring, GREEN};

static int sum(node *n, int start)
{
    static int visits = 10;
    for (size_t i = 0; i < n->count; i++)
        start += n->items[i];
    return n->next ? n->next->visit(n->next, start) : start + visits++;
}

static void dump(const void *object, size_t size)
{
    for (const unsigned char *at = object; size--; at++)
        printf("%02x", *at);
    putchar('\n');
}

uint64_t pun(double *value, char *bytes)
{
    uint64_t bits;
    *value = 2.5;
    memcpy(&bits, value, sizeof bits);
    memcpy(bytes + 1, &bits, sizeof bits);
    return bits + *(loose_int *)(bytes + 5);
}

struct wire swap(struct wire w, struct half h)
{
    w.length = __builtin_bswap32(w.length) + h.l;
    w.port += 2047;
    return w;
}

__attribute__((constructor)) static void start(void) { own *= 3; }

int main(void)
{
    static struct wire w = {'w', 0x01020304, 5, 0.25};
    static struct half h = {1, 2, 3};
    static struct spaced s = {1, 2, "xy"};
    w = swap(w, h);
    printf("%x %d %g %d\n", w.length, w.port, w.weight, (int)((uintptr_t)aligned % 64));
    dump(&h, sizeof h);
    dump(&s, sizeof s);
    flags.low -= 3;
    flags.middle *= 3;
    flags.big += flags.big;
    flags.wide <<= 1;
    flags.on = flags.middle & 4;
    if (flags.low == 3 && flags.middle != 7)
        dump(&flags, sizeof flags);
    node *n = malloc(sizeof *n + 3 * sizeof(short)), last = {.visit = sum};
    *n = (node){&last, sum, 3};
    for (int i = 0; i < 3; i++)
        n->items[i] = (short)(literal[i] * 9000);
    cell local = {3, {.bits = cells[0].bits + 1}};
    double value;
    char bytes[12] = {0};
    printf("%d %a %c %lx\n", n->visit(n, *corner + *inside), local.real, cells[1].b, pun(&value, bytes));
    free(n);
    int expected = 2;
    counter += 2;
    atomic_compare_exchange_strong(&counter, &expected, 40);
    counter *= 2;
    printf("%s %s %d %x %ld %d %d\n", names[0], names[1] + 6, *names[3], wide[1], own, counter, ring.self->colour);
    return 0;
}
