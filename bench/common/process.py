"""Runs a command and measures what it costs."""

import os
import shlex
import subprocess
import tempfile
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path


class Failure(Exception):
    """A benchmark could not be carried out, which is different from missing its target."""


@dataclass(frozen=True)
class Run:
    stdout: str
    stderr: str
    cpu_seconds: float  # user and system time, children included
    peak_bytes: int  # of the largest single process
    status: int


def run(command: Sequence[str | Path], cwd: Path | None = None, env: Mapping[str, str] | None = None,
        accept: Container[int] = (0,)) -> Run:
    """Raises Failure unless the exit status is accepted. `env` adds to the environment."""
    words = [str(word) for word in command]
    # Files instead of pipes, so that wait4 can reap the child and return the usage of that child alone.
    with tempfile.TemporaryFile("w+", errors="replace") as out, \
            tempfile.TemporaryFile("w+", errors="replace") as err:
        try:
            child = subprocess.Popen(words, cwd=cwd, env={**os.environ, **(env or {})},
                                     stdin=subprocess.DEVNULL, stdout=out, stderr=err)
        except OSError as error:
            raise Failure(f"cannot run {words[0]}: {error.strerror}") from error
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        done = Run(out.read(), err.read(), usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024,
                   child.returncode)
    if child.returncode not in accept:
        raise Failure(f"{shlex.join(words)} exited with {child.returncode}:\n"
                      f"{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done
