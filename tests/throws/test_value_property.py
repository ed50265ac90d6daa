"""On random scenarios whose throws depend on values, gimlet rules out nothing that some input does."""

import os
import signal
import subprocess

from value_generator import Scenario, generate
from value_oracle import ABORT, FLAGS, MIN_SHARE_CLEARED, Unit, build_driver, share_cleared

# The sanitized run takes other scenarios, which doubles the sample at no cost.
FIRST_SEED = 1000 if os.environ.get("GIMLET_SANITIZED") == "1" else 0
SEEDS = range(FIRST_SEED, FIRST_SEED + 150)


def test_no_abort_is_missed_and_most_safe_scenarios_are_cleared(gimlet, write, tmp_path):
    unit = Unit([generate(seed) for seed in SEEDS])
    source = write("unit.cpp", unit.text)
    outcomes = unit.compare(unit.observe(source, build_driver(tmp_path)),
                            gimlet.json("throws", source, "--", *FLAGS))

    assert 0.35 < sum(outcome.safe for outcome in outcomes) / len(outcomes) < 0.65
    for outcome in outcomes:
        assert not outcome.missed_aborts and not outcome.missed_catches, outcome.program()
        # The generator's own promise, without which the safe scenarios would be safe by chance.
        features = outcome.scenario.features
        if "slip: none" in features and "reason: unplanned" not in features:
            assert outcome.safe, outcome.program()
    uncleared = [outcome.describe(line, source) for outcome in outcomes if outcome.safe
                 for line in outcome.impossible_aborts]
    assert share_cleared(outcomes) >= MIN_SHARE_CLEARED, "\n".join(uncleared)


def test_a_seed_names_one_scenario():
    assert generate(1) == generate(1)
    assert generate(1).lines != generate(2).lines


def test_the_oracle_blames_the_throw_that_aborts(write, tmp_path):
    lines = ["struct Guard { ~Guard() {",
             "    try { AT throw 1; }",
             "    catch (int) { CAUGHT } } };",
             "void work(int a, int b) { Guard guard;",
             "    AT if (a == 2 && b == 3) throw Failure();",
             "    AT if (a == 4) throw Failure(); }",
             "void run(int a, int b, int) noexcept { try { work(a, b); }",
             "    catch (...) { CAUGHT throw; } }"]
    unit = Unit([Scenario(seed, lines, frozenset()) for seed in (7, 8)])
    events = unit.observe(write("unit.cpp", unit.text), build_driver(tmp_path))
    for outcome in unit.compare(events, {"findings": [], "throws": []}):
        assert outcome.seen == {(2, 3): "0 0 0", (5, 8): "2 3 0", (5, ABORT): "2 3 0"}
        assert (outcome.missed_aborts, outcome.missed_catches) == ([5], [2, 5])

    subprocess.run(["g++", *FLAGS, write("alone.cpp", outcome.program()), "-o", tmp_path / "alone"],
                   check=True)
    statuses = [subprocess.run([tmp_path / "alone", "2", b, "0"], stderr=subprocess.DEVNULL).returncode
                for b in "23"]
    assert statuses == [0, -signal.SIGABRT]
