"""Fills the site of a load benchmark: `python -m benchmarks.seeding STEP ARGUMENT...` prints JSON."""

import json
import random
import sys
import time
from copy import copy
from itertools import combinations
from pathlib import Path

from leaderboard.cli.site import prepare


def teams(slug: str, count: str) -> list[str]:
    """Their tokens. The challenge's quotas are lifted."""
    from leaderboard.models import Challenge
    from leaderboard.services.teams import membership

    challenge = Challenge.objects.get(slug=slug)
    challenge.phases.update(max_entries=None, max_daily=None)
    first = challenge.teams.count()
    made = [membership.add(challenge, f"Load {first + number}") for number in range(int(count))]
    return [membership.issue_token(team, "Load") for team in made]


def oracles(slug: str) -> None:
    """Queue one for each metric, as an organizer."""
    from leaderboard.services import boards
    from leaderboard.services.access.visibility import BoardAccess, Viewer
    from leaderboard.services.analyses.available import AvailableAnalyses
    from leaderboard.services.analyses.request import AnalysisRequest

    board = boards.with_related().get(track__challenge__slug=slug)
    access = BoardAccess(Viewer(board.challenge, organizer=True), board)
    for metric, _ in board.current.metrics:
        AnalysisRequest(AvailableAnalyses(access), "oracle", {"metric": [metric]}).start()


def correct(slug: str, path: str) -> float:
    """Upload corrected gold, and ask for the switch. Returns the CPU-seconds that this took."""
    from leaderboard.services import boards
    from leaderboard.services.challenges import gold_upload
    from leaderboard.services.results import rescoring
    from scoring.files import File

    start, board = time.process_time(), boards.with_related().get(track__challenge__slug=slug)
    rescoring.switch(gold_upload.add(board.track, board.phase, File.read(Path(path)), None), None)
    return time.process_time() - start


def scoring_rate(count: str) -> float:
    """Entries a second, over the last ones that were scored."""
    from leaderboard.models import Job

    ends = sorted(
        Job.objects.filter(kind="score").order_by("-pk").values_list("finished", flat=True)[: int(count)]
    )
    return (len(ends) - 1) / (ends[-1] - ends[0]).total_seconds()


def crowd(slug: str, track: str, team_count: str, entry_count: str) -> str:
    """Fill a board with simulated scores and statistics. Returns the session key of one team's member."""
    from django.db import transaction
    from django.test import Client

    from leaderboard.models import Entry, Team, User
    from leaderboard.models.names import random_id
    from leaderboard.services import boards
    from leaderboard.services.results import ranking, significance
    from leaderboard.services.results.rank_statistics import pair_key
    from leaderboard.services.teams import membership

    board = boards.with_related().get(track__challenge__slug=slug, track__slug=track)
    model, chance = board.entries.filter(status="scored")[0].result, random.Random(0)
    with transaction.atomic():
        crowd = Team.objects.bulk_create(
            Team(challenge=board.challenge, name=f"Simulated {n}", number=10**5 + n, status="approved")
            for n in range(int(team_count))
        )
        entries = Entry.objects.bulk_create(
            Entry(
                board=board, team=crowd[n % len(crowd)], file=model.entry.file, status="scored", number=n + 1
            )
            for n in range(int(entry_count))
        )
        for entry in entries:
            result, share = copy(model), chance.uniform(0.5, 1)
            scores = {name: share * value for name, value in model.metrics["public"].items()}
            result.pk, result.entry, result.metrics = None, entry, dict.fromkeys(model.metrics, scores)
            result.save()
            entry.result = result
            entry.save(update_fields=["result"])
        boards.invalidate(board)
        lines = ranking.list_entries(board, "public")
        known, _ = board.statistics.get_or_create(basis=significance.basis(board, "public"))
        for line in lines:
            score = line.score
            known.intervals[str(line.result_id)] = [score - 0.01, score + 0.01]
        for view, shown in {"all": lines, "best": ranking.best_per_team(lines)}.items():
            members = significance.members(shown)
            ranges = [[max(1, place - 2), place + 2, place <= 3] for place in range(1, len(members) + 1)]
            known.rankings[view] = {"members": members, "ranges": ranges, "too_few_blocks": False}
            known.p_values |= {pair_key(*pair): chance.random() for pair in combinations(members, 2)}
        known.save()
        board.statistics_version = random_id()
        board.save(update_fields=["statistics_version"])
    member, browser = User.objects.create_user("member@example.org"), Client()
    membership.join(crowd[0], member)
    browser.force_login(member)
    return browser.session.session_key


def queries(*addresses: str) -> list[int]:
    """How many each page takes for an administrator, just after every board has changed."""
    from django.conf import settings
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    from leaderboard.models import Board, User
    from leaderboard.models.names import random_id

    settings.ALLOWED_HOSTS = ["testserver"]
    browser, counts = Client(), []
    browser.force_login(User.objects.get_or_create(email="admin@example.org", is_superuser=True)[0])
    for address in addresses:
        browser.get(address)
        Board.objects.update(version=random_id())
        with CaptureQueriesContext(connection) as made:
            assert browser.get(address).status_code == 200
        counts.append(len(made))
    return counts


if __name__ == "__main__":
    prepare()
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
