import csv
import io
import random

from django.core import mail
from django.test import Client

from leaderboard.models import BoardStatistics, Entry, Job, Result, Track
from leaderboard.services import boards
from leaderboard.services.entries import changes
from leaderboard.services.jobs.kinds import Queue
from leaderboard.services.results import significance
from scoring import statistics
from tests.support import factories

METRIC = "utterance_accuracy"


def three_teams(**changes):
    challenge = factories.challenge(**changes)
    players = [factories.player(challenge, name) for name in ("Alpha", "Beta", "Gamma")]
    for seed, (player, errors) in enumerate(zip(players, (0.05, 0.055, 0.5), strict=True)):
        player.submit(factories.prediction(errors, seed))
    return challenge, players


def set_scores(challenge, *scores):
    for result, score in zip(Result.objects.order_by("pk"), scores, strict=True):
        result.metrics["public"][METRIC] = score
        result.save()
    boards.invalidate_and_refresh(boards.for_challenge(challenge))


def ranks(challenge, **query):
    return [(row["rank"], row["team"]) for row in factories.rows(Client(), challenge, **query)]


def test_only_scored_entries_rank():
    challenge = factories.challenge()
    player = factories.player(challenge)
    player.submit(b"nonsense")
    player.post()
    assert ranks(challenge, entries="all") == []
    factories.work()
    assert ranks(challenge, entries="all") == [(1, "Alpha")]


def test_ranks_follow_full_precision_and_pages_round():
    challenge, _ = three_teams()
    set_scores(challenge, 0.50001, 0.50002, 0.1)
    assert ranks(challenge) == [(1, "Beta"), (2, "Alpha"), (3, "Gamma")]
    assert Client().get("/challenges/c/main/").text.count("<strong>0.5000</strong>") == 2


def test_equal_scores_share_a_rank_with_the_earlier_first():
    challenge, _ = three_teams()
    set_scores(challenge, 0.2, 0.5, 0.5)
    assert ranks(challenge) == [(1, "Beta"), (1, "Gamma"), (3, "Alpha")]


def test_the_board_follows_the_current_ranking_rule():
    challenge, _ = three_teams()
    set_scores(challenge, 0.1, 0.2, 0.9)
    assert ranks(challenge)[0] == (1, "Gamma")
    Track.objects.update(rank_by="accuracy")
    boards.invalidate_and_refresh(boards.for_challenge(challenge))
    assert ranks(challenge)[2] == (3, "Gamma")


def test_a_board_shows_the_best_per_team_or_all_and_sorts_without_changing_ranks():
    challenge, (alpha, _, _) = three_teams()
    alpha.submit(factories.GOLD, name="Perfect")
    assert [row["entry"] for row in factories.rows(Client(), challenge) if row["team"] == "Alpha"] == [
        "Perfect"
    ]
    assert len(ranks(challenge, entries="all")) == 4
    assert ranks(challenge, entries="all", limit=1, offset=3) == [(4, "Gamma")]
    set_scores(challenge, 0.1, 0.2, 0.3, 0.1)
    assert ranks(challenge, sort="team") == [(3, "Alpha"), (2, "Beta"), (1, "Gamma")]


def test_the_board_says_which_entries_cannot_be_told_apart_from_the_leader():
    challenge, _ = three_teams()
    rows = factories.rows(Client(), challenge)
    assert [(row["rank_range"]["best"], row["rank_range"]["worst"]) for row in rows] == [
        (1, 2),
        (1, 2),
        (3, 3),
    ]
    assert all(row["interval"]["low"] < row["metrics"][METRIC] < row["interval"]["high"] for row in rows)
    page = " ".join(Client().get("/challenges/c/main/").text.split())
    assert f"cannot be told apart from <strong>{rows[1]['team']}</strong>: there is no significant" in page
    assert "60 blocks, one per session" in page


def test_with_too_few_sessions_the_board_says_so():
    gold = factories.assistant.file(factories.assistant.corpus(random.Random(1), range(3)))
    challenge = factories.challenge(files={"gold.txt": gold})
    for name in ("Alpha", "Beta"):
        factories.player(challenge, name).submit(gold)
    assert "too few sessions to test" in Client().get("/challenges/c/main/").text
    assert [row["rank_range"] for row in factories.rows(Client(), challenge)] == [None, None]


