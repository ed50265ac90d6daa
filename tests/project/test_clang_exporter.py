"""`gimlet extract --clang`: what the libclang exporter writes, and how it fails."""

import re
import shutil

import pytest


@pytest.fixture
def export(gimlet, write):
    def export_text(text, *flags):
        write("a.c", text)
        done = gimlet("extract", "--clang", "a.c", "-o", "a.gim", "--", *flags)
        assert done.returncode == 0, done.stderr
        return done
    return export_text


@pytest.fixture
def listing(gimlet, export):
    """The listing, with the ids taken off locals and with temporaries and labels numbered from 1."""
    def show(text, *flags):
        export(text, *flags)
        done = gimlet("show", "a.gim")
        assert done.returncode == 0, done.stderr
        seen = {"_": {}, "L": {}}

        def renumber(match):
            return f"{match[1]}{seen[match[1]].setdefault(match[2], len(seen[match[1]]) + 1)}"
        return re.sub(r"\b([_L])(\d+)\b", renumber, re.sub(r"(?<=[a-z])\.\d+\b", "", done.stdout))
    return show


@pytest.fixture
def code(listing):
    """The statements of one function, joined by semicolons."""
    def show(body):
        text = listing("int f(void), g(int);\ntypedef struct { int a; union { char u; }; long t[4]; } T;\n"
                       f"void test(int n, T *p, int v[]) {{ {body} }}\n")
        lines = [line[8:] for line in text.split("function void test(")[1].splitlines()[1:] if line]
        return "; ".join(line for line in lines[:-1] if not line.startswith(("parameter", "local")))
    return show


@pytest.mark.parametrize("expression, expected", [
    ("sizeof(T)", "sizeof<T>(40)"),
    ("sizeof(T *)", "sizeof<T *>(8)"),
    ("sizeof(T[2])", "sizeof<T[2]>(80)"),
    ("sizeof(unsigned char)", "sizeof<unsigned char>(1)"),
    ("sizeof(int[1])", "sizeof<int[1]>(4)"),
    ("sizeof *p", "sizeof<T>(40)"),
    ("sizeof(*p)", "sizeof<T>(40)"),
    ("sizeof(p)[0]", "sizeof<T>(40)"),
    ("sizeof(*(T *)p)", "sizeof<T>(40)"),
    ("sizeof(v)", "sizeof<int *>(8)"),
    ("sizeof v", "sizeof<int *>(8)"),
    ("sizeof(f())", "sizeof<int>(4)"),
    ('sizeof("abc")', 'sizeof<char[4]>(4, "abc")'),
    ("sizeof(int[n])", "sizeof<int[0:*]>(opaque<variable length>)"),
    ("sizeof(T) * 2UL", "sizeof<T>(40) * 2"),
    ("_Alignof(T)", "8"),
    ("__builtin_offsetof(T, t[1])", "offsetof<T>(16)"),
    ("({ struct s { int a, b; } s; __builtin_offsetof(__typeof__(s), b); })", "offsetof<struct s>(4)"),
    ("__builtin_offsetof(T, u)", "offsetof<T>(4)"),
    ("__builtin_offsetof(T, t[n])", "offsetof<T>(8 + ((unsigned long)n * 8))"),
    ("(unsigned long)&((T *)0)->t", "offsetof<T>(8)"),
])
def test_sizes_stay_symbolic(code, expression, expected):
    assert code(f"unsigned long size = {expression};") == f"size = {expected}"


