"""Outputs never replace what a run reads, and are written to whatever their name leads to."""

import json
import os
import stat
import subprocess

import pytest

MAIN = "int main() { throw 1; }\n"
ROUTINE = "C     Sets X.\n      SUBROUTINE A(X)\n      X = 1\n      END\n"
OUTPUTS = ["throws a.cpp -o", "throws a.cpp --write-baseline", "net a.cpp -o",
           "net a.cpp --format promela -o", "net a.cpp --format pnml --properties", "show a.cpp -o",
           "extract a.cpp -o", "allocs b.c -o", "allocs b.c --write-baseline", "recover b.c -o",
           "recover b.c --passes -o"]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(autouse=True)
def program(write):
    write("a.cpp", '#include "macros"\n' + MAIN)
    write("b.c", '#include "macros"\nint f(void) { return ONE; }\n')
    write("macros", "#define ONE 1\n")


@pytest.fixture
def refused(gimlet, tmp_path):
    """Runs a command line that must fail with the message, and change no file."""
    def run(line, message="is both an input", **options):
        before = contents(tmp_path)
        done = gimlet(*line.split(), **options)
        assert done.returncode == 2 and message in done.stderr, done.stderr
        assert contents(tmp_path) == before
    return run


@pytest.fixture
def unprivileged(gimlet):
    """Runs gimlet so that permissions bind it, as they do not bind root."""
    prefix = ["setpriv", "--bounding-set=-dac_override,-chown,-fowner"] if os.getuid() == 0 else []
    return lambda *args: subprocess.run([*prefix, gimlet.binary, *args], cwd=gimlet.folder, text=True,
                                        capture_output=True)


@pytest.mark.parametrize("command", OUTPUTS)
def test_no_option_replaces_a_header_of_macros(refused, command):
    refused(f"{command} macros", "not a baseline" if "baseline" in command else "is both an input")


@pytest.mark.parametrize("command", OUTPUTS)
def test_bad_outputs_are_refused_before_the_compiler_runs(refused, write, compiler, command):
    write("locked", "old").chmod(0o444)
    cc = compiler()
    env = {"CC": str(cc.path), "CXX": str(cc.path)}
    refused(f"{command} locked", "locked: cannot write: the file is read-only", env=env)
    refused(f"{command} gone/out", "gone/out: cannot write: No such file", env=env)
    refused(f"{command} /dev/fd/9", "/dev/fd/9: cannot write: Bad file descriptor", env=env)
    refused(f"{command} {command.split()[1]}", "", env=env)
    assert cc.calls() == []


@pytest.mark.parametrize("name", ["hard", "soft", "chain", "sub/../macros", "alias/macros"])
def test_an_input_is_known_by_any_name(refused, tmp_path, name):
    (tmp_path / "sub").mkdir()
    os.link(tmp_path / "macros", tmp_path / "hard")
    for link, target in ("soft", "macros"), ("chain", "soft"), ("alias", "."):
        (tmp_path / link).symlink_to(target)
    refused(f"throws a.cpp -o {name}")


@pytest.mark.parametrize("name, text, line", [
    ("first", "#define A\n", "throws a.cpp -o first -- -include first"),
    ("sub/first", "#define A\n", "throws a.cpp -o sub/first -- -Isub -imacros first"),
    ("flags", "-O1\n", "throws a.cpp -o flags -- @flags"),
    ("my.model", "harmless f\n", "throws a.cpp --models my.model -o my.model"),
    ("my.model", "harmless f\n", "net a.cpp --models my.model --format pnml --properties my.model"),
    ("pool", "allocator get size 1\n", "allocs b.c --allocators pool -o pool"),
    ("data", "1\n", "recover b.c --verify --stdin data -o data"),
])
def test_the_files_of_options_are_inputs(refused, write, name, text, line):
    write(name, text)
    refused(line)


def test_a_template_is_an_input(refused, write, request):
    write("mine/throw.net", (request.path.parents[2] / "share/templates/throw.net").read_text())
    refused("net --templates mine --template throw --format dot -o mine/throw.net")


def test_a_compiler_script_is_an_input(refused, compiler):
    cc = compiler()
    refused(f"show b.c -o {cc.path}", env={"CC": str(cc.path)})


def test_a_baseline_is_replaced_only_by_a_baseline(gimlet, refused, tmp_path, write):
    for _ in range(2):
        assert gimlet("throws", "a.cpp", "--write-baseline=known").returncode == 0
    assert gimlet("throws", "a.cpp", "--baseline=known", "--write-baseline=known").returncode == 0
    (tmp_path / "link").symlink_to("known")
    refused("throws a.cpp --baseline known -o link", "both the baseline and the output")
    write("check.sh", """grep '"gimlet-baseline"' known\n""")
    refused("throws a.cpp --write-baseline check.sh", "is not a baseline")


