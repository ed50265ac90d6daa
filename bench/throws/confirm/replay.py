"""Runs a program on wild input in a sandbox, and tells where it aborts without asking gimlet."""

import functools
import shlex
import signal
import tempfile
from collections.abc import Sequence
from pathlib import Path

from common import workspace
from common.process import run
from throws import exception_trace

ABORTED = 128 + signal.SIGABRT
NO_THROW = "no throw"


def sandboxed(scratch: Path, command: Sequence[str | Path]) -> list[str | Path]:
    """No network and none of the host's sockets, and only `scratch` and a private /tmp to write to."""
    return ["bwrap", "--unshare-all", "--die-with-parent", "--new-session", "--ro-bind", "/", "/",
            "--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp", "--tmpfs", "/run",
            "--ro-bind", workspace.CACHE, workspace.CACHE, "--bind", scratch, scratch, "--chdir", scratch,
            "--unsetenv", "TMPDIR", "prlimit", "--core=0", *command]


@functools.cache
def _hook() -> Path:
    hook = workspace.folder("confirm") / "hook.so"
    run(["gcc", "-O0", "-g", "-shared", "-fPIC", exception_trace.HOOK_SOURCE, "-o", hook])
    return hook


def abort_place(program: Path, launcher: Sequence[str | Path] = (), arguments: Sequence[str | Path] = (),
                standard_input: Path | None = None) -> str | None:
    """The innermost line of the user's at the last throw before the abort; None if there is no abort.

    The launcher is given the program, as a reproducer is.
    """
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        log, watched = scratch / "log", scratch / "watched"
        log.touch()
        words = ["env", f"LD_PRELOAD={_hook()}", f"GIMLET_HOOK_LOG={log}", str(program)]
        redirection = f" < {shlex.quote(str(standard_input))}" if standard_input else ""
        watched.write_text(f'#!/bin/sh\nexec {shlex.join(words)} "$@"{redirection}\n')
        watched.chmod(0o755)
        done = run(sandboxed(scratch, ["timeout", "20", *launcher, watched, *arguments]), accept=range(256))
        if done.status != ABORTED:
            return None
        throws = [line.split()[2:] for line in log.read_text().splitlines() if line.startswith("throw ")]
    addresses = throws[-1] if throws else []
    lines = exception_trace.user_lines(program, set(addresses)) if addresses else {}
    return next((str(lines[address]) for address in addresses if address in lines), NO_THROW)
