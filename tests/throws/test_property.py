"""On random programs, gimlet predicts all that real runs do, and hardly anything else."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest
import split_oracle
from program_generator import generate
from program_oracle import (ABORT, MIN_SHARE_SEEN, Comparison, build_driver, observed_pairs, predicted_pairs,
                            share_seen, write_program)

# The sanitized run takes other programs, which doubles the sample at no cost.
FIRST_SEED = 1000 if os.environ.get("GIMLET_SANITIZED") == "1" else 0
SEEDS = range(FIRST_SEED, FIRST_SEED + 40)


def test_predictions_match_real_runs(gimlet, tmp_path):
    driver = build_driver(tmp_path)

    def compare(seed):
        units = write_program(seed, tmp_path / str(seed))
        report = gimlet.json("throws", *units, "--", "-w")
        return Comparison(observed_pairs(units, driver), predicted_pairs(report))

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = dict(zip(SEEDS, pool.map(compare, SEEDS)))

    missed = {seed: result.missed for seed, result in results.items() if result.missed}
    assert not missed, f"pairs that gimlet missed, by seed; the programs are in {tmp_path}"
    unseen = {seed: result.unseen for seed, result in results.items() if result.unseen}
    assert share_seen(list(results.values())) >= MIN_SHARE_SEEN, f"never seen, in {tmp_path}: {unseen}"


# These have arrays that look like vtables, a handler within its own range, a rethrown callback.
@pytest.mark.parametrize("seed, compiler", [(256, "clang++-19"), (209, "clang++-19"),
                                            (170, "g++"), (136, "g++")])
def test_programs_split_into_a_stripped_library(gimlet, tmp_path, seed, compiler):
    split = split_oracle.write_split(seed, tmp_path, compiler)
    seen = split_oracle.observed_pairs(split, build_driver(tmp_path))
    assert seen and not split_oracle.compare(seen, gimlet.json("throws", *split.arguments), tmp_path).missed


def test_a_seed_names_one_program():
    assert generate(1) == generate(1) != generate(2)


def test_the_oracle_follows_each_exception(tmp_path, write):
    unit = write("a.cpp", """
        extern "C" int choose(int) noexcept;
        extern "C" void throwing(const char *, int) noexcept, handling(const char *, int) noexcept;
        #define HERE __FILE__, __LINE__
        void again() { if (choose(2)) { throwing(HERE); throw; } }
        struct Guard { ~Guard() noexcept(false) { if (choose(2)) { throwing(HERE); throw 'c'; } } };
        int main() {
            try {
                try { Guard guard; if (choose(2)) { throwing(HERE); throw 1; } }
                catch (int) { handling(HERE); again(); }
            }
            catch (...) { handling(HERE); }
            again();
        }
        """)
    assert observed_pairs([unit], build_driver(tmp_path)) == {
        ("a.cpp:8", "a.cpp:9"), ("a.cpp:8", "a.cpp:11"),  # handled, then rethrown by a callee
        ("a.cpp:5", "a.cpp:11"), ("a.cpp:5", ABORT),  # from a destructor, without and with unwinding
        ("a.cpp:4", ABORT),  # nothing to rethrow
    }
