/* Every statement of C, and effects whose order the compilers would otherwise choose. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum token { NUMBER, WORD = 5, SPACE, OTHER };
static int calls;
static volatile int ticks;
static jmp_buf escape;

static int next(void) { return ++calls; }

static enum token classify(char c)
{
    switch (c) {
    case '0' ... '9': return NUMBER;
    case ' ':
    case '\n': return SPACE;
    default: return c >= 'a' && c <= 'z' ? WORD : OTHER;
    }
}

int score(const char *text)
{
    int total = 0;
    for (int i = 0; text[i]; i++) {
        switch (classify(text[i])) {
        case NUMBER:
            total += text[i] - '0';
        case WORD:
            if (total > 40)
                break;
            total *= 2;
            break;
        case SPACE:
            continue;
        default:
            switch (total & 3) {
            case 0: total += 7; break;
            case 1: return -total;
            }
            total--;
        }
        total++;
    }
    return total;
}

void copy(char *to, const char *from, int count)
{
    int rounds = (count + 3) / 4;
    switch (count % 4) {
    case 0: do { *to++ = *from++;
    case 3:      *to++ = *from++;
    case 2:      *to++ = *from++;
    case 1:      *to++ = *from++;
            } while (--rounds > 0);
    }
}

int interpret(const unsigned char *code)
{
    static const void *const table[] = {&&halt, &&increment, &&twice};
    int value = 0;
    goto *table[*code++];
increment:
    value++;
    goto *table[*code++];
twice:
    value *= 2;
    goto *table[*code++];
halt:
    return value;
}

double mean(int count, ...)
{
    va_list list, again;
    va_start(list, count);
    va_copy(again, list);
    double sum = va_arg(again, int);
    for (int left = count; left--;)
        sum += left & 1 ? va_arg(list, int) : va_arg(list, double);
    va_end(again);
    va_end(list);
    return sum / count;
}

static void say(const char *format, ...)
{
    va_list list;
    va_start(list, format);
    vprintf(format, list);
    va_end(list);
}

double trace(int n, int m, double a[n][m])
{
    double sum = 0;
    for (int round = 0; round < 20000; round++) {
        double b[m][n], spare[n * 100];
        for (int i = 0; i < n; i++)
            for (int j = 0; j < m; j++)
                spare[i] = b[j][i] = a[i][j] + round;
        sum += b[m - 1][round % n] + spare[round % n] + sizeof b;
    }
    return sum;
}

static void descend(int depth)
{
    if (depth == 3)
        longjmp(escape, depth);
    ticks++;
    if (depth < 9)
        descend(depth + 1);
}

int find(int rows, int wanted)
{
    int i = 0, j;
    do {
        for (j = 0; j < rows; j++) {
            if (j == i)
                continue;
            if (i * j == wanted)
                goto found;
        }
    } while (++i < rows);
    return -1;
found:
    return 10 * i + j;
}

int main(void)
{
    char text[16] = "";
    copy(text, "duff's device", 13);
    say("%s %d %d %d\n", text, score("12 ab"), score("9?z!!"), interpret((const unsigned char[]){1, 2, 2, 1, 0}));
    printf("%d %d %d\n", next(), next() * 10 + calls, next());
    int c, sum = 0;
    while ((c = next()) < 9)
        sum += c && next() > 6 ? next() : -c;
    double a[2][3] = {{1, 2, 3}, {4, 5, 6}};
    printf("%d %g %g %d %d\n", sum, mean(2, 3, 4.5), trace(2, 3, a), find(5, 6), find(3, 7));
    volatile int tries = 0;
    if (setjmp(escape) < 3 || tries < 2) {
        tries++;
        descend(0);
    }
    printf("%d %d %zu\n", tries, ticks, strlen(__func__));
    return 0;
}
