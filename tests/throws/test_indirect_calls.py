"""Virtual calls, function pointers and lambdas reach what they can, and no more."""

import pytest
from marks import check_source

pytestmark = pytest.mark.parametrize("flags", [["-std=c++11"], ["-std=c++20", "-O2"]], ids=["11", "20-O2"])


def test_only_instantiated_classes(gimlet, write, flags):
    check_source(gimlet, write, """
        volatile int n;
        struct Base { virtual void run() { throw 1; } virtual ~Base() {} };
        struct Used : Base { void run() override { if (n) throw 2; } };     // -> all
        struct Unused : Base { void run() override; };
        void Unused::run() { throw 3; }
        struct Heap : Base { void run() override { if (n) throw 4; } };     // -> all
        struct Member : Base { void run() override { if (n) throw 5; } };   // -> all
        struct Global : Base { void run() override { if (n) throw 6; } };   // -> all
        struct Stranger { virtual void run() { throw 7; } };
        struct Owner { Member members[2]; };
        Global global;
        void never_called() { Unused unused; }
        void run(Base &base) { base.run(); }
        int main() {
            Used used; Owner owner; Stranger stranger;
            try { run(used); run(*new Heap); run(owner.members[1]); run(global); } catch (...) {} // all:
        }""", *flags)


def test_delegating_and_inherited_constructors(gimlet, write, flags):
    check_source(gimlet, write, """
        volatile int n;
        struct Base { Base(int) {} Base() : Base(1) {} virtual void run() { throw 1; } };
        struct Plain : Base { void run() override {} };
        struct Heir : Base { using Base::Base; void run() override { if (n) throw 2; } }; // -> all
        struct Own : Base { Own(int) {} Own() : Own(1) {} void run() { if (n) throw 3; } }; // -> all
        void run(Base &&base) { try { base.run(); } catch (...) {} }        // all:
        int main() { run(Plain()); run(Heir(1)); run(Own()); }""", *flags)


def test_virtual_calls_during_construction(gimlet, write, flags):
    check_source(gimlet, write, """
        volatile int n;
        struct A { A() { start(); } void start() { run(); }
            virtual void run() { if (n) throw 1; } };                       // -> terminate-uncaught
        struct B : A { void run() override {} };
        struct C { ~C(); virtual void run() { if (n) throw 2; } };          // -> terminate-noexcept
        void stop(C *c) { c->run(); }
        C::~C() { stop(this); }
        struct D : C { void run() override {} };
        struct Root { virtual void run() {} };
        void poke(Root *root) { root->run(); }
        struct Middle : virtual Root { Middle() { poke(this); }
            void run() override { if (n) throw 3; } };                      // -> terminate-uncaught
        struct Leaf : Middle { void run() override {} };
        int main() { B b; Leaf leaf; D d; }""", *flags)


def test_thunks_and_covariant_returns(gimlet, write, flags):
    check_source(gimlet, write, """
        volatile int n;
        struct A { virtual void a() { throw 0; } int i; };
        struct B { virtual void b() = 0; virtual B *clone() = 0; virtual ~B() noexcept(false) {} };
        struct Both : A, B {
            void a() override {}
            void b() override { if (n) throw 1; }                           // -> second
            Both *clone() override { if (n) throw 2; return this; }         // -> clone
            ~Both() noexcept(false) { if (n) throw 3; }                     // -> end
        };
        struct V { virtual void v() { throw 0; } int i; };
        struct Left : virtual V { void v() override { if (n) throw 4; } };  // -> shared
        struct Right : virtual V {};
        struct Diamond : Right, Left {};
        int main() {
            Both *both = new Both; A *a = both; B *b = both; Right *right = new Diamond;
            a->a();
            try { b->b(); } catch (int) {}                                  // second:
            try { b->clone(); } catch (int) {}                              // clone:
            try { delete b; } catch (int) {}                                // end:
            try { right->v(); } catch (int) {}                              // shared:
        }""", *flags)


