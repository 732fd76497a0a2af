"""Human ratings, from a table or a blind sheet to the board."""

import csv
import gzip
import io
import json
import re

import pytest

from leaderboard.services.bundles import export, load, source
from leaderboard.services.gold import loading
from leaderboard.services.results import publishing
from tests.support import dstc9_scorer, factories, scorers
from tests.support.panel_forms import CSV, Desk, upload
from tests.support.reference import DATA, needs_reference_data

pytestmark = pytest.mark.django_db

TEAMS = {"Alpha": b"intent1\n", "Beta": b"intent[12]\n", "Gamma": b"intent[123]\n"}


def contest(**phase):
    track = {"slug": "main", "task": "intent", "rank_by": "accuracy"}
    challenge = factories.challenge(tracks=[track], files={"gold.txt": CSV}, phase=phase)
    for name, wrong in TEAMS.items():
        factories.player(challenge, name).submit(re.sub(wrong, b"intent0\n", CSV))
    return Desk(challenge)


def send(desk, *tables, metrics="fluency | Fluency | minimum 1 | maximum 5", **fields):
    files = [upload(table.encode(), f"table{number}.csv") for number, table in enumerate(tables)]
    told = desk.press("board-ratings", "main", "test", tables=files, metrics=metrics, **fields)
    factories.work()
    return told


def switch(desk):
    told = desk.press("switch", "main", "test", factories.board(desk.challenge).golds.first().number)
    factories.work()
    assert "The board uses" in told


def board(client, challenge, metric="fluency"):
    return [
        (row["rank"], row["team"], row["metrics"].get(metric)) for row in factories.rows(client, challenge)
    ]


