"""Names that no ontology lists. As with an ontology, their letter case does not count."""

from collections.abc import Iterable

from scoring.findings import Cause, Findings, Place, quote
from scoring.items import Column

TWINS = Cause("names differ only in letter case", "Spell each intent and slot in one way.", fatal=True)


class Spelling(dict[str, str]):
    """`spelling[name]` is the gold's way to write a name, or else the name in lower case."""

    def __init__(self, names: Iterable[str]) -> None:
        super().__init__((key, name) for name in names for key in (name, name.casefold()))

    def __missing__(self, name: str) -> str:
        return self.get(name.casefold(), name.casefold())


class AsWritten(dict[str, str]):
    """The spelling while the gold itself is read."""

    def __missing__(self, name: str) -> str:
        return name


def check_twins(names: Column[frozenset[str]], place: Place, findings: Findings) -> None:
    """Gold with both "Stop" and "stop" may mean one intent or two."""
    first: dict[str, str] = {}
    for code, group in enumerate(names.values):
        for name in sorted(group):
            if (other := first.setdefault(name.casefold(), name)) != name:
                row = int((names.codes == code).argmax())
                findings.add(TWINS, f"{place(row)}: {quote(name)} after {quote(other)}")
