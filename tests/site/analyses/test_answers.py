"""What the pages and the API say, held against the library."""

import csv
import html
import io
import json
import re
import zipfile

import pytest
from django.test import Client

import scoring
from leaderboard.services.analyses.studies import SHUFFLES
from leaderboard.services.gold import loading
from leaderboard.services.results import significance
from leaderboard.services.results.rank_statistics import pair_key
from scoring.files import File
from tests.support import analyses, factories


@pytest.fixture
def finished():
    challenge, _, entries = analyses.contest()
    analyses.release(challenge)
    return challenge, entries


def offline(challenge, entries):
    files = [File(f"{entry.team}.entry1", entry.file.read().data) for entry in entries]
    return loading.open_gold(factories.board(challenge).gold).whole, files


def links(page, section):
    part = re.search(rf'<section[^>]* id="{section}".*?</section>', page, re.DOTALL)[0]
    return [html.unescape(link) for link in re.findall(r'<td><a href="([^"]+)"', part)]


def test_a_comparison_is_the_librarys_and_has_the_boards_p_value(finished):
    challenge, (a, b, c) = finished
    board = factories.board(challenge)
    [row] = analyses.answer(Client(), "comparison", a=c.public_id, b=b.public_id)["rows"]
    [test] = scoring.compare(*offline(challenge, [c, b]), board.metric, shuffles=SHUFFLES).pairs.values()
    assert (row["a"], row["b"]) == ("Gamma.entry1", "Beta.entry1")
    found = row["difference"], row["low"], row["high"], row["p_value"]
    assert found == pytest.approx((test.difference, test.interval.low, test.interval.high, test.p_value))
    stored = board.statistics.get(basis=significance.basis(board, "private")).p_values[
        pair_key(b.result_id, c.result_id)
    ]
    assert row["p_value"] == stored == analyses.answer(Client(), "all_pairs")["rows"][-1]["p_value"]
    assert analyses.answer(Client(), "comparison", a=a.public_id)["parameters"]["b"] == [b.public_id]


def test_the_compare_page_says_who_is_better_and_leads_on_from_the_heat_map(finished):
    _, (a, b, c) = finished
    page = analyses.text(Client(), "compare/", a=c.public_id, b=a.public_id)
    assert "<strong>Alpha.entry1</strong> is significantly better than <strong>Gamma.entry1" in page
    assert page.count('class="figure"') == 3
    assert links(page, "all_pairs")[-1].endswith(f"a={b.public_id}&b={c.public_id}")


def test_an_ensembles_download_scores_as_the_page_says(finished):
    challenge, entries = finished
    query = {"entry": [entry.public_id for entry in entries[1:]], "rule": "union"}
    rows = analyses.answer(Client(), "ensemble", **query)["rows"]
    said = {row["metric"]: row["ensemble"] for row in rows}
    assert rows[0]["best_single"] == entries[0].result.metrics["private"][rows[0]["metric"]]
    test_set, files = offline(challenge, entries[1:])
    download = Client().get(f"{analyses.PAGES}/analyses/ensemble.jsonl", query).content
    assert said == pytest.approx(scoring.score(test_set, File("ensemble.jsonl", download))[0].metrics)
    assert said == pytest.approx(scoring.ensemble(test_set, files, "union").metrics)


def test_a_confusions_link_leads_to_exactly_its_items(finished):
    _, entries = finished
    page = analyses.text(Client(), "analyses/confusion/", entry=entries[2].public_id)
    rows = analyses.answer(Client(), "confusion", entry=entries[2].public_id)["rows"]
    row, link = next(
        pair
        for pair in zip(rows, links(page, "confusion"), strict=True)
        if pair[0]["intent"] != pair[0]["predicted"]
    )
    browsed = analyses.settled(Client(), link).text
    assert f"{row['items']} matching utterance" in browsed
    assert re.search(rf"<ins>[^<]*{row['predicted']}", browsed)
    assert "Gamma.entry1</dt>" in browsed


def test_the_browser_pages_through_every_item_once(finished):
    pages = [analyses.answer(Client(), "dialogues", page=n, page_size=100, context=0) for n in (1, 2, 3, 4)]
    items = [row["item"] for page in pages[: pages[0]["paging"]["pages"]] for row in page["rows"]]
    assert len(set(items)) == len(items) == factories.board(finished[0]).gold.sizes["private"]["items"] > 100


def test_an_entrys_page_leads_to_comparisons_and_to_its_dialogues(finished):
    entry = finished[1][1]
    page = Client().get(entry.get_absolute_url()).text
    assert f"compare/?phase=test&amp;a={entry.public_id}" in page
    assert "Beta.entry1</dt>" in analyses.settled(Client(), links(page, "intent")[0]).text


def test_a_teams_name_stays_text():
    name = r"=1+1 <b>&\input{x}</script>"
    challenge, _, _ = analyses.contest([name, "Beta"])
    analyses.release(challenge)
    for page in ("compare/", "ensembles/", "analyses/ranking/", "analyses/dialogues/"):
        assert "1+1 &lt;b&gt;" in (shown := analyses.text(Client(), page))
        assert "<b>" not in shown
    assert "<b>" not in json.dumps(analyses.answer(Client(), "ranking")["figure"])
    table = Client().get(f"{analyses.API}/ranking/files/csv").content.decode("utf-8-sig")
    assert next(csv.DictReader(io.StringIO(table)))["entry"] == f"'{name}.entry1"
    assert r"\&\textbackslash{}input\{x\}" in Client().get(f"{analyses.API}/ranking/files/tex").text


def test_tracks_stand_side_by_side():
    tracks = [factories.TRACK, factories.TRACK | {"slug": "intents", "title": "Intents", "task": "intent"}]
    phase = {"gold": {"main": "gold.txt", "intents": "gold.txt"}}
    _, (alpha, beta), _ = analyses.contest(["Alpha", "Beta"], tracks=tracks, phase=phase)
    assert "tracks" not in analyses.offered(Client())
    alpha.submit(factories.prediction(0.5), "intents")
    beta.submit(factories.prediction(0), "intents")
    rows = analyses.answer(Client(), "tracks")["rows"]
    ranks = [(row["team"], row["Main: rank"], row["Intents: rank"]) for row in rows]
    assert ranks == [("Alpha", 1, 2), ("Beta", 2, 1)]
    assert ">1.50<" in analyses.text(Client(), "analyses/tracks/")


def test_the_report_keeps_teams_anonymous_unless_asked_and_is_for_organizers():
    challenge, players, _ = analyses.contest(anonymous=True)
    boss = factories.logged_in(factories.organizer(challenge))

    def built(**options):
        page = boss.post("/challenges/c/-/reports/", {"phase": "test", "skip_oracle": "on", **options}).url
        assert "Cancel" in boss.get(page).text
        factories.work()
        assert "Download the report" in boss.get(page).text
        with zipfile.ZipFile(io.BytesIO(boss.get(f"{page}report.zip").content)) as archive:
            assert {"index.html", "report.tex", "main/results.tex"} <= set(archive.namelist())
            return page, b"".join(archive.read(name) for name in archive.namelist() if name != "index.html")

    page, named = built(names="on")
    assert b"Gamma.entry1" in named
    assert b"Gamma" not in built()[1]
    for client in (Client(), players[0].web):
        assert client.get(page).status_code == client.get(f"{page}report.zip").status_code == 404
        assert client.post("/challenges/c/-/reports/", {"phase": "test"}).status_code == 404
