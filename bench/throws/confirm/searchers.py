"""The two searches. Each keeps its outcome, so that one can be measured again beside the other."""

import json
import shutil
import time
from dataclasses import asdict, dataclass, field

from common import workspace
from common.process import run
from throws.confirm.replay import abort_place, sandboxed
from throws.confirm.subjects import Case, Subject

SEED = "a\n"
AFL_SETTINGS = {"AFL_NO_UI": "1", "AFL_SKIP_CPUFREQ": "1", "AFL_NO_AFFINITY": "1",
                "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES": "1"}


@dataclass
class Outcome:
    seconds: float  # on the clock; gimlet's include its analysis, and its build of a case
    places: list[str]  # of the throws that abort a plain build, once each
    reproduced: list[str] = field(default_factory=list)  # findings whose script aborts a plain build
    broken: list[str] = field(default_factory=list)  # those whose script does not
    unpredicted: list[str] = field(default_factory=list)  # aborts that fit no finding of the analysis
    unconfirmed: list[str] = field(default_factory=list)


def _afl(subject: Subject) -> Outcome:
    """As its manual starts one: a trivial seed, no dictionary, and standard input or `@@`."""
    scratch = subject.folder / "afl-run"
    shutil.rmtree(scratch, ignore_errors=True)
    (scratch / "seeds").mkdir(parents=True)
    inputs = [scratch / "seeds" / "seed"]
    inputs[0].write_text(SEED)
    plain, is_case = subject.plain(), isinstance(subject, Case)

    def places() -> list[str]:
        found = {abort_place(plain, standard_input=file) if subject.reads_standard_input
                 else abort_place(plain, arguments=[file]) for file in inputs}
        return sorted(place for place in found if place)

    # AFL++ refuses a seed that crashes, which its user would take for a result.
    if at_once := places():
        return Outcome(0, at_once)
    command = sandboxed(scratch, ["afl-fuzz", "-i", "seeds", "-o", "out", "-V", str(subject.seconds), "--",
                                  subject.for_afl(), *([] if subject.reads_standard_input else ["@@"])])
    start = time.monotonic()
    run(command, env=AFL_SETTINGS | ({"AFL_BENCH_UNTIL_CRASH": "1"} if is_case else {}))
    seconds = time.monotonic() - start
    inputs = sorted(scratch.glob("out/default/crashes/id*"))
    return Outcome(seconds, places())


def _gimlet(subject: Subject) -> Outcome:
    """From nothing: no corpus of an earlier run is left."""
    scratch = subject.folder / "gimlet-run"
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir()
    plain, arguments = subject.plain(), subject.for_gimlet()
    start = time.monotonic()
    done = run([workspace.GIMLET, "throws", "--format", "json", "--confirm", str(subject.seconds),
                "--reproducers", scratch / "reproducers", *arguments],
               cwd=subject.folder, env={"XDG_CACHE_HOME": str(scratch / "cache")}, accept=(0, 1))
    outcome = Outcome(time.monotonic() - start, [])
    (scratch / "report.json").write_text(done.stdout)
    (scratch / "log").write_text(done.stderr)
    for finding in json.loads(done.stdout)["findings"]:
        name = f"{finding['file'].rpartition('/')[2]}:{finding['line']} {finding['rule']}"
        if not finding.get("reproducer"):
            outcome.unconfirmed.append(name)
            continue
        place = abort_place(plain, launcher=[subject.folder / finding["reproducer"]])
        working = outcome.unpredicted if finding["rule"] == "unpredicted-abort" else outcome.reproduced
        (working if place else outcome.broken).append(name)
        if place and place not in outcome.places:
            outcome.places.append(place)
    return outcome


SEARCHERS = {"gimlet": _gimlet, "afl": _afl}


def outcome_of(subject: Subject, searcher: str, is_run: bool) -> Outcome | None:
    """A new one, or else the one that is kept, if any."""
    kept = subject.folder / f"{searcher}.json"
    if is_run:
        kept.write_text(json.dumps(asdict(SEARCHERS[searcher](subject)), indent=1))
    return Outcome(**json.loads(kept.read_text())) if kept.exists() else None
