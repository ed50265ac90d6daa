"""`gimlet net --format pnml-coloured`: the net reaches what `gimlet throws` reports."""

import subprocess

import pytest
from coloured_oracle import ABORT, Net, exported
from program_oracle import predicted_pairs, write_program

PROGRAMS = {
    "recursion": """
        void down(int n) {
            if (!n) throw 1;
            try { down(n - 1); }
            catch (int) { throw 'c'; }
            catch (char) { throw 2.0; }
        }
        int main(int n, char **) { down(n); }
    """,
    "dispatch": """
        struct Base { virtual void run() {} };
        struct A : Base { void run() override { throw 1; } };
        struct B : Base { void run() override { throw 'c'; } };
        struct C : Base { void run() override { throw; } };
        void use(Base *base) {
            try { base->run(); }
            catch (int) { base->run(); }
            base->run();
        }
        int main(int n, char **) { Base base; A a; B b; C c; Base *all[] = {&base, &a, &b, &c}; use(all[n]); }
    """,
    "library": """
        namespace std { [[noreturn]] void __throw_out_of_range(const char *); }
        extern "C" int pthread_create(unsigned long *, const void *, void *(*)(void *), void *) noexcept;
        void *work(void *) { throw 1; }
        struct Guard { int n; ~Guard() noexcept(false) { if (n) throw 2; } };
        int main(int n, char **) {
            unsigned long thread;
            pthread_create(&thread, nullptr, work, nullptr);
            try { Guard guard{n}; if (n > 3) std::__throw_out_of_range(""); }
            catch (...) {}
        }
    """,
    "stored": """
        #include <exception>
        int main(int n, char **) {
            std::exception_ptr kept;
            try { if (n > 1) throw 1;
                  throw 'c'; }
            catch (...) { kept = std::current_exception(); }
            try { std::rethrow_exception(kept); }
            catch (int) {}
        }
    """,
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_outcomes_are_those_of_throws(gimlet, write, name):
    source = write("a.cpp", PROGRAMS[name])
    expected = predicted_pairs(gimlet.json("throws", source))
    assert len(expected) >= 3
    for options in [], ["--reduce"]:
        text = exported(gimlet, source, *options)
        assert Net(text).outcomes() == expected
        assert ("dispatcher.dispatch" in text) == (name == "dispatch")


@pytest.mark.parametrize("seed", (1, 2))
def test_generated_programs(gimlet, tmp_path, seed):
    inputs = [*write_program(seed, tmp_path), "--", "-w"]
    assert Net(exported(gimlet, *inputs)).outcomes() == predicted_pairs(gimlet.json("throws", *inputs))


@pytest.mark.parametrize("options", [[], ["--reduce"]])
def test_the_document_is_sound_and_names_stay_text(gimlet, write, options):
    source = write("a&<\"b.cpp", """
        template <class T> struct Box { bool operator<(const Box &) const { throw *this; } };
        int main() { return Box<int>() < Box<int>(); }
    """)
    text = exported(gimlet, source, *options)
    subprocess.run(["xmllint", "--noout", "-"], input=text, text=True, check=True)
    net = Net(text)
    assert net.root[0].get("type") == "http://www.pnml.org/version-2009/grammar/highlevelnet"
    ids = [element.get("id") for element in net.root.iter() if "id" in element.attrib]
    assert len(ids) == len(set(ids))
    assert set(ids) >= {value for element in net.root.iter() for key, value in element.items()
                        if key in ("source", "target", "declaration", "refvariable")}
    for tag in "declaration", "type", "hlinitialMarking", "hlinscription", "condition":
        assert all({part.tag for part in label} == {"text", "structure"} for label in net.root.iter(tag))
    assert any("operator<" in name.findtext("text") for name in net.root.iter("name"))
    assert net.outcomes() == {("a&<\"b.cpp:1", ABORT)}
