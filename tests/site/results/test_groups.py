"""A board per group, and entries that have only some groups."""

import csv
import io
import json
from collections import defaultdict

import pytest
from django.test import Client

from leaderboard.models import BoardStatistics
from leaderboard.services.access.visibility import Viewer
from leaderboard.services.analyses import reports
from leaderboard.services.entries import changes
from leaderboard.services.errors import Conflict
from leaderboard.services.gold import loading
from leaderboard.services.results import publishing
from scoring import statistics
from scoring.files import File
from tests.support import factories, grouped
from tests.support.reference import DATA, needs_reference_data

BOARD = "/challenges/c/main/"


def standings(challenge, client=None, **query):
    return [(row["rank"], row["entry"]) for row in factories.rows(client or Client(), challenge, **query)]


def test_each_group_has_its_own_ranking_intervals_and_verdict():
    challenge = grouped.challenge()
    alpha, beta, gamma = (factories.player(challenge, name) for name in ("Alpha", "Beta", "Gamma"))
    alpha.submit(grouped.packed({"deu": 0.1, "eng": 0.5, "hau": 0.3}), name="a")
    beta.submit(grouped.every(0.45), name="b")
    partial = gamma.submit(grouped.packed({"eng": 0.05, "hau": 0.6}), name="g")
    assert standings(challenge) == [(1, "a"), (2, "b"), (None, "g")]
    assert standings(challenge, group="deu") == [(1, "a"), (2, "b")]
    assert standings(challenge, group="eng") == [(1, "g"), (2, "b"), (3, "a")]
    leader = factories.rows(Client(), challenge, group="eng")[0]
    assert leader["interval"]["low"] < leader["metrics"]["accuracy"] == 0.95 < leader["interval"]["high"]
    assert (leader["rank_range"]["best"], leader["rank_range"]["worst"]) == (1, 1)
    page = " ".join(Client().get(f"{BOARD}?group=eng").text.split())
    assert "In eng, <strong>Gamma</strong> leads with 0.9500, and is significantly better" in page
    assert "by the id that groups share" in Client().get("/challenges/c/").text
    assert "2 of 3 groups" in Client().get(BOARD).text
    shown = Client().get(f"/api/v1/entries/{partial.public_id}").json()
    assert (set(shown["metrics"].values()), list(shown["groups"])) == ({None}, ["eng", "hau"])
    rows = list(csv.DictReader(io.StringIO(Client().get(f"{BOARD}board.csv").content.decode("utf-8-sig"))))
    assert [row["accuracy@deu"] for row in rows] == ["0.9", "0.55", ""]
    factories.assert_refused(Client().get(f"{BOARD}?group=fra"), 400, "It has: deu, eng, hau")
    job = reports.start(Viewer.of(challenge, factories.organizer(challenge)), "test", ["skip_oracle"])
    factories.work()
    job.refresh_from_db()
    assert job.state == "done", job.error


def test_hidden_scores_hide_every_group_and_each_takes_the_latest_entry_that_has_it():
    challenge = grouped.challenge({"scores": "hidden", "final_entries": 1})
    player = factories.player(challenge)
    whole = player.submit(grouped.every(0.1), name="whole")
    english = player.submit(grouped.packed({"eng": 0.4}), name="english")
    player.submit(grouped.packed({"hau": 0.2}), name="early")
    player.submit(grouped.packed({"hau": 0.3}), name="late")
    for client in (Client(), player.api):
        assert standings(challenge, client, group="eng") == []
    assert player.api.get(f"/api/v1/entries/{english.public_id}").json()["groups"] is None
    table = player.web.get("/challenges/c/-/team/").text.partition("What counts in each group</h3>")[2]
    assert table.index(">whole<") < table.index(">english<") < table.index(">late<")
    assert ">early<" not in table
    assert "0.6000" not in table
    publishing.publish(factories.board(challenge).phase, None)
    counting = {group: standings(challenge, entries="all", group=group) for group in grouped.LANGUAGES}
    assert counting == {"deu": [(1, "whole")], "eng": [(1, "english")], "hau": [(1, "late")]}
    assert factories.rows(Client(), challenge)[0]["id"] == whole.public_id


def test_a_team_chooses_as_many_final_entries_in_each_group():
    challenge = grouped.challenge({"final_entries": 1})
    player = factories.player(challenge)
    german, english, both = (
        player.submit(grouped.every(0.2, own)) for own in (["deu"], ["eng"], ["eng", "hau"])
    )
    changes.choose(german, True)
    changes.choose(english, True)
    with pytest.raises(Conflict, match="Unselect one first"):
        changes.choose(both, True)


def test_the_private_part_is_drawn_within_each_group_and_keeps_blocks_whole():
    rows = [
        f"{n // 2}/{n % 2},text {n},{grouped.label(n // 2)},{'small' if n < 20 else 'large'}"
        for n in range(400)
    ]
    challenge = factories.challenge(
        files={"gold.txt": "\n".join(["id,text,label,dialect", *rows]).encode()},
        tracks=[
            {
                "slug": "main",
                "task": "classification",
                "gold_columns": {"group": "dialect"},
                "block": "id-prefix",
            }
        ],
        phase={"private_share": 0.3},
    )
    gold = factories.board(challenge).current
    private = gold.sizes["private"]["groups"]
    assert private == {"small": {"items": 6, "blocks": 3}, "large": {"items": 114, "blocks": 57}}
    parts = defaultdict(set)
    for name, part in loading.open_gold(gold).parts.items():
        for block in part.test_set.blocks("id-prefix"):
            parts[block].add(name)
    assert (len(parts), set(map(len, parts.values()))) == (200, {1})


def test_statistics_of_an_earlier_method_are_computed_again(monkeypatch):
    challenge = grouped.challenge()
    factories.player(challenge).submit(grouped.every(0.2))
    BoardStatistics.objects.update(intervals={})
    monkeypatch.setattr(statistics, "VERSION", statistics.VERSION + 1)
    assert factories.rows(Client(), challenge)[0]["interval"] is None
    assert factories.work()
    for query in ({}, {"group": "eng"}):
        assert factories.rows(Client(), challenge, **query)[0]["interval"]["low"] < 0.8


@needs_reference_data
@pytest.mark.parametrize(("name", "number"), [("norsid", 0), ("norsid", 1), ("norsid", 2), ("emotions", 0)])
def test_real_tasks_give_their_expected_scores_on_the_site(name, number):
    folder = DATA / "tasks" / name
    case = json.loads((folder / "expected.json").read_text())[number]
    args = dict(zip(case["args"][::2], case["args"][1::2], strict=True))
    columns = dict([args["--gold-column"].split("=")]) if "--gold-column" in args else {}
    challenge = factories.challenge(
        files={"gold.txt": File.read(folder / args["--gold"]).data},
        tracks=[{"slug": "main", "task": args["--task"], "gold_columns": columns, "inputs": "published"}],
    )
    for entry, wanted in case["entries"].items():
        player = factories.player(challenge, entry)
        scored = player.submit((folder / entry).read_bytes())
        found = player.api.get(f"/api/v1/entries/{scored.public_id}").json()
        assert found["errors"] == []
        assert {m: found["metrics"][m] for m in wanted["metrics"]} == pytest.approx(wanted["metrics"])
        assert list(found["groups"] or ()) == list(wanted.get("groups", ()))
        for group, scores in wanted.get("groups", {}).items():
            assert {m: found["groups"][group][m] for m in scores} == pytest.approx(scores)
