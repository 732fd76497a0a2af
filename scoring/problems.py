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


@dataclass(frozen=True)
class Objection(Problem):
    """A reason to refuse an entry that a format check must not give, since it tells of the hidden gold."""


@dataclass(frozen=True)
class Candidate:
    column: str
    """What to give as the role's column in order to choose it."""
    sample: tuple[str, ...]


@dataclass(frozen=True)
class AmbiguousColumn(Problem):
    """A role whose column cannot be told, with those that a person may choose from."""

    role: str = ""
    candidates: tuple[Candidate, ...] = ()


class InputError(Exception):
    """Bad input. It is the only exception that reading a file may raise."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    @property
    def questions(self) -> list[AmbiguousColumn]:
        return [problem for problem in self.problems if isinstance(problem, AmbiguousColumn)]

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))
