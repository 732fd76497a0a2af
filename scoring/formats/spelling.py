"""Other spellings of a known name: its letter case, and what spreadsheets and NumPy do to it."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from decimal import Context, Decimal
from functools import cache

from scoring.findings import Cause, Findings, Place, quote
from scoring.formats.text import composed
from scoring.items import Column

TWINS = Cause("names differ only in letter case", "Spell each name in one way.", fatal=True)
DECIMAL = re.compile(r"[+-]?\d{1,40}(\.\d{0,40})?(e[+-]?\d\d?)?")
WRAPPED = re.compile(
    r"""__label__(\S+)|(?:tensor|np\.\w+)\('?([^()']+)'?\)|b'([^']+)'|\[['"]?([^][,'"]+)['"]?\]"""
)


def unwrapped(cell: str) -> str:
    """The 7 in tensor(7), np.int64(7) and [7]."""
    wrapped = WRAPPED.fullmatch(cell)
    return "".join(wrapped.groups("")) if wrapped else cell


def canonical(name: str) -> str:
    """The same for 7, 007, 7.0, 7e+00 and tensor(7), for 1 and True, and for any letter case."""
    name = unwrapped(composed(name).casefold())
    name = {"true": "1", "false": "0"}.get(name, name)
    return f"{Decimal(name).normalize(Context(prec=80)):f}" if DECIMAL.fullmatch(name) else name


def strip_name(name: str) -> str:
    """Only its letters and digits, in one case and width."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))


def respeller(names: Sequence[str]) -> Callable[[str], str]:
    """Gives the one of `names` that a cell stands for. Where none or several fit, the cell stays."""
    known = set(names)

    @cache
    def readings() -> dict[str, str | None]:
        found: dict[str, str | None] = {}
        for name in known:
            form = canonical(name)
            found[form] = None if form in found else name
        if "0" in found and all(str(number) in found for number in range(len(found))):
            # Hugging Face's models call their outputs so.
            found |= {f"label_{number}": name for number, name in found.items()}
        return found

    return lambda cell: cell if cell in known else readings().get(canonical(cell)) or cell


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
