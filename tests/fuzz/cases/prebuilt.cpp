// Small, and yet with handlers, a hierarchy, a jump table and indirect calls.
struct A {
    virtual void run();
};
struct B : virtual A {
    ~B();
};

void A::run()
{
    throw this;
}

int f(int n, A &a, void (*p)())
try {
    B b;
    switch (n) {
    case 0: throw b;
    case 1: a.run(); return 4;
    case 2: p(); return 7;
    case 3: return f(n + 1, b, p);
    case 4: throw 1;
    }
    return 0;
} catch (A &) {
    throw;
} catch (int) {
    return 1;
}
