"""A unit lists its inputs, and may hold tables and flags of a later gimlet. docs/format.md has the layout."""

import struct

import pytest
from gim_bytes import contents_at, patched, resealed, xxh3


@pytest.fixture
def unit(gimlet, write, tmp_path):
    write("a.cpp", "int main() { throw 1; }")
    assert gimlet("extract", "a.cpp", "-o", "a.gim").returncode == 0
    return (tmp_path / "a.gim").read_bytes()


def table(number, records):
    return struct.pack("<IIQ", number, 1, len(records)) + records + bytes(-len(records) % 8)


def test_unknown_tables_and_flags_are_skipped(gimlet, unit, tmp_path):
    later = patched(unit, contents_at(unit) + 7, b"\x80") + table(900, b"new") + table(901, bytes(16))
    (tmp_path / "later.gim").write_bytes(resealed(later) + unit)
    assert gimlet.json("show", "later.gim")["units"] == 2 * gimlet.json("show", "a.gim")["units"]
    assert gimlet("extract", "later.gim", "-o", "copy.gim").returncode == 0
    assert (tmp_path / "copy.gim").read_bytes() == (tmp_path / "later.gim").read_bytes()


def test_what_cannot_be_skipped_is_refused(gimlet, unit, tmp_path):
    for data, cause in [(patched(unit, contents_at(unit) + 15, b"\x80"), "upgrade gimlet"),
                        (unit + table(901, b"") + table(900, b""), "do not fit"),
                        (unit + table(900, bytes(16))[:-8], "do not fit"),
                        (unit + struct.pack("<IIQ", 900, 1, 2**64 - 1), "do not fit")]:
        (tmp_path / "later.gim").write_bytes(resealed(data))
        done = gimlet("throws", "later.gim")
        assert done.returncode == 2 and "later.gim" in done.stderr and cause in done.stderr


@pytest.mark.parametrize("source, text, options", [
    ("a.cpp", '#include "only.h"\n#include <stddef.h>\n', []),
    ("a.c", '#include "only.h"\n#include <stddef.h>\n', ["--clang"]),
    ("a.c", '#include "only.h"\nint f(void) { return 1; }\n', ["--after", "ssa"]),
    ("a.f", "C\n      INCLUDE 'only.h'\n      END\n", [])])
def test_inputs_have_their_digests(gimlet, write, tmp_path, source, text, options):
    write(source, text)
    write("only.h", "C a comment\n" if source == "a.f" else "#define ONLY_A_MACRO\n")
    assert gimlet("extract", source, *options, "-o", "a.gim").returncode == 0
    inputs = gimlet.json("show", "a.gim")["units"][0]["inputs"]
    own = {entry["file"].removeprefix("./") for entry in inputs if "system" not in entry}
    assert {source, "only.h"} <= own
    for entry in inputs:
        assert int(entry["digest"], 16) == xxh3((tmp_path / entry["file"]).read_bytes())
