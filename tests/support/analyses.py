"""Asking the site for analyses, with the workers' part done in between."""

from leaderboard.models import Job
from leaderboard.services.results import publishing
from tests.support import factories

PAGES = "/challenges/c/main"
API = "/api/v1/challenges/c/tracks/main/analyses"


def contest(teams=("Alpha", "Beta", "Gamma"), **changes):
    """A challenge, its players, and an entry of each, the first the best."""
    challenge = factories.challenge(**changes)
    players = [factories.player(challenge, name) for name in teams]
    entries = [each.submit(factories.prediction(0.1 + 0.2 * n, n)) for n, each in enumerate(players)]
    return challenge, players, entries


def release(challenge, labels="public", entries="public"):
    publishing.publish(challenge.phases.first(), None)
    publishing.release(factories.board(challenge).test_set, None, labels=labels, entries=entries)
    factories.work()


def settled(client, address, **query):
    """The response once the work that it starts is done."""
    while True:
        response = client.get(address, query) if query else client.get(address)
        if not Job.objects.filter(state=Job.State.WAITING).exists():
            return response
        factories.work()


def answer(client, name, **query):
    response = settled(client, f"{API}/{name}", **query)
    assert response.status_code == 200, response.content
    assert response.json()["status"] == "done", response.content
    return response.json()


def status(client, name, **query):
    return settled(client, f"{API}/{name}", **query).status_code


def text(client, path, **query):
    return settled(client, f"{PAGES}/{path}", **query).text


def offered(client):
    return [each["name"] for each in settled(client, API).json() if not each["unavailable"]]


def runs(name):
    return Job.objects.filter(key__startswith=f"{name}/").count()