def write(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def per_item(desk, scores):
    ids = loading.open_gold(factories.board(desk.challenge).current).original.items.ids
    rows = [
        (team, name, rater, score(n, rater))
        for team, score in scores.items()
        for n, name in enumerate(ids)
        for rater in "AB"
    ]
    return write([("team", "id", "rater", "fluency"), *rows])


def test_ratings_are_previewed_and_then_rank_with_unrated_entries_below(client):
    desk = contest()
    before = board(client, desk.challenge)
    assert "are stored" in send(
        desk, "Team;Fluency;Comment\nbeta;3,5;so so\nGamma;4;\nGamma;5;\n", ranks="on"
    )
    assert board(client, desk.challenge) == before
    changes = desk.get("version", "main", "test", 2).context["rows"]
    assert [(each.entry.team.name, each.rank_before, each.rank_after) for each in changes] == [
        ("Gamma", 3, 1),
        ("Beta", 2, 2),
        ("Alpha", 1, None),
    ]
    switch(desk)
    assert board(client, desk.challenge) == [(1, "Gamma", 4.5), (2, "Beta", 3.5), (None, "Alpha", None)]
    assert [row["rank_range"] for row in factories.rows(client, desk.challenge)] == [None] * 3

    desk.press("switch", "main", "test", 1)
    assert board(client, desk.challenge) == before


def test_ratings_per_item_get_intervals_tests_and_agreement(client):
    desk = contest()
    scores = {"Alpha": lambda n, _: 1 + n % 2, "Beta": lambda n, rater: 4 + (n % 4 == 0 and rater == "A")}
    send(desk, per_item(desk, scores), ranks="on")
    switch(desk)
    first, second, unrated = factories.rows(client, desk.challenge)
    assert (first["metrics"]["fluency"], second["metrics"]["fluency"]) == (4.125, 1.5)
    assert first["interval"]["low"] < 4.125 < first["interval"]["high"]
    assert (first["rank_range"]["worst"], second["rank_range"]["best"], unrated["rank"]) == (1, 2, None)
    [version] = desk.get("board-ratings", "main", "test").context["versions"]
    assert [(entry.team.name, *own) for entry, own in version.scores] == [
        ("Beta", "4.1250"),
        ("Alpha", "1.5000"),
    ]
    [summary] = version.metrics
    assert summary.agreement[:3] == (160, 2, 80)
    assert 0.9 < summary.agreement.alpha < 1


@pytest.mark.parametrize(
    ("table", "told"),
    [
        ("team,fluency\nDelta,3\n", "'Delta', which fits no scored entries"),
        ("entry,fluency\nentry1,3\n", "fits 3 scored entries"),
        ("team,fluency\nAlpha,good\n", "no number (line 2: 'good')"),
        ("team,fluency\nAlpha,nan\n", "no number"),
        ("team,fluency\nAlpha,44\n", "from 1 to 5"),
        ("team,fluent\nAlpha,3\n", "has no column fluency"),
        ("system,fluency\nAlpha,3\n", "no column team, entry or code"),
        ("team,id,fluency\nAlpha,nowhere,3\n", "which the gold lacks"),
        ("team,item,fluency\nAlpha,1,3\n", "call it id"),
        ("team,rater,fluency\nAlpha,Ann,3\nAlpha,Ann,4\n", "second rating by 'Ann'"),
        ("code,fluency\nr0123,3\n", "unknown code"),
        ("team,fluency\nAlpha,\n", "has no ratings"),
    ],
)
def test_a_table_that_is_unclear_is_refused_with_its_cause(table, told):
    desk = contest()
    assert told in send(desk, table)
    assert factories.board(desk.challenge).golds.count() == 1


def test_a_blind_sheet_names_no_team_and_uploads_again(client):
    desk = contest()
    entries = [entry.public_id for entry in factories.board(desk.challenge).entries.all()[:2]]
    fields = {"metrics": "fluency", "entries": entries, "size": 40}
    sheet = desk.web.post(desk.url("rating-sheet", "main", "test"), fields).content.decode("utf-8-sig")
    assert not any(word in sheet for word in (*TEAMS, *entries))
    header, *rows = csv.reader(io.StringIO(sheet))
    assert header == ["code", "input: text", "output", "fluency", "rater"]
    numbers = [int(row[1].split()[-1]) for row in rows]
    # The two entries differ on ten items.
    assert (len(rows), numbers == sorted(numbers)) == (50, False)

    def fill(rater):
        scores = [5 if row[2] == f"intent{n // 10}" else 1 for row, n in zip(rows, numbers, strict=True)]
        return write([header, *([*row[:3], score, rater] for row, score in zip(rows, scores, strict=True))])

    send(desk, fill("Ann"), fill("Ben"))
    switch(desk)
    assert board(client, desk.challenge) == [(1, "Alpha", 4), (2, "Beta", 3), (3, "Gamma", None)]

    send(desk, desk.get("ratings-csv", "main", "test", 2).content.decode("utf-8-sig"))
    switch(desk)
    assert board(client, desk.challenge) == [(1, "Alpha", 4), (2, "Beta", 3), (3, "Gamma", None)]


def test_a_custom_track_has_a_sheet_of_what_its_program_reports(tmp_path):
    challenge = scorers.challenge()
    table = "id,metric,value,input,output\n1,error,0,Hello,=1+1\n2,error,0,,\n"
    entry = factories.player(challenge).submit(f"write('items.csv', {table!r})".encode())
    scorers.run(challenge, scorers.script(tmp_path))
    desk = Desk(challenge)
    fields = {"metrics": "fluency", "entries": [entry.public_id], "size": 10}
    sheet = desk.web.post(desk.url("rating-sheet", "main", "test"), fields).content.decode("utf-8-sig")
    assert [row[1:3] for row in csv.reader(io.StringIO(sheet))] == [["input", "output"], ["Hello", "'=1+1"]]


def test_an_entry_without_an_output_takes_no_item_off_the_sheet(tmp_path):
    challenge, entries = scorers.challenge(), []
    for team, output in (("Alpha", "Hi"), ("Beta", "")):
        table = f"id,metric,value,input,output\n1,error,0,Hello,{output}\n"
        entries.append(factories.player(challenge, team).submit(f"write('items.csv', {table!r})".encode()))
    scorers.run(challenge, scorers.script(tmp_path))
    desk = Desk(challenge)
    fields = {"metrics": "fluency", "entries": [entry.public_id for entry in entries], "size": 10}
    sheet = desk.web.post(desk.url("rating-sheet", "main", "test"), fields).content.decode("utf-8-sig")
    _, *rows = csv.reader(io.StringIO(sheet))
    assert sorted(row[1:3] for row in rows) == [["Hello", ""], ["Hello", "Hi"]]


@pytest.mark.parametrize(
    ("code", "told"),
    [
        ("write('items.csv', 'id,metric,value\\nt1,error,0')", "'t11', which the scoring program lacks"),
        ("write('scores.txt', 'error: 0')", "are stored"),
    ],
)
def test_a_custom_track_takes_only_its_programs_items_if_that_names_any(tmp_path, code, told):
    challenge = scorers.challenge()
    factories.player(challenge, "Alpha").submit(code.encode())
    scorers.run(challenge, scorers.script(tmp_path))
    assert told in send(Desk(challenge), "team,id,fluency\nAlpha,t1,3\nAlpha,t11,4\n")


def test_a_sheet_that_is_with_its_raters_outlasts_an_export(client, tmp_path):
    desk = contest()
    entries = [entry.public_id for entry in factories.board(desk.challenge).entries.all()[:2]]
    fields = {"metrics": "fluency", "entries": entries, "size": 40}
    sheet = desk.web.post(desk.url("rating-sheet", "main", "test"), fields).content.decode("utf-8-sig")
    with (tmp_path / "export.zip").open("w+b") as file:
        export.write(desk.challenge, file)
    with source.opened(tmp_path / "export.zip") as files:
        copy = Desk(load.load(files, slug="copy"), "other@example.org")
    factories.work()
    _, *rows = csv.reader(io.StringIO(sheet))
    scores = [(row[0], 5 if row[2] == f"intent{int(row[1].split()[-1]) // 10}" else 1) for row in rows]
    send(copy, write([("code", "fluency"), *scores]), ranks="on")
    switch(copy)
    assert board(client, copy.challenge) == [(1, "Alpha", 4), (2, "Beta", 3), (None, "Gamma", None)]
    page = client.get("/challenges/copy/main/").text
    assert "not rated" in page
    assert "undefined" not in page


def test_ratings_are_hidden_and_split_like_other_scores(client):
    desk = contest(scores="hidden", private_share=0.5)
    send(desk, per_item(desk, {"Alpha": lambda n, _: 1 + n / 10}))
    switch(desk)
    alpha = desk.challenge.teams.get(name="Alpha").entries.get()
    parts = [alpha.result.metrics[part]["fluency"] for part in ("public", "private")]
    assert sum(parts) / 2 == pytest.approx(2.95)
    assert factories.rows(client, desk.challenge) == []
    assert client.get(desk.url("ratings-csv", "main", "test", 2)).status_code in (302, 404)
    publishing.publish(desk.challenge.phases.get(), None)
    assert ("Alpha", parts[1]) in [row[1:] for row in board(client, desk.challenge)]


def test_ratings_outlast_corrected_gold_and_an_export(client, tmp_path):
    desk = contest()
    send(desk, per_item(desk, {"Alpha": lambda n, _: 2, "Gamma": lambda n, _: 3 + n % 2}), ranks="on")
    switch(desk)
    factories.correct(desk.challenge, CSV.replace(b" 0,intent0", b" 0,intent1"))
    expected = [(1, "Gamma", 3.5), (2, "Alpha", 2), (None, "Beta", None)]
    assert board(client, desk.challenge) == expected

    with (tmp_path / "export.zip").open("w+b") as file:
        export.write(desk.challenge, file)
    with source.opened(tmp_path / "export.zip") as files:
        copy = load.load(files, slug="copy")
    factories.work()
    assert board(client, copy) == expected


def _read_json(path):
    return json.loads(gzip.decompress(path.read_bytes()))


def _list_dstc9_ratings(folder, name):
    """A turn that only one side takes for knowledge-seeking has no ratings, and counts as 0."""
    paths = (
        folder / "labels.json.gz",
        folder / f"entries/{name}.json.gz",
        folder / f"ratings/{name}.json.gz",
    )
    for number, (gold, turn, rated) in enumerate(zip(*map(_read_json, paths), strict=True)):
        if gold["target"] and turn["target"]:
            for scores in zip(rated["accuracy"], rated["appropriateness"], strict=True):
                yield name, number, 1, *scores
        elif weight := dstc9_scorer.get_weight(gold, turn):
            yield name, number, weight, 0, 0


@needs_reference_data
def test_dstc9_equals_its_published_detection_selection_and_human_ratings(client):
    folder = DATA / "tasks" / "dstc9"
    published = json.loads((folder / "published.json").read_text())
    files = {path.name: path.read_bytes() for path in (folder / "labels.json.gz", *folder.glob("entries/*"))}
    challenge = scorers.challenge(
        {"metrics": [{"name": name} for name in dstc9_scorer.METRICS], "rank_by": "r@1"},
        files,
        phase={"gold": {"main": "labels.json.gz"}},
        entries=[{"team": n, "track": "main", "phase": "test", "file": f"{n}.json.gz"} for n in published],
    )
    scorers.run(challenge, dstc9_scorer.__file__)
    desk = Desk(challenge)

    def check(ranked_by, *sections):
        rows = factories.rows(client, challenge)
        expected = {
            name: {k: v for s in sections for k, v in each[s].items()} for name, each in published.items()
        }
        assert [row["team"] for row in rows] == sorted(expected, key=lambda name: -expected[name][ranked_by])
        for row in rows:
            assert row["metrics"] == pytest.approx(expected[row["team"]], abs=1e-9)
            low, score, high = row["interval"]["low"], row["metrics"][ranked_by], row["interval"]["high"]
            assert 0.95 * score < low < score < high < 1.05 * score
        assert rows[-1]["rank_range"]["best"] == len(rows)

    check("r@1", "detection", "selection")
    ratings = [row for name in published for row in _list_dstc9_ratings(folder, name)]
    table = write([("team", "id", "weight", "accuracy", "appropriateness"), *ratings])
    for names in (["accuracy", "appropriateness"], ["appropriateness", "accuracy"]):
        assert "are stored" in send(desk, table, metrics="\n".join(names), ranks="on")
        switch(desk)
        check(names[0], "detection", "selection", "human")
    assert challenge.jobs.filter(kind="scorer").count() == len(published)
