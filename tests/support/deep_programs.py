"""Programs whose size a recursive pass would turn into stack depth."""


def call_chain(length: int) -> str:
    calls = "".join(f"void f{i}() {{ f{i - 1}(); }}\n" for i in range(1, length))
    return f"void f0() {{ throw 1; }}\n{calls}int main() {{ f{length - 1}(); }}\n"


def wrapper_chain(length: int) -> str:
    calls = "".join(f"void *f{i}(size_t n) {{ return f{i - 1}(n); }}\n" for i in range(1, length))
    return (f"#include <stdlib.h>\nvoid *f0(size_t n) {{ return malloc(n); }}\n{calls}"
            f"int main(void) {{ long *p = f{length - 1}(sizeof(char)); *p = 1; }}\n")


def throwing_else_ifs(length: int) -> str:
    arms = "".join(f"if (n == {i}) throw {i}; else\n" for i in range(1, length + 1))
    return f"int main(int n, char **) {{\n{arms}return 0; }}\n"


def c_else_ifs(length: int) -> str:
    arms = "".join(f"if (g(n) == {i}) n = g({i}); else\n" for i in range(length))
    return (f"#include <stdlib.h>\nint g(int);\nlong *f(int n) {{\n{arms}return 0;\n"
            "long *p = malloc(n * sizeof(char)); *p = 1; return p; }\n")


def fortran_else_ifs(length: int) -> str:
    arms = "".join(f"      ELSE IF (N*K .EQ. {i}) THEN\n      CALL T({i})\n" for i in range(1, length))
    return f"      SUBROUTINE S(N, K)\n      IF (N .EQ. 0) THEN\n      K = 1\n{arms}      END IF\n      END\n"


def runs(calls: int, arms: int) -> list[tuple[str, str, list[str], str]]:
    """A file's name and text, a command, and what its output must hold."""
    return [
        ("calls.cpp", call_chain(calls), ["throws"], "1 possible abort"),
        ("wrappers.c", wrapper_chain(calls), ["allocs"], f"f{calls - 1}"),
        ("arms.cpp", throwing_else_ifs(arms), ["throws"], f"{arms} possible aborts"),
        ("sizes.c", c_else_ifs(arms), ["allocs"], "[alloc-"),
        ("arms.c", c_else_ifs(arms), ["recover"], f"else if (g(n) == {arms - 1})"),
        ("arms.f", fortran_else_ifs(arms), ["recover"], f"CALL T({arms - 1})"),
    ]
