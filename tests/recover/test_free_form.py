"""--to f90 keeps a program's behaviour, and spells its jumps as constructs."""

import re
from pathlib import Path

import pytest

CASES = sorted((Path(__file__).parent / "cases").glob("*.f"))
JUMPS = f"""\
      PROGRAM JUMPS
      CHARACTER*200 LONG
      LONG = '{"Ab .LT. & !" * 4}{"x" * 13}
     ${"Cd" * 33}
     $end'
      PRINT *, LONG
      DO 30 I = 1, 5
         DO 20 J = 1, 5
            IF (J .GT. I) GO TO 30
            IF (I*J .EQ. 12) GO TO 40
            PRINT *, I, J
   20    CONTINUE
         PRINT *, 'ROW'
   30 CONTINUE
      PRINT *, 'NONE'
   40 DO 80 K = 0, 4
         GO TO (50, 60, 50), K
         PRINT *, 'OTHER'
         GO TO 70
   50    PRINT *, 'ODD'
         GO TO 70
   60    PRINT *, 'TWO'
   70    PRINT *, K
   80 CONTINUE
      END
"""


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_prints_the_same(recover, run_fortran, case):
    text = recover(case, gimlet_flags=["--to", "f90"])
    assert run_fortran(text, name="program.f90") == run_fortran(case.read_text()), text


@pytest.mark.parametrize("compiler", ["gfortran", "flang-22"])
def test_jumps_become_constructs(recover, run_fortran, compiler):
    text = recover(JUMPS, gimlet_flags=["--to", "f90"])
    assert run_fortran(text, compiler, name="program.f90") == run_fortran(JUMPS, compiler), text
    assert "go to" not in text
    for form in (r"cycle loop\d", r"exit skip\d", r"case \(1, 3\)", r"character\(len=200\) :: long", "j > i",
                 "end program jumps"):
        assert re.search(form, text), text
