"""The settings in a competition.yaml. Each one that is read is ticked off, so the rest can be listed."""

from collections.abc import Iterator
from datetime import UTC, date, datetime
from typing import Any, TypeVar

import msgspec
import yaml
from dateutil import parser

from leaderboard.services.bundles.schema import YEARS
from leaderboard.services.bundles.source import CODABENCH_MANIFEST
from leaderboard.services.errors import UserError

T = TypeVar("T")
MAX_CHARACTERS = 200_000
MAX_SECTIONS = 100


class Settings:
    def __init__(self, values: object, place: str) -> None:
        if not isinstance(values, dict):
            raise UserError(f"{place} must be a list of settings, each like “title: Our task”.")
        self.place = place
        self._values = {str(key): value for key, value in values.items() if value not in (None, "")}
        self._read: set[str] = set()
        self._inner: list[Settings] = []

    @classmethod
    def parse(cls, text: str) -> "Settings":
        if len(text) > MAX_CHARACTERS:
            raise UserError(f"{CODABENCH_MANIFEST} may have {MAX_CHARACTERS:,} characters.")
        try:
            return cls(yaml.safe_load(text), CODABENCH_MANIFEST)
        except (yaml.YAMLError, ValueError, RecursionError) as error:
            raise UserError(f"{CODABENCH_MANIFEST} is not valid YAML: {error}") from error

    @property
    def names(self) -> list[str]:
        return list(self._values)

    def ignore(self, *names: str) -> None:
        self._read.update(names)

    def get(self, name: str, kind: type[T], default: Any = None) -> T:
        self._read.add(name)
        if name not in self._values:
            return default
        value = self._values[name]
        try:
            is_plain = kind is str and not isinstance(value, list | dict)
            return msgspec.convert(str(value).strip() if is_plain else value, kind, strict=False)
        except msgspec.ValidationError as error:
            raise UserError(f"{self.place}: “{name}” is wrong: {error}.".replace("`", "")) from error

    def get_text(self, name: str) -> str:
        return self.get(name, str, "")

    def is_set(self, name: str) -> bool:
        return self.get(name, bool, False)

    def get_instant(self, name: str) -> datetime | None:
        """As Codabench reads it: the month before the day, and midnight and UTC unless others are given."""
        if not (text := self.get_text(name)) or text == "null":
            return None
        try:
            found = parser.parse(text, default=datetime(date.min.year, 1, 1))
            if found.year in YEARS:
                return found.astimezone(found.tzinfo) if found.tzinfo else found.replace(tzinfo=UTC)
        except (ValueError, OverflowError):
            pass
        raise UserError(f"{self.place}: “{name}” is not a date. Write it like 2027-03-14 23:59:59.")

    def get_section(self, name: str) -> "Settings":
        self._inner.append(Settings(self.get(name, dict, {}), f"{self.place}, {name}"))
        return self._inner[-1]

    def list_sections(self, name: str, order: str = "index") -> list["Settings"]:
        """Of a list, or of CodaLab's numbered or named ones. A name becomes the setting `key`."""
        self._read.add(name)
        given = self._values.get(name, [])
        if isinstance(given, dict):
            given = [{"key": key} | each if isinstance(each, dict) else each for key, each in given.items()]
        if not isinstance(given, list) or len(given) > MAX_SECTIONS:
            raise UserError(f"{self.place}: “{name}” must be a list of at most {MAX_SECTIONS}.")
        found = [Settings(each, f"{self.place}, {name} number {n}") for n, each in enumerate(given, 1)]
        self._inner += found
        return sorted(found, key=lambda each: each.get(order, int, MAX_SECTIONS))

    def list_unread(self) -> Iterator[str]:
        """Those that ask for something."""
        yield from (name for name, value in self._values.items() if value and name not in self._read)
        for inner in self._inner:
            yield from inner.list_unread()
