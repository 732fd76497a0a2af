"""One setting of an analysis."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from scoring.findings import input_error, quote, suggestion

MAX_NUMBER = 1_000_000


@dataclass(frozen=True)
class Parameter:
    """One field of a form. Every parameter may be left out."""

    name: str
    title: str
    kind: Literal["choice", "choices", "number", "flag", "text"]
    choices: Mapping[str, str] = field(default_factory=dict)
    """Titles by value. For text, they are suggestions."""
    low: int = 1
    """For several choices, how many are needed."""
    high: int = MAX_NUMBER
    default: str = ""
    of_entries: bool = False
    """Whether its choices are the entries."""
    leaders: int = 0
    """How many of the leading teams' entries it takes if none are chosen."""
    filters: bool = False
    """Whether it leaves rows out, so that a caption must name it."""

    def read(self, values: Sequence[str]) -> Any:
        last = values[-1]
        if self.kind == "number":
            if not (last.strip().isdecimal() and len(last) < 10 and self.low <= int(last) <= self.high):
                hint = f"Give a whole number from {self.low:,} to {self.high:,}."
                raise input_error("", f"{self.name} cannot be {quote(last)}", hint)
            return int(last)
        if self.kind == "flag":
            if last.lower() not in ("1", "true", "yes", "on", "0", "false", "no", "off"):
                raise input_error("", f"{self.name} cannot be {quote(last)}", "Give yes or no.")
            return last.lower() in ("1", "true", "yes", "on")
        for value in values if self.kind != "text" else ():
            if value not in self.choices:
                raise input_error(
                    "", f"There is no {self.name} {quote(value)}{suggestion(value, self.choices)}", ""
                )
        if self.kind == "choices" and len(set(values)) < self.low:
            raise input_error("", f"Choose at least {self.low} under {quote(self.title)}", "")
        return list(values) if self.kind == "choices" else last

    def describe(self, value: Any) -> str:
        """A sentence for a caption, from what `read` gave."""
        if self.kind == "flag":
            return f"{self.title}."
        shown = ", ".join(value) if self.kind == "choices" else self.choices.get(value, value)
        return f"{self.title}: {shown}."
