"""A bundle's gold, and what an export says of each board."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from functools import partial

from leaderboard.models import Board, Gold, Phase, Release, Track
from leaderboard.services.bundles import schema
from leaderboard.services.bundles.sections import Store, find
from leaderboard.services.bundles.source import Source
from leaderboard.services.bundles.tracks import read_options
from leaderboard.services.challenges.gold_plan import GoldPlan
from leaderboard.services.challenges.tracks import list_declared_metrics
from leaderboard.services.errors import UserError
from leaderboard.services.gold.splits import Layout, can_shuffle
from leaderboard.services.outside import versions
from scoring.files import File
from scoring.formats.declaration import Declaration
from scoring.outside import CUSTOM
from scoring.testset import TestSet


def read_golds(
    bundle: schema.Bundle, source: Source, tracks: Mapping[str, Track], phases: Mapping[str, Phase]
) -> Iterator[tuple[schema.Phase, str, File]]:
    """A custom track's gold stays off the site where its path is "", and everywhere if no phase names any."""
    named = {slug for phase in bundle.phases for slug in phase.gold}
    without = {slug: "" for slug, track in tracks.items() if track.task == CUSTOM and slug not in named}
    for phase in bundle.phases:
        for slug, path in (phase.gold | ({} if bundle.boards else without)).items():
            track = find(tracks, slug, "track")
            if not path and track.task == CUSTOM:
                yield phase, slug, versions.make_placeholder(track, phases[phase.slug], list(phases.values()))
            else:
                yield phase, slug, source.read(path)


def add_board(
    plan: GoldPlan,
    track: Track,
    phase: Phase,
    gold: File,
    spec: schema.Phase,
    bundle: schema.Bundle,
    source: Source,
    store: Store,
) -> Board:
    exported = next((b for b in bundle.boards if (b.track, b.phase) == (track.slug, phase.slug)), None)
    if exported:
        as_scored, as_split = copy(track), copy(phase)
        for name, value in read_options(exported, track.task, bundle, store).items():
            setattr(as_scored, name, value)
        as_split.private_share = exported.private_share
        layout, is_shuffled = Layout.parse(source.read(exported.layout)), partial(_was_shuffled, exported)
        roles = {field.name: field.role for field in exported.fields}
        declaration = Declaration(roles, exported.header) if roles else None
        added = plan.add(
            as_scored, as_split, gold, declaration=declaration, layout=layout, is_shuffled=is_shuffled
        )
        if exported.rank_by not in ("", *dict(added.metrics)):
            raise UserError(f"challenge.toml: “{track}” has no metric “{exported.rank_by}” to rank by.")
        board, added.program, added.rank_by = added.board, exported.program, exported.rank_by
        board.track, board.phase, board.official_metric = track, phase, exported.official_metric
    else:
        board = plan.add(track, phase, gold).board
    for name in ("labels_released", "entries_released"):
        if (released := getattr(exported or spec, name)) != Release.NOBODY:
            setattr(board.test_set, name, released)
    return board


def _was_shuffled(exported: schema.Board, gold: TestSet) -> bool:
    if exported.shuffled is None:  # Format 1 shuffled all gold that has texts and no sessions.
        return "session" not in gold.items.attributes and any(gold.items.inputs)
    return exported.shuffled and can_shuffle(gold)


def check_shown_metrics(track: Track, golds: Sequence[Gold]) -> None:
    """Some metrics exist only for some gold."""
    known = [*list_declared_metrics(track.task, track.outside_metrics)]
    known += [name for gold in golds if gold.board.track is track for name, _ in gold.metrics]
    for name in track.shown_metrics:
        if name.removesuffix(":mean") not in known:
            raise UserError(
                f"challenge.toml: “{track}” has no metric “{name}” to show. "
                f"Choose from: {', '.join(dict.fromkeys(known))}."
            )
