"""Jobs for the organizer's scorer. They wait in the database like any other, but no worker takes them."""

import msgspec
from django.db.models import QuerySet

from leaderboard.models import Entry, Gold, Job, StoredFile
from leaderboard.services.gold.loading import OpenGold
from leaderboard.services.jobs import queue
from leaderboard.services.jobs.kinds import RunScorer
from leaderboard.services.outside.stored import get_holder, has_scorer
from scoring.files import File
from scoring.formats.facts import label_to_json
from scoring.items import MISSING, Labels
from scoring.outside.metrics import SCORER


def _key(entry: Entry, gold: Gold) -> str:
    return f"{entry.pk}/{get_holder(gold, SCORER)}"


def find_latest(entry: Entry, gold: Gold) -> Job | None:
    return queue.latest(RunScorer, _key(entry, gold)) if has_scorer(gold) else None


def list_pending() -> QuerySet[Job]:
    return Job.objects.pending().filter(queue=RunScorer.queue)


def add(entry: Entry, gold: Gold, items: StoredFile | None, *, after_failure: bool) -> None:
    """Ask for an entry's values, unless that is done. The caller holds the lock."""
    job = find_latest(entry, gold)
    if job is None or job.state == Job.State.CANCELLED or (job.state == Job.State.FAILED and after_failure):
        spec = RunScorer(entry.pk, get_holder(gold, SCORER))
        job = queue.enqueue(spec, _key(entry, gold), entry.board.challenge, team_id=entry.team_id)
        if items:
            items.save()
            job.output = items
            job.save(update_fields=["output"])


def cancel(entry: Entry, gold: Gold) -> None:
    Job.objects.filter(kind=RunScorer.kind, key=_key(entry, gold)).cancel()


def write_items(gold: OpenGold, entry: Entry, labels: Labels) -> File:
    """Gold and entry as the site has read them, under the ids that the entry uses."""
    items = gold.original.items.take(gold.order) if entry.follows_gold else gold.whole.items
    lines = (
        {
            "id": name,
            "inputs": inputs,
            "gold": label_to_json(right),
            "prediction": None if predicted is MISSING else label_to_json(predicted),
        }
        for name, inputs, right, predicted in zip(
            items.ids, items.inputs, gold.whole.gold, labels, strict=True
        )
    )
    return File("items.jsonl", msgspec.json.Encoder().encode_lines(lines))