@pytest.mark.parametrize("body, expected", [
    ("enum { A = sizeof(T), B = A + 1, C = 2 + 1 }; n = B + C;", "n = ((int)sizeof<T>(40) + 1) + 3"),
    ("n = g(f());", "int _1 = f(); int _2 = g(_1); n = _2"),
    ("(void)f(), g(n = 1);", "f(); n = 1; g(n)"),
    ("g(n++);", "int _1 = n; n = n + 1; g(_1)"),
    ("p++; v -= 2;", "p = p p+ (1 * 40); v = v p+ (-2 * 4)"),
    ("n = v[1];", "n = memory<int>(v p+ (1 * 4), 0)"),
    ("p->t[n] = p - p;", "memory<T>(p, 0).t[n] = (p p- p) / 40"),
    ("p->u += 1;", "memory<T>(p, 0).@4.u = (char)((int)memory<T>(p, 0).@4.u + 1)"),
    ("void *q = p; v = q;", "q = (void *)p; v = (int *)q"),
    ("int (*h)(void) = f; (*h)();", "h = &f; h()"),
    ("n = ({ f(); 2; });", "f(); n = 2"),
    ("n = sizeof(T) > 4 ? 1 : f();", "n = 1"),
    ("n = __builtin_choose_expr(0, f(), 2) + _Generic(n, int: 3, long: 4);", "n = 2 + 3"),
    ("if (0) f();", "L1:"),
    ("if (__builtin_expect(!n || p, 0)) f();",
     "if (n != 0) goto L1 else goto L2; L1:; if (p != 0) goto L2 else goto L3; L2:; f(); L3:"),
    ("g(n ? 1 : 2);", "if (n != 0) goto L1 else goto L2; L1:; _1 = 1; goto L3; L2:; _1 = 2; L3:; g(_1)"),
    ("for (/* ; */; n;) f();", "L1:; if (n != 0) goto L2 else goto L3; L2:; f(); L4:; goto L1; L3:"),
    ("for (;; g(';')) f();", "L1:; L2:; f(); L3:; g(59); goto L1; L4:"),
    ("switch (n) { case 1 ... 3: break; default: f(); }",
     "switch (n) default: L1, case 1 ... 3: L2; L2:; goto L3; L1:; f(); L3:"),
    ("p = &(T){.u = 0, {5}};", "_1 = {.@4 = {.u = (char)0}, .t = {[0] = (long)5}}; p = &_1"),
    ("__builtin_unreachable();", "__builtin_unreachable() [noreturn]"),
])
def test_lowering(code, body, expected):
    assert code(body) == expected


def test_a_dead_arm_stays_if_a_jump_reaches_it(code):
    assert "in:; f()" in code("goto in; if (0) { in: f(); }")


def test_what_cannot_be_expressed_is_opaque(code):
    assert "n = opaque<output of asm>; opaque" in code('__asm__("" : "=r"(n));')
    assert "opaque<choice of _Generic>" in code("n = _Generic(n, int: f(), long: g(1));")


@pytest.mark.parametrize("definition, expected", [
    ('struct q x = {1, 2, 3, 4, "a\\n", 5}',
     '{.p = {[0] = {.x = 1, .y = 2}, [1] = {.x = 3, .y = 4}}, .n = "a\\n", .z = 5}'),
    ('struct q x = {.p[1].y = 7, {"b"}, .p[1].x = 6}', '{.p = {[1] = {.y = 7, .x = 6}}, .n = "b"}'),
    ("int x[3][2] = {[0 ... 1] = {1}, [2][1] = 4}", "{[0 ... 1] = {[0] = 1}, [2] = {[1] = 4}}"),
    ("union { int a, b; } x = {.a = 1, .b = 2}", "{.b = 2}"),
    ("struct { int a, :3, b; } x = {1, 2}", "{.a = 1, .b = 2}"),
    ("int x = 1 && 2 ? 3 : 4", "3"),
])
def test_initialisers(listing, definition, expected):
    text = listing(f"struct q {{ struct {{ int x, y; }} p[2]; char n[4]; int z; }};\n{definition};\n")
    assert f" = {expected} [public defined]" in text


def test_attributes_and_places(gimlet, export):
    export("""
        void *get(int, unsigned long) __attribute__((alloc_size(2)));
        void *get(int, unsigned long) __asm__("other");
        #define GET(n) get(0, n)
        void *f(void) { return GET(1); }
        """)
    unit, = gimlet.json("show", "a.gim")["units"]
    assert unit["producer"].startswith("Clang")
    functions = {function["name"]: function for function in unit["functions"]}
    assert functions["get"]["link_name"] == "other"
    signature, = [entry for entry in unit["types"] if entry["id"] == functions["get"]["type"]]
    assert [member.get("flags", []) for member in signature["members"]] == [[], ["size"]]
    call = functions["f"]["statements"][0]
    assert (call["op"], call["line"], call["column"]) == ("call", 4, 24)


def test_a_header_gives_only_what_is_used(export, write, load):
    write("a.h", "static inline int used(void) { return 1; }\nstatic inline int unused(void) { return 2; }\n")
    export('#include <stdlib.h>\n#include "a.h"\nstatic int f(void) { return used() + atoi("1"); }\n', "-O2")
    assert sorted(load("a.gim").functions) == ["f", "used"]


