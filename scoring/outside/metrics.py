"""The metrics that an organizer declares for a track, and whose values come from outside."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta
from scipy import sparse

from scoring.counts import Counts, Metric, Tally
from scoring.findings import input_error, quote
from scoring.metrics import share
from scoring.scales import UNDEFINED

SCORER = "scorer"
RATINGS = "ratings"
SOURCES = (SCORER, RATINGS)
MAX_METRICS = 50
EXAMPLE = '{ name = "error", title = "Error rate", lower_is_better = true }'
# A board's columns, and its sort orders, have these names too.
RESERVED = ("rank", "team", "entry", "date")


class Declared(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    name: Annotated[str, Meta(pattern=r"\A[^\s:,|\0]([^:,|\0-\x1f]*[^\s:,|\0])?\Z", max_length=45)]
    title: Annotated[str, Meta(pattern=r"\A[^|\0-\x1f]*\Z", max_length=100)] = ""
    lower_is_better: bool = False
    decimals: Annotated[int, Meta(ge=0, le=10)] = 4
    minimum: float = -math.inf
    maximum: float = math.inf
    source: Literal["scorer", "ratings"] = "scorer"


def parse_declared(stored: Sequence[Mapping[str, Any]]) -> list[Declared]:
    """From a track's `metrics`, as a bundle has them and as they are stored."""
    try:
        declared = msgspec.convert(list(stored), Annotated[list[Declared], Meta(max_length=MAX_METRICS)])
    except msgspec.ValidationError as error:
        hint = f"Write each like {EXAMPLE}. A name has up to 45 characters, and no : , or |."
        raise input_error("", f"The track's metrics are wrong: {error}", hint) from error
    names = [each.name for each in declared]
    for each in declared:
        if names.count(each.name) > 1 or each.name in RESERVED:
            raise input_error("", f"The name {quote(each.name)} is taken", "Give the metric another name.")
        if not each.minimum < each.maximum:
            raise input_error("", f"The bounds of {quote(each.name)} leave no room", "Raise its maximum.")
    return declared


def normalize(given: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """As they are stored: checked, and without the settings that have their defaults."""
    defaults = msgspec.structs.asdict(Declared(""))
    settings = map(msgspec.structs.asdict, parse_declared(given))
    return [{key: value for key, value in each.items() if value != defaults[key]} for each in settings]


def from_source(stored: Sequence[Mapping[str, Any]], source: str) -> list[Declared]:
    return [each for each in parse_declared(stored) if each.source == source]


def tally_name(metric: str) -> str:
    return f"outside:{metric}"


class OutsideMetric(Metric):
    """Σ value ÷ Σ weight. It is undefined for counts that lack its values, such as an ensemble's."""

    def tally_of(self, counts: Counts) -> Tally:
        if self.tally in counts.tallies:
            return super().tally_of(counts)
        rows = next(iter(counts.tallies.values())).matrix.shape[0]
        return Tally(("",), 2, sparse.csr_array((rows, 2)))

    def score_items(self, counts: Counts) -> float:
        return float(self(self.tally_of(counts).total()))


def make_metrics(stored: Sequence[Mapping[str, Any]], taken: Iterable[str] = ()) -> dict[str, Metric]:
    """`taken` has the names of the task's own metrics."""
    declared = parse_declared(stored)
    if clash := {each.name for each in declared}.intersection(taken):
        cause = f"The task has a metric {quote(min(clash))} of its own"
        raise input_error("", cause, "Give yours another name.")
    return {each.name: _make_metric(each) for each in declared}


def _make_metric(declared: Declared) -> Metric:
    description, undefined = {
        SCORER: ("It comes from the organizers' own scoring program.", "the scorer counts no item for it"),
        RATINGS: ("It comes from human ratings.", "it has not been rated"),
    }[declared.source]
    return OutsideMetric(
        declared.name,
        declared.title or declared.name,
        description,
        tally_name(declared.name),
        share,
        lower_is_better=declared.lower_is_better,
        bounds=(declared.minimum, declared.maximum),
        decimals=declared.decimals,
        undefined=undefined,
        lacking="not rated" if declared.source == RATINGS else UNDEFINED,
    )
