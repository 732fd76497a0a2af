"""Workers that ask PostgreSQL for a job at the same moment."""

import subprocess
import sys

from tests.support.servers import Postgres, needs_servers

RACE = """
import threading
from concurrent.futures import ThreadPoolExecutor

import django

django.setup()

from leaderboard.models import Challenge, Job
from leaderboard.services.jobs import claims, database
from leaderboard.services.teams import membership

database.migrate()
challenge = Challenge.objects.create(slug="c", title="C")
teams = [membership.add(challenge, name) for name in "AB"]
together = threading.Barrier(4)


def claim(_):
    Job.objects.exists()
    together.wait()
    found = claims.claim_next("scoring")
    return found.job.key if found else ""


with ThreadPoolExecutor(together.parties) as workers:
    for _ in range(10):
        for team, key in [(0, "A1"), (0, "A2"), (0, "A3"), (1, "B1")]:
            challenge.jobs.create(queue="scoring", team=teams[team], key=key)
        print("".join(sorted(workers.map(claim, range(together.parties)))))
        Job.objects.all().delete()
"""


@needs_servers
def test_each_team_gets_one_worker_for_its_first_job(site):
    with Postgres() as database:
        env = site.env | {"DATABASE_URL": database.url, "DJANGO_SETTINGS_MODULE": "leaderboard.settings"}
        done = subprocess.run([sys.executable, "-c", RACE], env=env, capture_output=True, text=True)
    assert done.stdout.split() == ["A1B1"] * 10, done.stderr