@pytest.mark.parametrize("rest", ["-o compile_commands.json", "-o inner", "-o unit", "-o unit --exclude unit",
                                  "-o broken --keep-going", "-o other --keep-going"])
def test_what_a_database_names_is_an_input(refused, write, database, rest):
    files = {"outer": "@inner", "inner": "-O1", "unit": "int x;", "broken": "?", "other": "nop"}
    for name, text in files.items():
        write(name, text)
    database("g++ @outer -c a.cpp", "g++ -xc++ -c unit", "g++ -xc++ -c broken", "as other")
    refused(f"throws -p . {rest}")


@pytest.mark.parametrize("rest", ["bad.cpp --keep-going -o own.h", "bad.cpp --exclude bad.cpp -o link",
                                  "-o bad.cpp"])
def test_code_is_spared_where_no_unit_tells_of_it(refused, write, tmp_path, rest):
    write("bad.cpp", '#include "own.h"\n?')
    (tmp_path / "link").symlink_to(write("own.h", "#define A\n"))
    refused(f"throws a.cpp {rest}", "is source code by its name")


@pytest.mark.parametrize("output", ["parts/a.f", "parts"])
def test_recover_spares_what_a_failed_unit_may_include(gimlet, refused, write, tmp_path, output):
    write("a.f", ROUTINE)
    write("bad.f", "      INCLUDE 'parts/a.f'\n      ?\n")
    write("parts/a.f", "      INTEGER N\n")
    line = f"recover a.f bad.f --keep-going -o {output}"
    refused(line, "may include it")
    (tmp_path / "parts/a.f").unlink()
    for _ in range(2):
        assert "not replaced" not in gimlet(*line.split()).stderr
        assert "SUBROUTINE A" in (tmp_path / "parts/a.f").read_text()


def test_fortran_includes_and_modules_are_inputs(refused, write, tmp_path):
    write("m.f90", "module m\ninteger :: n\nend module\n")
    subprocess.run(["gfortran", "-fsyntax-only", "m.f90"], cwd=tmp_path, check=True)
    write("part.f90", "implicit none\n")
    write("u.f90", "subroutine s\nuse m\ninclude 'part.f90'\nn = 1\nend\n")
    refused("recover u.f90 -o part.f90")
    refused("recover u.f90 -o m.mod", "m.mod: ")


def test_a_cached_unit_protects_its_headers(gimlet, refused, outside):
    assert gimlet("throws", "a.cpp", "--cache", outside).returncode == 1
    refused(f"throws a.cpp --cache {outside} -o macros")


def test_stored_units_protect_themselves_and_their_sources(gimlet, refused, tmp_path):
    assert gimlet("extract", "a.cpp", "b.c", "-o", "all.gim").returncode == 0
    assert gimlet("wrap", "g++", "-c", "a.cpp").returncode == 0
    assert gimlet("wrap", "g++", "a.o", "-o", "app").returncode == 0
    subprocess.run(["ar", "rcT", "thin.a", "a.o"], cwd=tmp_path, check=True)
    for line in ("extract all.gim -o all.gim", "throws all.gim -o macros", "throws app -o app",
                 "recover all.gim --only b.c -o b.c", "throws app -o macros", "show thin.a -o a.o"):
        refused(line)


@pytest.mark.parametrize("command", ["throws a.cpp --write-baseline", "net a.cpp --format pnml --properties"])
def test_two_outputs_need_two_files(refused, tmp_path, write, command):
    (tmp_path / "link").symlink_to("new")
    for rest in "new -o ./new", "link -o new", "/dev/stdout", "- -o /dev/fd/1":
        refused(f"{command} {rest}", "would get both")
    with write("log", "").open("a") as log:
        refused(f"{command} log", "would get both", stdout=log)


@pytest.mark.parametrize("name", ["/dev/fd/{}", "/proc/self/fd/{}", "/proc/thread-self/fd/{}", "link"])
def test_a_descriptor_is_written_where_it_stands(gimlet, tmp_path, name):
    with (tmp_path / "log").open("wb", buffering=0) as log:
        (tmp_path / "link").symlink_to(f"/dev/fd/{log.fileno()}")
        log.write(b"earlier\n")
        gimlet("throws", "a.cpp", "-o", name.format(log.fileno()), pass_fds=[log.fileno()])
        log.write(b"later\n")
    assert (tmp_path / "log").read_text() == f"earlier\n{gimlet('throws', 'a.cpp').stdout}later\n"


