"""Small live challenges, and a team's moves in them."""

import random

from django.utils import timezone

from leaderboard.models import Job, Run
from leaderboard.services.demo import tour
from leaderboard.services.gold import loading
from scoring.files import File
from tests.support import factories, trackers

CORPUS = {session: turns[:6] for session, turns in tour.corpus(random.Random(1), range(1, 3)).items()}
TURNS = 12
RUNS = "/api/v1/challenges/c/tracks/main/runs"


def gold(corpus=CORPUS):
    return File.zipped("gold.zip", tour.folder("gold", corpus))


def challenge(task="dst-segments", **phase):
    role = {"role": "guide"} if task in ("slu", "sap", "slg", "ees") else {}
    return factories.challenge(
        files={"gold.zip": gold().data, "ontology.json": tour.ontology()},
        track={"task": task, "live": True, **role},
        phase={"gold": {"main": "gold.zip"}, **phase},
    )


def post(player, path, status=200, **body):
    response = player.api.post(path, body, content_type="application/json")
    assert response.status_code == status, response.content
    return response.json()


def start(player, **body):
    return Run.objects.get(public_id=post(player, RUNS, 202, **body)["id"])


def act(player, run, action, status=200, **body):
    return post(player, f"/api/v1/runs/{run.public_id}/{action}", status, **body)


def play(player, run, turns=None):
    """Answer so many turns, or all. Returns the requests that were answered."""
    step, answered = act(player, run, "turn"), []
    while step["request"] and len(answered) != turns:
        answered.append(request := step["request"])
        step = act(player, run, "answers", turn=request["turn"], answer=trackers.from_history(request))
    run.refresh_from_db()
    return answered


def work(run):
    """Run the jobs as workers would, without waiting until they are due."""
    while Job.objects.filter(state=Job.State.WAITING).update(due=timezone.now()):
        factories.work()
    run.refresh_from_db()
    return run


def outcome(player, run):
    work(run)
    return player.api.get(f"/api/v1/entries/{run.entry.public_id}").json()


def left(player):
    return player.api.get("/api/v1/challenges/c/tracks/main/quota").json()["total_left"]


def expected(run):
    """The metrics of the test tracker, worked out without a run."""
    whole = loading.open_gold(run.gold).whole
    labels, said = [None] * len(whole.items), {}
    for turn in whole.turns():
        if turn.row is not None or whole.task.name not in trackers.OWN_TURNS_ONLY:
            said.setdefault(turn.session, []).append(trackers.said(whole.task.name, turn.inputs))
        if turn.row is not None:
            answer = trackers.predict(whole.task.name, said[turn.session])
            labels[turn.row] = whole.read_answer(turn.row, answer)[0]
    return whole.metrics(whole.count(type(whole.gold).of(labels)))


def log(run):
    return "\n".join(run.events.values_list("message", flat=True))
