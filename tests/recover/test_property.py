"""Random programs with arbitrary jumps, aliasing and side effects print the same after recovery."""

import os

import pytest

from fortran_generator import OPTIMISING_FLAGS, generate
from loop_generator import generate_loops

# The sanitized run takes other programs, which doubles the sample at no cost.
FIRST_SEED = 1000 if os.environ.get("GIMLET_SANITIZED") == "1" else 0
SEEDS = range(FIRST_SEED, FIRST_SEED + 40)
CHECKS = ["-fcheck=all", "-ftrapv", "-ffpe-trap=invalid,zero,overflow", "-finit-real=snan",
          "-finit-integer=2147483647", "-finit-character=63"]


@pytest.mark.parametrize("seed", SEEDS)
def test_output_is_unchanged(roundtrip, seed):
    recovered = roundtrip(generate(seed), gimlet_flags=["--strict"] if seed % 4 == 3 else [])
    assert "_gfortran" not in recovered.lower()


STAGES = [("-O1", "optimized"), ("-O2", "optimized"), ("-O3 -mavx2", "optimized"), ("-O2", "pre"),
          ("-O3", "ivopts")]


def recovered_after(gimlet, folder, text, flags, after):
    (folder / "original.f").write_text(text)
    done = gimlet("recover", "original.f", "--after", after, "--", "-std=legacy", "-w", *flags, cwd=folder)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("seed", SEEDS[:5])
def test_optimised_output_is_unchanged(gimlet, tmp_path, run_fortran, seed):
    level, after = STAGES[seed % len(STAGES)]
    recovered = recovered_after(gimlet, tmp_path, generate(seed), [*level.split(), *OPTIMISING_FLAGS], after)
    assert run_fortran(recovered) == run_fortran(generate(seed))


@pytest.mark.parametrize("seed, level, after", [
    (FIRST_SEED, "-O2", "optimized"), (FIRST_SEED + 1, "-O3 -mavx2", "optimized"),
    (FIRST_SEED + 2, "-O3 -mavx2", "vect")])
def test_vectorised_output_is_unchanged(gimlet, tmp_path, run_fortran, seed, level, after):
    program, loops = generate_loops(seed, 6)
    recovered = recovered_after(gimlet, tmp_path, loops, level.split(), after)
    status, output = run_fortran(program + loops, flags=CHECKS)
    assert status == 0
    assert run_fortran(program + recovered, flags=["-fcheck=bounds"]) == (0, output)


def test_a_seed_names_one_program():
    assert generate(1) == generate(1) != generate(2)


@pytest.mark.parametrize("seed", SEEDS[:3])
def test_programs_are_well_defined(run_fortran, seed):
    status, output = run_fortran(generate(seed))
    assert status == 0 and output
    assert run_fortran(generate(seed), flags=CHECKS) == (0, output)
