"""Records which handlers the exceptions of a running program enter."""

import os
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from common.process import Failure, run

HOOK_SOURCE = Path(__file__).with_name("exception_hook.c")
SYSTEM_HEADERS = ("/usr/include/", "/usr/lib/gcc/")


class Line(NamedTuple):
    file: str
    number: int

    def __str__(self) -> str:
        return f"{self.file}:{self.number}"


def user_lines(program: Path, addresses: set[str]) -> dict[str, Line]:
    """The source lines of those addresses that are in the user's code."""
    ordered = sorted(addresses)
    lines = {}
    for address, text in zip(ordered, run(["addr2line", "-e", program, *ordered]).stdout.splitlines()):
        file, _, number = text.split(" (discriminator")[0].rpartition(":")
        file = os.path.realpath(file)
        if number.isdigit() and int(number) and not file.startswith(SYSTEM_HEADERS):
            lines[address] = Line(file, int(number))
    return lines


def _events(program: Path) -> list[list[str]]:
    with tempfile.TemporaryDirectory() as scratch:
        hook, log = Path(scratch, "hook.so"), Path(scratch, "log")
        run(["gcc", "-O0", "-g", "-shared", "-fPIC", HOOK_SOURCE, "-o", hook])
        run([program], cwd=Path(scratch), env={"LD_PRELOAD": str(hook), "GIMLET_HOOK_LOG": str(log)})
        return [line.split() for line in log.read_text().splitlines()]


def record_types(program: Path) -> set[tuple[str, Line]]:
    """Each type that a handler in the user's code receives, demangled."""
    events = _events(program)
    lines = user_lines(program, {event[2] for event in events if event[0] == "catch" and event[2:]})
    types: dict[str, str] = {}
    pairs = set()
    for event, exception, *rest in events:
        if event == "type":
            types[exception] = rest[0]
        elif event == "catch" and rest and rest[0] in lines:
            pairs.add((types[exception], lines[rest[0]]))
    mangled = sorted({name for name, _ in pairs})
    names = dict(zip(mangled, run(["c++filt", "-t", *mangled]).stdout.splitlines()))
    return {(names[name], line) for name, line in pairs}


def record(program: Path) -> Counter[tuple[Line, Line]]:
    """How often each (throw, handler) pair occurs, for the handlers in the user's code.

    An exception born in the standard library has the place of the innermost call in the user's code.
    """
    events = [event for event in _events(program) if event[0] != "type"]
    lines = user_lines(program, {address for event in events for address in event[2:]})
    born: dict[str, list[Line]] = {}
    pairs: Counter[tuple[Line, Line]] = Counter()
    for event, exception, *addresses in events:
        places = [lines[address] for address in addresses if address in lines]
        if event == "throw":
            born[exception] = places
        elif places:
            if not born.get(exception):
                raise Failure(f"{places[0]} caught an exception whose throw was not recorded")
            pairs[born[exception][0], places[0]] += 1
    if not pairs:
        raise Failure(f"{program} was not seen to catch anything")
    return pairs
