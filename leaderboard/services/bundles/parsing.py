"""Reading challenge.toml, with messages that say what to fix."""

import difflib
import re
import tomllib
from contextlib import suppress
from datetime import date, datetime
from functools import cache
from typing import Any, get_args

import msgspec

from leaderboard.models import time_zones
from leaderboard.services.bundles.schema import YEARS, Bundle, Options, Section
from leaderboard.services.errors import UserError
from scoring.findings import quote
from scoring.formats.text import split_lines

# Keys whose values come from a fixed list, so that their letter case carries no meaning.
WORDS = {
    "task",
    "rank_by",
    "by",
    "block",
    "inputs",
    "scores",
    "kind",
    "registration",
    "max_daily",
    "max_entries",
    "status",
    "labels_released",
    "entries_released",
}
INSTANTS = {
    "opens",
    "closes",
    "published",
    "first_published",
    "retracted",
    "received",
    "withdrawn",
    "created",
    "answered",
    "at",
}
EXAMPLE_INSTANT = "2027-03-14T23:59:59-12:00"


def parse(text: str) -> Bundle:
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        line = re.search(r"at line (\d+)", str(error))
        shown = f", which reads {quote(split_lines(text)[int(line[1]) - 1])}" if line else ""
        raise UserError(
            f"challenge.toml is not valid TOML: {error}{shown}. Text needs straight quotes, paths need "
            f"forward slashes, true and false are in lower case, and an instant is like {EXAMPLE_INSTANT}."
        ) from error
    return _section(table, Bundle, "challenge.toml")


@cache
def _fields(kind: type) -> dict[str, Any]:
    return {field.encode_name: field.type for field in msgspec.structs.fields(kind)}


def _section(table: dict[str, Any], kind: type, place: str) -> Any:
    fields = _fields(kind)
    values, zone = {}, _zone(table, place)
    if issubclass(kind, Options):
        table = _with_role_as_option(table)
    for written, value in table.items():
        key = written.lower()
        if key not in fields:
            near = difflib.get_close_matches(key, fields, n=1, cutoff=0)[0]
            raise UserError(f"{place}: unknown key “{written}”. Did you mean “{near}”?")
        if key in values:
            raise UserError(f"{place}: “{key}” is given twice.")
        inner = next(
            (t for t in get_args(fields[key]) if isinstance(t, type) and issubclass(t, Section)), None
        )
        if inner and isinstance(value, list) and all(isinstance(item, dict) for item in value):
            value = [
                _section(item, inner, f"{place}, [[{key}]] number {n}") for n, item in enumerate(value, 1)
            ]
        elif inner:
            raise UserError(f"{place}: start each of the {key} with [[{key}]], in double brackets.")
        elif _holds_nul(value):
            raise UserError(f"{place}: “{key}” has a NUL character, written \\u0000. Remove it.")
        elif key in INSTANTS and not (key == "published" and isinstance(value, bool)):
            value = _instant(value, f"{place}: {key}", zone)
        elif key == "time_zone":
            value = zone
        values[key] = value.strip().lower() if key in WORDS and isinstance(value, str) else value
    try:
        return msgspec.convert(values, kind, strict=False)
    except msgspec.ValidationError as error:
        raise UserError(f"{place}: {_explain(str(error), fields)}") from error


def _with_role_as_option(table: dict[str, Any]) -> dict[str, Any]:
    """The key `role` is short for the task's option of that name."""
    by_folded = {key.lower(): key for key in table}
    options = table.get(by_folded.get("options", ""), {})
    if "role" not in by_folded or not isinstance(options, dict):
        return table
    table = dict(table)
    if role := table.pop(by_folded["role"]):
        table[by_folded.get("options", "options")] = {"role": str(role).strip().lower(), **options}
    return table


def _holds_nul(value: object) -> bool:
    """PostgreSQL cannot store this character."""
    if isinstance(value, dict):
        value = [*value, *value.values()]
    return (
        any(map(_holds_nul, value)) if isinstance(value, list) else isinstance(value, str) and "\0" in value
    )


def _zone(table: dict[str, Any], place: str) -> str:
    typed = next((str(value) for key, value in table.items() if key.lower() == "time_zone"), "")
    if (name := typed and time_zones.find_name(typed)) is None:
        raise UserError(
            f'{place}: “{typed}” is no time zone. Write one like "Europe/Berlin", "AoE" or "UTC".'
        )
    return name


def _instant(value: object, place: str, zone: str) -> datetime:
    """Read here, since msgspec would take a number such as 20270301 for seconds since 1970."""
    if isinstance(value, str):
        with suppress(ValueError):
            value = datetime.fromisoformat(value.strip())
    if not isinstance(value, date):
        raise UserError(f"{place} is wrong: write an instant such as {EXAMPLE_INSTANT}, with the year first.")
    if zone and isinstance(value, datetime) and value.tzinfo is None and value.year in YEARS:
        try:
            return time_zones.localize(value, zone)
        except ValueError as error:
            raise UserError(f"{place} is wrong. {error}") from error
    if not isinstance(value, datetime) or value.tzinfo is None:
        day = f"{value:%Y-%m-%d}"
        raise UserError(
            f"{place} needs a time and a zone, such as {day}T00:00:00Z, or {day}T23:59:59-12:00 for the "
            "end of that day Anywhere on Earth."
        )
    if value.year not in YEARS:
        raise UserError(
            f"{place} needs a year from {YEARS[0]} to {YEARS[-1]}. A phase without “closes” stays open."
        )
    return value


def _explain(error: str, fields: dict[str, Any]) -> str:
    cause, _, path = error.partition(" - at `$.")
    key = re.split(r"\W", path)[0]
    if not key:
        return cause.replace("Object missing required field", "this key is required:").replace("`", "") + "."
    if key == "slug":
        cause = "use up to 50 letters from a to z, digits, - and _"
    elif key in ("max_entries", "max_daily"):
        cause = 'give a whole number, or "unlimited"'
    elif key == "private_share":
        cause = "give a fraction below 1, such as 0.5"
    elif choices := [choice for choice in get_args(fields[key]) if isinstance(choice, str) and choice]:
        cause = f"choose one of {', '.join(choices)}"
    elif cause.endswith("of length >= 1"):
        cause = "it cannot be empty"
    elif most := re.search(r"of length <= (\d+)", cause):
        cause = f"it may have {int(most[1]):,} characters"
    return f"“{key}” is wrong: {cause}."
