"""An entry's outside values under a version of the gold."""

from functools import reduce
from operator import or_

from django.db.models import Q

from leaderboard.models import Entry, Gold, StoredFile
from leaderboard.models.entries import OutsideValues
from scoring.outside.metrics import SCORER, SOURCES, from_source
from scoring.outside.values import Values


def has_scorer(gold: Gold) -> bool:
    return bool(gold.outside_metrics and from_source(gold.outside_metrics, SCORER))


def get_holder(gold: Gold, source: str) -> int:
    """The id of the version under which this one's values from a source are stored."""
    return gold.sources.get(source, gold.pk)


def load(entry: Entry, gold: Gold) -> dict[str, Values]:
    return {source: Values.parse(file.read()) for source, file in find_files(entry, gold).items()}


def find_files(entry: Entry, gold: Gold) -> dict[str, StoredFile]:
    """By source. One that has given this entry nothing is left out."""
    if not gold.outside_metrics:
        return {}
    held = reduce(or_, (Q(source=source, gold=get_holder(gold, source)) for source in SOURCES))
    rows = entry.outside_values.filter(held).select_related("file").order_by("-source")
    return {row.source: row.file for row in rows}


def save(entry_id: int, holder_id: int, source: str, file: StoredFile) -> None:
    """`file` is `StoredFile.write(values.file())`, written before the transaction. The first values stay."""
    if not OutsideValues.objects.filter(entry=entry_id, gold=holder_id, source=source).exists():
        file.save()
        OutsideValues.objects.create(entry_id=entry_id, gold_id=holder_id, source=source, file=file)
