typedef struct { unsigned bits : 3; enum { RED, BLUE } colour; char name[4]; } item;
item items[2] = {[1] = {1, BLUE, "ab"}};
double walk(int n, const item *p)
{
    void *next = &&done;
    switch (n) {
    case 1 ... 3: goto *next;
    case 7: return p[n].bits * 0.5;
    }
done:
    return items[n].name[1];
}
