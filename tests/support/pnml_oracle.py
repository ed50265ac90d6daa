"""Reads a place/transition net from PNML, and explores its markings."""

import xml.etree.ElementTree as ElementTree
from collections import defaultdict, deque
from typing import Any

NAMESPACE = "{http://www.pnml.org/version-2009/grammar/pnml}"
Marking = frozenset[str]


class Net:
    def __init__(self, text: str) -> None:
        root = ElementTree.fromstring(text)
        self.names = {node.attrib["id"]: node.findtext(f"{NAMESPACE}name/{NAMESPACE}text") or ""
                      for node in root.iter(f"{NAMESPACE}transition")}
        self.start: Marking = frozenset(node.attrib["id"] for node in root.iter(f"{NAMESPACE}place")
                                        if node.find(f"{NAMESPACE}initialMarking") is not None)
        self.inputs: dict[str, list[str]] = defaultdict(list)
        self.outputs: dict[str, list[str]] = defaultdict(list)
        for arc in root.iter(f"{NAMESPACE}arc"):
            source, target = arc.attrib["source"], arc.attrib["target"]
            if target in self.names:
                self.inputs[target].append(source)
            else:
                self.outputs[source].append(target)
        self.by_first_input: dict[str, list[str]] = defaultdict(list)
        for transition, places in self.inputs.items():
            self.by_first_input[places[0]].append(transition)

    def explore(self) -> dict[str, list[str]]:
        """For each name of a transition that can fire, a shortest firing sequence that ends with it."""
        reached: dict[Marking, tuple[Marking, str] | None] = {self.start: None}
        last: dict[str, tuple[Marking, str]] = {}
        pending = deque([self.start])
        while pending:
            marking = pending.popleft()
            for transition in [one for place in marking for one in self.by_first_input[place]]:
                if not marking.issuperset(self.inputs[transition]):
                    continue
                last.setdefault(self.names[transition], (marking, transition))
                rest = marking.difference(self.inputs[transition])
                assert rest.isdisjoint(self.outputs[transition]), "the net is not safe"
                after = rest.union(self.outputs[transition])
                if after not in reached:
                    reached[after] = (marking, transition)
                    pending.append(after)

        def sequence(step: tuple[Marking, str] | None) -> list[str]:
            fired = []
            while step:
                fired.append(step[1])
                step = reached[step[0]]
            return fired[::-1]

        return {name: sequence(step) for name, step in last.items() if is_outcome(name)}


def is_outcome(name: str) -> bool:
    return name.startswith(("catch ", "terminate "))


def reached_outcomes(text: str) -> set[str]:
    return set(Net(text).explore())


def reported_outcomes(report: dict[str, Any], causes: tuple[str, ...] = ()) -> set[str]:
    """The names that a report of `gimlet throws` gives; with `causes`, only for exceptions of those."""
    def line(place: dict[str, Any]) -> str:
        return f"{place['file']}:{place['line']}"

    throws = [throw for throw in report["throws"] if not causes or throw["cause"] in causes]
    return ({f"catch {line(handler)} <- {line(throw)}" for throw in throws for handler in throw["handlers"]}
            | {f"terminate <- {line(throw)}" for throw in throws if throw["terminates"]})
