"""A task's own settings. It declares each once; the command line, bundles and forms follow from that."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from scoring.findings import input_error, quote

KINDS = {str: "text", int: "a whole number", float: "a number", bool: "true or false"}


@dataclass(frozen=True)
class Option:
    name: str
    help: str
    type: type = str
    """One of str, int, float and bool."""
    choices: Sequence[str] = ()
    default: Any = None

    def parse(self, value: Any) -> Any:
        """From a value as it was typed, or as a bundle has it. Nothing at all gives the default."""
        if value is None or value == "":
            return self.default
        if self.choices:
            by_folded_name = {choice.casefold(): choice for choice in self.choices}
            if choice := by_folded_name.get(str(value).strip().casefold()):
                return choice
        elif self.type is str and type(value) is int:
            return str(value)
        else:
            try:
                return msgspec.convert(value, self.type, strict=False)
            except msgspec.ValidationError:
                pass
        wanted = " or ".join(self.choices) or KINDS[self.type]
        raise input_error("", f"There is no {self.name} {quote(str(value))}", f"Set it to {wanted}.")


def parse_options(task: str, declared: Sequence[Option], given: Mapping[str, Any]) -> dict[str, Any]:
    """The value of every declared option. A name that is not declared is refused, since it may be a typo."""
    names = [option.name for option in declared]
    for name in given:
        if name not in names:
            hint = f"Its options are {', '.join(names)}." if names else "It has no options."
            raise input_error("", f"The task {task} has no option {quote(name)}", hint)
    return {option.name: option.parse(given.get(option.name)) for option in declared}
