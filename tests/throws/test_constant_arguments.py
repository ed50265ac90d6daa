"""A constant argument switches a throw off, unless the function changes it first."""

from marks import check


def test_constant_arguments(gimlet, write):
    write("a.cpp", """
        int choose() noexcept;
        void change(bool *) noexcept;
        enum Mode { LAX, STRICT };
        static void flag(bool strict) { if (choose() && strict) throw 1; }       // -> a
        static void forward(bool lax) { flag(!lax); }
        static void mode(Mode m) { switch (m) { case STRICT: if (choose()) throw 2; default:; } }  // -> a
        static void status(int *code) { if (choose()) { if (!code) throw 3; *code = 1; } }         // -> a
        static void bound(unsigned n) { if (n > 3) throw 4; }                    // -> a
        static void assigned(bool on) { if (choose()) on = true; if (on) throw 5; }  // -> terminate-uncaught
        static void escaped(bool strict) { change(&strict); if (strict) throw 6; }  // -> terminate-uncaught
        static void wrapped(unsigned n) { if (n - 1 > 3 && choose()) throw 7; }  // -> terminate-uncaught
        static void down(int n) { if (n < 0) throw 8; if (choose()) down(n - 1); }  // -> terminate-uncaught
        int main() {
            try { flag(true); mode(STRICT); status(nullptr); bound(choose()); } catch (int) {}  // a:
            int code;
            bool lax = true;
            flag(false); forward(lax); mode(LAX); status(&code); bound(3);
            assigned(false); escaped(false); wrapped(0); down(40);
        }""")
    check(gimlet, "a.cpp")
