"""What pages say to someone who is new to them."""

import re

from django.test import Client

from leaderboard.models import Challenge, Entry, Job, Member, User
from leaderboard.services import demo
from leaderboard.services.challenges import baselines
from leaderboard.services.demo import assistant
from leaderboard.services.results import publishing
from leaderboard.services.teams import membership
from scoring.files import File
from tests.support import factories

BOARD, TEAM = "/challenges/c/main/", "/challenges/c/-/team/"


def words(page):
    return " ".join(re.sub(r"<[^>]*>", "", page.text).split())


def enter_baseline(challenge, name):
    baselines.enter(
        factories.board(challenge), File("b.txt", factories.prediction()), None, name, False, None
    )
    factories.work()


def test_a_wide_board_shows_its_main_metrics_and_the_one_it_is_sorted_by_until_asked_for_all():
    challenge = factories.challenge()
    factories.player(challenge).submit()
    every = [name for name, _ in factories.board(challenge).current.metrics]

    def columns(**query):
        return re.findall(r'<th class="number".*?sort=(\w+)', Client().get(BOARD, query).text)

    assert len(every) > 6
    assert columns() == every[:4]
    assert columns(sort=every[-1]) == [every[-1], *every[:4]]
    assert columns(metrics="all") == every


def test_the_verdict_leads_to_the_top_two_however_the_board_is_sorted():
    challenge = factories.challenge()
    worst, second, first = (
        factories.player(challenge, name).submit(factories.prediction(errors))
        for name, errors in (("A", 0.6), ("B", 0.3), ("C", 0.0))
    )
    link = re.search(r'href="([^"]*)">See the top two', Client().get(BOARD, {"sort": "team"}).text)[1]
    assert link.endswith(f"a={first.public_id}&amp;b={second.public_id}")
    assert worst.public_id not in link


def test_a_baseline_is_marked_once_and_is_no_team():
    challenge = factories.challenge()
    factories.player(challenge).submit()
    enter_baseline(challenge, "")
    enter_baseline(challenge, "<b>Rules")
    for path in (BOARD, "/challenges/c/"):
        page = Client().get(path)
        assert page.text.count('<span class="badge">Baseline</span>') == 2
        assert "&lt;b&gt;Rules Baseline" in words(page)
        assert "Baseline Baseline" not in words(page)
    assert "1 track · 1 team " in words(Client().get("/"))


def test_a_team_without_members_still_counts_beside_its_baseline():
    challenge = factories.challenge()
    team, board = membership.add(challenge, "Plover"), factories.board(challenge)
    for baseline in (True, False):
        Entry.objects.create(team=team, board=board, baseline=baseline)
    assert "1 track · 1 team " in words(Client().get("/"))


def test_a_track_that_takes_partial_entries_says_so_and_tells_a_team_its_coverage():
    player = factories.player(factories.challenge(track={"partial": True}))
    entry = player.submit(assistant.file(factories.ROWS[:100]))
    assert f"covers 100 of {len(factories.ROWS)} items" in player.web.get(entry.get_absolute_url()).text
    assert "may leave items out, and those count as wrong" in Client().get(BOARD).text


def test_a_hidden_board_says_when_its_results_are_on_their_way():
    challenge = factories.challenge(phase={"scores": "hidden"})
    factories.player(challenge).post()
    reader = factories.player(challenge, "Beta").web
    assert "The board is hidden" in reader.get(BOARD).text
    publishing.publish(challenge.phases.get(), None)
    waiting = reader.get(BOARD).text
    assert "as soon as every entry is scored" in waiting
    assert "hx-get" in waiting
    factories.work()
    assert "Alpha" in reader.get(BOARD).text


def test_an_invitation_asks_a_visitor_to_sign_up_and_a_stale_one_says_so():
    team = factories.player(factories.challenge()).team
    link = f"/challenges/c/-/join/{team.invitation}/"
    page = Client().post(link)
    assert f'class="button primary" href="/accounts/signup/?next={link}"' in page.text
    assert team.name not in page.text
    assert Member.objects.count() == 1
    stale = Client().get("/challenges/c/-/join/old/")
    assert stale.status_code == 404
    assert "Ask a member for the current one" in stale.text


def test_the_daily_quota_is_left_out_once_fewer_entries_remain_in_all():
    player = factories.player(factories.challenge(phase={"max_entries": 3, "max_daily": 2}))
    assert "3 of 3 entries left. 2 of 2 left today" in words(player.web.get(TEAM))
    player.team.challenge.phases.update(max_daily=5)
    page = words(player.web.get(TEAM))
    assert "3 of 3 entries left" in page
    assert "left today" not in page


def test_setting_a_first_password_leads_home():
    client = factories.logged_in(User.objects.create_user("new@example.org"))
    twice = dict.fromkeys(("password1", "password2"), "a long enough phrase")
    assert client.post("/accounts/password/set/", twice).url == "/"


def test_the_demos_analyses_are_listed_before_anyone_asks(settings, tmp_path):
    settings.DATA = tmp_path
    demo.install()
    factories.work()
    jobs = Job.objects.count()
    for challenge in Challenge.objects.all():
        for track in challenge.tracks.all():
            assert (
                "Two entries compared"
                in Client().get(f"/challenges/{challenge.slug}/{track.slug}/analyses/").text
            )
    assert Job.objects.count() == jobs > 0
