"""How an exception travels: rethrows, constructors, destructors and exception specifications."""

import pytest
from marks import check_source

GUARDED = """
    struct Device {{
        void poll() {{ {} }}
    }};
    void first(Device &device) {{ try {{ device.poll(); }} catch (...) {{}} }}  // first:
    void second(Device &device) {{ try {{ device.poll(); }} catch (...) {{}} }} // second:
    int main() {{ Device device; first(device); second(device); }}"""
FLAGS = ["-std=c++11", "-std=c++17 -O2", "-std=c++20"]


def test_guarded_method_is_seven_nets_and_no_abort(gimlet, write):
    check_source(gimlet, write, GUARDED.format("throw 1;").replace("1; }", "1; } // -> first second"))
    assert len(gimlet.json("net", "a.cpp")["nets"]) == 7
    assert gimlet("throws", "a.cpp").returncode == 0


def test_bare_throw_in_the_guarded_method_aborts(gimlet, write):
    check_source(gimlet, write, GUARDED.format("throw;").replace("w; }", "w; } // -> terminate-rethrow"))
    assert gimlet("throws", "a.cpp").returncode == 1


@pytest.mark.parametrize("flags", FLAGS)
def test_rethrow(gimlet, write, flags):
    check_source(gimlet, write, """
        volatile int n;
        void classify() {
            try { throw; }
            catch (int) {}                             // number:
        }
        void again() { throw; }                        // -> terminate-rethrow
        struct Peek { ~Peek() { try { throw; } catch (short) {} } }; // peek:
        int main() {
            try {
                if (n) throw 1;                        // -> all number
                if (n) throw 'c';                      // -> all terminate-uncaught
            } catch (...) { classify(); }              // all:
            try {
                try { if (n) throw 1.0; }              // -> first real
                catch (double) {                       // first:
                    try { throw 1L; }                  // -> nested
                    catch (long) {}                    // nested:
                    again();
                }
            } catch (double) {}                        // real:
            catch (long) {}                            // dead
            try { throw short(); }                     // -> small peek
            catch (short) { Peek peek; }               // small:
            again();
        }""", *flags.split())


@pytest.mark.parametrize("flags", FLAGS)
def test_constructors_and_function_try_blocks(gimlet, write, flags):
    check_source(gimlet, write, """
        volatile int n;
        struct Part { Part() { if (n) throw 1; } };    // -> whole outer
        struct Whole { Part part; Whole() try : part() {} catch (int) {} }; // whole:
        struct Last {
            ~Last() noexcept(false) try { if (n) throw 'c'; } // -> last terminate-uncaught
            catch (char) {}                            // last:
        };
        struct Quiet {
            ~Quiet() try { if (n) throw 'c'; }         // -> quiet
            catch (char) { return; }                   // quiet:
        };
        void plain() try { throw 1L; }                 // -> plain
        catch (long) {}                                // plain:
        struct Error { Error() { if (n) throw 1.0; } };       // -> terminate-uncaught
        struct Copy { Copy() {} Copy(const Copy &) { if (n) throw 1u; } }; // -> terminate-noexcept
        int main() {
            try { delete[] new Whole[2]; } catch (int) {}     // outer:
            plain();
            Quiet();
            Last();
            try { throw Error(); }                     // -> error
            catch (Error &) {}                         // error:
            try { throw Copy(); }                      // -> copy
            catch (Copy) {}                            // copy:
        }""", *flags.split())


@pytest.mark.parametrize("flags", FLAGS)
def test_destructors_and_noexcept(gimlet, write, flags):
    check_source(gimlet, write, """
        volatile int n;
        struct Loud { ~Loud() noexcept(false) { if (n) throw 1; } };  // -> all terminate-unwinding
        struct Calm { ~Calm() noexcept(false) { if (n) throw 2; } };  // -> all
        struct Plain { ~Plain() { if (n) throw 3; } };                // -> terminate-noexcept
        struct Safe { ~Safe() { try { throw 4; } catch (int) {} } };  // safe: // -> safe
        void fail() { if (n) throw 5; }                               // -> all
        void deep() { if (n) throw 6; }                               // -> terminate-noexcept
        template <bool B> void wall(void (&)()) noexcept(B) { B ? deep() : fail(); }
        void firm() noexcept { deep(); }
        int main() {
            try {
                { Loud loud; Safe safe; fail(); }
                { Calm calm; }
                { Plain plain; }
                firm();
                wall<true>(fail);
                wall<false>(fail);
            } catch (...) {}                                          // all:
        }""", *flags.split())


def test_no_handler_is_reached_past_a_destructor_that_never_returns(gimlet, write):
    check_source(gimlet, write, """
        volatile int n;
        struct Stuck { ~Stuck() { for (;;) n = 0; } };
        struct Loud { ~Loud() noexcept(false) { throw 1.0; } };
        void own() { Stuck stuck; throw 1; }
        void unhandled() { Stuck stuck; throw 'c'; }      // -> terminate-uncaught
        void again() { Stuck stuck; throw; }
        int main() {
            try {
                if (n) own();
                if (n) { Loud loud; unhandled(); }
                try { if (n) throw 2; }                   // -> callee
                catch (int) { again(); }                  // callee:
                try { if (n) throw 3; }                   // -> inline
                catch (int) { Stuck stuck; throw; }       // inline:
                if (n) throw 4;                           // -> outer
            } catch (int) {}                              // outer:
        }""")


def test_dynamic_exception_specification(gimlet, write):
    check_source(gimlet, write, """
        volatile int n;
        struct A {}; struct B : A {};
        void some() throw(A, long) {
            if (n) throw B();                          // -> all
            if (n) throw 1L;                           // -> all
            if (n) throw 1;                            // -> terminate-noexcept
        }
        void none() throw() { if (n) throw A(); }      // -> terminate-noexcept
        int main() { try { some(); none(); } catch (...) {} } // all:""", "-std=c++14")


def test_recursion_and_jumps(gimlet, write):
    check_source(gimlet, write, """
        volatile int n;
        void odd();
        void even() {
            if (n) throw 1;                            // -> odd terminate-uncaught
            if (n) odd();
        }
        void odd() {
            try { even(); } catch (int) {}             // odd:
            if (n) throw 'c';                          // -> top
        }
        void never() { throw 1L; }                     // -> late
        int main() {
            try { even(); } catch (char) {}            // top:
            for (;;)
                try { never(); throw 2; } catch (long) { if (n) continue; goto out; } // late:
            throw 3;
        out:
            if (n) throw 4;                            // -> terminate-uncaught
        }""")


def test_exception_object_with_a_throwing_destructor(gimlet, write):
    check_source(gimlet, write, """
        struct Error { ~Error() { throw 1; } };        // -> terminate-noexcept
        int main() {
            try { throw Error(); }                     // -> error
            catch (Error &) {}                         // error:
        }""")


def test_coroutine_body_is_guarded_by_its_promise(gimlet, write):
    write("a.cpp", """
        #include <coroutine>
        struct Task { struct promise_type {
            Task get_return_object() { return {}; }
            std::suspend_never initial_suspend() { return {}; }
            std::suspend_never final_suspend() noexcept { return {}; }
            void return_void() {}
            void unhandled_exception() { throw; }
        }; };
        Task run() { co_await std::suspend_never(); throw 1; }
        int main() { run(); }""")
    findings = gimlet.json("throws", "a.cpp", "--", "-std=c++20")["findings"]
    assert [(finding["line"], finding["rule"]) for finding in findings] == [(9, "terminate-uncaught")]
