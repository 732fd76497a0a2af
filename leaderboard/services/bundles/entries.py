"""A bundle's entries."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

from django.utils import timezone

from leaderboard.models import Board, Entry, StoredFile, Team
from leaderboard.services.bundles import schema
from leaderboard.services.bundles.sections import get_fields
from leaderboard.services.bundles.source import Source
from leaderboard.services.errors import UserError
from leaderboard.services.outside import stored
from leaderboard.services.results import rescoring
from scoring.outside.values import Values

EntryFiles = tuple[StoredFile, dict[Any, StoredFile]]
"""An entry's own file, and its outside values by source."""


def store_files(entry: schema.Entry, source: Source) -> EntryFiles:
    values = {name: Values.parse(source.read(path)).file() for name, path in entry.values.items()}
    return StoredFile.write(source.read(entry.file)), {
        name: StoredFile.write(file) for name, file in values.items()
    }


def save_entries(
    bundle: schema.Bundle,
    known: Mapping[str, Team],
    boards: Mapping[tuple[str, str], Board],
    files: list[EntryFiles],
) -> None:
    StoredFile.objects.bulk_create(file for file, _ in files)
    entries = [
        _make_entry(spec, known[spec.team], boards, file)
        for spec, (file, _) in zip(bundle.entries, files, strict=True)
    ]
    if not bundle.boards:  # It is no export.
        _number(entries)
        for entry in entries:
            entry.official = bool(entry.board.phase.published) and not entry.withdrawn
    Entry.objects.bulk_create(entries)
    sheets: dict[Board, dict[str, Any]] = defaultdict(dict)
    for spec, entry, (_, given) in zip(bundle.entries, entries, files, strict=True):
        board = entry.board
        for name, values_file in given.items():
            stored.save(entry.pk, board.current.pk, name, values_file)
        for code, item in spec.sheet_codes.items():
            sheets[board].setdefault(code, {"item": item, "entries": []})["entries"].append(entry.pk)
        if spec.errors:
            entry.result = entry.results.create(
                gold=board.current, scorer=rescoring.SCORING_VERSION, errors=spec.errors
            )
            entry.status = Entry.Status.INVALID
            entry.save(update_fields=["result", "status"])
    for board, rows in sheets.items():
        board.rating_sheets.create(rows=rows)


def _make_entry(
    spec: schema.Entry, team: Team, boards: Mapping[tuple[str, str], Board], file: StoredFile
) -> Entry:
    if (spec.track, spec.phase) not in boards:
        raise UserError(
            f"challenge.toml: the entry {spec.file} is for the track “{spec.track}” in the phase "
            f"“{spec.phase}”, which has no gold. Check both names, and that phase's “gold”."
        )
    fields = get_fields(spec, "team", "track", "phase", "file", "errors", "values", "sheet_codes")
    fields["received"] = spec.received or timezone.now()
    return Entry(team=team, board=boards[spec.track, spec.phase], file=file, **fields)


def _number(entries: list[Entry]) -> None:
    """In the bundle's order, since workers may finish in any other."""
    entered: Counter[tuple[int, int | None]] = Counter()
    for entry in entries:
        owner = entry.board_id, None if entry.baseline else entry.team_id
        entered[owner] += 1
        entry.number = entered[owner] if entry.number is None else entry.number
