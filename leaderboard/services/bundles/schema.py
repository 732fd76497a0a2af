"""What challenge.toml may say."""

from datetime import datetime
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from leaderboard.models.names import SLUG

Slug = Annotated[str, Meta(pattern=SLUG, max_length=50)]
Title = Annotated[str, Meta(min_length=1, max_length=200)]
Count = Annotated[int, Meta(ge=1, le=30_000)]
Number = Annotated[int, Meta(ge=0, le=10**6)]
Share = Annotated[float, Meta(ge=0, lt=1)]
Released = Literal["nobody", "teams", "public"]

YEARS = range(1970, 9999)
OPTION_FILES = ("ontology", "train", "dictionaries")


class Section(Struct, kw_only=True, omit_defaults=True):
    pass


class Options(Section, kw_only=True):
    ontology: str | None = None
    train: str | None = None
    dictionaries: str | None = None
    gold_columns: dict[str, str] = {}
    entry_columns: dict[str, str] = {}
    partial: bool = False
    options: dict[str, str | int | float | bool] = {}
    public_classes: bool | None = None
    outside_metrics: list[dict[str, Any]] = msgspec.field(default_factory=list, name="metrics")
    format: Literal[1, 2] | None = None
    """The bundle's own, unless an export gives it."""


class Track(Options, kw_only=True):
    slug: Slug
    title: Annotated[str, Meta(max_length=200)] = ""
    description: str = ""
    task: str
    rank_by: Annotated[str, Meta(max_length=50)] = ""
    shown_metrics: list[str] = []
    block: Annotated[str, Meta(max_length=50)] = ""
    dev: str | None = None
    downloads: list[str] = []
    inputs: Literal["site", "published"] = "site"
    live: bool = False
    retired: bool = False
    reveals_accepted: bool = False
    confirmed_files: list[str] = []
    """Written by an export: the hashes of downloads that only look like test labels."""


class Phase(Section, kw_only=True):
    slug: Slug
    title: Annotated[str, Meta(max_length=200)] = ""
    kind: Literal["development", "test", "post-challenge"] = "test"
    opens: datetime
    closes: datetime | None = None
    time_zone: str = ""
    max_entries: Number | Literal["unlimited"] | None = None
    max_daily: Number | Literal["unlimited"] | None = None
    shared_quota: bool = False
    scores: Literal["public", "team", "hidden"]
    private_share: Share | None = None
    final_entries: Count | None = None
    published: bool | datetime = False
    first_published: datetime | None = None
    retracted: datetime | None = None
    labels_released: Released = "nobody"
    entries_released: Released = "nobody"
    gold: dict[str, str] = {}
    unranked_teams: list[str] = []
    reminded_teams: list[str] = []


class Field(Section, kw_only=True):
    name: str
    role: str


class Board(Options, kw_only=True):
    """Written by an export: what a track's gold in one phase was scored with, and its secrets."""

    track: str
    phase: str
    layout: str
    fields: list[Field] = []
    header: bool = True
    shuffled: bool | None = None
    program: Annotated[str, Meta(max_length=64)] = ""
    private_share: Share = 0.0
    rank_by: Annotated[str, Meta(max_length=50)] = ""
    official_metric: Annotated[str, Meta(max_length=50)] = ""
    labels_released: Released = "nobody"
    entries_released: Released = "nobody"


class Team(Section, kw_only=True):
    name: str
    number: Number | None = None
    status: Literal["pending", "approved", "declined", "disqualified"] = "approved"
    reason: Annotated[str, Meta(max_length=500)] = ""
    revealed: bool = False
    answers: dict[str, str] = {}
    paper_url: str = ""
    code_url: str = ""


class Grant(Section, kw_only=True):
    """Written by an export: more entries or more time for one team."""

    team: str
    phase: str
    track: str | None = None
    entries: Annotated[int, Meta(ge=0, le=30_000)] = 0
    closes: datetime | None = None
    created: datetime


class Entry(Section, kw_only=True):
    team: str
    track: str
    phase: str
    file: str
    baseline: bool = False
    name: Annotated[str, Meta(max_length=80)] = ""
    description: Annotated[str, Meta(max_length=5000)] = ""
    fields: dict[str, str] = {}
    columns: dict[str, str] = {}
    """The column to read for each role, where the file has several."""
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
    values: dict[Literal["scorer", "ratings"], str] = {}
    """Written by an export: the files with what the organizer's scorer, or raters, gave it."""
    sheet_codes: dict[str, tuple[str, str, str]] = {}
    """Written by an export: its rows on blind rating sheets, each with the item's id, group and block."""
    errors: list[str] = []
    """Why it was refused. It stays refused, though the gold may since have changed to suit it."""


class Page(Section, kw_only=True):
    slug: Slug
    title: Title
    text: str


class Announcement(Section, kw_only=True):
    title: Title
    text: str
    created: datetime


class Milestone(Section, kw_only=True):
    title: Title
    at: datetime
    all_day: bool = False
    time_zone: str = ""


class Question(Section, kw_only=True):
    team: str | None = None
    text: Annotated[str, Meta(min_length=1)]
    asked_in_public: bool = False
    created: datetime
    answer: str = ""
    answered: datetime | None = None
    answer_read: bool = False
    public: bool = False
    public_text: str = ""
    pinned: bool = False


class Overall(Section, kw_only=True):
    slug: Slug
    title: Annotated[str, Meta(max_length=200)] = ""
    tracks: list[str]
    by: Literal["mean", "rank"] = "mean"
    weights: list[float] = []


class Challenge(Section, kw_only=True):
    slug: Slug
    title: Title
    summary: Annotated[str, Meta(max_length=300)] = ""
    description: str = ""
    rules: str = ""
    anonymous: bool = False
    registration: Literal["open", "approval", "closed", ""] = ""
    max_team_size: Count | None = None
    questions: list[str] = []
    entry_fields: dict[str, Annotated[list[str], Meta(min_length=1)]] = {}


class Bundle(Challenge, kw_only=True):
    format: Literal[1, 2] | None = None
    tracks: list[Track] = []
    phases: list[Phase] = []
    overall: list[Overall] = []
    boards: list[Board] = []
    teams: list[Team] = []
    grants: list[Grant] = []
    entries: list[Entry] = []
    pages: list[Page] = []
    announcements: list[Announcement] = []
    milestones: list[Milestone] = []
    team_questions: list[Question] = []
