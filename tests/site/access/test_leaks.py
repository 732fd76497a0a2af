"""Every route, for every kind of person, in every mode: each finds what they may see, and nothing else."""

import random
import re
from dataclasses import replace

import pytest
from django.test import Client

from leaderboard.models import Challenge, Grant, Phase, User
from leaderboard.services import boards
from leaderboard.services.access.visibility import Viewer
from leaderboard.services.analyses import reports
from leaderboard.services.bundles import export
from leaderboard.services.challenges import organizers
from leaderboard.services.entries import submission
from leaderboard.services.gold.splits import Layout
from leaderboard.services.live import runs
from leaderboard.services.results import publishing
from leaderboard.services.teams import accounts
from scoring.analyses import CATALOGUE, OVERVIEWS
from tests.support import factories, routes

ANALYSES = [*CATALOGUE, *OVERVIEWS, "comparison", "ensemble"]
LIBRARIES = ("admin/", "accounts/")
# These answer only to the operator's token, to an administrator, or to nobody.
FOR_NONE_OF_THEM = {"metrics", "panel/-/people/", "api/v1/"}

BOARD = {"public score", "name"}
DATA = {"inputs"}
OWN = {"name", "contact", "file"}
EVERYTHING = {"public score", "private score", "name", "contact", "file", "label", "inputs", "title"}
# What a visitor, another team and the owning team find. All but a draft also show the challenge's title.
MODES = {
    "draft": (set(), set(), set()),
    "hidden": (set(), DATA, DATA | OWN),
    "team": (set(), DATA, DATA | OWN | {"public score"}),
    "public": (BOARD, BOARD | DATA, BOARD | DATA | OWN),
    "public anonymous": ({"public score"}, {"public score"} | DATA, BOARD | DATA | OWN),
    "published anonymous": ({"private score"}, {"private score"} | DATA, {"private score"} | DATA | OWN),
    "published anonymous labels": (
        {"private score"},
        {"private score", "label"} | DATA,
        {"private score", "label"} | DATA | OWN,
    ),
    "published anonymous entries": (
        {"private score"},
        {"private score", "file"} | DATA,
        {"private score"} | DATA | OWN,
    ),
}


def marked(rows, meant):
    """Each session opens with a row whose query, and whose corrected value, occur nowhere else."""
    firsts = {row.session: row for row in reversed(rows)}
    mark = {"query": "inputmark", "intent": "music.play", "tagged": f"<song>inputmark||{meant}</song>"}
    return factories.assistant.file(
        [replace(row, **mark) if firsts[row.session] is row else row for row in rows]
    )


def answers(errors, seed, meant):
    return marked(factories.assistant.predictions(random.Random(seed), factories.ROWS, errors), meant)


class Scene:
    def __init__(self, mode):
        self.challenge = challenge = factories.challenge(
            title="Titlemark",
            anonymous="anonymous" in mode,
            rules="Be fair.",
            pages=[{"slug": "about", "title": "About", "text": "Text."}],
            announcements=[{"title": "News", "text": "Text.", "created": factories.PAST}],
            files={
                "gold.txt": marked(factories.ROWS, "labelmark"),
                "layout.json": Layout(seed="1").file().data,
            },
            tracks=[factories.TRACK, factories.TRACK | {"slug": "live", "live": True}],
            phases=[
                factories.PHASE | {"private_share": 0.5, "final_entries": 2},
                factories.PHASE | {"slug": "live", "gold": {"live": "other.txt"}},
            ],
            boards=[
                {"track": "main", "phase": "test", "layout": "layout.json", "private_share": 0.5}
                | {"ontology": "ontology.json"}
            ],
        )
        self.boss = factories.organizer(challenge)
        self.owner, self.rival = factories.player(challenge, "Namemark"), factories.player(challenge, "Rival")
        self.entry = self.owner.submit(answers(0.1, 1, "filemark"))
        submission.describe(self.entry, submission.Details("Namemark entry", "Namemark description"))
        self.second = self.owner.submit(answers(0.4, 2, "filemark"))
        self.rival.submit(answers(0.7, 3, "other"))
        self.check = self.owner.post(b"100\tfilemark\tmusic.play\tx", path="checks").json()["id"]
        self.run = runs.start(
            Viewer.of(challenge, self.owner.user), factories.board(challenge, "live", "live")
        )
        self.grant = Grant.objects.create(team=self.owner.team, phase=challenge.phases.get(slug="test"))
        organizers.invite(challenge, "A colleague", self.boss)
        self._enter(mode)
        export.start(challenge, self.boss)
        reports.start(Viewer.of(challenge, self.boss), "test", ["names", "private", "skip_oracle"])
        factories.work()
        self.jobs = [challenge.jobs.get(kind=kind).public_id for kind in ("check", "export", "report")]

    def _enter(self, mode):
        phase = self.challenge.phases.filter(slug="test")
        phase.update(scores=next((word for word in mode.split() if word in Phase.Scores.values), "hidden"))
        Challenge.objects.filter(pk=self.challenge.pk).update(draft=mode == "draft")
        if "published" in mode:
            publishing.publish(phase.get(), None)
            released = {kind: "teams" if kind in mode else "nobody" for kind in ("labels", "entries")}
            publishing.release(factories.board(self.challenge).test_set, None, **released)
        boards.invalidate_and_refresh(boards.for_challenge(self.challenge))

    def secrets(self):
        def spelled(part):
            score = self.entry.result.metrics[part]["f1_macro"]
            ranking = self.entry.result.metrics[part]["utterance_accuracy"]
            return "|".join(
                re.escape(text) for x in (score, ranking) for text in (f"{x:.4f}", f"{x:.9f}"[:8])
            )

        return {
            "public score": spelled("public"),
            "private score": spelled("private"),
            "name": "Namemark",
            "contact": f"{self.owner.user.email}|{self.owner.team.invitation}",
            "file": "filemark",
            "label": "labelmark",
            "inputs": "inputmark",
            "title": "Titlemark",
        }

    def samples(self, route, parameter):
        where = route.template
        if where.startswith(LIBRARIES):
            return ["1"]
        return {
            "challenge": ["c"],
            "track": ["live" if "/runs" in where else "main"],
            "phase": ["test"],
            "entry": [self.entry.public_id],
            "team": [self.owner.team.public_id],
            "run": [self.run.public_id],
            "job": self.jobs,
            "check": [self.check],
            "token": [self.owner.team.tokens.get().public_id],
            "invitation": [self._invitation(where)],
            "user_id": [self.boss.pk if "organizers" in where else self.owner.user.pk],
            "number": [self._number(where)],
            "slug": ["about"],
            "version": ["1"],
            "key": ["gold", "inputs", "sample-entry", "ontology", "labels"],
            "name": ["oracle"] if where.endswith(("start/", "cancel/")) else ANALYSES,
            "kind": ["csv", "jsonl"] if "analyses" in where else ["csv", "json", "tex"],
        }[parameter]

    def _invitation(self, where):
        """An invitation is a secret that its holder is meant to use, so the walk holds the rival's."""
        return self.rival.team.invitation if "/join/" in where else self.challenge.invitations.get().secret

    def _number(self, where):
        if "grants" in where:
            return self.grant.pk
        return self.challenge.announcements.get().pk if "announcements" in where else 1

    def people(self):
        stranger = User.objects.create_user("stranger@example.org", may_create_challenges=True)
        factories.challenge(slug="elsewhere").organizers.add(stranger)
        return {
            "visitor": (Client(), Client()),
            "another team": (self.rival.web, self.rival.api),
            "the owning team": (self.owner.web, self.owner.api),
            "another challenge's organizer": (factories.logged_in(stranger), Client()),
            "the organizer": (factories.logged_in(self.boss), Client()),
        }


