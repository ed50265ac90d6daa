"""What users stored with a release opens whole. cases/README.md says how the files were made."""

import gzip
import json
import shutil
import subprocess
from pathlib import Path

import pytest

RELEASES = sorted(path for path in (Path(__file__).parent / "cases").iterdir() if path.is_dir())


@pytest.fixture(params=RELEASES, ids=lambda path: path.name, autouse=True)
def release(request, tmp_path):
    shutil.copytree(request.param, tmp_path, dirs_exist_ok=True)


def assert_contains(new, old, at="report"):
    """Later releases may add keys."""
    if isinstance(old, dict):
        for key, value in old.items():
            assert_contains(new[key], value, f"{at}.{key}")
    elif isinstance(old, list):
        assert len(new) == len(old), at
        for index, (new_item, old_item) in enumerate(zip(new, old)):
            assert_contains(new_item, old_item, f"{at}[{index}]")
    else:
        assert new == old, at


def found(report):
    return [(finding["rule"], finding["line"]) for finding in report["findings"]]


@pytest.mark.parametrize("name", ["gcc.gim", "clang.gim", "optimised.gim", "wrapped.o"])
def test_every_record_is_read(gimlet, tmp_path, name):
    stored = json.loads(gzip.decompress((tmp_path / f"{name}.json.gz").read_bytes()))
    assert_contains(gimlet.json("show", name), stored)
    assert gimlet("extract", name, "-o", "copy.gim").returncode == 0
    assert_contains(gimlet.json("show", "copy.gim"), stored)


def test_old_and_new_units_share_a_file(gimlet, tmp_path):
    assert gimlet("extract", "gcc.gim", "cells.c", "-o", "both.gim").returncode == 0
    old, new = gimlet.json("show", "both.gim")["units"]
    assert (old["source"], new["source"]) == ("main.cpp", "cells.c")
    assert "cells.c" in [entry["file"] for entry in new["inputs"]]


@pytest.mark.parametrize("name", ["gcc.gim", "wrapped.o", "main.cpp"])
def test_throws_with_the_model(gimlet, name):
    report = gimlet.json("throws", name, "--models", "db.model")
    assert found(report) == [("terminate-noexcept", 6)]
    # Any count that would throw there has aborted on the line before.
    assert [guard["line"] for guard in report["guards"]] == [14]
    assert [thrown["type"] for thrown in report["catches"][0]["throws"]] == ["db::Busy"]


def test_template(gimlet):
    report = gimlet.json("throws", "gcc.gim", "--templates", "templates", "--models", "db.model")
    assert ("terminate-throw", 6) in found(report)


def test_allocs_with_the_allocator(gimlet):
    report = gimlet.json("allocs", "clang.gim", "--allocators", "pool.allocators")
    assert found(report) == [("alloc-pointer-size", 4)]
    assert [(site["line"], site["type"]) for site in report["sites"]][1:] == [(5, "struct cell")]


@pytest.mark.parametrize("arguments, count", [
    (["throws", "main.cpp", "--models", "db.model"], 1), (["throws", "gcc.gim", "--models", "db.model"], 1),
    (["allocs", "cells.c"], 1), (["allocs", "clang.gim"], 1)])
def test_baseline(gimlet, arguments, count):
    report = gimlet.json(*arguments, "--baseline", f"{arguments[0]}.baseline", "--source-root", ".")
    assert (found(report), len(report["suppressed"])) == ([], count)


def test_optimised_code_is_recovered(gimlet, tmp_path):
    assert gimlet("recover", "optimised.gim", "-o", "recovered.f").returncode == 0
    printed = []
    for source in "total.f", "recovered.f":
        subprocess.run(["gfortran", source, "-o", "program"], cwd=tmp_path, check=True)
        printed.append(subprocess.check_output([tmp_path / "program"]))
    assert printed[0] == printed[1] and int(printed[0]) == 162


def test_a_signed_sum_still_wraps_under_fwrapv(gimlet):
    assert found(gimlet.json("throws", "wraps.gim")) == [("terminate-noexcept", 1)]
