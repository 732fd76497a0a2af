"""Means and ranks over groups and tracks where lower is better or scores are null, and what stays hidden."""

import pytest
from django.test import Client

from leaderboard.services.errors import UserError
from leaderboard.services.results import publishing
from scoring.files import File
from tests.support import factories, grouped, scorers

ALL = {"slug": "all", "title": "Overall", "tracks": ["one", "two"]}


def numbers(offsets):
    """Regression, with each language wrong by its offset. With None, it answers the same throughout."""
    files = {}
    for size, (language, offset) in zip((10, 30), offsets.items(), strict=False):
        rows = (
            f"{language}{n},{language} says {n},{1.5 if offset is None else n + offset + 0.5}"
            for n in range(size)
        )
        files[f"{language}.csv"] = "\n".join(["id,text,score", *rows]).encode()
    return File.zipped("run.zip", files).data


def regression(metrics, by):
    return factories.challenge(
        files={"gold.zip": numbers({"deu": 0, "eng": 0})},
        tracks=[{"slug": slug, "task": "regression", "rank_by": metrics[slug]} for slug in ALL["tracks"]],
        phase={"gold": dict.fromkeys(ALL["tracks"], "gold.zip")},
        overall=[ALL | {"by": by, "weights": [3, 1]}],
    )


def enter(challenge, entries):
    for name, offsets in entries.items():
        player = factories.player(challenge, name)
        for track in ALL["tracks"]:
            player.submit(numbers(offsets), track)


def standings(rows):
    return [(row["rank"], row["team"], row["score"] and round(row["score"], 4)) for row in rows]


def overall(client=None, query=""):
    return (client or Client()).get(f"/api/v1/challenges/c/overall/all{query}").json()["rows"]


def test_errors_rank_lowest_first_in_groups_means_and_overall():
    challenge = regression({"one": "mae:mean", "two": "mae"}, "mean")
    enter(challenge, {"A": {"deu": 4, "eng": 1}, "B": {"deu": 1, "eng": 3}, "C": {"deu": 1}})
    assert standings(factories.rows(Client(), challenge, "one")) == [
        (1, "B", 2),
        (2, "A", 2.5),
        (None, "C", None),
    ]
    assert standings(factories.rows(Client(), challenge, "two"))[:2] == [(1, "A", 1.75), (2, "B", 2.5)]
    assert standings(factories.rows(Client(), challenge, "two", group="deu")) == [
        (1, "B", 1),
        (1, "C", 1),
        (3, "A", 4),
    ]
    assert standings(overall()) == [(1, "B", 2.125), (2, "A", 2.3125), (None, "C", None)]


def test_a_verdict_claims_nothing_about_teams_without_a_rank():
    challenge = grouped.challenge(tracks=("one", "two"), overall=[ALL])
    pages = ("/challenges/c/one/", "/challenges/c/-/overall/all/")
    for name, errors in {"A": grouped.every(0.1), "B": grouped.every(0.7)}.items():
        player = factories.player(challenge, name)
        for track in ALL["tracks"]:
            player.submit(errors, track)
    assert all("better than every other team." in Client().get(page).text for page in pages)
    factories.player(challenge, "C").submit(grouped.every(0, ["eng"]), "one")
    assert all("every other team that has a rank." in Client().get(page).text for page in pages)


def test_ranks_combine_across_directions_and_a_score_that_is_null_in_one_group_has_no_rank():
    metrics = {"one": "mae:mean", "two": "pearson:mean"}
    with pytest.raises(UserError, match="Combine the ranks"):
        regression(metrics, "mean")
    challenge = regression(metrics, "rank")
    enter(challenge, {"A": {"deu": 4, "eng": 4}, "B": {"deu": 1, "eng": 1}, "C": {"deu": None, "eng": 0}})
    assert standings(factories.rows(Client(), challenge, "two", group="deu"))[-1] == (None, "C", None)
    assert standings(overall()) == [(1, "B", 1), (2, "A", 2.5), (None, "C", None)]


def test_the_private_part_of_groups_and_overall_rankings_waits_for_publishing():
    challenge = grouped.challenge({"private_share": 0.45}, ("one", "two"), overall=[ALL])
    player = factories.player(challenge)
    for track in ALL["tracks"]:
        player.submit(grouped.packed({"deu": 0.15, "eng": 0.35, "hau": 0.55}), track)
    addresses = [
        "/challenges/c/one/board.csv?",
        "/challenges/c/one/board.json?group=eng&",
        "/challenges/c/-/overall/all/ranking.csv?",
    ]

    def download(client, part):
        return [client.get(f"{address}part={part}").text for address in addresses]

    def scores(texts):
        return [text.replace("public", "").replace("private", "") for text in texts]

    organizer = factories.logged_in(factories.organizer(challenge))
    public, private = (download(organizer, part) for part in ("public", "private"))
    assert all(a != b for a, b in zip(scores(public), scores(private), strict=True))
    assert download(Client(), "private") == public
    assert overall(player.api, "?part=private") == overall(player.api)
    publishing.publish(factories.board(challenge, "one").phase, None)
    factories.work()
    assert download(Client(), "public") == private


@pytest.mark.parametrize(
    ("written", "metric"), [({}, "f1_macro:mean"), ({"rank_by": "f1_macro"}, "f1_macro")]
)
def test_a_bundle_ranks_by_the_mean_over_groups_unless_it_chooses(written, metric):
    challenge = factories.challenge(
        files={"gold.txt": grouped.every(0)}, tracks=[{"slug": "main", "task": "classification"} | written]
    )
    assert factories.board(challenge).metric == metric


@pytest.mark.django_db
def test_an_overall_mean_of_scores_without_values_per_item_says_that_it_has_no_tests(tmp_path):
    track = {"task": "classification", "metrics": [scorers.ERROR], "rank_by": "error"}
    challenge = factories.challenge(
        files={"gold.zip": grouped.every(0, ["eng"])},
        tracks=[track | {"slug": slug} for slug in ALL["tracks"]],
        phase={"gold": dict.fromkeys(ALL["tracks"], "gold.zip")},
        overall=[ALL],
    )
    for name, share in (("A", 0.1), ("B", 0.4)):
        player = factories.player(challenge, name)
        for slug in ALL["tracks"]:
            player.submit(grouped.every(share, ["eng"]), slug)
    script = scorers.script(tmp_path, "import sys\nopen(sys.argv[2] + '/scores.txt', 'w').write('error: 2')")
    for slug in ALL["tracks"]:
        scorers.run(challenge, script, track=slug)
    assert [(row["score"], row["interval"], row["rank_range"]) for row in overall()] == [(2, None, None)] * 2
    for page in ("/challenges/c/one/", "/challenges/c/-/overall/all/"):
        text = Client().get(page).text
        assert ("have no per-item values" in text, "significantly" in text) == (True, False)
