import io
import zipfile
from datetime import UTC, datetime

import pytest

from leaderboard.services.bundles import export, load, source
from leaderboard.services.community import papers, questions
from leaderboard.services.errors import UserError
from leaderboard.services.results import publishing
from tests.support import factories

BERLIN = {"time_zone": "europe/berlin"}


def described(challenge):
    phase = challenge.phases.get()
    asked = "team__name text asked_in_public created answer answered answer_read public public_text pinned"
    return [
        (phase.time_zone, phase.closes),
        [[team.name for team in teams.all()] for teams in (phase.unranked_teams, phase.reminded_teams)],
        list(challenge.teams.values_list("name", "paper_url", "code_url")),
        list(challenge.milestones.values_list("title", "at", "all_day", "time_zone")),
        list(challenge.team_questions.values_list(*asked.split())),
    ]


def test_zones_dates_questions_and_papers_travel_in_an_export():
    challenge = factories.challenge(
        phase=BERLIN | {"closes": datetime(2099, 7, 1, 12)},
        milestones=[BERLIN | {"title": "Workshop", "at": datetime(2099, 12, 1), "all_day": True}],
    )
    written, silent = factories.player(challenge), factories.player(challenge, "Beta")
    silent.submit()
    papers.save(written.team, "example.org/paper", "example.org/code")
    questions.ask(written.team, "Private?", in_public=False)
    answer = {"answer": "Yes", "public": True, "public_text": "Reworded?", "pinned": True}
    questions.answer(questions.ask(silent.team, "Why?", in_public=False), answer, None)
    challenge.phases.get().reminded_teams.add(written.team)
    publishing.publish(challenge.phases.get(), None, needs_paper=True)
    export.write(challenge, stream := io.BytesIO())
    archive = zipfile.ZipFile(stream)
    copy = load.load(source.in_memory({name: archive.read(name) for name in archive.namelist()}), slug="copy")
    assert described(copy) == described(challenge)
    assert described(copy)[:2] == [
        ("Europe/Berlin", datetime(2099, 7, 1, 10, tzinfo=UTC)),
        [["Beta"], ["Alpha"]],
    ]


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"phase": {"time_zone": "CEST"}}, "“CEST” is no time zone"),
        ({"phase": BERLIN | {"closes": datetime(2099, 3, 29, 2, 30)}}, "skip it"),
        ({"teams": [{"name": "A", "paper_url": "javascript:alert(1)"}]}, "a link of the team “A” is wrong"),
    ],
)
def test_a_bundle_is_held_to_the_forms_rules(changes, reason):
    with pytest.raises(UserError, match=reason):
        factories.challenge(**changes)
