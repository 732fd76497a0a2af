"""One entry's result under one version of the gold: the task's own scores, and those from outside."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

import msgspec
import numpy as np

from leaderboard.models import Entry, Gold, Result, StoredFile
from leaderboard.services.gold import loading
from leaderboard.services.outside import items, merging, requests, stored
from leaderboard.services.results.rescoring import SCORING_VERSION
from scoring import testset
from scoring.counts import Counts
from scoring.counts_io import dump_counts
from scoring.files import File
from scoring.formats.facts import label_to_json
from scoring.group_means import by_metric
from scoring.items import Label, Labels
from scoring.outside import metrics as sources
from scoring.outside.folders import digest_contents
from scoring.problems import InputError


@dataclass(frozen=True)
class ScorerNeeded:
    """The entry is valid as far as the site can tell, and lacks the values of the organizer's scorer."""

    gold: Gold
    items: StoredFile | None


def compute(entry: Entry, gold: Gold) -> Result | ScorerNeeded:
    """Nothing that it returns is saved yet."""
    given = stored.load(entry, gold)
    if gold.is_custom:
        gold = items.include(gold, given.values())
    open_gold = loading.open_gold(gold)
    result = Result(entry=entry, gold=gold, scorer=SCORING_VERSION)
    try:
        read = _read(open_gold, gold, entry)
    except InputError as error:
        result.errors = [str(problem) for problem in error.problems]
        result.questions = msgspec.to_builtins(error.questions)
        return result
    if stored.has_scorer(gold) and sources.SCORER not in given:
        listed = None if gold.is_custom else requests.write_items(open_gold, entry, read.labels)
        return ScorerNeeded(gold, StoredFile.write(listed) if listed else None)
    result.errors = [values.refusal for values in given.values() if values.refusal]
    if result.errors:
        return result
    counts = merging.add_counts(open_gold.whole.count(read.labels), open_gold, given.values())
    _summarize(result, open_gold, counts)
    result.warnings = [str(warning) for warning in read.warnings]
    result.remarks = list(read.notes)
    merging.add_totals(result, gold, given.values())
    result.counts = StoredFile.write(File("counts", dump_counts(counts)))
    result.predictions = read.sha256 if gold.is_custom else _digest(read.labels, _hash_gold(open_gold))
    result.equals_gold = result.predictions == _gold_digest(open_gold, gold)
    return result


def _read(open_gold: loading.OpenGold, gold: Gold, entry: Entry) -> testset.Entry:
    if gold.is_custom:
        assert entry.file is not None
        return testset.Entry(entry.file.name, digest_contents(entry.file.read()), open_gold.whole.gold)
    return open_gold.read(entry)


def _summarize(result: Result, gold: loading.OpenGold, counts: Counts) -> None:
    summaries = {}
    for name, part in gold.parts.items():
        if id(part) not in summaries:
            kept = part.take(counts)
            # As lists, because a JSON column may reorder the keys of an object.
            tables = [
                {"name": title, "columns": list(rows[0]), "rows": [list(row.values()) for row in rows]}
                for title, rows in part.test_set.breakdowns(kept).items()
                if rows
            ]
            groups = by_metric(part.test_set.group_metrics(kept))
            summaries[id(part)] = part.test_set.metrics(kept), tables, groups
        result.metrics[name], result.breakdowns[name], result.groups[name] = summaries[id(part)]


@lru_cache(maxsize=4)
def _gold_digest(open_gold: loading.OpenGold, gold: Gold) -> str:
    return digest_contents(gold.file.read()) if gold.is_custom else _digest(open_gold.whole.gold, {})


@lru_cache(maxsize=4)
def _hash_gold(open_gold: loading.OpenGold) -> dict[Label, bytes]:
    """Many of an entry's labels are also the gold's."""
    return {label: _hash(label) for label in open_gold.whole.gold.values if isinstance(label, frozenset)}


def _hash(label: Label) -> bytes:
    return hashlib.blake2b(repr(label_to_json(label)).encode(), digest_size=8).digest()


def _digest(labels: Labels, known: Mapping[Label, bytes]) -> str:
    each = b"".join([known.get(label) or _hash(label) for label in labels.values])
    return hashlib.sha256(np.frombuffer(each, dtype=np.uint64)[labels.codes].tobytes()).hexdigest()
