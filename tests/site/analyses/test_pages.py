"""What the pages of analyses tell their readers."""

import csv
import io

import pytest
from django.test import Client

from leaderboard.models import Job
from tests.support import analyses, factories


def test_a_first_visit_that_is_refused_says_so_at_once():
    analyses.contest()
    waiting = Job.objects.count()
    page = Client().get(f"{analyses.PAGES}/analyses/dialogues/")
    factories.assert_refused(page, 403, "release the test labels")
    assert "spinner" not in page.text
    assert Job.objects.count() == waiting


@pytest.mark.parametrize(
    ("share", "part", "words"),
    [
        (0, "private", "the whole test set"),
        (0.5, "public", "the public part of the test set"),
        (0.5, "private", "the private part of the test set"),
    ],
)
def test_pages_and_downloads_name_their_part(share, part, words):
    challenge, _, (entry, *_) = analyses.contest(["Alpha", "Beta"], phase={"private_share": share})
    boss = factories.logged_in(factories.organizer(challenge))
    assert f'data-part="{words}"' in analyses.text(boss, "analyses/confusion/", part=part)
    assert f"From {words}." in boss.get(entry.get_absolute_url(), {"part": part}).text
    assert (f"Test ({part} part)" in analyses.text(boss, "analyses/corpus/", part=part)) == bool(share)
    query = {"part": part, "error": "any"}
    analyses.text(boss, "analyses/dialogues/", **query)
    assert f"Any difference. From {words}." in analyses.text(boss, "analyses/dialogues.tex", **query)
    row = next(csv.DictReader(io.StringIO(analyses.text(boss, "analyses/dialogues.csv", **query))))
    assert (row["measured_on"], row["filtered_by"]) == (words, "Error type: Any difference.")


def test_a_download_says_when_it_covers_one_team():
    _, (alpha, *_), _ = analyses.contest(["Alpha", "Beta"], phase={"scores": "team"})
    analyses.text(alpha.web, "analyses/results/")
    assert "only one team's entries" in analyses.text(alpha.web, "analyses/results.tex")


def test_the_chosen_metric_reaches_the_whole_compare_page():
    challenge, _, (_, b, c) = analyses.contest()
    analyses.release(challenge)
    query = {"a": b.public_id, "b": c.public_id, "metric": "slot_recall"}
    sections = analyses.text(Client(), "compare/", **query).split("<section")[1:]
    assert len(sections) == 4
    assert all("recall" in section.lower() for section in sections)
    assert "metric=slot_recall" in sections[-1].partition("<table")[2]
    [pair] = analyses.answer(Client(), "comparison", **query)["rows"]
    last = analyses.answer(Client(), "all_pairs", metric="slot_recall")["rows"][-1]
    assert (last["difference"], last["p_value"]) == pytest.approx((pair["difference"], pair["p_value"]))


def test_an_analysis_that_does_not_suit_a_phase_says_so():
    analyses.contest(["Alpha"])
    assert "does not apply here" in analyses.text(Client(), "analyses/tracks/")
    assert Client().get(f"{analyses.PAGES}/analyses/nonsense/").status_code == 404


def test_groups_and_their_lists_explain_themselves():
    analyses.release(analyses.contest(["Alpha"])[0])
    found = analyses.answer(Client(), "by_field", min_support=1)
    assert found["title"] == "Scores by session"
    assert "one session, under its id" in found["caption"]
    intent = analyses.answer(Client(), "breakdown")["rows"][0]["intent"]
    assert "so the two numbers can differ" in analyses.text(Client(), "analyses/dialogues/", intent=intent)
