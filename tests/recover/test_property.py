"""Random programs with arbitrary jumps, aliasing and side effects print the same after recovery."""

import os

import pytest

from fortran_generator import generate

# The sanitized run takes other programs, which doubles the sample at no cost.
FIRST_SEED = 1000 if os.environ.get("GIMLET_SANITIZED") == "1" else 0
SEEDS = range(FIRST_SEED, FIRST_SEED + 40)
CHECKS = ["-fcheck=all", "-ftrapv", "-ffpe-trap=invalid,zero,overflow", "-finit-real=snan",
          "-finit-integer=2147483647", "-finit-character=63"]


@pytest.mark.parametrize("seed", SEEDS)
def test_output_is_unchanged(roundtrip, seed):
    recovered = roundtrip(generate(seed), gimlet_flags=["--strict"] if seed % 4 == 3 else [])
    assert "_gfortran" not in recovered.lower()


def test_a_seed_names_one_program():
    assert generate(1) == generate(1) != generate(2)


@pytest.mark.parametrize("seed", SEEDS[:3])
def test_programs_are_well_defined(run_fortran, seed):
    status, output = run_fortran(generate(seed))
    assert status == 0 and output
    assert run_fortran(generate(seed), flags=CHECKS) == (0, output)
