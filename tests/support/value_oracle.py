"""Compares what value scenarios do on all their inputs with what gimlet predicts."""

import subprocess
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from value_generator import Scenario, stand_alone, unit

Event = tuple[int, int]  # a throw's line, then its handler's or ABORT
ABORT = 0
MIN_SHARE_CLEARED = 0.9
FLAGS = ["-std=c++17", "-w"]
SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-D_GLIBCXX_ASSERTIONS"]
DRIVER = Path(__file__).with_name("value_driver.cpp")


@dataclass
class Outcome:
    """Lines count from the scenario's first."""

    scenario: Scenario
    start: int  # the unit's line before the scenario's first
    seen: dict[Event, str] = field(default_factory=dict)  # with inputs that cause it
    predicted: set[Event] = field(default_factory=set)
    dead_handlers: set[int] = field(default_factory=set)

    @property
    def safe(self) -> bool:
        return all(end != ABORT for _, end in self.seen)

    @property
    def missed_aborts(self) -> list[int]:
        return sorted(line for line, end in self.seen.keys() - self.predicted if end == ABORT)

    @property
    def missed_catches(self) -> list[int]:
        """The throws that enter a handler which is not listed for them, or is reported as dead."""
        return sorted(line for line, end in self.seen
                      if end != ABORT and ((line, end) not in self.predicted or end in self.dead_handlers))

    @property
    def impossible_aborts(self) -> list[int]:
        return sorted(line for line, end in self.predicted - self.seen.keys() if end == ABORT)

    def describe(self, line: int, source: Path) -> str:
        text = self.scenario.lines[line - 1].replace("AT ", "").strip()
        inputs = f"  // aborts with {self.seen[line, ABORT]}" if (line, ABORT) in self.seen else ""
        return f"{source}:{self.start + line}: seed {self.scenario.seed}: {text}{inputs}"

    def program(self) -> str:
        return stand_alone(self.scenario, {line: f"aborts with {inputs}"
                                           for (line, end), inputs in self.seen.items() if end == ABORT})


def share_cleared(outcomes: Sequence[Outcome]) -> float:
    """Of the scenarios that never abort, those for which no abort is reported."""
    safe = [outcome for outcome in outcomes if outcome.safe]
    return sum(not outcome.impossible_aborts for outcome in safe) / max(len(safe), 1)


def build_driver(folder: Path) -> Path:
    driver = folder / "driver.o"
    subprocess.run(["g++", "-c", DRIVER, "-o", driver], check=True)
    return driver


class Unit:
    """The scenarios of consecutive seeds, as one program."""

    def __init__(self, scenarios: Sequence[Scenario]) -> None:
        self.scenarios = scenarios
        self.text, self._starts = unit(self.scenarios)

    def observe(self, source: Path, driver: Path, flags: Sequence[str] = ()) -> str:
        """Builds the source, which holds this unit's text, and returns what the driver prints."""
        program = source.with_suffix("")
        # The wrapper sees the library's own throws only if that is linked statically.
        subprocess.run(["g++", *FLAGS, *flags, "-DOBSERVED", source, driver, "-o", program,
                        "-static-libstdc++", "-Wl,--wrap=__cxa_allocate_exception,--wrap=__cxa_rethrow"],
                       check=True)
        seeds = [str(self.scenarios[end].seed) for end in (0, -1)]
        events = subprocess.run([program, *seeds], stdout=subprocess.PIPE, text=True, check=True,
                                env={"ASAN_OPTIONS": "detect_leaks=0"}).stdout
        program.unlink()
        return events

    def compare(self, events: str, report: dict[str, Any] | None = None) -> list[Outcome]:
        outcomes = [Outcome(*placed) for placed in zip(self.scenarios, self._starts)]

        def locate(line: int, end: int = ABORT) -> tuple[Outcome, Event]:
            index = bisect_left(self._starts, line) - 1
            assert index >= 0, f"line {line} belongs to no scenario"
            return outcomes[index], (line - self._starts[index], end and end - self._starts[index])

        for thrown, end, inputs in (line.split(maxsplit=2) for line in events.splitlines()):
            outcome, event = locate(int(thrown), int(end))
            outcome.seen[event] = inputs
        for finding in report["findings"] if report else []:
            if finding["rule"] == "dead-catch":
                outcome, (line, _) = locate(finding["line"])
                outcome.dead_handlers.add(line)
            elif finding["rule"].startswith(("terminate-", "abort-")):
                outcome, event = locate(finding["line"])
                outcome.predicted.add(event)
        for throw in report["throws"] if report else []:
            for handler in throw["handlers"] if throw["cause"] == "ordinary" else []:
                outcome, event = locate(throw["line"], handler["line"])
                outcome.predicted.add(event)
        return outcomes
