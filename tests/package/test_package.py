"""gimlet as installed: from the Debian package, and by `cmake --install`."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from manual import broken_links, pages

ROOT = Path(__file__).resolve().parents[2]
pytestmark = pytest.mark.skipif(os.environ.get("GIMLET_SANITIZED") == "1", reason="is never installed")

THROWS = "int main() { throw 1; }\n"
ALLOCATES = "#include <stddef.h>\nvoid *malloc(size_t);\nlong *f(void) { return malloc(sizeof(long)); }\n"


def output_of(*command, **options):
    return subprocess.check_output(command, text=True, timeout=120, **options)


def commands(gimlet):
    found = re.findall(r"^  ([a-z]+) ", gimlet("--help").stdout, re.MULTILINE)
    assert "throws" in found
    return found


def options(gimlet, command):
    return re.findall(r"^  (?:-\w, )?(--[-\w]+)", gimlet(command, "--help").stdout, re.MULTILINE)


def check_every_command(gimlet, write):
    write("a.cpp", THROWS)
    write("a.c", ALLOCATES)
    write("a.f90", "print *, 42\nend\n")
    runs = [
        (["extract", "a.cpp", "-o", "a.gim"], 0, ""),
        (["show", "a.gim"], 0, "__cxa_throw"),
        (["throws", "a.gim"], 1, "a.cpp:1"),
        (["throws", "a.gim", "--format", "html"], 1, "<script"),
        (["net", "a.gim", "--format", "dot"], 0, "digraph"),
        (["recover", "a.f90"], 0, "42"),
        (["allocs", "a.c", "--sites"], 0, "long"),
        (["wrap", "g++", "a.cpp", "-o", "app"], 0, ""),
        (["throws", "app"], 1, "a.cpp:1"),
    ]
    for arguments, status, expected in runs:
        done = gimlet(*arguments)
        assert done.returncode == status and expected in done.stdout, (arguments, done.stderr)


def check_stands_alone(prefix):
    """With no link out of the prefix, and no path of the checkout in a file, the checkout may go."""
    for path in prefix.rglob("*"):
        assert not path.is_symlink()
        assert path.is_dir() or os.fsencode(ROOT / "share") not in path.read_bytes(), path
        assert path.is_dir() or os.fsencode(ROOT / "build") not in path.read_bytes(), path


def test_debian_package(gimlet, write, tmp_path):
    package = output_of(ROOT / "packaging" / "deb.sh", gimlet.binary.parent, tmp_path,
                        env={**os.environ, "DPKG_DEB_COMPRESSOR_TYPE": "none"}).strip()
    depends, recommends = (output_of("dpkg-deb", "-f", package, field) for field in ("Depends", "Recommends"))
    assert "libglib2.0-0" in depends and "libclang" not in depends
    assert "libclang1-19" in recommends and "graphviz" in recommends
    output_of("dpkg-deb", "-x", package, tmp_path / "root")
    prefix = tmp_path / "root" / "usr"
    for name in ("man/man1/gimlet.1.gz", "bash-completion/completions/gimlet", "doc/gimlet/copyright"):
        assert (prefix / "share" / name).is_file()
    docs = prefix / "share" / "doc" / "gimlet"
    assert [page.name for page in pages(docs)] == [page.name for page in pages(ROOT)]
    assert not broken_links(pages(docs), prefix)
    check_stands_alone(prefix)
    gimlet.binary = prefix / "bin" / "gimlet"
    check_every_command(gimlet, write)


def test_moved_prefix_with_spaces_through_a_link(gimlet, write, tmp_path):
    output_of("cmake", "--install", gimlet.binary.parent, "--prefix", tmp_path / "first")
    prefix = Path(shutil.move(tmp_path / "first", tmp_path / "my tools, v=1 é"))
    gimlet.binary = tmp_path / "link"
    gimlet.binary.symlink_to(prefix / "bin" / "gimlet")
    check_every_command(gimlet, write)


def test_each_gcc_gets_its_own_plugin(gimlet, write):
    write("a.cpp", THROWS)
    for compiler in ("g++-11", "g++"):
        done = gimlet("show", "a.cpp", "--format", "json", env={"CXX": compiler})
        assert f"GCC {output_of(compiler, '-dumpfullversion').strip()}" in done.stdout, done.stderr


def test_man_page_has_every_option(gimlet):
    page = (gimlet.binary.parent / "packaging" / "gimlet.1").read_text().replace("\\-", "-")
    sections = dict(section.split("\n", 1) for section in page.split("\n.SS gimlet ")[1:])
    assert list(sections) == commands(gimlet)
    for command, text in sections.items():
        assert ["--help", *re.findall(r"^\.TP\n\.B (?:-\w, )?(--[-\w]+)", text, re.MULTILINE)] == \
            (options(gimlet, command) or ["--help"])


def complete(gimlet, *words):
    script = """source "$1"; COMP_WORDS=("${@:2}"); COMP_CWORD=$(($# - 2))
                _gimlet "$2" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; printf '%s\\n' "${COMPREPLY[@]}" """
    offered = output_of("bash", "-c", script, "bash", ROOT / "packaging" / "gimlet.bash", gimlet.binary,
                        *words, cwd=gimlet.folder)
    return [line for line in offered.splitlines() if line]


def test_completion_has_every_command_and_option(gimlet):
    assert complete(gimlet, "") == [*commands(gimlet), "--help", "--version"]
    for command in set(commands(gimlet)) - {"wrap"}:
        assert complete(gimlet, command, "--") == options(gimlet, command)


@pytest.mark.parametrize("command", ["throws", "net", "allocs"])
def test_completion_offers_every_analysis_to_dump(gimlet, write, command):
    write("a.c", ALLOCATES)
    known = gimlet(command, "a.c", "--dump", "none").stderr.partition("choose from ")[2].strip().split(", ")
    assert complete(gimlet, command, "--dump", "") == known


@pytest.mark.parametrize("words, offered", [
    (["th"], ["throws"]),
    (["show", "--format", ""], ["text", "json"]),
    (["show", "--format", "="], ["text", "json"]),
    (["recover", "--to", "=", "f"], ["f77", "f90"]),
    (["throws", "--unknown", "="], ["report", "quiet", "throws"]),
    (["throws", "-p", "my"], ["my build"]),
    (["throws", "--cache", "my"], ["my build"]),
    (["throws", "my"], []),
    (["throws", "a.cpp", "--", "--"], []),
])
def test_completion_of_values(gimlet, write, words, offered):
    write("my build/file", "")
    write("my.cpp", "")
    assert complete(gimlet, *words) == offered
