"""Errors name their cause: no memory, no room in TMPDIR, or a language that the command does not read."""

import json
import os
import resource
import subprocess

import pytest

MB = 1 << 20
CXX = """
    struct Base {};
    template <int N> struct Error : Base {};
    template <int N> void fail(int n) { if (n == N) throw Error<N>(); if constexpr (N > 0) fail<N - 1>(n); }
    int main(int n, char **) { fail<150>(n); }
    """
C = "void *malloc(unsigned long); long *f(void) { return malloc(4); }\n"
FORTRAN = "      PROGRAM P\n      PRINT *, 1\n      END\n"

limits_memory = pytest.mark.skipif(os.environ.get("GIMLET_SANITIZED") == "1",
                                   reason="AddressSanitizer reserves terabytes")


@pytest.fixture(autouse=True)
def sources(tmp_path):
    for name, text in {"m.cpp": CXX, "a.c": C, "p.f": FORTRAN}.items():
        (tmp_path / name).write_text(text)


def limited(size, kind=resource.RLIMIT_AS):
    def set_limits():
        resource.setrlimit(kind, (size, size))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    return set_limits


def sweep(gimlet, outside, args, growth, kind=resource.RLIMIT_AS):
    """Raises the limit until the run fits. Each run before that must fail cleanly."""
    output = gimlet.folder / "out"
    args = [args[0], "-o", output.name, *args[1:]]
    status = gimlet(*args).returncode
    expected = output.read_bytes()
    output.write_text("old")
    files = sorted(gimlet.folder.iterdir())
    size, failures = MB, 0
    # Below this the loader fails, before any of gimlet runs.
    while subprocess.run([gimlet.binary, "--version"], preexec_fn=limited(size, kind),
                         capture_output=True).returncode not in (0, 2):
        size += MB
    env = {"TMPDIR": str(outside)}
    while (done := gimlet(*args, env=env, preexec_fn=limited(size, kind))).returncode == 2:
        assert "out of memory" in done.stderr or "Cannot allocate memory" in done.stderr, (size, done.stderr)
        assert output.read_text() == "old"
        assert sorted(gimlet.folder.iterdir()) == files and not list(outside.iterdir())
        size, failures = int(size * growth), failures + 1
        assert size < 4096 * MB
    assert failures and (done.returncode, output.read_bytes()) == (status, expected)


@limits_memory
@pytest.mark.parametrize("args", [["throws", "--format=json"], ["throws", "--format=sarif"],
                                  ["net", "--format=json"], ["show", "--format=json"]], ids=" ".join)
def test_gimlet_runs_out_of_memory(gimlet, outside, args):
    gimlet("extract", "m.cpp", "-o", "m.gim")
    sweep(gimlet, outside, [*args, "m.gim"], 1.02)


@limits_memory
def test_memory_runs_out_in_a_binary_and_under_a_limit_on_data(gimlet, outside):
    assert gimlet("wrap", "g++", "-c", "m.cpp").returncode == 0
    sweep(gimlet, outside, ["throws", "m.o"], 1.02)
    sweep(gimlet, outside, ["throws", "m.o"], 1.05, resource.RLIMIT_DATA)


@limits_memory
@pytest.mark.parametrize("args", [["extract", "m.cpp"], ["recover", "p.f"], ["allocs", "a.c"]], ids=" ".join)
def test_an_exporter_runs_out_of_memory(gimlet, outside, args):
    sweep(gimlet, outside, args, 1.1)


def test_a_source_may_speak_of_memory(gimlet, write):
    write("bad.c", '#error virtual memory exhausted: No space left on device\n')
    assert "does not compile" in gimlet("show", "bad.c").stderr


def test_a_compiler_runs_out_of_processes(load, compiler):
    cc = compiler("echo 'gcc: fatal error: vfork: Resource temporarily unavailable'; exit 1")
    assert "out of processes" in load("a.c", env={"CC": str(cc.path)}, status=2).stderr


