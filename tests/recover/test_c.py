"""`gimlet recover` on C: the result must print what the original does, under GCC and Clang."""

import subprocess
from pathlib import Path

import pytest

PROGRAMS = sorted((Path(__file__).parent / "cases" / "c").glob("*.c"))
STAGES = {"source": [],
          "O2": ["--after", "optimized", "--", "-O2"], "O3": ["--after", "optimized", "--", "-O3"]}
STRICT = ["-O1", "-Werror=incompatible-pointer-types", "-Werror=int-conversion",
          "-Werror=implicit-function-declaration"]


def output_of(source, folder, *compiler):
    subprocess.run([*compiler, source, "-lm", "-o", folder / "program"], check=True)
    return subprocess.run([folder / "program"], check=True, capture_output=True, timeout=60).stdout


@pytest.mark.parametrize("stage", STAGES)
@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_prints_the_same(gimlet, tmp_path, program, stage):
    done = gimlet("recover", program, "-o", "recovered.c", *STAGES[stage])
    assert done.returncode == 0, done.stderr
    expected = output_of(program, tmp_path, "gcc", "-w")
    for compiler in ["gcc", "clang-19"]:
        assert output_of(tmp_path / "recovered.c", tmp_path, compiler, *STRICT) == expected


def test_reads_like_the_source(gimlet, write):
    function = """\
int tally(const struct item *p, char *to, const char *from, int n)
{
    int total = 0;
    for (int i = 0; i < n; i++) {
        switch (p[i].kind) {
        case SMALL:
            total += p[i].weight;
            break;
        case LARGE:
            *to++ = *from++;
            break;
        default:
            return -1;
        }
        total = total > n && *from != 'x' ? n : total;
    }
    return total;
}
"""
    source = write("a.c", "enum kind { SMALL, LARGE, ODD }; struct item { enum kind kind; short weight; };\n"
                   + function)
    text = gimlet("recover", source).stdout
    assert "goto" not in text
    for line in ["for (int i = 0; i < n; i++) {", "switch (p[i].kind) {", "case LARGE:", "*to++ = *from++;",
                 "total += p[i].weight;", "*from != 'x'"]:
        assert line in text


def test_assembly_is_refused(gimlet, write, tmp_path):
    write("a.c", 'int fine(void) { return 1; }\nvoid pause(void)\n{\n    __asm__("nop");\n}\n')
    done = gimlet("recover", "a.c", "-o", "b.c")
    assert done.returncode == 2
    assert "a.c:4: cannot recover pause as C: it has inline assembly" in done.stderr
    assert not (tmp_path / "b.c").exists()


def test_long_runs_of_bytes(gimlet, write, tmp_path):
    """GCC 15 packs them into one constant."""
    run = ", ".join(str(i * 37 % 256) for i in range(200))
    program = write("bytes.c", f"""
        int printf(const char *, ...);
        signed char plain[] = {{{run}}};
        struct {{ int size; unsigned char late[300]; }} record = {{1, {{[5] = {run}}}}};
        int main(void)
        {{
            for (int i = 0; i < 200; i++)
                printf("%d %d\\n", plain[i], record.late[i + 50]);
        }}""")
    done = gimlet("recover", program, "-o", "recovered.c")
    assert done.returncode == 0, done.stderr
    assert output_of(tmp_path / "recovered.c", tmp_path, "gcc") == output_of(program, tmp_path, "gcc", "-w")


def test_a_copy_of_a_global_is_numbered_from_two(gimlet, write):
    source = write("a.c", "int calls;\nint next(void);\nvoid show(int, int);\n"
                          "void run(void) { show(next(), next() * 10 + calls); }\n")
    first, second = (gimlet("recover", source).stdout for _ in range(2))
    assert "int calls_2 = calls;" in first and first == second
