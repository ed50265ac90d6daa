"""--after, --passes and --diff, and the choice of language."""

import re

import pytest

SCALE = """\
      SUBROUTINE SCALE(A, B, N, S, T)
      DOUBLE PRECISION A(N), B(N), S, T
      DO 10 I = 1, N
         A(I) = A(I) + S*T*B(I)
   10 CONTINUE
      END
"""
INLINED = "static int twice(int n) { return 2 * n; }\nint four(int n) { return twice(twice(n)); }\n"


@pytest.fixture(autouse=True)
def sources(tmp_path):
    (tmp_path / "scale.f").write_text(SCALE)
    (tmp_path / "four.c").write_text(INLINED)
    (tmp_path / "out").mkdir()


@pytest.mark.parametrize("arguments, message", [
    ("scale.f --after dom -- -O2", "dom2, dom3"),
    ("scale.f --diff ssa optimised -- -O2", "nearest names: optimized"),
    ("scale.f --after vect -- -O1", "'vect' did not run at -O1"),
    ("scale.f --diff ssa", "two different passes"),
    ("scale.f --after all", "existing folder"),
    ("scale.f --passes --after ssa", "only one of"),
    ("scale.f --to c", "scale.f: is Fortran"),
    ("four.c --to f90", "four.c: is C"),
    ("four.c scale.f", "cannot share a file"),
])
def test_bad_input_gets_one_line(gimlet, arguments, message):
    done = gimlet("recover", *arguments.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr and done.stderr.count("\n") == 1


def test_a_pass_with_nothing_to_do_is_no_error(gimlet):
    done = gimlet("recover", "four.c", "--after", "vect", "--", "-O3")
    assert done.returncode == 0 and "four(" in done.stdout, done.stderr


def test_files_are_named_for_their_language(gimlet, tmp_path):
    assert gimlet("recover", "four.c", "scale.f", "-o", "out").returncode == 0
    assert gimlet("recover", "scale.f", "--to", "f90", "-o", "out").returncode == 0
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["four.c", "scale.f", "scale.f90"]


def test_a_gim_file_serves_only_its_stages(gimlet):
    assert gimlet("extract", "scale.f", "--after", "ssa", "-o", "ssa.gim").returncode == 0
    assert gimlet("recover", "ssa.gim", "--after", "ssa").returncode == 0
    for arguments in (["--after", "optimized"], ["--passes"]):
        done = gimlet("recover", "ssa.gim", *arguments)
        assert done.returncode == 2 and "ssa.gim: holds the code after ssa" in done.stderr


def test_one_run_gives_what_a_run_for_each_pass_does(gimlet, tmp_path):
    gimlet("recover", "scale.f", "--after", "all", "--keep-going", "-o", "out", "--", "-O2")
    files = {path.name.split(".")[2]: path for path in (tmp_path / "out").iterdir()}
    for name in ("gimple", "ssa", "lim2", "optimized"):
        assert files[name].read_text() == gimlet("recover", "scale.f", "--after", name, "--", "-O2").stdout


def test_passes_lists_what_changed(gimlet):
    def passes(level):
        lines = gimlet("recover", "scale.f", "--passes", "--", level).stdout.splitlines()
        assert lines[0] == "scale.f:1: scale"
        return {line.split()[0] for line in lines[1:]}
    assert {"lim2", "vect"} <= passes("-O3")
    assert not {"lim2", "vect"} & passes("-O0")


def test_an_inlined_routine_is_gone(gimlet):
    listing = gimlet("recover", "four.c", "--passes", "--", "-O2").stdout
    assert re.search(r"twice\n(  .*\n)*  \S+ \(gone", listing)
    assert re.search(r"four\n(  .*\n)*  einline\n", listing)


def test_a_diff_goes_either_way(gimlet):
    for passes, sign in ((["fre3", "lim2"], r"\+"), (["lim2", "fre3"], "-")):
        done = gimlet("recover", "scale.f", "--diff", *passes, "--", "-O2")
        assert done.returncode == 0 and re.search(rf"(?m)^{sign} +\w+ = (S\*T|T\*S)$", done.stdout)


def test_a_new_temporary_renames_no_other(gimlet, tmp_path):
    later = "      CALL P(N)\n      B(1) = MOD(F(S), 2.0) + ABS(N)\n      A(1:2) = (S + T)*F(T)\n      END\n"
    (tmp_path / "scale.f").write_text(SCALE.replace("      END\n", later))
    done = gimlet("recover", "scale.f", "--diff", "fre3", "lim2", "--", "-O2")
    assert re.search(r"(?m)^\+.* = (S\*T|T\*S)$", done.stdout), done.stderr
    assert not re.search(r"(?m)^[-+].*\bF\(", done.stdout)


@pytest.mark.parametrize("pipeline, arguments", [
    ("Fortran", ["scale.f"]),
    ("optimised Fortran", ["scale.f", "--after", "optimized"]),
    ("C", ["step.c"]),
])
def test_an_unknown_stage_lists_those_that_can_be_dumped(gimlet, write, pipeline, arguments):
    write("step.c", "void step(char *to, char *from) { while ((*to++ = *from++)); }\nint n;\n"
                    "int next(void) { return n++; }\n")
    assert gimlet("extract", *arguments, "-o", "unit.gim").returncode == 0
    refused = gimlet("recover", "unit.gim", "--dump", "nothing")
    assert refused.returncode == 2
    stages = re.search(rf"(?m)^  {pipeline}: (.*)", refused.stderr)[1].split()
    assert stages[0] == "lift" and "fold" in stages
    for stage in stages:
        done = gimlet("recover", "unit.gim", "--dump", stage)
        assert done.returncode == 0 and done.stderr.startswith("routine "), stage
    assert pipeline != "C" or "(postfix" in done.stderr
