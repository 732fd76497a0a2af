"""Prints the scores of the site in GOLDBOARD_DATA against new versions of its gold, and in a new export."""

import io
import json

from leaderboard.cli.site import prepare

prepare()

from leaderboard.models import Board, Challenge, Entry  # noqa: E402
from leaderboard.services.bundles import export, load, source  # noqa: E402
from leaderboard.services.challenges import gold_upload  # noqa: E402
from leaderboard.services.jobs.kinds import Queue  # noqa: E402
from tests.support import factories  # noqa: E402


def get_scores(board, gold):
    scored = board.entries.filter(status=Entry.Status.SCORED)
    return {entry.name: entry.results.filter(gold=gold).latest("pk").metrics for entry in scored}


challenge, boards = Challenge.objects.get(), list(Board.objects.all())
renewed = [gold_upload.add(board.track, board.phase, board.gold.file.read(), None) for board in boards]
export.write(challenge, archive := io.BytesIO())
with source.opened(archive) as opened:
    copy = load.load(opened, slug="copy")
factories.work(Queue.SCORING, Queue.ANALYSIS)
found = {}
for board, gold in zip(boards, renewed, strict=True):
    copied = factories.board(copy, board.track.slug, board.phase.slug)
    found[f"{board.track.slug}/{board.phase.slug}"] = {
        "scores": [get_scores(board, gold), get_scores(copied, copied.gold)],
        "options": [each.options for each in (board.track, board.gold, copied.gold)],
        "has_classes": bool(gold.classes or copied.gold.classes),
        "roles": dict(gold.declaration.get("fields", ())),
    }
print(json.dumps(found))