def test_a_score_does_not_wait_for_statistics_and_outdated_ranges_are_not_shown():
    challenge, _ = three_teams()
    for name in ("Delta", "Epsilon"):
        factories.player(challenge, name).post(factories.GOLD)
    factories.work(Queue.SCORING)
    rows = factories.rows(Client(), challenge)
    assert (rows[0]["metrics"][METRIC], rows[0]["interval"]) == (1, None)
    assert {row["rank_range"] for row in rows} == {None}
    assert Job.objects.filter(kind="statistics", state="waiting").count() == 1
    factories.work()
    assert all(row["rank_range"] and row["interval"] for row in factories.rows(Client(), challenge))


def test_statistics_wait_for_the_end_of_a_rush():
    challenge, _ = three_teams()
    boards.invalidate_and_refresh(boards.for_challenge(challenge))
    for number in range(significance.RUSH_ENTRIES):
        factories.player(challenge, f"Late {number}").post()
    before = factories.board(challenge).statistics_version
    factories.work(Queue.ANALYSIS)
    assert factories.board(challenge).statistics_version == before
    assert Job.objects.filter(kind="statistics", state="waiting").update(due=factories.PAST) == 1
    factories.work()
    assert all(row["rank_range"] for row in factories.rows(Client(), challenge))


def test_a_new_entry_costs_only_its_own_pairs(monkeypatch):
    challenge, (alpha, _, _) = three_teams()
    tested, real = [], statistics.p_values
    monkeypatch.setattr(
        statistics,
        "p_values",
        lambda sums, pairs, **options: tested.extend(pairs) or real(sums, pairs, **options),
    )
    new = alpha.submit(factories.GOLD).result_id
    assert len(tested) == 3
    assert all(new in pair for pair in tested)
    changes.withdraw(Entry.objects.get(result=new))
    factories.work()
    assert len(tested) == len(BoardStatistics.objects.get().p_values) == 3
    assert all(row["rank_range"] for row in factories.rows(Client(), challenge))


def test_a_long_refresh_goes_on_in_slices_and_ranges_stop_at_the_top(monkeypatch):
    monkeypatch.setattr(significance, "SLICE_SECONDS", 0)
    monkeypatch.setattr(significance, "TOP", 2)
    challenge, _ = three_teams()
    rows = factories.rows(Client(), challenge)
    assert [bool(row["rank_range"]) for row in rows] == [True, True, False]
    assert all(row["interval"] for row in rows)


def test_a_board_takes_a_fixed_number_of_queries(django_assert_max_num_queries):
    challenge = factories.challenge()
    for number in range(12):
        factories.player(challenge, f"Team {number}").post()
    factories.work()
    with django_assert_max_num_queries(6):
        assert "Team 11" in Client().get("/challenges/c/main/?entries=all").text
    with django_assert_max_num_queries(1):
        assert "Team 11" in Client().get("/challenges/c/main/?entries=all").text


def test_a_teams_name_stays_text_in_pages_downloads_and_mail(settings):
    settings.SENDS_MAIL = True
    name = "=1+1 <b>&_%"
    challenge = factories.challenge()
    player = factories.player(challenge, name)
    entry = player.submit(factories.GOLD, name=name)
    factories.player(challenge, "Beta").submit()
    for path in ("/challenges/c/", "/challenges/c/main/", "/challenges/c/-/team/", entry.get_absolute_url()):
        page = player.web.get(path).text
        assert "=1+1 &lt;b&gt;&amp;_%" in page
        assert "<b>" not in page
    table = csv.DictReader(
        io.StringIO(Client().get("/challenges/c/main/board.csv").content.decode("utf-8-sig"))
    )
    first = next(table)
    assert (first["rank"], first["team"], first["entry"], first[METRIC]) == (
        "1",
        f"'{name}",
        f"'{name}",
        "1.0",
    )
    assert r"=1+1 \textless{}b\textgreater{}\&\_\%" in Client().get("/challenges/c/main/board.tex").text
    assert f'"team":"{name}"' in Client().get("/challenges/c/main/board.json").text
    assert name in mail.outbox[0].body
    assert mail.outbox[0].content_subtype == "plain"


def test_an_empty_board_downloads_too():
    factories.challenge()
    table, rows, latex = (Client().get(f"/challenges/c/main/board.{kind}") for kind in ("csv", "json", "tex"))
    assert [line[:15] for line in table.content.decode("utf-8-sig").splitlines()] == ["rank,team,entry"]
    assert rows.text.endswith('"rows":[]}')
    assert "Rank & Team & Entry" in latex.text
