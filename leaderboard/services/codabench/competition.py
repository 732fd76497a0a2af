"""A competition, in the same form whether Codabench's or CodaLab's bundle describes it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from leaderboard.services.codabench.settings import Settings
from leaderboard.services.errors import UserError

Scores = Literal["public", "team", "hidden"]
LIVE_EVALUATION = (
    "Goldboard runs no code that teams upload. To test systems on inputs that teams never get as a file, use "
    "live evaluation: each team runs its own system, and the site sends it one input at a time "
    "(docs/live.md)."
)


@dataclass(frozen=True)
class Task:
    title: str
    reference: str
    program: str
    inputs: str
    ingestion: str


@dataclass
class Phase:
    title: str
    description: str
    opens: datetime
    closes: datetime | None
    max_entries: int | None
    max_daily: int | None
    scores: Scores
    tasks: list[Task]
    downloads: list[str]
    takes_code: bool


@dataclass(frozen=True)
class Column:
    name: str
    title: str
    lower_is_better: bool
    decimals: int
    is_hidden: bool
    is_computed: bool


@dataclass(frozen=True)
class Competition:
    title: str
    description: str
    terms: str
    pages: list[tuple[str, str]]
    """Each one's title and path."""
    needs_approval: bool
    anonymous: bool
    image: str
    phases: list[Phase]
    columns: list[Column]
    """The one that ranks comes first."""


def read_competition(settings: Settings) -> Competition:
    is_codabench = settings.get("version", float, 2 if "tasks" in settings.names else 1) >= 2
    found = _read_codabench(settings) if is_codabench else _read_codalab(settings)
    for name, value in {"title": found.title, "phases": found.phases, "columns": found.columns}.items():
        if not value:
            raise UserError(f"{settings.place} has no {name}.")
    return found


def _read_codabench(settings: Settings) -> Competition:
    shares_inputs = settings.is_set("make_input_data_available")
    listed = settings.list_sections("tasks")
    tasks = {each.get("index", int, n): _read_task(each, shares_inputs) for n, each in enumerate(listed)}
    boards = settings.list_sections("leaderboards")
    columns = []
    for board in boards:
        board.ignore("title", "key")
        primary = board.get("primary_index", int, 0)
        own = sorted(board.list_sections("columns"), key=lambda each: each.get("index", int) != primary)
        columns += [_read_column(each, "title", "sorting", "precision", "computation") for each in own]
    is_hidden = any([board.is_set("hidden") for board in boards])  # noqa: C419  Each is ticked off.
    phases = []
    for each in settings.list_sections("phases"):
        numbers = each.get("tasks", list[int], [])
        if not numbers or not tasks.keys() >= set(numbers):
            raise UserError(f"{each.place}: “tasks” must list the index of one or more of the tasks.")
        own_tasks = [tasks[number] for number in dict.fromkeys(numbers)]
        phases.append(_read_phase(each, "name", "start", own_tasks, "team" if is_hidden else "public"))
    return Competition(
        settings.get_text("title"),
        settings.get_text("description"),
        settings.get_text("terms"),
        [(each.get_text("title"), each.get_text("file")) for each in settings.list_sections("pages")],
        not settings.is_set("registration_auto_approve"),
        False,
        settings.get_text("docker_image"),
        phases,
        columns,
    )


def _read_codalab(settings: Settings) -> Competition:
    phases = []
    for each in settings.list_sections("phases", "phasenumber"):
        each.ignore("key", "color")
        if not each.is_set("is_parallel_parent"):
            phases.append(_read_phase(each, "label", "start_date", [_read_task(each, False)], "public"))
    end = settings.get_instant("end_date")
    for phase in phases:  # One lasts until a later one starts.
        phase.closes = min((other.opens for other in phases if other.opens > phase.opens), default=end)
    board = settings.get_section("leaderboard")
    board.ignore("leaderboards")
    columns = []
    for each in sorted(board.list_sections("columns", "rank"), key=_get_place):
        columns.append(_read_column(each, "label", "sort", "numeric_format", "computed"))
    pages = settings.get_section("html")
    return Competition(
        settings.get_text("title"),
        settings.get_text("description"),
        pages.get_text("terms"),
        [
            (name.replace("_", " ").capitalize(), pages.get_text(name))
            for name in pages.names
            if name != "terms"
        ],
        settings.get("has_registration", bool, True),
        settings.is_set("anonymous_leaderboard"),
        settings.get_text("competition_docker_image"),
        phases,
        columns,
    )


def _get_place(column: Settings) -> tuple[int, int]:
    """CodaLab ranks by the column with the highest `selection_default`, and else by the first."""
    board = column.get_section("leaderboard")
    board.ignore("label")
    return -column.get("selection_default", int, 0), board.get("rank", int, 1)


def _read_task(task: Settings, shares_inputs: bool) -> Task:
    task.ignore("description", "is_public")
    inputs = task.get_text("input_data") if shares_inputs else ""
    name, reference, program = map(task.get_text, ("name", "reference_data", "scoring_program"))
    return Task(name, reference, program, inputs, task.get_text("ingestion_program"))


def _read_phase(phase: Settings, title: str, start: str, tasks: list[Task], scores: Scores) -> Phase:
    if (opens := phase.get_instant(start)) is None:
        raise UserError(f"{phase.place} has no “{start}”.")
    hiding = [phase.is_set("hide_output"), phase.is_set("hide_score_output")]
    hiding.append(phase.get_text("leaderboard_management_mode") == "hide_results")
    return Phase(
        phase.get_text(title),
        phase.get_text("description"),
        opens,
        phase.get_instant("end"),
        phase.get("max_submissions", int),
        phase.get("max_submissions_per_day", int),
        "hidden" if any(hiding) else scores,
        tasks,
        list(filter(None, map(phase.get_text, ("public_data", "starting_kit")))),
        not phase.get("is_scoring_only", bool, True) or any(task.ingestion for task in tasks),
    )


def _read_column(column: Settings, title: str, sorting: str, decimals: str, computed: str) -> Column:
    column.ignore(computed, "computation_indexes")
    if (direction := column.get_text(sorting).lower() or "desc") not in ("asc", "desc"):
        raise UserError(f"{column.place}: “{sorting}” is asc, where lower is better, or desc.")
    return Column(
        column.get_text("key"),
        column.get_text(title),
        direction == "asc",
        column.get(decimals, int, 4),
        column.is_set("hidden"),
        computed in column.names,
    )
