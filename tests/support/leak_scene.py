"""A challenge that has one of everything, with a mark in each secret, for the walk that looks for leaks.

For a new kind of page, make its object in `Scene.__init__` and list its URL parameter in `Scene.samples`.
For a new kind of secret, add its mark to `Scene.secrets`, and say in the walk's `MODES` who may find it.
"""

import random
import re
from dataclasses import replace

from django.test import Client

from leaderboard.models import Challenge, Grant, Phase, User
from leaderboard.services import boards
from leaderboard.services.access.visibility import Viewer
from leaderboard.services.analyses import reports
from leaderboard.services.bundles import export
from leaderboard.services.challenges import organizers
from leaderboard.services.community import papers, questions
from leaderboard.services.entries import changes, submission
from leaderboard.services.gold.splits import Layout
from leaderboard.services.live import runs
from leaderboard.services.results import publishing
from leaderboard.services.scorers import tokens
from scoring.analyses import CATALOGUE, OVERVIEWS
from tests.support import factories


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
                "strong.txt": answers(0.04, 4, "labelmark"),
                "layout.json": Layout(seed="1").file().data,
            },
            tracks=[
                factories.TRACK | {"downloads": ["strong.txt"]},
                factories.TRACK | {"slug": "live", "live": True},
            ],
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
        changes.describe(self.entry, submission.Details("Namemark entry", "Namemark description"))
        self.second = self.owner.submit(answers(0.4, 2, "filemark"))
        self.rival.submit(answers(0.7, 3, "other"))
        self.check = self.owner.post(b"100\tfilemark\tmusic.play\tx", path="checks").json()["id"]
        self.run = runs.start(
            Viewer.of(challenge, self.owner.user), factories.board(challenge, "live", "live")
        )
        self.grant = Grant.objects.create(team=self.owner.team, phase=challenge.phases.get(slug="test"))
        organizers.invite(challenge, "A colleague", self.boss)
        tokens.issue(challenge, "A machine", self.boss)
        self.overall = challenge.overall_rankings.create(slug="overall", title="Overall")
        self.overall.terms.create(track=self.entry.board.track)
        self._ask()
        papers.save(self.owner.team, "https://example.org/Namemark.pdf", "https://example.org/Namemark.git")
        self.milestone = challenge.milestones.create(title="Papers due", at=factories.FUTURE)
        self._enter(mode)
        export.start(challenge, self.boss)
        reports.start(Viewer.of(challenge, self.boss), "test", ["names", "private", "skip_oracle"])
        factories.work()
        self.jobs = [challenge.jobs.get(kind=kind).public_id for kind in ("check", "export", "report")]

    def _ask(self):
        """One question stays private, and one is published in other words. Neither may name the team."""
        team = self.owner.team
        self.question = questions.ask(team, "Is questionmark allowed?", in_public=False)
        questions.answer(self.question, {"answer": "Yes, questionmark is."}, self.boss)
        reworded = questions.ask(team, "May Namemark use questionmark?", in_public=False)
        questions.answer(reworded, {"answer": "Yes.", "public": True, "public_text": "May we?"}, self.boss)
        if self.challenge.anonymous:
            questions.ask(team, "When is the workshop?", in_public=True)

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
            "question": "questionmark",
            "label": "labelmark",
            "inputs": "inputmark",
            "title": "Titlemark",
        }

    def samples(self):
        """What each URL parameter is filled with. "TEXT name" holds in routes with that text, and wins."""
        team = self.owner.team
        return {
            "challenge": ["c"],
            "track": ["main"],
            "/runs track": ["live"],
            "phase": ["test"],
            "entry": [self.entry.public_id],
            "team": [team.public_id],
            "run": [self.run.public_id],
            "job": self.jobs,
            "check": [self.check],
            "token": [team.tokens.get().public_id],
            "invitation": [self.challenge.invitations.get().secret],
            # An invitation is a secret that its holder is meant to use, so the walk holds the rival's.
            "/join/ invitation": [self.rival.team.invitation],
            "user_id": [self.owner.user.pk],
            "organizers user_id": [self.boss.pk],
            "number": [1],
            "grants number": [self.grant.pk],
            "announcements number": [self.challenge.announcements.get().pk],
            "slug": ["about"],
            "question": [self.question.public_id],
            "milestone": [self.milestone.public_id],
            "version": [1],
            "attempt": [1],
            "overall": [self.overall.slug],
            "/overall/ slug": [self.overall.slug],
            "scorer": [self.challenge.scorer_tokens.get().public_id],
            "sha256": [self.entry.board.track.downloads.get().file.sha256],
            "key": ["gold", "inputs", "sample-entry", "ontology", "labels", "extra1"],
            "name": [*CATALOGUE, *OVERVIEWS, "comparison", "ensemble"],
            "/start/ name": ["oracle"],
            "/cancel/ name": ["oracle"],
            "kind": ["csv", "json", "tex"],
            "analyses kind": ["csv", "jsonl"],
        }

    def people(self):
        """Each one's web and API clients. The stranger has no token, and so is the visitor to the API."""
        stranger = User.objects.create_user("stranger@example.org", may_create_challenges=True)
        factories.challenge(slug="elsewhere").organizers.add(stranger)
        return {
            "visitor": (Client(), Client()),
            "another team": (self.rival.web, self.rival.api),
            "the owning team": (self.owner.web, self.owner.api),
            "another challenge's organizer": (factories.logged_in(stranger), None),
            "the organizer": (factories.logged_in(self.boss), Client()),
        }
