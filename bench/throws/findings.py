"""Scores the findings on a real project by its file in labels/.

A file has the number of impossible findings that the net alone gives, without values, and a list of labels:

    rule      of the findings; terminate-uncaught if it is left out
    feasible  whether some input to one of the project's programs takes their path; for a dead handler,
              whether nothing reaches it
    why       what sets them off, or what prevents them
    at        their places, as FILE:LINE, with as much of the file's path as makes it unique
    inputs    instead of `at`: places, each with an input that was seen to abort the program there
"""

import tomllib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from common.process import Failure
from common.projects import Project
from common.results import Results

LABELS = Path(__file__).parent / "labels"
MIN_FEASIBLE_SHARE = 0.75
Finding = dict[str, Any]


@dataclass(frozen=True)
class Label:
    rule: str
    place: str
    is_feasible: bool
    why: str
    is_reproduced: bool

    def fits(self, finding: Finding) -> bool:
        place = f"/{finding['file']}:{finding['line']}"
        return self.rule == finding["rule"] and place.endswith(f"/{self.place}")


def read_labels(groups: list[dict[str, Any]]) -> list[Label]:
    return [Label(group.get("rule", "terminate-uncaught"), place, group["feasible"], group["why"],
                  "inputs" in group)
            for group in groups for place in group.get("inputs") or group["at"]]


def label_of(finding: Finding, labels: list[Label]) -> Label | None:
    fitting = [label for label in labels if label.fits(finding)]
    if len(fitting) > 1:
        raise Failure(f"{finding['file']}:{finding['line']} has {len(fitting)} labels")
    return fitting[0] if fitting else None


def measure(project: Project, findings: list[Finding], results: Results) -> None:
    """A finding without a label counts as impossible."""
    results.heading(f"{project.name}: findings, model-labelled")
    data = tomllib.loads((LABELS / f"{project.name}.toml").read_text())
    labels = read_labels(data["label"])
    judged = [(finding, label_of(finding, labels)) for finding in findings]
    every = Counter(finding["trigger"] for finding in findings)
    feasible = Counter(finding["trigger"] for finding, label in judged if label and label.is_feasible)
    results.figure("findings", len(findings), str(project.file("throws.json")))
    results.check("feasible, of the input ones", f"{feasible['input']} of {every['input']}",
                  f"at least {MIN_FEASIBLE_SHARE:.0%}",
                  feasible["input"] >= MIN_FEASIBLE_SHARE * every["input"])
    results.figure("feasible, of the internal ones", f"{feasible['internal']} of {every['internal']}")

    impossible, before = len(findings) - feasible.total(), data["impossible_without_values"]
    results.check("impossible", impossible, f"at most half of {before}", 2 * impossible <= before)
    causes = Counter((label.why, finding["trigger"]) for finding, label in judged
                     if label and not label.is_feasible)
    results.details(f"{count:3} {trigger}: {why}" for (why, trigger), count in causes.most_common())

    reported = {label for finding, label in judged if finding["trigger"] == "input"}
    lost = [label for label in labels
            if label.is_feasible and label.rule != "dead-catch" and label not in reported]
    results.figure("reproduced by a run", sum(label.is_reproduced for label in labels))
    results.check("feasible, but no input finding", len(lost), "0", not lost)
    results.details(f"{label.place}: {label.rule}" for label in lost)

    unlabelled = [finding for finding, label in judged if not label]
    results.check("without a label", len(unlabelled), "0", not unlabelled)
    results.details(f"{finding['file']}:{finding['line']}: {finding['rule']}" for finding in unlabelled)
