"""What a team types beside an entry's file, and the checks on it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from leaderboard.models import Challenge, Entry
from leaderboard.services.errors import UserError
from scoring.findings import quote

# JSON can spell both: NUL, and half of a surrogate pair, as is left of an emoji that was cut in two.
UNSTORABLE = re.compile(r"[\0\ud800-\udfff]")
# A choice may name one column per class.
MAX_COLUMNS_LENGTH = 50_000


def clean_fields(challenge: Challenge, given: Mapping[str, str]) -> dict[str, str]:
    """Answers to the organizer's questions, in the organizer's own spelling."""
    names = {name.strip().casefold(): name for name in challenge.entry_fields}
    answers = {}
    for typed, value in given.items():
        if (name := names.get(typed.strip().casefold())) is None:
            known = ", ".join(f"“{each}”" for each in names.values()) or "none"
            raise UserError(f"There is no field {quote(typed)}. The organizers ask entries for: {known}.")
        choices = {choice.strip().casefold(): choice for choice in challenge.entry_fields[name]}
        if (answer := choices.get(value.strip().casefold())) is None:
            raise _unanswered(challenge, name)
        answers[name] = answer
    return answers


def _unanswered(challenge: Challenge, name: str) -> UserError:
    choices = ", ".join(challenge.entry_fields[name])
    return UserError(f"The organizers ask every entry to state “{name}”, as one of: {choices}.")


@dataclass(frozen=True)
class Details:
    """What a team says about an entry."""

    name: str = ""
    description: str = ""
    fields: Mapping[str, str] = field(default_factory=dict)

    def checked(self, challenge: Challenge) -> dict[str, Any]:
        """As an entry's fields, if the organizer's questions are all answered."""
        answers = clean_fields(challenge, self.fields)
        for name in challenge.entry_fields:
            if name not in answers:
                raise _unanswered(challenge, name)
        return {**self.texts(), "fields": answers}

    def texts(self) -> dict[str, Any]:
        texts = {"name": " ".join(self.name.split()), "description": self.description.strip()}
        for name, text in texts.items():
            limit = Entry._meta.get_field(name).max_length  # type: ignore[union-attr]
            if UNSTORABLE.search(text) or (limit and len(text) > limit):
                raise UserError(f"An entry's {name} must be plain text of at most {limit:,} characters.")
        return texts


NO_DETAILS = Details()


def clean_columns(columns: Mapping[str, str]) -> dict[str, str]:
    """Whether the file has such columns is for the worker to find."""
    text = "".join([*columns, *columns.values()])
    if UNSTORABLE.search(text) or len(text) > MAX_COLUMNS_LENGTH:
        raise UserError(f"The columns must be named in at most {MAX_COLUMNS_LENGTH:,} characters of text.")
    return dict(columns)
