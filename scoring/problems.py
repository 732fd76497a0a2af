"""What is wrong with a file, in words meant for the person who made it."""

from dataclasses import dataclass

EXAMPLES = 3


@dataclass(frozen=True)
class Problem:
    """One cause, with how often it occurs and the first few places, such as "line 7: 'musik.play'"."""

    file: str
    cause: str
    hint: str
    count: int = 1
    examples: tuple[str, ...] = ()

    def __str__(self) -> str:
        places = "; ".join(self.examples)
        if self.examples and self.count > len(self.examples):
            places = f"{self.count:,} times, such as {places}"
        where = f" ({places})" if places else ""
        return f"{self.file}: {self.cause}{where}. {self.hint}".strip().removeprefix(": ")


@dataclass(frozen=True)
class Note(Problem):
    """How a file was understood, such as which column was read. Nothing needs fixing."""


class InputError(Exception):
    """Bad input. It is the only exception that reading a file may raise."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))