def test_objects_that_no_constructor_call_makes(gimlet, write, flags):
    check_source(gimlet, write, """
        volatile int n;
        struct Base { virtual void run() const { throw 0; } };
        struct A : Base { constexpr A() {} void run() const { if (n) throw 1; } }; // -> terminate-uncaught
        struct B : Base { void run() const { if (n) throw 2; } };           // -> terminate-uncaught
        struct C : Base { void run() const { if (n) throw 3; } };           // -> terminate-uncaught
        struct D : Base { void run() const { if (n) throw 4; } };           // -> terminate-uncaught
        struct E : Base { void run() const { if (n) throw 5; } };           // -> terminate-uncaught
        constexpr A a; static B b;
        const Base *const table[] = {&a, &b};
        struct Holder { E e; constexpr Holder() : e() {} };
        void run(const Base &base) { base.run(); }
        int main() { static C c; Holder holder; run(*table[n]); run(c); run(D{}); run(holder.e); }
        """, *flags)


def test_function_pointers(gimlet, write, flags):
    check_source(gimlet, write, """
        volatile int n;
        void taken(int) { if (n) throw 1; }                                 // -> whole
        void in_table(int) { if (n) throw 2; }                              // -> whole
        void not_taken(int) { if (n) throw 3; }                             // -> direct
        void other_type(long) { if (n) throw 4; }                           // -> other
        void cast(char *) { if (n) throw 5; }                               // -> cast
        void erased(short) { if (n) throw 6; }                              // -> erased
        void referred(float) { if (n) throw 7; }                            // -> referred
        void (*table[])(int) = {in_table};
        int main() {
            void (*whole)(int) = n ? taken : table[0];
            void (*other)(long) = other_type;
            void (*generic)(void *) = (void (*)(void *))cast;
            void *address = (void *)erased;
            void (&reference)(float) = referred;
            try { whole(1); } catch (int) {}                                // whole:
            try { not_taken(1); } catch (int) {}                            // direct:
            try { other(1); } catch (int) {}                                // other:
            try { generic(0); } catch (int) {}                              // cast:
            try { ((void (*)(short))address)(1); } catch (int) {}           // erased:
            try { reference(1); } catch (int) {}                            // referred:
        }""", *flags)


def test_pointers_to_members(gimlet, write, flags):
    check_source(gimlet, write, """
        volatile int n;
        struct Base {
            void plain() { if (n) throw 1; }                                // -> plain
            void not_taken() { throw 2; }
            virtual void first(int) { throw 3; }
            virtual void second(int) { throw 4; }
            virtual void third(long) { throw 5; }
        };
        struct Derived : Base {
            void second(int) override { if (n) throw 6; }                   // -> dynamic
            void third(long) override { if (n) throw 7; }                   // -> table
            void own() { if (n) throw 8; }                                  // -> plain
        };
        struct Stranger { void plain() { throw 9; } };
        void (Base::*table[])(long) = {&Base::third};
        void call(Base &base, void (Base::*method)(int)) { (base.*method)(1); }
        int main() {
            Derived derived; Base &base = derived;
            void (Base::*plain)() = n ? &Base::plain : static_cast<void (Base::*)()>(&Derived::own);
            void (Stranger::*strange)() = &Stranger::plain;
            try { (base.*plain)(); } catch (int) {}                         // plain:
            try { call(base, &Base::second); } catch (int) {}               // dynamic:
            try { (base.*table[0])(1); } catch (int) {}                     // table:
        }""", *flags)


def test_lambdas(gimlet, write, flags):
    check_source(gimlet, write, """
        volatile int n;
        template <class F> void guard(F f) { try { f(); } catch (int) {} }  // guard:
        int main(int count, char **) {
            guard([&] { if (count) throw 1; });                             // -> guard
            auto unused = [] { throw 2; };
            void (*pointer)(int) = [](int) { if (n) throw 3; };             // -> terminate-uncaught
            pointer(1);
            guard([]() noexcept { if (n) throw 4; });                       // -> terminate-noexcept
        }""", *flags)