def walk(scene, paths, web, api):
    """Each path's answers, to a plain request and to one that asks for the owner's private scores."""
    greedy = f"?part=private&entries=all&a={scene.entry.public_id}&b={scene.second.public_id}"
    greedy += f"&entry={scene.entry.public_id}&entry={scene.second.public_id}"
    for path in paths:
        client, analysis = api if path.startswith("/api/") else web, "/analyses/" in path
        if analysis and path.endswith("jsonl") and "ensemble" not in path:
            continue
        for address in [path] if path.startswith("/panel/") else [path, path + greedy]:
            response = client.get(address)
            if analysis and response.status_code not in (403, 404, 405) and factories.work():
                response = client.get(address)
            yield path, response
            if response.status_code in (403, 404, 405):
                break
        if response.status_code == 405 or not analysis or "oracle" in path:
            yield path, routes.undone(client, "POST", path, {"phase": "test"})
        if path.startswith("/api/v1/entries/"):
            yield path, routes.undone(client, "PATCH", path)


@pytest.mark.parametrize("mode", MODES)
def test_no_route_shows_a_hidden_score_name_file_or_label(mode, settings):
    settings.POSTS_PER_MINUTE = 10**6
    scene = Scene(mode)
    secrets, answered = scene.secrets(), set()
    own = [route for route in routes.every_route() if not route.template.startswith(LIBRARIES)]
    paths = {path: route for route in own for path in route.paths(scene.samples)}
    visitor, rival, owner = (found | (set() if mode == "draft" else {"title"}) for found in MODES[mode])
    people = scene.people()
    allowed = dict(zip(people, (visitor, rival, owner, visitor, EVERYTHING), strict=True))
    # The organizer goes first, so that whatever is stored or cached for them is there to leak.
    for person, clients in reversed(people.items()):
        found = {}
        for path, response in walk(scene, paths, *clients):
            assert response.status_code not in (429, 500), (person, path)
            if response.status_code not in (404, 405):
                answered.add(paths[path].template)
            if path.startswith("/panel/c/") and person != "the organizer":
                assert response.status_code in (404, 405), (person, path)
            if not path.startswith(("/assets/", "/panel/-/invitations/")):
                seen = routes.text(response)
                found |= {name: path for name, pattern in secrets.items() if re.search(pattern, seen)}
        assert found.keys() == allowed[person], (person, found)
    if mode != "draft":
        assert {route.template for route in own} - answered <= FOR_NONE_OF_THEM, "the walk never got in here"


def test_the_routes_of_the_admin_and_of_accounts_show_nothing_of_a_challenge():
    scene = Scene("hidden")
    secrets = "|".join(pattern for name, pattern in scene.secrets().items() if name != "contact")
    theirs = [route for route in routes.every_route() if route.template.startswith(LIBRARIES)]
    paths = [path for route in theirs for path in route.paths(scene.samples)]
    administrator = factories.logged_in(accounts.make_administrator("administrator@example.org"))
    assert re.search(secrets, administrator.get("/admin/leaderboard/entry/").text)
    for person, (web, _) in scene.people().items():
        for path in paths:
            assert not re.search(secrets, routes.text(routes.undone(web, "GET", path))), (person, path)
