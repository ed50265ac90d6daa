"""Makes real allocations too small in a copy of a project, and counts how many `gimlet allocs` reports."""

import random
import shutil
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from allocs.analysis import Analysis, Place, analyse
from allocs.mutants import Mutant, find
from allocs.projects import CProject
from common import database, workspace
from common.results import Results

MIN_REPORTED = 0.9


def rounds(project: CProject, seed: int) -> Iterator[list[Mutant]]:
    """Mutants that are analysed together: one for each site, of a kind that the site has not had yet."""
    sites: dict[Place, list[Mutant]] = defaultdict(list)
    for mutant in find(project):
        sites[mutant.file, mutant.line].append(mutant)
    generator = random.Random(seed)
    for mutants in sites.values():
        generator.shuffle(mutants)
    for number in range(project.mutation_rounds):
        if batch := [mutants[number] for mutants in sites.values() if number < len(mutants)]:
            yield batch


def mutated_copy(project: CProject, mutants: list[Mutant], name: str) -> Path:
    original, tree = project.configure(), workspace.folder(project.name, name)
    for path in original.rglob("*.[ch]"):
        copy = tree / path.relative_to(original)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    database.write(tree, tree, [unit["arguments"] for unit in database.units(original)])
    for mutant in mutants:
        lines = (tree / mutant.file).read_bytes().split(b"\n")
        lines[mutant.first - 1:mutant.last] = mutant.text.encode().split(b"\n")
        (tree / mutant.file).write_bytes(b"\n".join(lines))
    return tree


def measure(project: CProject, baseline: Analysis, seed: int, results: Results) -> None:
    results.heading(f"{project.name}: mutation")
    mutants: list[Mutant] = []
    missed: list[Mutant] = []
    for number, batch in enumerate(rounds(project, seed), 1):
        name = f"mutated-{number}"
        analysis = analyse(mutated_copy(project, batch, name), project.file(f"{name}.json"))
        new = analysis.places("findings") - baseline.places("findings")
        mutants += batch
        missed += [mutant for mutant in batch if (mutant.file, mutant.line) not in new]
    for kind in sorted({mutant.kind for mutant in mutants}):
        total = sum(mutant.kind == kind for mutant in mutants)
        results.figure(kind, f"{total - sum(mutant.kind == kind for mutant in missed)}/{total}")
    reported = len(mutants) - len(missed)
    share = reported / max(len(mutants), 1)
    results.check(f"mutants reported ({reported}/{len(mutants)})", f"{share:.1%}",
                  f"at least {MIN_REPORTED:.0%}", share >= MIN_REPORTED)
    for mutant in missed:
        results.details([f"missed {mutant.file}:{mutant.line}: {mutant.kind}: {mutant.change}",
                         f"    {' '.join(mutant.text.split())}"])
