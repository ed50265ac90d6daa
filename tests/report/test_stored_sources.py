"""Binaries and .gim files whose sources have changed or moved since the export."""

import json
import re
import shutil
import subprocess

import pytest

MAIN = """
    #include "../include/part.h"
    int main(int n, char **) {
        if (n == 1) throw 1; // gimlet: ignore[terminate-uncaught]
        if (n == LIMIT) throw 2L;
        part(n);
    }
"""
PART = '#include "limit.h"\ninline void part(int n) { if (n > 3) throw 3.0; }\n'
ALLOCS = """
    void *malloc(unsigned long);
    struct big { long a, b, c; };
    struct big *make(void) { struct big *p = malloc(sizeof p); return p; }
"""
EXPORTS = {
    "binary": ("throws", "wrap g++ src/main.cpp -o stored"),
    "gim": ("throws", "extract src/main.cpp -o stored"),
    "allocs": ("allocs", "extract --clang src/make.c -o stored"),
}


@pytest.fixture
def export(gimlet, write, tmp_path):
    """Makes the checkout `old` with the file `stored` in it, and returns the command that reads it."""
    def run(kind="binary"):
        for name, text in {"src/main.cpp": MAIN, "include/part.h": PART,
                           "include/limit.h": "#define LIMIT 2\n",
                           "src/make.c": ALLOCS, ".git/HEAD": ""}.items():
            write(f"old/{name}", text)
        command, words = EXPORTS[kind]
        assert gimlet(*words.split(), cwd=tmp_path / "old").returncode == 0
        return command
    return run


def prepend_line(path):
    path.write_text("// a new first line\n" + path.read_text())


def without_pictures(page):
    return re.sub(r"u003csvg.*?u003c/svg>", "", page)


def kinds(report):
    return [gap["kind"] for gap in report["gaps"]]


@pytest.mark.parametrize("kind", ["binary", "gim"])
def test_comments_do_not_slide(gimlet, export, tmp_path, kind):
    export(kind)
    old = tmp_path / "old"
    (old / "src/main.cpp").touch()
    assert gimlet("throws", "stored", cwd=old).stderr == ""
    prepend_line(old / "src/main.cpp")
    report = gimlet.json("throws", "stored", cwd=old)
    assert report["incomplete"] and kinds(report) == ["changed-source"] and report["suppressed"] == []
    assert [finding["rule"] for finding in report["findings"]] == ["terminate-uncaught"] * 3
    for form in ("text", "html", "sarif"):
        done = gimlet("throws", "stored", "--format", form, cwd=old)
        assert "changed since the export" in done.stderr and "int main(int n" not in done.stdout
        assert ("throw 3.0" in done.stdout) or form == "sarif"
    results = json.loads(done.stdout)["runs"][0]["results"]
    assert sum("primaryLocationLineHash" in result["partialFingerprints"] for result in results) == 1
    done = gimlet("throws", "stored", "--write-baseline", "accepted", cwd=old)
    assert done.returncode == 2 and not (old / "accepted").exists()


def test_header_of_macros_alone_is_noticed(gimlet, export, tmp_path):
    export()
    prepend_line(tmp_path / "old/include/limit.h")
    report = gimlet.json("throws", "old/stored")
    assert [gap["names"] for gap in report["gaps"]] == [[str(tmp_path / "old/include/limit.h")]]
    assert len(report["suppressed"]) == 1
    assert "limit.h" in gimlet("net", "old/stored").stderr


@pytest.mark.parametrize("kind", EXPORTS)
@pytest.mark.parametrize("move", [shutil.move, shutil.copytree])
def test_other_checkout(gimlet, export, tmp_path, kind, move):
    command = export(kind)
    old, new = tmp_path / "old", tmp_path / "deeper/new"
    before = {form: gimlet(command, "stored", "--format", form, cwd=old).stdout
              for form in ("text", "json", "sarif", "html")}
    assert gimlet(command, "stored", "--write-baseline", "accepted", cwd=old).returncode == 0
    new.parent.mkdir()
    move(old, new)
    for form, expected in before.items():
        done = gimlet(command, "stored", "--format", form, cwd=new)
        assert (done.returncode, done.stderr) == (1, "")
        expected = expected.replace(str(old), str(new)).replace('"project":"old"', '"project":"new"')
        assert without_pictures(done.stdout) == without_pictures(expected)
    for folder, options in ((new / "src", []), (tmp_path, ["--source-root", new])):
        done = gimlet(command, new / "stored", "--baseline", new / "accepted", *options, cwd=folder)
        assert (done.returncode, done.stderr) == (0, "")


def test_edited_copy_is_read_from_the_old_checkout(gimlet, export, tmp_path):
    export()
    old, new = tmp_path / "old", tmp_path / "new"
    gimlet("throws", "stored", "--write-baseline", "accepted", cwd=old)
    shutil.copytree(old, new)
    prepend_line(new / "src/main.cpp")
    report = gimlet.json("throws", "stored", "--baseline", "accepted", cwd=new)
    assert report["findings"] == [] and kinds(report) == ["changed-source"]
    shutil.rmtree(old)
    # The finding in the header has its exit in the lost file.
    assert len(gimlet.json("throws", "stored", "--baseline", "accepted", cwd=new)["findings"]) == 3


def test_moved_source_is_no_output(gimlet, export, tmp_path):
    export()
    new = shutil.move(tmp_path / "old", tmp_path / "new")
    assert gimlet("throws", "stored", "-o", "include/part.h", cwd=new).returncode == 2
    assert (new / "include/part.h").read_text() == PART


def test_unrelated_project_is_not_taken_for_the_checkout(gimlet, export, write, tmp_path):
    export()
    for name in ("src/main.cpp", "include/part.h", "include/limit.h"):
        write(f"other/{name}", "int unrelated;\n")
    report = gimlet.json("throws", "../old/stored", cwd=tmp_path / "other")
    assert report["gaps"] == [] and len(report["suppressed"]) == 1
    assert all(finding["file"].startswith(f"{tmp_path}/old/") for finding in report["findings"])


@pytest.mark.parametrize("keeps_old", [True, False])
def test_baseline_made_without_the_checkout_still_matches(gimlet, export, tmp_path, keeps_old):
    export()
    (tmp_path / "empty").mkdir()
    (shutil.copytree if keeps_old else shutil.move)(tmp_path / "old", tmp_path / "new")
    gimlet("throws", "../new/stored", "--write-baseline", "../accepted", cwd=tmp_path / "empty")
    assert {entry["file"] for entry in json.loads((tmp_path / "accepted").read_text())["findings"]} == {
        "main.cpp", "part.h"}
    assert gimlet("throws", "stored", "--baseline", "../accepted", cwd=tmp_path / "new").returncode == 0


def test_source_without_a_digest_is_said_to_be_unchecked(gimlet, write, tmp_path):
    source = write("m.cpp", "int main() { throw 1; }\n")
    subprocess.run(["g++", "-E", "m.cpp", "-o", "m.ii"], cwd=tmp_path, check=True)
    # Newer than the preprocessed text, so the compiler cannot vouch for it.
    while source.stat().st_ctime_ns <= (tmp_path / "m.ii").stat().st_ctime_ns:
        source.touch()
    assert gimlet("wrap", "g++", "m.ii", "-o", "app").returncode == 0
    report = gimlet.json("throws", "app")
    assert kinds(report) == ["unchecked-source"] and not report["incomplete"]
