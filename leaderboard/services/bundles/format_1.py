"""Bundles of format 1, in which `f1_macro` is NLPCC's formula and `f1_mean` is today's `f1_macro`."""

from collections.abc import Iterator
from contextlib import suppress

import scoring
from leaderboard.services.bundles import schema
from leaderboard.services.bundles.source import Source
from leaderboard.services.errors import UserError
from scoring.ranking import ranks
from scoring.tasks import task_class

RENAMED = {"f1_macro": "f1_nlpcc", "f1_mean": "f1_macro"}


def rename_metrics(bundle: schema.Bundle, source: Source) -> None:
    """Without a `format`, names have today's meaning, unless the other would reorder the bundle's entries."""
    for track in bundle.tracks:
        metrics = task_class(track.task).metrics
        if bundle.format not in (1, None) or "f1_nlpcc" not in metrics:
            continue
        written = track.rank_by or next(iter(metrics))
        if bundle.format == 1 or written == "f1_mean":
            track.rank_by = RENAMED.get(written, written)
            for board in (board for board in bundle.boards if board.track == track.slug):
                board.official_metric = RENAMED.get(board.official_metric, board.official_metric)
        elif written == "f1_macro" and any(_compare_orders(track, bundle, source)):
            raise UserError(
                f"challenge.toml does not say which macro F1 ranks the track “{track.slug}”, and the two put "
                "its entries in different orders. Add the first line “format = 2” for scikit-learn's, or "
                "“format = 1” for NLPCC's, by which version 0.1.0 ranked."
            )


def _compare_orders(track: schema.Track, bundle: schema.Bundle, source: Source) -> Iterator[bool]:
    """For each board with several entries, whether the formulas disagree. The import reports faulty files."""
    for phase in bundle.phases:
        files = [
            entry.file for entry in bundle.entries if (entry.track, entry.phase) == (track.slug, phase.slug)
        ]
        if len(files) < 2 or track.slug not in phase.gold:
            continue
        scores = []
        with suppress(scoring.InputError):
            test_set = scoring.load(
                track.task,
                source.read(phase.gold[track.slug]),
                ontology=source.read(track.ontology) if track.ontology else None,
                gold_columns=track.gold_columns,
                entry_columns=track.entry_columns,
                partial=track.partial,
            )
            for file in files:
                with suppress(scoring.InputError):
                    scores.append(test_set.metrics(test_set.count(test_set.read(source.read(file)).labels)))
        then, now = (
            ranks([score.get(name) for score in scores], lower_is_better=False) for name in RENAMED.values()
        )
        yield then != now
