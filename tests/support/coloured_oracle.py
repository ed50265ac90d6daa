"""Explores a high-level PNML net from its <structure> terms alone."""

import operator
from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

BUILT_IN = {
    "addition": operator.add, "subtraction": operator.sub, "mult": operator.mul, "div": operator.floordiv,
    "mod": operator.mod, "equality": operator.eq, "inequality": operator.ne, "gt": operator.gt,
    "and": lambda *terms: all(terms), "or": lambda *terms: any(terms), "tuple": lambda *terms: terms,
    # A callee's run depends on the top frame alone, and the waiting token restores the one below. So keeping
    # only that frame loses nothing, and makes the search finite under recursion.
    "listappend": lambda items, item: (item,), "emptylist": tuple,
    "numberof": lambda count, value: {1: value}[count],
}
ABORT = "abort:0"


def subterms(term):
    return [subterm[0] for subterm in term.findall("subterm")]


def structure(label):
    return label.find("structure")[0]


class Net:
    def __init__(self, text):
        self.root = ElementTree.fromstring(text)
        for element in self.root.iter():
            element.tag = element.tag.removeprefix("{http://www.pnml.org/version-2009/grammar/pnml}")
        self.operators = {named.get("id"): named for named in self.root.iter("namedoperator")}
        self.known = {}
        self.inputs, self.outputs, self.consumers = defaultdict(list), defaultdict(list), defaultdict(list)
        transitions = {transition.get("id"): transition for transition in self.root.iter("transition")}
        for arc in self.root.iter("arc"):
            source, target, term = arc.get("source"), arc.get("target"), structure(arc.find("hlinscription"))
            if source in transitions:
                self.outputs[transitions[source]].append((target, term))
            else:
                self.inputs[transitions[target]].append((source, term))
                self.consumers[source].append(transitions[target])

    def parameters(self, name):
        return [parameter.get("id") for parameter in self.operators[name].find("parameter")]

    def apply(self, name, *values):
        if (name, values) not in self.known:
            binding = dict(zip(self.parameters(name), values, strict=True))
            self.known[name, values] = self.evaluate(self.operators[name].find("def")[0], binding)
        return self.known[name, values]

    def evaluate(self, term, binding):
        if term.tag == "variable":
            return binding[term.get("refvariable")]
        if term.tag == "numberconstant":
            return int(term.get("value"))
        values = [self.evaluate(subterm, binding) for subterm in subterms(term)]
        if term.tag == "useroperator":
            return self.apply(term.get("declaration"), *values)
        return BUILT_IN[term.tag](*values)

    def match(self, term, value, binding):
        """Extends the binding so that the term has the value, if it can."""
        if term.tag == "variable":
            return binding.setdefault(term.get("refvariable"), value) == value
        if term.tag == "numberof":
            return self.match(subterms(term)[1], value, binding)
        if term.tag == "useroperator":
            name, inner = term.get("declaration"), {}
            assert self.match(self.operators[name].find("def")[0], value, inner)
            value = [inner[parameter] for parameter in self.parameters(name)]
        return all(self.match(*pair, binding) for pair in zip(subterms(term), value, strict=True))

    def site(self, constant):
        return Path(self.operators[constant].get("name")).name

    def pair(self, exception, end):
        return self.site(f"Site{self.apply('site', exception)}"), end

    def bindings(self, transition, place, token, seen):
        """Those that take the token. Two input arcs always share rp, which finds the other token."""
        binding, inputs = {}, dict(self.inputs[transition])
        assert self.match(inputs.pop(place), token, binding)
        if not inputs:
            yield binding
        for other, term in inputs.items():
            for partner in list(seen[other, binding["rp"]]):
                extended = dict(binding)
                assert self.match(term, partner, extended)
                yield extended

    def outcomes(self):
        """The pairs of a throw and its handler or ABORT.

        Tokens do not compete, so it collects the tokens that each place can hold, not whole markings.
        """
        sorts = {place.get("id"): structure(place.find("type")).get("declaration")
                 for place in self.root.iter("place")}
        pending = [(place.get("id"), self.evaluate(structure(marking), {}))
                   for place in self.root.iter("place") for marking in place.findall("hlinitialMarking")]
        seen, pairs = defaultdict(set), set()
        while pending:
            place, token = pending.pop()
            if place == "aborted":
                pairs |= {self.pair(token, ABORT)} if self.apply("reported", token) else set()
                continue
            assert len(token) == {"Running": 3, "Waiting": 4}[sorts[place]]
            stack = token[-3]
            if token in seen[place, stack]:
                continue
            seen[place, stack].add(token)
            for transition in self.consumers[place]:
                for binding in self.bindings(transition, place, token, seen):
                    guards, outputs = transition.iter("condition"), self.outputs[transition]
                    if all(self.evaluate(structure(guard), binding) for guard in guards):
                        pending += [(to, self.evaluate(term, binding)) for to, term in outputs]
                        pairs |= self.catches(transition, binding)
        return pairs

    def catches(self, transition, binding):
        caught = [(catch, self.evaluate(structure(catch), binding)) for catch in transition.iter("catch")]
        return {self.pair(exception, self.site(catch.get("handler"))) for catch, exception in caught
                if self.apply(catch.get("counts"), exception)}


def exported(gimlet, *arguments):
    done = gimlet("net", "--format", "pnml-coloured", *arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout
