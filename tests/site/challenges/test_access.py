import re

from django.test import Client
from django.urls import URLResolver

from leaderboard.views.panel import urls
from tests.support import factories
from tests.support.panel_forms import Desk


def routes(patterns, prefix=""):
    for each in patterns:
        if isinstance(each, URLResolver):
            yield from routes(each.url_patterns, prefix + str(each.pattern))
        else:
            yield prefix + str(each.pattern)


def test_the_panel_does_not_exist_for_anyone_but_its_organizers():
    desk = Desk(factories.challenge(pages=[{"slug": "p", "title": "P", "text": "x"}]))
    player = factories.player(desk.challenge)
    entry = player.submit()
    names = {"track": "main", "phase": "test", "slug": "p", "key": "file", "team": player.team.public_id}
    names |= {
        "entry": entry.public_id,
        "job": desk.challenge.jobs.first().public_id,
        "user_id": player.user.pk,
    }
    paths = [
        "/panel/c/" + re.sub(r"<(?:int:)?(\w+)>", lambda found: str(names.get(found[1], 1)), route)
        for route in routes(urls.challenge_routes)
    ]
    assert sum(desk.web.get(path).status_code == 200 for path in paths) > 25
    logged = desk.challenge.audit.count()
    for web in (
        Client(),
        player.web,
        player.api,
        Desk(factories.challenge(slug="other"), "o@example.org").web,
    ):
        assert {send(path).status_code for path in paths for send in (web.get, web.post)} == {404}
    assert desk.challenge.audit.count() == logged
