"""The lines of model files that give names their roles, and targets with 4-byte pointers."""

import re

import pytest
from conftest import ROOT
from model_tables import WITH_32_BITS


def test_a_32_bit_target_gets_the_same_answers(gimlet, write):
    write("a.cpp", """
        #include <functional>
        #include <list>
        #include <map>
        #include <string>
        void raise() { throw 1; }
        void quiet() {} using Task = void (*)();
        int main(int count, char **words) {
            std::string text = words[0];
            switch (count) {
            case 1: text.erase(count, 1); break;
            case 2: text.insert(count, "x"); break;
            case 3: text.replace(count, 1, "x"); break;
            case 4: return text.compare(count, 1, "x");
            case 5: text.append(text, count, 1); break;
            case 6: return std::string(text, count).size();
            case 7: return text.substr(count).size();
            case 8: text.erase(0, 1); break;
            case 9: { std::function<void()> empty; empty(); break; }
            case 10: { std::function<void()> full = quiet; full(); break; }
            case 11: { std::map<int, Task> all{{1, quiet}, {2, [] { throw 2; }}}; all[count](); break; }
            case 12: { std::list<Task> all{quiet, [] { throw 3; }}; all.back()(); break; }
            case 13: try { int *block = new int; raise(); delete block; } catch (int) {} break;
            }
        }""")

    def answers(*flags):
        report = gimlet.json("throws", "a.cpp", "--", "-std=c++17", *flags)
        assert report["unknown"] == []
        return {(finding["line"], finding["rule"], finding["message"]) for finding in report["findings"]}

    wide = answers()
    assert {line for line, _, _ in wide} >= {*range(10, 17), 18, 20, 21, 22}
    assert not {line for line, _, _ in wide} & {17, 19}
    assert answers(*WITH_32_BITS.split()) == wide


@pytest.mark.parametrize("flags", [[], ["-m32"]])
def test_size_t_in_a_model_is_the_targets(gimlet, write, flags):
    write("a.cpp", """
        using size_t = decltype(sizeof 0);
        struct my_size_t {};
        void take(size_t), take(unsigned long long), take(my_size_t);
        // Only the first is size_t.
        int main() {
            take(size_t(1));
            take(1ULL);
            take(my_size_t());
        }""")
    write("a.model", """
        harmless take
        function take(size_t) throws Sized
        function take(my_size_t) throws Mine""")
    report = gimlet.json("throws", "a.cpp", "--models", "a.model", "--", *flags)
    assert {(throw["line"], throw["type"]) for throw in report["throws"] if throw["terminates"]} == {
        (6, "Sized"), (8, "Mine")}


def test_a_users_role_counts(gimlet, write):
    write("a.cpp", """
        namespace app { void die(int) noexcept; }
        int main() { try { throw 1; } catch (int) { app::die(1); } }""")
    write("a.model", "role aborts app::die(int)\nharmless app::die")

    def rules(*options):
        report = gimlet.json("throws", "a.cpp", "--abort-in-handler", *options)
        return [finding["rule"] for finding in report["findings"]]

    assert rules() == []
    assert rules("--models", "a.model") == ["abort-in-handler"]


def test_one_allocator_line_serves_leaks_and_allocs(gimlet, write):
    write("pool.model", "allocator pool_get size 1\nallocator pool_take size 1 out 2")
    write("a.c", "void *pool_get(int);\nlong long *f(void) { return pool_get(2); }")
    report = gimlet.json("allocs", "a.c", "--allocators", "pool.model")
    assert [finding["rule"] for finding in report["findings"]] == ["alloc-too-small"]

    write("release.model", "role releases pool_put\nharmless pool_*")
    write("a.cpp", """
        extern "C" { void *pool_get(int) noexcept; void pool_put(void *) noexcept; }
        extern "C" void pool_take(int, void **) noexcept;
        void risky(int n) { if (n) throw 1; }
        void lose(int n) { void *p = pool_get(1); risky(n); pool_put(p); }
        void keep(int n) { void *p = pool_get(1); pool_put(p); risky(n); }
        void take(int n) { void *p; pool_take(1, &p); risky(n); pool_put(p); }
        volatile int n;
        int main() { try { lose(n); keep(n); take(n); } catch (int) {} }""")
    report = gimlet.json("throws", "a.cpp", "--models", "pool.model", "--models", "release.model")
    assert [finding["line"] for finding in report["findings"]] == [4, 6]
    assert "the block from 'pool_get'" in report["findings"][0]["message"]


@pytest.mark.parametrize("line, message", [
    ("role aborts", "needs a role and a name"), ("role flies f", "'flies' is no role; choose from aborts"),
    ("failure position a b", "one class"), ("condition E words", "needs a class, the words and a name"),
    ("contract nothing", "needs statements and a name"),
    ("offset invoker -1", "from 0 to 255"), ("allocator f", "needs a `size N`"),
    ("allocator f unsized as", "needs a name"), ("allocator f size", "takes an argument's position")])
def test_bad_line(gimlet, write, line, message):
    write("a.cpp", "int main() {}")
    write("bad.model", f"\n\n{line}\n")
    done = gimlet("throws", "a.cpp", "--models", "bad.model")
    assert (done.returncode, done.stdout) == (2, "")
    assert "bad.model:2: " in done.stderr and message in done.stderr


def test_helpers_that_are_too_deep_are_reported(gimlet, write):
    write("a.cpp", """
        extern "C" void abort() noexcept;
        void a5() { abort(); } void a4() { a5(); } void a3() { a4(); } void a2() { a3(); } void a1() { a2(); }
        struct Base { Base(); virtual void run() {} };
        void c5(Base *) {} void c4(Base *b) { c5(b); } void c3(Base *b) { c4(b); }
        void c2(Base *b) { c3(b); } void c1(Base *b) { c2(b); }
        Base::Base() { c1(this); }
        int main() { Base base; try { throw 1; } catch (int) { a1(); } }""")
    report = gimlet.json("throws", "a.cpp", "--abort-in-handler")
    assert {(spent["budget"], spent["function"]) for spent in report["budgets"]} >= {
        ("aborting-depth", "a5"), ("construction-depth", "Base::Base")}


def test_the_manual_and_the_models_have_every_word():
    words = re.findall(r'X\(\w+, +"([\w-]+)"', (ROOT / "src/library/vocabulary.h").read_text())
    manual = (ROOT / "docs/models.md").read_text()
    assert [word for word in words if f"`{word}`" not in manual] == []
    models = "".join(path.read_text() for path in (ROOT / "share/models").glob("*.model"))
    used = set(re.findall(r"^(?:role|failure|offset) +(\S+)", models, re.M))
    assert set(words) - used == set()
