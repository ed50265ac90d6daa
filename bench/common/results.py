"""Prints measurements and remembers whether they met their targets."""

from collections.abc import Iterable


class Results:
    def __init__(self) -> None:
        self.all_met = True

    def heading(self, text: str) -> None:
        print(f"\n{text}", flush=True)

    def figure(self, name: str, value: object, remark: str = "") -> None:
        print(f"  {name:<40} {value!s:>12}  {remark}".rstrip(), flush=True)

    def check(self, name: str, value: object, target: str, met: bool) -> None:
        self.all_met &= met
        self.figure(name, value, f"{'ok' if met else 'MISSED'} (target: {target})")

    def details(self, lines: Iterable[str]) -> None:
        for line in lines:
            print(f"    {line}", flush=True)
