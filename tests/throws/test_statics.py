"""What runs before and after main."""

import pytest
from marks import check, check_source


@pytest.mark.parametrize("flags", ["-std=c++17", "-std=c++20 -O2"])
def test_initialiser_is_placed_at_its_variable(gimlet, write, flags):
    write("a.cpp", """
        volatile int n;
        template <int> int make() { if (n) throw 1; return 0; }
        template <int N> struct Object { Object() { if (n) throw 2; } ~Object() {} };
        int harmless = n;
        int plain = make<1>();
        Object<1> object;
        inline int shared = make<2>();
        template <class T> struct Holder { static int member; };
        template <class T> int Holder<T>::member = make<3>();
        Object<2> array[3];
        const int &reference =
            make<4>();
        int sum = plain
            + make<5>();
        static Object<3> unused;
        int main() { return Holder<int>::member + shared; }""")
    throws = gimlet.json("throws", "a.cpp", "--", *flags.split())["throws"]
    assert {throw["line"]: [(end["line"], end["rule"]) for end in throw["terminates"]] for throw in throws} \
        == {2: [(line, "terminate-static") for line in (5, 7, 9, 11, 13)],
            3: [(line, "terminate-static") for line in (6, 10, 15)]}


def test_local_statics_and_exit_handlers(gimlet, write):
    check_source(gimlet, write, """
        #include <stdlib.h>
        volatile int n;
        int make() { if (n) throw 1; return 0; }                         // -> local
        int once() { static int value = make(); return value; }
        struct Global { ~Global() noexcept(false) { if (n) throw 2; } }; // -> terminate-static
        struct Local { ~Local() noexcept(false) { if (n) throw 3; } };   // -> terminate-static
        Global global;
        void farewell() { if (n) throw 5; }                              // -> terminate-static
        __attribute__((constructor)) void early() { if (n) throw 6; }    // -> terminate-static
        __attribute__((destructor)) void late() { if (n) throw 7; }      // -> terminate-static
        int main() try { once(); static Local local; atexit(farewell); }
        catch (int) {}                                                   // local:
        """)


@pytest.mark.parametrize("ending", ["exit(0);", "for (;;) if (n) exit(0);"])
def test_exit_runs_the_handlers_though_main_never_returns(gimlet, write, ending):
    check_source(gimlet, write, f"""
        #include <stdlib.h>
        volatile int n;
        void farewell() {{ throw 1; }} // -> terminate-static
        int main() {{ atexit(farewell); {ending} }}""")


@pytest.mark.parametrize("linkage", ["", "static", "inline"])
def test_thread_local_initialiser_aborts_or_throws_at_the_use(gimlet, write, linkage):
    check_source(gimlet, write, f"""
        int make() {{ throw 1; }} // -> use terminate-static
        {linkage} thread_local int value = make();
        int main() {{ try {{ return value; }} catch (int) {{}} }} // use:""")


def test_initialiser_in_a_unit_that_nothing_calls(gimlet, write):
    write("a.cpp", "int main() {}")
    write("b.cpp", "static int make() { throw 1; } // -> terminate-static\nstatic int value = make();")
    path = check(gimlet, "a.cpp", "b.cpp")["findings"][0]["path"]
    assert (path[-1]["file"], path[-1]["line"], path[-1]["column"]) == ("b.cpp", 2, 12)
