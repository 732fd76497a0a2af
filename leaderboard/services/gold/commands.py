"""The commands that pages and the starter kit print. They are typed in the kit's folder."""

import shlex
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from django.conf import settings

from leaderboard.models import Board, Gold
from leaderboard.server import wheel
from leaderboard.services.gold import release
from scoring.formats.roles import PRIVATE

# The training data may well lack the gold's columns for these.
TEST_ONLY_ROLES = ("id", "group", "block", PRIVATE)

Names = Mapping[str, str]
"""The names of the kit's files, by their keys."""


@dataclass(frozen=True)
class Step:
    purpose: str
    words: list[str]

    @property
    def command(self) -> str:
        return shlex.join(self.words)


def list_steps(board: Board, names: Names) -> list[Step]:
    """A step whose files the reader does not have is left out."""
    entry = "my-entry" + PurePosixPath(board.current.sample.name).suffix
    install = Step(
        "Install the goldboard command from this site. It needs Python 3.11 or newer, and is best "
        "installed in a virtual environment.",
        ["pip", "install", f"{settings.PUBLIC_URL}/{wheel.PATH}"],
    )
    if board.current.is_custom:  # Only the organizers' own program knows its format.
        return [install, *_list_file_steps(board, {}, "my-entry.zip")]
    entering = _list_live_steps(board) if board.track.live else _list_file_steps(board, names, entry)
    return [install, *entering, *_list_scoring_steps(board.current, names, entry)]


def live_command(board: Board) -> str:
    return shlex.join(_site_words("live", board, "my_system:answer"))


def _list_live_steps(board: Board) -> Iterator[Step]:
    words = _site_words("live", board, "my_system:answer")
    yield Step(
        "Write a function called answer in my_system.py, put your API token in GOLDBOARD_TOKEN, and try "
        "the function on invented turns.",
        [*words, "--test"],
    )
    yield Step(f"Start the real run, or resume it.{_remind_of_fields(board)}", words)


def _list_file_steps(board: Board, names: Names, entry: str) -> Iterator[Step]:
    if "sample-entry" in names:
        yield Step(
            "Copy the sample entry, and put your system's predictions in the copy.",
            ["cp", names["sample-entry"], entry],
        )
    if "inputs" in names:
        yield Step(
            "Check the format of your entry on your own machine.",
            ["goldboard", "check", *_task_words(board.current, names), "--inputs", names["inputs"], entry],
        )
    yield Step(
        f"Put your API token in GOLDBOARD_TOKEN, and submit {entry}.{_remind_of_fields(board)}",
        _site_words("submit", board, entry),
    )


def _list_scoring_steps(gold: Gold, names: Names, entry: str) -> Iterator[Step]:
    words = ["goldboard", "score", *_task_words(gold, names)]
    words += ["--train", names["train"]] if "train" in names else []
    if key := next((key for key in ("dev", "train") if key in names), None):
        predictions = entry.replace("entry", f"{key}-predictions")
        yield Step(
            f"To score your system without the site, run it on {names[key]}. Save its predictions as "
            f"{predictions}, in the entry format.",
            [*words, *_column_words(gold, without=TEST_ONLY_ROLES), "--gold", names[key], predictions],
        )
    if "gold" in names:
        words += [] if gold.shuffled or release.has_private_columns(gold) else _column_words(gold)
        part = ["--split", names["split"], "--part", "private"] if "split" in names else []
        yield Step(
            f"Work out the official score of {entry}.", [*words, "--gold", names["gold"], *part, entry]
        )


def _repeat(option: str, pairs: Iterable[tuple[str, object]]) -> list[str]:
    return [word for name, value in pairs for word in (option, f"{name}={value}")]


def _column_words(gold: Gold, without: Container[str] = ()) -> list[str]:
    """For a labelled file of the organizer's own."""
    declared = [(role, field) for field, role in gold.declaration.get("fields", ())]
    pairs = declared or gold.gold_columns.items()
    return _repeat("--gold-column", (pair for pair in pairs if pair[0] not in without))


def _task_words(gold: Gold, names: Names) -> list[str]:
    words = ["--task", gold.task]
    words += ["--ontology", names["ontology"]] if "ontology" in names else []
    words += _repeat("--entry-column", gold.entry_columns.items()) + _repeat("--option", gold.options.items())
    return words + (["--partial"] if gold.partial else [])


def _site_words(command: str, board: Board, argument: str) -> list[str]:
    challenge = board.challenge
    words = ["goldboard", command, challenge.slug, board.track.slug, argument]
    words += ["--phase", board.phase.slug, "--url", settings.PUBLIC_URL]
    return words + _repeat("--field", ((name, each[0]) for name, each in challenge.entry_fields.items()))


def _remind_of_fields(board: Board) -> str:
    fields = board.challenge.entry_fields.items()
    listed = "; ".join(f"{name}: {' or '.join(choices)}" for name, choices in fields)
    return f" Change each --field to what is true of your system ({listed})." if listed else ""
