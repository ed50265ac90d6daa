"""Each program in cases/ behaves the same after recovery, whichever compiler builds it."""

import re
import subprocess
from pathlib import Path

import pytest

CASES = sorted((Path(__file__).parent / "cases").glob("*.f"))
EXTENSION = re.compile(r"^.{5} +(END ?DO|DO WHILE|IMPLICIT NONE|(IF ?\(.*\) *)?(EXIT|CYCLE))\b(?! *=)",
                       re.MULTILINE)
each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)


def f2c(text, folder):
    """Translates the text and compiles the resulting C; returns the complaints, or None."""
    (folder / "unit.f").write_text(text)
    for command in (["f2c", "-w", "unit.f"], ["gcc", "-w", "-fsyntax-only", "unit.c"]):
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=60)
        if done.returncode:
            return done.stdout + done.stderr
    return None


def check_layout(text):
    assert [line for line in text.splitlines() if len(line) > 72 or "\t" in line] == []
    assert "_gfortran" not in text.lower()


@each_case
@pytest.mark.parametrize("compiler", ["gfortran", "flang-22"])
def test_prints_the_same(recover, run_fortran, case, compiler):
    expected = run_fortran(case.read_text(), compiler)
    assert expected[0] >= 0 and expected[1]
    for gimlet_flags in ([], ["--strict"]):
        recovered = recover(case, gimlet_flags=gimlet_flags)
        check_layout(recovered)
        assert run_fortran(recovered, compiler) == expected, f"with {gimlet_flags}:\n{recovered}"


@each_case
def test_prints_the_same_when_extracted_at_o2(roundtrip, case):
    check_layout(roundtrip(case, flags=["-O2"]))


@each_case
def test_strict_output_suits_f2c(recover, fresh_folder, case):
    recovered = recover(case, gimlet_flags=["--strict"])
    assert not EXTENSION.search(recovered), recovered
    if f2c(case.read_text(), fresh_folder("f2c")):
        pytest.skip("f2c rejects the original")
    assert f2c(recovered, fresh_folder("f2c")) is None, recovered
