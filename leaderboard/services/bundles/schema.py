"""What challenge.toml may say."""

import difflib
import re
import tomllib
from datetime import date, datetime
from typing import Annotated, Any, Literal, get_args

import msgspec
from msgspec import Meta, Struct

from leaderboard.models.names import SLUG
from leaderboard.services.refusals import Refusal

Slug = Annotated[str, Meta(pattern=SLUG, max_length=50)]
Title = Annotated[str, Meta(max_length=200)]
Count = Annotated[int, Meta(ge=1, le=30_000)]
Number = Annotated[int, Meta(ge=0, le=10**6)]
Released = Literal["nobody", "teams", "public"]

# Keys whose values come from a fixed list, so that their letter case carries no meaning.
WORDS = {
    "task",
    "rank_by",
    "role",
    "block",
    "scores",
    "kind",
    "registration",
    "max_daily",
    "max_entries",
    "status",
}
OPTION_FILES = ("ontology", "train", "dictionaries")


class Section(Struct, kw_only=True, omit_defaults=True):
    pass


class Options(Section, kw_only=True):
    ontology: str | None = None
    train: str | None = None
    dictionaries: str | None = None
    role: Literal["", "guide", "tourist"] = ""
    gold_columns: dict[str, str] = {}
    entry_columns: dict[str, str] = {}
    partial: bool = False


class Track(Options, kw_only=True):
    slug: Slug
    title: Title = ""
    description: str = ""
    task: str
    rank_by: Annotated[str, Meta(max_length=50)] = ""
    block: Annotated[str, Meta(max_length=50)] = ""
    dev: str | None = None
    downloads: list[str] = []
    live: bool = False
    retired: bool = False
    reveals_accepted: bool = False


class Phase(Section, kw_only=True):
    slug: Slug
    title: Title = ""
    kind: Literal["development", "test", "post-challenge"] = "test"
    opens: datetime
    closes: datetime | None = None
    max_entries: Number | Literal["unlimited"] | None = None
    max_daily: Number | Literal["unlimited"] | None = None
    shared_quota: bool = False
    scores: Literal["public", "team", "hidden"]
    private_share: Annotated[float, Meta(ge=0, lt=1)] = 0.0
    final_entries: Count | None = None
    published: bool | datetime = False
    labels_released: Released = "nobody"
    entries_released: Released = "nobody"
    gold: dict[str, str] = {}


class Board(Options, kw_only=True):
    """Written by an export: what a track's gold in one phase was scored with, and its secrets."""

    track: str
    phase: str
    layout: str
    private_share: Annotated[float, Meta(ge=0, lt=1)] = 0.0
    official_metric: Annotated[str, Meta(max_length=50)] = ""
    labels_released: Released = "nobody"
    entries_released: Released = "nobody"


class Team(Section, kw_only=True):
    name: str
    number: Count | None = None
    status: Literal["pending", "approved", "declined", "disqualified"] = "approved"
    reason: Annotated[str, Meta(max_length=500)] = ""
    revealed: bool = False
    answers: dict[str, str] = {}


class Entry(Section, kw_only=True):
    team: str
    track: str
    phase: str
    file: str
    baseline: bool = False
    name: Annotated[str, Meta(max_length=80)] = ""
    description: str = ""
    fields: dict[str, str] = {}
    received: datetime | None = None
    number: Number | None = None
    chosen: bool = False
    official: bool = False
    withdrawn: datetime | None = None
    uses_quota: bool = False
    follows_gold: bool = True
    score_shown: bool = False
    live: bool = False
    seen_inputs: bool = False


class Page(Section, kw_only=True):
    slug: Slug
    title: Title
    text: str


class Announcement(Section, kw_only=True):
    title: Title
    text: str
    created: datetime


class Bundle(Section, kw_only=True):
    format: Literal[1] | None = None
    slug: Slug
    title: Title
    summary: Annotated[str, Meta(max_length=300)] = ""
    description: str = ""
    rules: str = ""
    anonymous: bool = False
    registration: Literal["open", "approval", "closed"] = "open"
    max_team_size: Count | None = None
    questions: list[str] = []
    entry_fields: dict[str, Annotated[list[str], Meta(min_length=1)]] = {}
    tracks: list[Track] = []
    phases: list[Phase] = []
    boards: list[Board] = []
    teams: list[Team] = []
    entries: list[Entry] = []
    pages: list[Page] = []
    announcements: list[Announcement] = []


def parse(text: str) -> Bundle:
    try:
        table = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise Refusal(
            f"challenge.toml is not valid TOML: {error}. Text needs straight quotes, paths need forward "
            "slashes, "
            "and true and false are in lower case."
        ) from error
    return _section(table, Bundle, "challenge.toml")


def _section(table: dict[str, Any], kind: type[Any], place: str) -> Any:
    fields = {field.name: field.type for field in msgspec.structs.fields(kind)}
    values = {}
    for written, value in table.items():
        key = written.lower()
        if key not in fields:
            near = difflib.get_close_matches(key, fields, n=1, cutoff=0)[0]
            raise Refusal(f"{place}: unknown key “{written}”. Did you mean “{near}”?")
        inner = next(
            (t for t in get_args(fields[key]) if isinstance(t, type) and issubclass(t, Section)), None
        )
        if inner and isinstance(value, list) and all(isinstance(item, dict) for item in value):
            value = [
                _section(item, inner, f"{place}, [[{key}]] number {n}") for n, item in enumerate(value, 1)
            ]
        elif inner:
            raise Refusal(f"{place}: start each of the {key} with [[{key}]], in double brackets.")
        values[key] = value.strip().lower() if key in WORDS and isinstance(value, str) else value
        _check_instant(value, f"{place}: {key}")
    try:
        section = msgspec.convert(values, kind, strict=False)
    except msgspec.ValidationError as error:
        raise Refusal(f"{place}: {_explained(str(error), fields)}") from error
    for key in values:
        _check_instant(getattr(section, key), f"{place}: {key}")
    return section


def _check_instant(value: object, place: str) -> None:
    if isinstance(value, date) and not (isinstance(value, datetime) and value.tzinfo):
        day = f"{value:%Y-%m-%d}"
        raise Refusal(
            f"{place} needs a time and a zone, such as {day}T00:00:00Z, or {day}T23:59:59-12:00 for the "
            "end of "
            "that day Anywhere on Earth."
        )


def _explained(error: str, fields: dict[str, Any]) -> str:
    cause, _, path = error.partition(" - at `$.")
    key = re.split(r"\W", path)[0]
    if not key:
        return cause.replace("Object missing required field", "this key is required:").replace("`", "") + "."
    if key == "slug":
        cause = "use up to 50 letters, digits, - and _"
    elif choices := [choice for choice in get_args(fields[key]) if isinstance(choice, str) and choice]:
        cause = f"choose one of {', '.join(choices)}"
    elif fields[key] in (datetime, datetime | None):
        cause = "write an instant such as 2027-03-14T23:59:59-12:00"
    return f"“{key}” is wrong: {cause}."
