"""A bundle's entries."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from datetime import datetime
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
    dated = {phase.slug for phase in bundle.phases if isinstance(phase.published, datetime)}
    entered: Counter[object] = Counter()
    sheets: dict[Board, dict[str, Any]] = defaultdict(dict)
    for spec, (file, given) in zip(bundle.entries, files, strict=True):
        if (spec.track, spec.phase) not in boards:
            raise UserError(
                f"challenge.toml: the entry {spec.file} is for the track “{spec.track}” in the phase "
                f"“{spec.phase}”, which has no gold. Check both names, and that phase's “gold”."
            )
        board = boards[spec.track, spec.phase]
        fields = get_fields(spec, "team", "track", "phase", "file", "errors", "values", "sheet_codes")
        fields["received"] = spec.received or timezone.now()
        if not bundle.boards:
            # Not an export, so numbered here: workers may finish in any order.
            namesakes = (board.pk, spec.baseline or known[spec.team].pk)
            entered[str(namesakes)] += 1
            fields["number"] = spec.number if spec.number is not None else entered[str(namesakes)]
            fields["official"] = spec.phase in dated and not spec.withdrawn
        file.save()
        entry = Entry.objects.create(team=known[spec.team], board=board, file=file, **fields)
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
