"""A new program or new ratings make a new version of a board's gold, which is previewed like any other."""

from copy import copy
from typing import Any

from django.db.models import Max
from django.utils import timezone

from leaderboard.models import Gold, Phase, Track
from leaderboard.models.tracks import ScoringOptions
from leaderboard.services.gold import loading
from leaderboard.services.outside.stored import get_holder
from scoring.files import File
from scoring.group_means import with_means
from scoring.outside.metrics import RATINGS, SCORER, SOURCES, from_source, make_metrics

NO_GOLD = "kept-by-the-organizers.txt"


def make_placeholder(track: Track, phase: Phase, phases: list[Phase]) -> File:
    """For gold that stays off the site. A post-challenge phase is taken to score the last test's items."""
    tests = [each for each in phases if each.kind == Phase.Kind.TEST]
    if phase.kind == Phase.Kind.POST and tests:
        phase = max(tests, key=lambda each: each.opens)
    return File(NO_GOLD, f"The organizers keep the gold of {track.slug} in {phase.slug}.\n".encode())


def is_off_site(gold: Gold) -> bool:
    return gold.file.name == NO_GOLD


def derive(base: Gold, source: str, note: str, **changes: Any) -> Gold:
    """A copy that awaits new values from one source, and keeps the others'. The caller holds the lock."""
    gold = copy(base)
    changes |= {"pk": None, "note": note[:300], "created": timezone.now(), "replaced": False}
    for name, value in changes.items():
        setattr(gold, name, value)
    gold.number = base.board.golds.aggregate(last=Max("number"))["last"] + 1
    gold.sources = {each: get_holder(base, each) for each in SOURCES if each != source}
    gold.save(force_insert=True)
    describe(gold)
    return gold


def describe(gold: Gold) -> None:
    """Save it, with the sizes and metrics that its items now give."""
    opened = loading.open_gold(gold)
    gold.sizes = opened.get_sizes(gold.board.track.block)
    gold.metrics = [[metric.name, metric.title] for metric in opened.whole.task.metrics.values()]
    gold.save(update_fields=["items", "layout", "sizes", "metrics"])


def inherit(gold: Gold, earlier: Gold) -> None:
    """An upload, or new settings, keep the ratings. They keep the scorer's values where those still hold."""
    gold.sources = {source: get_holder(earlier, source) for source in SOURCES}
    names = [field.attname for field in ScoringOptions._meta.fields if field.name != "outside_metrics"]
    wanted, given = ({m.name for m in from_source(each.outside_metrics, SCORER)} for each in (gold, earlier))
    is_same = all(getattr(gold, name) == getattr(earlier, name) for name in [*names, "declaration"])
    if is_same and gold.file.sha256 == earlier.file.sha256 and wanted <= given:
        gold.program = earlier.program
    else:
        del gold.sources[SCORER]
    _keep_rated_metrics(gold, earlier)


def _keep_rated_metrics(gold: Gold, earlier: Gold) -> None:
    """Those that came with a table of ratings are the board's own, so the track does not list them."""
    taken = dict(gold.metrics)
    kept = [m for m in earlier.outside_metrics if m.get("source") == RATINGS and m["name"] not in taken]
    added = make_metrics(kept)
    if any(name.endswith(":mean") for name in taken):
        added = with_means(added)
    gold.outside_metrics = [*gold.outside_metrics, *kept]
    gold.metrics = [*gold.metrics, *([metric.name, metric.title] for metric in added.values())]
    gold.rank_by = earlier.rank_by if earlier.rank_by in dict(gold.metrics) else ""