def test_a_baseline_is_appended_to_a_log(gimlet, write, tmp_path):
    with write("log", "earlier\n").open("a") as log:
        gimlet("throws", "a.cpp", "--write-baseline=/dev/stdout", "-o", "out", stdout=log)
    assert (tmp_path / "log").read_text().startswith('earlier\n{"gimlet-baseline"')


def test_a_named_pipe_stays_one(gimlet, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with open(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)) as pipe:
        assert gimlet("throws", "a.cpp", "-o", "pipe").returncode == 1
        assert "terminate-uncaught" in pipe.read()
    assert (tmp_path / "pipe").is_fifo()


def test_links_are_followed_to_a_new_file(gimlet, refused, tmp_path):
    (tmp_path / "sub").mkdir()
    for link, target in ("first", "sub/second"), ("sub/second", "new"), ("loop", "loop"):
        (tmp_path / link).symlink_to(target)
    assert gimlet("throws", "a.cpp", "-o", "first").returncode == 1
    assert "terminate-uncaught" in (tmp_path / "sub/new").read_text()
    refused("throws a.cpp -o loop", "loop: cannot write: Too many levels")
    refused("throws a.cpp -o sub", "sub: cannot write: Is a directory")


def test_the_mode_is_kept_whatever_the_umask(gimlet, write):
    report = write("r" * 255, "old")
    report.chmod(0o664)
    assert gimlet("throws", "a.cpp", "-o", report, umask=0o077).returncode == 1
    assert stat.S_IMODE(report.stat().st_mode) == 0o664


def test_a_file_in_a_read_only_folder_is_filled(gimlet, unprivileged, write):
    report = write("sub/report", "old\n" * 1000)
    report.parent.chmod(0o555)
    done, new = (unprivileged("throws", "a.cpp", "-o", name) for name in ("sub/report", "sub/new"))
    report.parent.chmod(0o755)
    assert done.returncode == 1, done.stderr
    assert report.read_text() == gimlet("throws", "a.cpp").stdout
    assert "sub/new: cannot write: Permission denied" in new.stderr


def test_recover_spares_files_beside_an_input(gimlet, refused, write, tmp_path):
    write("t.F", ROUTINE)
    write("u.F", ROUTINE)
    write("u.f", "C     by hand\n")
    refused("recover t.F u.F -o .", "u.f: is beside an input")
    assert gimlet("extract", "u.F", "-o", tmp_path / "out.gim").returncode == 0
    (tmp_path / "out").mkdir()
    (tmp_path / "out/u.f").symlink_to("../u.f")
    refused("recover out.gim -o out", "u.f: is beside an input")
    refused("recover b.c -o .")


@pytest.mark.parametrize("folder", [".", "out"])
@pytest.mark.parametrize("language, suffix", [("f77", "f"), ("f90", "f90")])
def test_recover_replaces_its_own_files(gimlet, write, tmp_path, folder, language, suffix):
    (tmp_path / "out").mkdir()
    for value in "17", "23":
        write("u.F", ROUTINE.replace("1", value))
        assert gimlet("recover", "u.F", "--to", language, "-o", folder).returncode == 0
        assert f"X = {value}" in (tmp_path / folder / f"u.{suffix}").read_text().upper()
    subprocess.run(["gfortran", "-fsyntax-only", f"{folder}/u.{suffix}"], cwd=tmp_path, check=True)


def test_recover_spares_its_own_file_once_edited(gimlet, refused, write, tmp_path):
    write("u.F", ROUTINE)
    assert gimlet("recover", "u.F", "-o", ".").returncode == 0
    write("u.f", "C     a note\n" + (tmp_path / "u.f").read_text())
    refused("recover u.F -o .", "u.f: is beside an input")


@pytest.mark.parametrize("command, name, form", [
    ("throws a.cpp", "r.html", "html"), ("throws a.cpp", "r.SARIF", "sarif"),
    ("throws a.cpp", "r.json", "json"), ("throws a.cpp", "r.svg", "text"),
    ("allocs b.c", "r.sarif.json", "sarif"), ("allocs b.c", "r.htm", "html"),
    ("net a.cpp", "r.dot", "dot"), ("net --template throw", "r.svg", "svg"), ("net a.cpp", "r.pnml", "pnml"),
    ("net a.cpp", "r.pml", "promela"), ("show b.c", "r.json", "json"), ("recover b.c", "r.html", "html"),
])
def test_the_suffix_chooses_the_format(gimlet, tmp_path, command, name, form):
    assert gimlet(*command.split(), "-o", name).returncode < 2
    assert (tmp_path / name).read_text() == gimlet(*command.split(), "--format", form).stdout


def test_the_option_beats_the_suffix(gimlet, tmp_path):
    gimlet("throws", "a.cpp", "--format", "json", "-o", "r.html")
    assert json.loads((tmp_path / "r.html").read_text())["findings"]
