"""Prints the boards of the site in GOLDBOARD_DATA, once today's code has opened it and done its jobs."""

import json

import numpy as np

from leaderboard.cli.site import prepare

prepare()

from leaderboard.models import Board, Entry  # noqa: E402
from leaderboard.services.access.visibility import BoardAccess, Viewer  # noqa: E402
from leaderboard.services.entries import detail  # noqa: E402
from leaderboard.services.gold import loading  # noqa: E402
from leaderboard.services.jobs.kinds import Queue  # noqa: E402
from tests.released import boards  # noqa: E402
from tests.support import factories  # noqa: E402


def score_again(entry):
    """By part: from the entry's file, and from its stored counts, whose rows must be the same items."""
    found = {}
    for name, part in loading.open_gold(entry.board.current).parts.items():
        fresh, stored = (
            part.test_set.count(part.gold.read(entry).take(part.rows).labels),
            part.counts(entry.result),
        )
        for tally in fresh.tallies.keys() & stored.tallies.keys():
            sums = [counts.tallies[tally].matrix.sum(axis=1) for counts in (fresh, stored)]
            assert np.allclose(*sums), (entry.board, entry.name, tally)
        found[name] = [part.test_set.metrics(fresh), part.test_set.metrics(stored)]
    return found


factories.work(Queue.SCORING)
scored = Entry.objects.filter(status=Entry.Status.SCORED)
invented = scored.get(name="invented")
access = BoardAccess(Viewer(invented.board.challenge, invented.team), invented.board)
again = {
    f"{board.track.slug}/{board.phase.slug}": {e.name: score_again(e) for e in scored.filter(board=board)}
    for board in Board.objects.all()
}
print(
    json.dumps(
        {"boards": boards.describe(), "again": again, "invented": detail.get_breakdowns(access, invented)}
    )
)