@pytest.fixture
def on_disk(gimlet, outside):
    """Runs gimlet with a TMPDIR that is mounted with these options. What it leaves there is listed last."""
    def run(options, *args):
        script = 'mount -t tmpfs -o "$0" none "$TMPDIR" || exit 99; "$@"; s=$?; ls -A "$TMPDIR"; exit $s'
        done = subprocess.run(["unshare", "-rm", "sh", "-c", script, options, gimlet.binary, *args],
                              cwd=gimlet.folder, env={**os.environ, "TMPDIR": str(outside)}, text=True,
                              capture_output=True)
        if done.returncode == 99 or done.stderr.startswith("unshare:"):
            pytest.skip("cannot mount a file system")
        return done
    return run


@pytest.mark.parametrize("options", ["size=4k", "size=24k", *(f"nr_inodes={n}" for n in (1, 2, 3)), "ro"])
@pytest.mark.parametrize("args", [["throws", "m.cpp"], ["allocs", "big.c"]], ids=" ".join)
def test_an_unusable_temporary_folder(on_disk, write, outside, options, args):
    write("big.c", "".join(f"int f{i}(int n) {{ return n + {i}; }}\n" for i in range(300)))
    done = on_disk(options, *args)
    assert (done.returncode, done.stdout) == (2, "")
    assert str(outside) in done.stderr and "set TMPDIR" in done.stderr


def test_a_full_folder_is_no_verdict_on_recovered_code(on_disk):
    statuses = set()
    for size in (*range(8, 80, 4), 1024):
        done = on_disk(f"size={size}k", "recover", "p.f", "--verify", "-o", "/dev/null")
        statuses.add(done.returncode)
        causes = ["both programs ran"] if done.returncode == 0 else ["is full", "No space left"]
        assert any(cause in done.stderr for cause in causes) and not done.stdout, (size, done.stderr)
    assert statuses == {0, 2}


@pytest.mark.parametrize("command, source, compiler, cause", [
    ("throws", "p.f", "gfortran", "is Fortran"), ("net", "p.f", "gfortran", "is Fortran"),
    ("recover", "m.cpp", "g++", "is C++")])
def test_no_input_is_in_a_language_of_the_command(gimlet, command, source, compiler, cause):
    gimlet("extract", source, "-o", "x.gim")
    gimlet("wrap", compiler, "-c", source, "-o", "x.o")
    for name in (source, "x.gim", "x.o"):
        done = gimlet(command, name)
        assert (done.returncode, done.stdout) == (2, "") and f"{source}: {cause}" in done.stderr


def test_other_languages_are_passed_over_with_a_note(gimlet, write):
    write("broken.cpp", "int (\n")
    gimlet("extract", "--clang", "m.cpp", "a.c", "p.f", "-o", "all.gim")
    alone = gimlet("allocs", "a.c").stdout
    for inputs in (["all.gim"], ["broken.cpp", "a.c", "p.f"]):
        done = gimlet("allocs", *inputs)
        assert (done.returncode, done.stdout) == (1, alone) and "note: passed over 2 units" in done.stderr
    gimlet("wrap", "g++", "-c", "m.cpp")
    done = gimlet("recover", "m.o", "p.f")
    assert done.returncode == 0 and "PROGRAM P" in done.stdout and "does not read: m.cpp" in done.stderr
    assert gimlet("allocs", "m.cpp", "p.f").returncode == 2


def test_throws_follows_calls_through_fortran_and_c(gimlet, write):
    write("main.cpp", """
        extern "C" void solve_();
        extern "C" void fail() { throw 1; }
        int main() { solve_(); }
        """)
    write("solve.f", "C\n      SUBROUTINE SOLVE\n      CALL RELAY\n      END\n")
    write("relay.c", "void fail(void); void relay_(void) { fail(); }\n")
    done = gimlet("throws", "main.cpp", "solve.f", "relay.c", "--format=json")
    assert [finding["rule"] for finding in json.loads(done.stdout)["findings"]] == ["terminate-uncaught"]
    assert "passed over" not in done.stderr
