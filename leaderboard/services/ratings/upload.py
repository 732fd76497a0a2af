"""A table of ratings becomes a version of the board's gold, to be previewed and switched to."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from django.db import transaction
from django.template.defaultfilters import pluralize

from leaderboard.models import Board, Gold, StoredFile, User
from leaderboard.services import audit, boards
from leaderboard.services.errors import Conflict, UserError
from leaderboard.services.outside import stored, versions
from leaderboard.services.ratings.matching import Matcher
from leaderboard.services.results import rescoring
from leaderboard.services.results.metrics import get_metrics
from scoring.files import File
from scoring.findings import input_error
from scoring.outside import ratings
from scoring.outside.metrics import RATINGS, Declared, from_source, make_metrics, normalize, parse_declared
from scoring.outside.rating_tables import Row, read_rows


def list_metrics(gold: Gold) -> list[dict[str, Any]]:
    """Those that people rate, as a form shows them."""
    own = [each for each in gold.outside_metrics if each.get("source") == RATINGS]
    return [{key: value for key, value in each.items() if key != "source"} for each in own]


def add(
    board: Board, files: Sequence[File], metrics: Sequence[Mapping[str, Any]], rank_by: str, by: User | None
) -> Gold:
    """These ratings replace all earlier ones. With `rank_by`, one of their metrics ranks the board."""
    base = board.current
    rated = normalize([{**each, "source": RATINGS} for each in metrics])
    earlier = {
        name
        for each in from_source(base.outside_metrics, RATINGS)
        for name in (each.name, f"{each.name}:mean")
    }
    names = make_metrics(rated, get_metrics(base).keys() - earlier)
    if rank_by and rank_by not in names:
        raise UserError(f"The board cannot rank by “{rank_by}”. The ratings have: {', '.join(names)}.")
    if not rank_by and board.track.rank_by in earlier - {*names, *(f"{name}:mean" for name in names)}:
        raise UserError(f"The track ranks by “{board.track.rank_by}”, so keep that metric.")
    by_entry = Matcher(board).match(
        row for file in files for row in _read(file, parse_declared(rated), files)
    )
    values = {entry: ratings.collect(rows) for entry, rows in by_entry.items()}
    if unrated := [name for name in names if not any(name in each.scores for each in values.values())]:
        raise UserError(f"No entry is rated for “{unrated[0]}”. Check the column's name, or drop the metric.")
    written = {entry: StoredFile.write(each.file()) for entry, each in values.items()}
    others = [each for each in base.outside_metrics if each.get("source") != RATINGS]
    sent = ", ".join(file.name for file in files)
    note = f"Ratings of {len(values):,} entr{pluralize(values, 'y,ies')}, from {sent}"
    with transaction.atomic():
        board.challenge.lock()
        board = boards.reload(board)
        if board.gold_id != base.pk or board.entries.filter(pk__in=written).count() < len(written):
            raise Conflict("The gold or the entries changed meanwhile. Nothing was stored. Send it again.")
        gold = versions.derive(
            board.current, RATINGS, note, outside_metrics=[*others, *rated], rank_by=rank_by
        )
        for entry, file in written.items():
            stored.save(entry, gold.pk, RATINGS, file)
        audit.record(board.challenge, by, f"Added gold {gold} to “{board}”. {note}")
        rescoring.rescore(gold)
    return gold


def _read(file: File, declared: Sequence[Declared], files: Sequence[File]) -> Iterator[Row]:
    rows = list(read_rows(file, declared))
    if not rows:
        raise input_error(file.name, "has no ratings", "Check that it was filled in and saved.")
    if sum(other.sha256 == file.sha256 for other in files) > 1:
        raise input_error(
            file.name, "is chosen twice", "Leave one out, or name the raters in a column rater."
        )
    yield from rows