def test_old_c_is_accepted(listing):
    text = listing("old(a, b) char *b; { int *p = a; void (*h)(int) = old; return undeclared(b); }\n")
    assert "function int old(int, char *)" in text
    assert "undeclared(b)" in text


def test_gcc_flags_are_passed_over(gimlet, write, database, tmp_path):
    write("a.c", "int size = SIZE * sizeof(long);\n")
    database("gcc -DSIZE=3 -m32 -fconserve-stack -mindirect-branch=thunk -MD -ftime-trace --param x=1 -c a.c")
    before = set(tmp_path.iterdir())
    assert gimlet("extract", "--clang", "-p", ".", "-o", "a.gim").returncode == 0
    assert "3 * sizeof<long>(4)" in gimlet("show", "a.gim").stdout
    assert set(tmp_path.iterdir()) - before == {tmp_path / "a.gim"}


def test_sizeof_of_a_bare_compound_literal_is_noted(gimlet, export):
    done = export("struct s { int a; };\nunsigned long a = sizeof (struct s){0}, b = sizeof(struct s *);\n")
    assert "parsed without the macro" in done.stderr
    text = gimlet("show", "a.gim").stdout
    assert "a = sizeof<struct s>(4)" in text
    assert "b = sizeof<struct s *>(8)" in text


def test_only_the_first_error_is_shown(gimlet, write, tmp_path):
    write("a.c", "int a = first;\nint b = second;\n")
    done = gimlet("extract", "--clang", "a.c", "-o", "a.gim")
    assert done.returncode == 2
    assert "a.c:1:9: error: use of undeclared identifier 'first'" in done.stderr
    assert "second" not in done.stderr
    assert not (tmp_path / "a.gim").exists()


def test_long_chains(listing):
    text = listing("int f(int n) {\n" + "".join(f"if (n == {i}) n++; else\n" for i in range(11000)) +
                   "switch (n) {" + "".join(f"case {i}:" for i in range(11000)) + ";}\n"
                   "return n" + " + n" * 3000 + "; }\n")
    assert "if (n == 10999)" in text
    assert "case 10999:" in text
    assert text.count("+ n") == 3000


def test_too_long_a_chain_is_an_error(gimlet, write):
    write("a.c", "int f(int n) { return n" + " + 1" * 11000 + "; }\n")
    done = gimlet("extract", "--clang", "a.c", "-o", "a.gim")
    assert done.returncode == 2
    assert "a.c:1:23: error: nested more than 10000 deep" in done.stderr


def test_the_cache_follows_headers(gimlet, write, outside):
    write("a.c", '#include "a b.h"\nint size = SIZE;\n')
    for size in (1, 2):
        write("a b.h", f"#define SIZE {size}\n")
        stamps = []
        for _ in range(2):
            assert gimlet("extract", "--clang", "--cache", outside, "a.c", "-o", "a.gim").returncode == 0
            assert f"size = {size}" in gimlet("show", "a.gim").stdout
            entry, = outside.iterdir()
            stamps.append(entry.stat().st_ino)
        assert stamps[0] == stamps[1]


def test_other_languages_still_go_through_gcc(gimlet, source, load):
    assert gimlet("extract", "--clang", source("a.c"), source("b.cpp"), "-o", "a.gim").returncode == 0
    assert [producer.startswith("Clang") for producer in load("a.gim").each("producer")] == [True, False]


@pytest.mark.parametrize("script, message", [
    (None, "install the Debian package libclang-19-dev"),
    ("exit 127", "install the Debian packages libclang1-19"),
    ('[ "$1" = --version ] || kill -SEGV $$', "a.c: the libclang exporter crashed with signal 11"),
])
def test_an_unusable_exporter_is_explained(gimlet, source, outside, script, message):
    (outside / "share/gimlet").mkdir(parents=True)
    gimlet.binary = shutil.copy(gimlet.binary, outside)
    if script:
        exporter = outside / "lib/gimlet/export-clang"
        exporter.parent.mkdir(parents=True)
        exporter.write_text(f"#!/bin/sh\n{script}\n")
        exporter.chmod(0o755)
    done = gimlet("extract", "--clang", source("a.c"), "-o", "a.gim")
    assert done.returncode == 2
    assert message in done.stderr
