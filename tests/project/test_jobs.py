"""Parallel export: order, progress and cleaning up."""

import os
import pty
import signal
import subprocess
import time

import pytest

SLOW_FIRST = 'case "$*" in *" a.c") sleep 0.2;; esac'


def test_output_is_the_same_for_any_number_of_jobs(gimlet, load, source, compiler, tmp_path):
    names = [source(f"{name}.c").name for name in "abcde"]
    env = {"CC": str(compiler(SLOW_FIRST).path)}
    for jobs in 1, 4:
        assert gimlet("extract", *names, "-j", jobs, "-o", f"{jobs}.gim", env=env).returncode == 0
    assert (tmp_path / "1.gim").read_bytes() == (tmp_path / "4.gim").read_bytes()
    assert load("4.gim").functions == list("abcde")


@pytest.mark.parametrize("options, failed, functions", [
    ([], ["a.c"], []),
    (["--keep-going"], ["a.c", "c.c"], ["b"]),
])
def test_errors_are_the_same_for_any_number_of_jobs(load, source, compiler, options, failed, functions):
    source("a.c", "1a")
    source("b.c")
    source("c.c", "1c")
    env = {"CC": str(compiler(SLOW_FIRST).path)}
    one, four = (load("a.c", "b.c", "c.c", "-j", jobs, *options, env=env, status=2) for jobs in (1, 4))
    assert one.stderr == four.stderr
    assert [line.split(": ")[2] for line in four.stderr.splitlines() if line.startswith("gimlet:")] == failed
    assert one.functions == four.functions == functions


def test_jobs_run_at_once(load, source, compiler, outside):
    source("a.c")
    source("b.c")
    os.mkfifo(outside / "meeting")
    meet = f'cd {outside}; case "$*" in *" a.c") timeout 20 cat meeting;; *) timeout 20 tee meeting;; esac'
    cc = compiler(f"({meet}) || exit 1")
    assert load("a.c", "b.c", "-j2", env={"CC": str(cc.path)}).functions == ["a", "b"]


def test_progress_is_shown_on_a_terminal_and_erased(gimlet, source):
    source("a.c")
    source("b.c")
    ours, theirs = pty.openpty()
    done = gimlet("extract", "a.c", "b.c", "-j1", "-o", "out.gim", stderr=theirs, env={"TERM": "xterm"})
    os.write(theirs, b"$")
    shown = b""
    while not shown.endswith(b"$"):
        shown += os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert done.returncode == 0
    lines = [line for line in shown.decode().split("\r\x1b[K") if line]
    assert lines == ["[0/2] exporting a.c", "[1/2] exporting b.c", "$"]


def start_stalled(gimlet, compiler, outside, stall, **options):
    """Returns gimlet's process, its TMPDIR, and the id of a compiler's own child that runs `stall`."""
    temporary, marker = outside / "tmp", outside / "child"
    temporary.mkdir()
    cc = compiler(f"{stall} & echo $! >{marker}.new; mv {marker}.new {marker}; wait")
    process = subprocess.Popen([gimlet.binary, "extract", "a.c", "-o", "a.gim"], cwd=gimlet.folder,
                               env={**os.environ, "CC": str(cc.path), "TMPDIR": str(temporary)}, **options)
    deadline = time.monotonic() + 30
    while not marker.exists():
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.01)
    return process, temporary, int(marker.read_text())


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_signal_ends_the_compilers_and_removes_scratch(gimlet, source, compiler, outside, number):
    source("a.c")
    process, temporary, child = start_stalled(gimlet, compiler, outside, "sleep 60",
                                              preexec_fn=lambda: signal.signal(number, signal.SIG_DFL))
    [scratch] = temporary.iterdir()
    assert scratch.stat().st_mode & 0o777 == 0o700
    process.send_signal(number)
    assert process.wait(30) == -number
    assert not os.path.exists(f"/proc/{child}")
    assert (os.listdir(temporary), os.listdir(gimlet.folder)) == ([], ["a.c"])


def test_ignored_hangup_stays_ignored(gimlet, load, source, compiler, outside):
    source("a.c")
    process, _, _ = start_stalled(gimlet, compiler, outside, "sleep 0.3",
                                  preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
    process.send_signal(signal.SIGHUP)
    assert process.wait(30) == 0
    assert load("a.gim").functions == ["a"]


def test_scratch_is_removed_after_a_failure(load, source, outside):
    source("a.c", "1a")
    source("b.c")
    load("a.c", "b.c", env={"TMPDIR": str(outside)}, status=2)
    assert os.listdir(outside) == []


def test_unusable_scratch_location(load, source):
    source("a.c")
    assert "set TMPDIR to a writable folder" in load("a.c", env={"TMPDIR": "/nonexistent"}, status=2).stderr
