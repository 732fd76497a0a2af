"""Small simulated challenges for tests of the site, built the way an import builds them."""

import html
import random
from dataclasses import dataclass
from datetime import UTC, datetime

import msgspec
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from leaderboard import tasks  # noqa: F401  It registers the functions that run jobs.
from leaderboard.models import Job, Team, User
from leaderboard.services import boards
from leaderboard.services.bundles import load, source
from leaderboard.services.challenges import gold_upload
from leaderboard.services.demo import assistant
from leaderboard.services.entries import submission
from leaderboard.services.jobs import claims, worker
from leaderboard.services.jobs.kinds import Queue
from leaderboard.services.results import rescoring
from leaderboard.services.teams import membership
from scoring.files import File

PAST = datetime(2020, 1, 1, tzinfo=UTC)
FUTURE = datetime(2100, 1, 1, tzinfo=UTC)
ROWS = assistant.corpus(random.Random(1), range(100, 160))
GOLD = assistant.file(ROWS)
OTHER_GOLD = assistant.file(assistant.corpus(random.Random(2), range(500, 530)))
TRACK = {"slug": "main", "title": "Main", "task": "intent-slots", "ontology": "ontology.json"}
PHASE = {
    "slug": "test",
    "opens": PAST,
    "scores": "public",
    "max_daily": "unlimited",
    "gold": {"main": "gold.txt"},
}


def prediction(errors=0.2, seed=0):
    return assistant.file(assistant.predictions(random.Random(seed), ROWS, errors))


def bundle_files(files=None, phase=None, track=None, **keys):
    """One track and one phase, with these changes; `tracks` and `phases` replace them outright."""
    manifest = {
        "slug": "c",
        "title": "A task",
        "tracks": [TRACK | (track or {})],
        "phases": [PHASE | (phase or {})],
    }
    standard = {"gold.txt": GOLD, "other.txt": OTHER_GOLD, "ontology.json": assistant.ontology()}
    return standard | {"challenge.toml": msgspec.toml.encode(manifest | keys)} | (files or {})


def bundle_folder(folder, **changes):
    for name, data in bundle_files(**changes).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def challenge(**changes):
    return load.load(source.in_memory(bundle_files(**changes)))


def board(challenge, track="main", phase="test"):
    """As it is now in the database."""
    return boards.for_challenge(challenge).get(track__slug=track, phase__slug=phase)


def _busy(queues):
    waiting = set(Job.objects.filter(state=Job.State.WAITING).values_list("queue", flat=True))
    return [queue for queue in queues if queue in waiting]


def work(*queues):
    """Run the waiting jobs here, as workers would. Returns whether there were any."""
    found = False
    while claim := next(filter(None, map(claims.claim_next, _busy(queues or Queue))), None):
        worker.run(claim)
        claim.job.refresh_from_db()
        assert "Traceback" not in claim.job.error, claim.job.error
        found = True
    return found


def correct(challenge, data):
    """Upload corrected gold, and switch to it."""
    before = board(challenge)
    gold = gold_upload.add(before.track, before.phase, File("gold.txt", data), None)
    rescoring.switch(gold, None)
    work()
    assert board(challenge).gold == gold


def logged_in(user):
    client = Client()
    client.force_login(user)
    return client


def organizer(challenge, email="organizer@example.org"):
    user = User.objects.create_user(email)
    challenge.organizers.add(user)
    return user


@dataclass
class Player:
    """A team with one member, who has a browser session (`web`) and a token (`api`)."""

    team: Team
    user: User
    web: Client
    api: Client

    def submit(self, data=None, track="main", phase="test", name="", **options):
        """Through the service, and scored by the time it returns."""
        target = board(self.team.challenge, track, phase)
        file = File("entry.txt", prediction() if data is None else data)
        entry = submission.submit(
            self.team, target, file, submission.Details(name), user=self.user, **options
        )
        work()
        entry.refresh_from_db()
        return entry

    def post(self, data=None, track="main", path="entries", headers=None, **fields):
        """Through the API."""
        file = SimpleUploadedFile("entry.txt", prediction() if data is None else data)
        url = f"/api/v1/challenges/{self.team.challenge.slug}/tracks/{track}/{path}"
        return self.api.post(url, {"file": file, **fields}, headers=headers)


def player(challenge, name="Alpha", **fields):
    team = membership.add(challenge, name, **fields)
    user = User.objects.create_user(f"member{team.pk}@example.org")
    membership.join(team, user)
    token = membership.issue_token(team, "Test", user)
    return Player(team, user, logged_in(user), Client(headers={"Authorization": f"Bearer {token}"}))


def assert_refused(response, status, reason):
    assert (response.status_code, reason in html.unescape(response.text)) == (status, True), response.text


def rows(client, challenge, track="main", **query):
    response = client.get(f"/api/v1/challenges/{challenge.slug}/tracks/{track}/leaderboard", query)
    assert response.status_code == 200
    return response.json()["rows"]
