"""Functions without a body: the standard library's, the user's models, and unknown ones."""

import pytest
from marks import check, check_source


@pytest.mark.parametrize("flags", ["-std=c++11 -O2", "-std=c++20"])
def test_library_throw_is_placed_at_the_users_call(gimlet, write, flags):
    report = check_source(gimlet, write, """
        #include <array>
        #include <typeinfo>
        struct A { virtual ~A() {} }; struct B : A {};
        volatile int n;
        int main() {
            std::array<int, 2> values{}; A a; A *pointer = n ? &a : nullptr;
            try { values.at(n); } catch (std::exception &) {}  // any: // -> any
            values.at(n);                                      // -> terminate-uncaught
            try { dynamic_cast<B &>(*pointer); }               // -> cast
            catch (std::bad_typeid &) {}                       // dead
            catch (std::bad_cast &) {}                         // cast:
            typeid(*pointer).name();                           // -> terminate-uncaught
        }""", *flags.split())
    assert [throw["type"] for throw in report["throws"]] == \
        ["std::out_of_range", "std::out_of_range", "std::bad_cast", "std::bad_typeid"]
    assert report["unknown"] == []


def test_exhausted_memory_is_a_finding_only_on_request(gimlet, write):
    write("a.cpp", """
        #include <new>
        int main() {
            try { new int; } catch (std::bad_alloc &) {} // memory: // -> memory
            new (std::nothrow) int;
            new int;                                     // -> terminate-uncaught
        }""")
    assert gimlet.json("throws", "a.cpp")["findings"] == []
    check(gimlet, "a.cpp", "--out-of-memory", causes=["out-of-memory"])


def test_replaced_operator_new_is_the_users_code(gimlet, write):
    check_source(gimlet, write, """
        void *operator new(unsigned long) { throw 1; } // -> terminate-uncaught
        int main() { new int; }""")


def test_callbacks_and_threads(gimlet, write):
    check_source(gimlet, write, """
        #include <pthread.h>
        #include <stdlib.h>
        int compare(const void *, const void *) { throw 1; } // -> all
        void *work(void *) { throw 2; }                      // -> terminate-thread
        int main(int n, char **words) {
            pthread_t thread;
            try { pthread_create(&thread, 0, work, 0); qsort(words, n, 8, compare); } catch (...) {} // all:
        }""")


def test_destructor_of_a_key_has_no_handler_above_it(gimlet, write):
    check_source(gimlet, write, """
        #include <pthread.h>
        void release(void *) { throw 1; } // -> terminate-thread
        int main() { pthread_key_t key; try { pthread_key_create(&key, release); } catch (...) {} }""")


UNKNOWN = """
    void missing(); void promised() noexcept;
    int main() {
        try { missing(); } catch (int) {}
        try { promised(); } catch (int) {}
        missing();
    }"""


def rules(report):
    return [(finding["line"], finding["rule"]) for finding in report["findings"]]


def test_unknown_function_is_listed_and_keeps_handlers_alive(gimlet, write):
    write("a.cpp", UNKNOWN)
    report = gimlet.json("throws", "a.cpp")
    assert [(gap["function"], gap["line"]) for gap in report["unknown"]] == [("missing", 3), ("promised", 4)]
    assert rules(report) == [(3, "unknown-call"), (4, "dead-catch")]
    assert rules(gimlet.json("throws", "a.cpp", "--unknown=quiet")) == [(4, "dead-catch")]
    strict = gimlet.json("throws", "a.cpp", "--unknown=throws")
    assert [line for line, rule in rules(strict) if rule == "terminate-uncaught"] == [3, 5]


def test_users_model_replaces_the_unknown(gimlet, write):
    write("a.cpp", """
        namespace db { struct Error {}; void open(int); void open(char); void close(); void each(void (*)());
        }
        void visit() { throw 1; }                        // -> terminate-uncaught
        int main() {
            try { db::open(1); } catch (db::Error &) {}  // error: // -> error
            try { db::open('c'); db::close(); } catch (db::Error &) {} // dead
            db::each(visit);
        }""")
    write("db.model", """
        class db::Busy db::Error
        harmless db::*
        function "db::open(int)" throws db::Busy
        function db::each calls 1""")
    assert check(gimlet, "a.cpp", "--models", "db.model")["unknown"] == []


@pytest.mark.parametrize("line, message", [
    ("throws f", "a line starts with"), ("function", "needs a name"), ("function f throws", "needs a value"),
    ("function f calls 0", "takes a position"), ("function operator new", "quote a name"),
    ('function "f', "quote is not closed")])
def test_bad_model(gimlet, write, line, message):
    write("a.cpp", "int main() {}")
    write("bad.model", f"# comment\n{line}\n")
    done = gimlet("throws", "a.cpp", "--models", "bad.model")
    assert (done.returncode, done.stdout) == (2, "")
    assert "bad.model:2: " in done.stderr and message in done.stderr


@pytest.mark.parametrize("flags", ["-std=c++17", "-std=c++20 -O2"])
@pytest.mark.parametrize("body, mark", [("", ""),
                                        ("if (n > 1) throw 1;  // -> any", "// -> terminate-uncaught")])
def test_visit_throws_only_if_a_variant_can_lose_its_value(gimlet, write, flags, body, mark):
    check_source(gimlet, write, f"""
        #include <string>
        #include <variant>
        struct Named {{
            explicit Named(int n) {{ {body}
            }}
            Named(const Named &) {{}}
        }};
        int main(int n, char **) {{
            std::variant<int, Named, std::string> value;
            value = "text";
            try {{ value.emplace<Named>(n); }} catch (...) {{}}  // any:
            std::variant<int, std::string> a = n, b = "b";
            if (n == 9 && (a == b || a < b)) return 0;
            std::visit([](auto &) {{}}, value);  {mark}
            return std::get<int>(value);  // -> terminate-uncaught
        }}""", *flags.split())
