"""What cannot be recovered is refused by name; whatever else gfortran reads is fine."""

import re

import pytest

GOOD = """\
      SUBROUTINE GOOD(N)
      N = N + 1
      END
"""
SUM = """\
      PROGRAM TOTAL
      INTEGER I, N
      N = 0
      DO 10 I = 1, 4
         N = N +
     &       I*I
   10 CONTINUE
      PRINT *, N
      END
"""
# The body of SUBROUTINE MODERN(N), and the words of which the message must use one.
MODERN = {
    "allocatable": (["CHARACTER(:), ALLOCATABLE :: S", "S = REPEAT('A', N)", "PRINT *, S"],
                    "alloc|deferred|pointer|repeat"),
    "allocate": (["REAL, ALLOCATABLE :: A(:)", "ALLOCATE (A(N), SOURCE=1.0)", "PRINT *, A"],
                 "alloc|descriptor|array expression"),
    "polymorphism": (["CLASS(*), POINTER :: P", "COMMON /C/ M", "TARGET M", "P => M", "SELECT TYPE (P)",
                      "TYPE IS (INTEGER)", "N = P", "END SELECT"],
                     "class|polymorph|derived|pointer|select type"),
    "procedure pointer": (["PROCEDURE(), POINTER :: P", "EXTERNAL ONE, TWO", "P => ONE",
                           "IF (N .GT. 0) P => TWO", "CALL P(N)"], "pointer"),
}


def modern(statements):
    return "".join(f"      {line}\n" for line in ["SUBROUTINE MODERN(N)", *statements, "END"])


@pytest.mark.parametrize("feature", MODERN)
def test_fortran_2003_is_refused(gimlet, tmp_path, feature):
    statements, construct = MODERN[feature]
    (tmp_path / "a.f").write_text(GOOD + modern(statements))
    done = gimlet("recover", "a.f", "-o", "out.f")
    assert done.returncode == 2
    message = next((line for line in done.stderr.lower().splitlines() if "modern" in line), "")
    place = re.search(r"a\.f:(\d+)", message)
    assert place, done.stderr
    first = GOOD.count("\n") + 1
    assert first <= int(place[1]) <= first + len(statements)
    assert re.search(construct, message), message
    assert not (tmp_path / "out.f").exists()


def test_keep_going_writes_the_other_routines(gimlet, tmp_path):
    (tmp_path / "a.f").write_text(modern(MODERN["polymorphism"][0]) + GOOD)
    assert gimlet("recover", "a.f", "--keep-going", "-o", "out.f").returncode == 2
    text = (tmp_path / "out.f").read_text()
    assert "SUBROUTINE GOOD" in text
    assert not re.search(r"(?m)^ +SUBROUTINE MODERN", text)


def test_cxx_is_refused(gimlet, write):
    done = gimlet("recover", write("a.cpp", "int twice(int n) { return 2 * n; }\n"), "--to", "f77")
    assert (done.returncode, done.stdout) == (2, "")
    assert "a.cpp" in done.stderr and re.search(r"C\+\+|Fortran", done.stderr)


def test_a_syntax_error_is_reported(gimlet, tmp_path):
    (tmp_path / "a.f").write_text(GOOD.replace("N + 1", "(N +"))
    done = gimlet("recover", "a.f")
    assert (done.returncode, done.stdout) == (2, "")
    assert "a.f:2" in done.stderr


SPELLINGS = {
    "tabs": {"a.f": re.sub(r"(?m)^ *(\d*) +", "\\1\t", SUM).replace("\t&", "\t1")},
    "crlf": {"a.f": SUM.replace("\n", "\r\n")},
    "lower case": {"a.f": SUM.lower()},
    "sequence numbers": {"a.f": "".join(f"{line:72}SUM{number:05}\n"
                                        for number, line in enumerate(SUM.splitlines(), 1))},
    "include": {"a.f": SUM.replace("INTEGER I, N", "INCLUDE 'names.inc'"),
                "names.inc": "      INTEGER I, N\n"},
    "preprocessor": {"a.F": "#define LAST 4\n" + SUM.replace("1, 4", "1, LAST")},
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_spelling_makes_no_difference(gimlet, tmp_path, run_fortran, recover, spelling):
    files = SPELLINGS[spelling]
    for name, text in files.items():
        (tmp_path / name).write_bytes(text.encode())
    done = gimlet("recover", next(iter(files)))
    assert done.returncode == 0, done.stderr
    status, output = run_fortran(done.stdout)
    assert (status, output.split()) == (0, ["30"])

    def code(text):
        return [line for line in text.splitlines() if line.startswith(" ")]
    assert code(done.stdout) == code(recover(SUM))


def test_lines_notes_where_statements_were(roundtrip):
    source = "C\n" * 700 + SUM
    noted = roundtrip(source, gimlet_flags=["--lines"])
    assert {"703", "704", "708"} <= set(re.findall(r"\d+", noted))
    assert "703" not in roundtrip(source)


def test_a_folder_gets_one_file_for_each_unit(gimlet, tmp_path):
    (tmp_path / "good.f").write_text(GOOD)
    (tmp_path / "total.F").write_text(SUM)
    (tmp_path / "out").mkdir()
    assert gimlet("recover", "good.f", "total.F", "-o", "out").returncode == 0
    texts = {path.name: path.read_text() for path in (tmp_path / "out").iterdir()}
    assert sorted(texts) == ["good.f", "total.f"]
    assert "SUBROUTINE GOOD" in texts["good.f"] and "SUBROUTINE GOOD" not in texts["total.f"]
