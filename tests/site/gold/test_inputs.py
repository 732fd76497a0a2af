"""Where teams get the test inputs, and in which order."""

import csv
import io
import random

import pytest

from leaderboard.models import Challenge
from leaderboard.services.bundles import export, load, source
from leaderboard.services.challenges import tracks
from leaderboard.services.errors import Conflict
from leaderboard.services.gold import loading
from leaderboard.services.results import publishing
from scoring import scores
from scoring.files import File
from scoring.testset import TestSet
from tests.support import dialogues, factories
from tests.support.panel_forms import Desk, upload

LABELS = ["alarm"] * 20 + ["music"] * 20
IDS = [f"k{number}" for number in random.Random(0).sample(range(1000), 40)]
TEXTS = [f"question number {row}" for row in range(40)]


def table(**columns):
    return "".join(",".join(map(str, row)) + "\n" for row in [columns, *zip(*columns.values())]).encode()  # noqa: B905


GOLD = table(id=IDS, text=TEXTS, intent=LABELS)


def challenge(gold=GOLD, phase=None, **track):
    return factories.challenge(
        files={"gold.txt": gold}, tracks=[{"slug": "main", "task": "intent", **track}], phase=phase
    )


def download(player, key):
    response = player.api.get(f"/api/v1/challenges/c/tracks/main/files/{key}")
    return response.content if response.status_code == 200 else None


def read_csv(data):
    return list(csv.DictReader(io.StringIO(data.decode())))


def accuracy(entry):
    return entry.result.metrics["public"]["accuracy"]


def test_labels_alone_are_refused_where_the_order_is_secret():
    entry = factories.player(challenge()).submit(table(intent=LABELS))
    assert entry.status == "invalid"
    assert "ids" in entry.result.errors[0]


def test_published_inputs_are_answered_by_the_golds_ids_or_order():
    player = factories.player(challenge(inputs="Published"))
    assert accuracy(player.submit(table(intent=LABELS))) == 1
    assert accuracy(player.submit(table(id=IDS[::-1], intent=LABELS[::-1]))) == 1
    assert download(player, "inputs") is download(player, "sample-entry") is None
    assert (
        b"organizers' own files"
        in player.web.get(factories.board(player.team.challenge).url("start")).content
    )


def test_the_setting_travels_in_an_export():
    made = challenge(inputs="published")
    factories.player(made).submit(table(intent=LABELS))
    export.write(made, archive := io.BytesIO())
    with source.opened(archive) as files:
        copy = load.load(files, slug="copy")
    factories.work()
    assert copy.tracks.get().inputs == "published"
    assert accuracy(factories.board(copy).entries.get()) == 1


def test_uploading_gold_asks_where_teams_get_the_inputs_until_there_are_entries():
    desk = Desk(challenge(phase={"gold": {}}))
    assert "Where do teams get the test inputs?" in desk.read("gold", "main", "test")
    desk.fill(
        "gold",
        "main",
        "test",
        file=upload(table(id=[1, 1], intent=["a", "b"]), "gold.csv"),
        inputs="published",
    )
    assert desk.challenge.tracks.get().inputs == "site"
    desk.fill("gold", "main", "test", file=upload(GOLD, "gold.csv"), inputs="published")
    assert accuracy(factories.player(desk.challenge).submit(table(intent=LABELS))) == 1
    assert "Where do teams get" not in desk.read("gold", "main", "test")
    with pytest.raises(Conflict, match="where teams get its inputs"):
        tracks.update(desk.challenge.tracks.get(), {"inputs": "site"}, tracks.Files(), None)


def test_sessions_that_are_nearly_all_single_count_as_none():
    player = factories.player(challenge(table(session=[1, *range(1, 40)], text=TEXTS, intent=LABELS)))
    rows, truth = read_csv(download(player, "inputs")), dict(zip(TEXTS, LABELS, strict=True))
    answers = [truth[row["text"]] for row in rows]
    assert list(rows[0]) == ["id", "text"]
    assert answers != LABELS
    assert accuracy(player.submit(table(id=[row["id"] for row in rows], intent=answers))) == 1


