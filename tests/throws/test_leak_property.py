"""On random programs, gimlet reports every block that leaks only by an exception, and hardly any other."""

import os

from leak_generator import generate
from leak_oracle import (MIN_SHARE_CONFIRMED, Comparison, build_driver, observed_leaks, reported_leaks,
                         share_confirmed, write_program)

# The sanitized run takes other programs, which doubles the sample at no cost.
FIRST_SEED = 1000 if os.environ.get("GIMLET_SANITIZED") == "1" else 0
SEEDS = range(FIRST_SEED, FIRST_SEED + 6)


def test_findings_match_leak_sanitizer(gimlet, tmp_path):
    driver = build_driver(tmp_path)
    results = {}
    for seed in SEEDS:
        source = write_program(seed, tmp_path / str(seed))
        report = gimlet.json("throws", source, "--", "-w")
        results[seed] = Comparison(observed_leaks(source, driver), reported_leaks(report))

    assert any(result.leaked for result in results.values())
    missed = {seed: result.missed for seed, result in results.items() if result.missed}
    assert not missed, f"lines that gimlet missed, by seed; the programs are in {tmp_path}"
    unconfirmed = {seed: result.unconfirmed for seed, result in results.items() if result.unconfirmed}
    assert share_confirmed(list(results.values())) >= MIN_SHARE_CONFIRMED, f"in {tmp_path}: {unconfirmed}"


def test_a_seed_names_one_program():
    assert generate(1) == generate(1) != generate(2)
