"""What the readers of a bundle's sections share."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from msgspec.structs import asdict

from leaderboard.models import StoredFile
from leaderboard.services.bundles import schema
from leaderboard.services.errors import UserError

T = TypeVar("T")
Store = Callable[[str], StoredFile]


def find(known: Mapping[str, T], name: str, what: str) -> T:
    if name not in known:
        raise UserError(
            f"challenge.toml names the {what} “{name}”, but defines only: {', '.join(known) or 'none'}."
        )
    return known[name]


def get_fields(section: schema.Section, *without: str) -> dict[str, Any]:
    return {name: value for name, value in asdict(section).items() if name not in without}