def test_gold_with_only_ids_keeps_them_in_a_secret_order():
    player = factories.player(challenge(table(id=IDS, intent=LABELS)))
    for key in ("inputs", "sample-entry"):
        ids = [row["id"] for row in read_csv(download(player, key))]
        assert ids != IDS
        assert sorted(ids) == sorted(IDS)
    assert accuracy(player.submit(table(id=IDS, intent=LABELS))) == 1


@pytest.mark.parametrize("has_sessions", [False, True])
def test_released_files_give_the_official_score_of_a_split_test_set(has_sessions):
    made = challenge(factories.GOLD if has_sessions else GOLD, phase={"private_share": 0.5})
    player = factories.player(made)
    data = factories.prediction(0.4) if has_sessions else table(text=TEXTS, intent=["alarm", "music"] * 20)
    on_site = player.submit(data).result.metrics
    assert download(player, "split") is None
    publishing.publish(made.phases.get(), None)
    publishing.release(made.test_sets.get(), None, labels="teams", entries="nobody")

    gold = TestSet.load("intent", File("gold", download(player, "gold")))
    split = File("split.csv", download(player, "split"))
    for part in ("public", "private"):
        offline = scores.score(gold, [File("entry", data)], scores.part_rows(gold, split, part))
        assert offline[0].metrics == pytest.approx(on_site[part])


def test_names_that_an_entry_invents_share_one_row():
    made = factories.challenge(tracks=[{"slug": "main", "task": "intent-slots"}])
    player = factories.player(made)
    lines = [
        f"{r.session}\t{r.query}\t{r.intent}\t<q{n}>{r.query}</q{n}>\n" for n, r in enumerate(factories.ROWS)
    ]
    # With no known slot at all, it would be refused.
    entry = player.submit(factories.assistant.file(factories.ROWS[:1]) + "".join(lines[1:]).encode())
    tables = player.api.get(f"/api/v1/entries/{entry.public_id}/breakdowns").json()
    gold = loading.open_gold(factories.board(made).gold).whole.gold
    slots = {fact[2] for label in gold for fact in label if fact[0] == "slot"}
    assert [row["slot"] for row in tables["slot"]] == [*sorted(slots), "(other)"]


@pytest.mark.parametrize(
    ("changes", "share"),
    [
        ({"scores": "public"}, 0.5),
        ({"scores": "team"}, 0.5),
        ({"scores": "public", "private_share": "0"}, 0),
        ({"scores": "public", "kind": "development"}, 0),
        ({"scores": "hidden"}, 0),
    ],
)
def test_a_test_phase_with_visible_scores_starts_with_a_private_part(changes, share):
    desk = Desk(Challenge.objects.create(slug="c", title="A task"))
    desk.fill("new-phase", **changes)
    assert desk.challenge.phases.get().private_share == share


def test_showing_the_scores_of_a_test_phase_gives_it_a_private_part():
    desk = Desk(challenge(phase={"scores": "hidden"}))
    desk.fill("phase", "test", scores="public")
    assert factories.board(desk.challenge).gold.sizes["private"]["items"] == 20


@pytest.mark.parametrize("task", ["sap", "ees"])
def test_a_track_whose_later_turns_answer_it_is_live_unless_that_is_accepted(task):
    gold = dialogues.gold_file(*dialogues.simulated()).data
    desk = Desk(challenge(gold, task=task, role="guide"))
    player = factories.player(desk.challenge)
    assert download(player, "inputs") is None
    assert "later turns answer the task" in desk.fill("track", "main", live=False)
    desk.fill("track", "main", live=False, reveals_accepted=True)
    assert download(player, "inputs")
    assert "may give away its own answers" in desk.log()
    assert "It is evaluated live" in desk.fill("new-track", title="Other", task=task, option_role="guide")
