"""A damaged .gim file is refused with its name, and never crashes a reader. docs/format.md has the layout."""

import random
import struct

import pytest
from gim_bytes import COUNTS_AT, TABLES_AT, VERSION_AT, patched, resealed

MUTANTS_PER_SEED = 25

SOURCE = """
    struct Error { virtual ~Error() {} int codes[2]; };
    struct Worse : Error {};
    struct Guard { ~Guard(); };
    void fail(int key) { Guard guard; if (key) throw Worse(); throw "text"; }
    void (*hook)(int) = fail;
    int main(int count, char **) {
        try {
            switch (count) { case 1: hook(2); case 2: delete new Worse; }
        } catch (Error &) { throw; } catch (...) {}
    }
"""


@pytest.fixture
def unit(gimlet, write, tmp_path):
    write("a.cpp", SOURCE)
    assert gimlet("extract", "a.cpp", "-o", "a.gim").returncode == 0
    return (tmp_path / "a.gim").read_bytes()


def mutated(data, chance):
    """Changes one word of the records, mostly to a nearby id, which the verifier often has to accept."""
    [string_bytes] = struct.unpack_from("<I", data, COUNTS_AT)
    at = chance.randrange((TABLES_AT + string_bytes) // 4, len(data) // 4) * 4
    [old] = struct.unpack_from("<I", data, at)
    new = chance.choice([0, old + 1, old - 1, chance.randrange(64), old ^ 1 << chance.randrange(32)])
    return resealed(patched(data, at, struct.pack("<I", new % 2**32)))


def test_damage_is_named(gimlet, unit, tmp_path):
    middle = len(unit) // 2
    cases = [
        (b"", "empty"),
        (b"int main() {}\n", "not a .gim file"),
        (unit[:20], "cut short"),
        (unit[:-1], "cut short"),
        (unit + unit[:middle], "cut short"),
        (unit + b"\n", "stray bytes"),
        (patched(unit, middle, bytes([unit[middle] ^ 4])), "checksum"),
        (patched(unit, VERSION_AT, struct.pack("<I", 999)), "version 999"),
        (resealed(patched(unit, COUNTS_AT, b"\xff" * 4)), "tables do not fit"),
        (resealed(patched(unit, TABLES_AT, b"x")), "does not start with an empty entry"),
    ]
    for data, cause in cases:
        (tmp_path / "bad.gim").write_bytes(data)
        done = gimlet("show", "bad.gim")
        assert (done.returncode, done.stdout) == (2, ""), cause
        assert "bad.gim" in done.stderr and cause in done.stderr and "gimlet extract" in done.stderr


@pytest.mark.parametrize("seed", range(4))
def test_mutants_are_refused_or_read(gimlet, unit, tmp_path, seed):
    """The fixture fails the test on a signal or a sanitizer's report."""
    chance = random.Random(seed)
    statuses = set()
    for _ in range(MUTANTS_PER_SEED):
        (tmp_path / "mutant.gim").write_bytes(mutated(unit, chance))
        done = gimlet("show", "mutant.gim")
        statuses.add(done.returncode)
        if done.returncode == 0:
            assert gimlet.json("show", "mutant.gim")["units"]
            assert gimlet("throws", "mutant.gim").returncode in (0, 1)
        else:
            assert "mutant.gim: damaged" in done.stderr
    assert statuses == {0, 2}
