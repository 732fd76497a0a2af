import io
import random
import re
import zipfile
from dataclasses import replace

import pytest
from django.test import Client
from hypothesis import given, settings
from hypothesis import strategies as st

from leaderboard.models import Challenge, Phase, Team
from leaderboard.services.errors import Conflict, UserError
from leaderboard.services.gold import loading
from leaderboard.services.gold.splits import Layout
from leaderboard.services.results import publishing
from scoring.files import File
from scoring.testset import TestSet
from tests.support import factories

SORTED = "id,text,label\n" + "".join(f"{n},question number {n},{'ab'[n // 20]}_intent\n" for n in range(40))
SESSIONLESS = {"files": {"gold.txt": SORTED.encode()}, "tracks": [{"slug": "main", "task": "intent"}]}
LATER = factories.PHASE | {"slug": "later", "opens": factories.FUTURE}


def download(client, key):
    response = client.get(f"/api/v1/challenges/c/tracks/main/files/{key}")
    return response.content if response.status_code == 200 else None


def private_sessions(challenge):
    part = loading.open_gold(factories.board(challenge).gold).parts["private"]
    return set(map(int, part.test_set.items.attributes["session"]))


def test_a_test_set_without_sessions_goes_out_in_a_secret_order_under_fresh_ids():
    player = factories.player(factories.challenge(**SESSIONLESS))
    inputs = download(player.api, "inputs").decode()
    handed_out = re.findall(r"(u\d+)\W+(?:\w+\W+)?question number (\d+)", inputs)
    order = [int(number) for _, number in handed_out]
    assert sorted(order) == list(range(40)) != order
    assert "_intent" not in inputs
    answers = "id,label\n" + "".join(f"{item},{'ab'[int(n) // 20]}_intent\n" for item, n in handed_out)
    assert player.submit(answers.encode()).result.metrics["public"]["accuracy"] == 1
    assert player.submit(download(player.api, "sample-entry")).result.metrics["public"]["accuracy"] == 0


def test_released_labels_score_an_entry_offline_under_the_ids_that_teams_got():
    challenge = factories.challenge(**SESSIONLESS)
    player = factories.player(challenge)
    answers = ("id,label\n" + "".join(f"u{n + 1},{'ab'[n % 3 > 0]}_intent\n" for n in range(40))).encode()
    on_site = player.submit(answers).result.metrics["private"]
    publishing.publish(challenge.phases.get(), None)
    publishing.release(challenge.test_sets.get(), None, labels="teams", entries="nobody")
    offline = TestSet.load("intent", File("gold.jsonl", download(player.api, "gold")))
    assert offline.metrics(offline.count(offline.read(File("e.csv", answers)).labels)) == on_site


def test_a_bundles_own_entries_follow_its_gold_file():
    entry = {"team": "Past", "track": "main", "phase": "test", "file": "gold.txt"}
    challenge = factories.challenge(**SESSIONLESS, entries=[entry])
    factories.work()
    assert factories.rows(Client(), challenge)[0]["metrics"]["accuracy"] == 1


def test_permuting_the_labels_changes_no_byte_of_the_inputs_the_sample_or_a_check():
    challenge = factories.challenge(**SESSIONLESS)
    player = factories.player(challenge)

    def handed_out():
        check = player.post(b"id,label\nu1,c_intent\nu2,A_intent\n", path="checks").json()["id"]
        factories.work()
        errors = player.api.get(f"/api/v1/checks/{check}").json()["errors"]
        return download(player.api, "inputs"), download(player.api, "sample-entry"), errors

    before = handed_out()
    factories.correct(challenge, SORTED.replace("a_", "x_").replace("b_", "a_").replace("x_", "b_").encode())
    assert handed_out() == before
    assert all(before)


def test_changing_a_private_label_changes_nothing_that_teams_or_the_public_see():
    challenge = factories.challenge(phase={"private_share": 0.5, "final_entries": 1})
    player, boss = factories.player(challenge), factories.logged_in(factories.organizer(challenge))
    made = [player.submit(factories.prediction(0.2, seed)) for seed in range(3)]
    factories.player(challenge, "Beta").submit(factories.prediction(0.3))
    paths = [
        f"/challenges/c/{page}"
        for page in ("", "main/?entries=all&part=private", "main/board.csv", "-/team/")
    ]
    paths += [entry.get_absolute_url() for entry in made]

    def seen(client):
        return [
            re.sub(r'name="csrfmiddlewaretoken" value="\w+"', "", client.get(path).text) for path in paths
        ]

    before, private, by_organizer = seen(player.web), private_sessions(challenge), seen(boss)
    spoiled = [
        replace(r, intent="music.next", tagged=r.query) if r.session in private else r for r in factories.ROWS
    ]
    factories.correct(challenge, factories.assistant.file(spoiled))
    assert private_sessions(challenge) == private
    assert seen(boss)[1] != by_organizer[1]
    assert seen(player.web) == before


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.sampled_from("aaaabbcdef"), min_size=2, max_size=30), st.floats(0.05, 0.95), st.integers())
def test_every_intent_that_can_be_in_both_parts_is(intents, share, seed):
    gold = "text,label\n" + "".join(f"query {n},intent_{intent}\n" for n, intent in enumerate(intents))
    test_set = TestSet.load("intent", File("gold.csv", gold.encode()))
    layout = Layout(seed=str(seed))
    layout.include(test_set, share)
    private = layout.private_rows(test_set)
    for intent in set(intents):
        assert len({p for p, each in zip(private, intents, strict=True) if each == intent}) == min(
            2, intents.count(intent)
        )


def test_the_split_is_by_session_at_the_share_asked_and_differs_from_site_to_site():
    first, second = (
        private_sessions(factories.challenge(slug=s, phase={"private_share": 0.3})) for s in "ab"
    )
    assert len(first) == len(second) == 18
    assert first != second


def test_one_session_cannot_be_split():
    gold = factories.assistant.file(factories.assistant.corpus(random.Random(1), range(1)))
    with pytest.raises(UserError, match="too few sessions"):
        factories.challenge(files={"gold.txt": gold}, phase={"private_share": 0.5})


def test_tracks_and_phases_that_share_items_share_one_split_and_one_release():
    tracks = [factories.TRACK, factories.TRACK | {"slug": "intent", "task": "intent"}]
    first = factories.PHASE | {"gold": {"intent": "gold.txt"}}
    challenge = factories.challenge(tracks=tracks, phases=[first, LATER | {"private_share": 0.5}])
    one, other = factories.board(challenge, "intent"), factories.board(challenge, phase="later")
    assert one.test_set == other.test_set
    rows = [loading.open_gold(board.gold).parts["private"].rows.tolist() for board in (one, other)]
    assert rows[0] == rows[1]
    assert 0 < len(rows[0]) < len(factories.ROWS)


@pytest.mark.parametrize(
    "shared", [factories.GOLD, b"".join(factories.GOLD.splitlines(True)[:9]) + factories.OTHER_GOLD]
)
def test_a_phase_that_would_show_what_another_hides_is_refused_naming_both(shared):
    phases = [factories.PHASE | {"gold": {"main": "dev.txt"}, "slug": "dev"}, LATER | {"scores": "hidden"}]
    with pytest.raises(Conflict, match=r"Main \(Dev\).*Main \(Later\)"):
        factories.challenge(files={"dev.txt": shared}, phases=phases)
    assert not Challenge.objects.exists()
    assert factories.challenge(files={"dev.txt": factories.OTHER_GOLD}, phases=phases).test_sets.count() == 2


def test_a_post_challenge_phase_waits_for_the_official_results_and_leaves_them_alone():
    post = factories.PHASE | {"slug": "post", "kind": "post-challenge"}
    challenge = factories.challenge(
        phases=[factories.PHASE | {"scores": "hidden", "private_share": 0.5}, post]
    )
    player = factories.player(challenge)
    official = player.submit()
    assert player.post(path="entries?phase=post").status_code == 403
    publishing.publish(challenge.phases.get(slug="test"), None)
    factories.work()
    frozen = factories.rows(Client(), challenge, phase="test")
    assert frozen[0]["metrics"] == official.result.metrics["private"] != official.result.metrics["public"]
    assert player.post().json()["phase"] == "post"
    factories.work()
    assert factories.rows(Client(), challenge)[0]["metrics"] == frozen[0]["metrics"]
    assert factories.rows(Client(), challenge, phase="test") == frozen


def test_data_needs_an_approved_team_that_accepted_the_rules_and_inputs_an_open_phase():
    challenge = factories.challenge(
        rules="Be fair.", track={"train": "other.txt"}, phase={"opens": factories.FUTURE}
    )
    player, waiting = (
        factories.player(challenge),
        factories.player(challenge, "Beta", status=Team.Status.PENDING),
    )
    assert (download(player.api, "train"), download(player.api, "inputs")) == (factories.OTHER_GOLD, None)
    Phase.objects.update(opens=factories.PAST)
    kit = zipfile.ZipFile(io.BytesIO(player.web.get("/challenges/c/main/start.zip").content))
    assert {name.split(".")[0] for name in kit.namelist()} == {
        "README",
        "inputs",
        "ontology",
        "sample-entry",
        "train",
    }
    assert {download(client, key) for client in (Client(), waiting.api) for key in ("train", "inputs")} == {
        None
    }
    Challenge.objects.update(rules="Be fairer.")
    assert download(player.api, "train") is None
    player.web.post("/challenges/c/-/team/accept/")
    assert download(player.api, "train") == factories.OTHER_GOLD


def test_test_gold_given_as_training_data_by_mistake_is_not_handed_out():
    assert download(factories.player(factories.challenge(track={"train": "gold.txt"})).api, "train") is None


def test_labels_and_entry_files_are_each_released_only_after_the_results():
    challenge = factories.challenge()
    player, other = factories.player(challenge), factories.player(challenge, "Beta")
    file = f"/api/v1/entries/{other.submit().public_id}/file"
    test_set, phase = challenge.test_sets.get(), challenge.phases.get()

    def got():
        return [
            (download(c, "gold") == factories.GOLD, c.get(file).status_code == 200)
            for c in (player.api, Client())
        ]

    with pytest.raises(Conflict, match="has not published"):
        publishing.release(test_set, None, labels="teams", entries="nobody")
    publishing.publish(phase, None)
    assert got() == [(False, False), (False, False)]
    publishing.release(test_set, None, labels="teams", entries="nobody")
    assert got() == [(True, False), (False, False)]
    publishing.release(test_set, None, labels="public", entries="teams")
    assert got() == [(True, True), (True, False)]
    publishing.retract(phase, None)
    assert got() == [(False, False), (False, False)]


def test_an_anonymous_board_shows_a_citable_name_and_a_date_until_the_team_reveals_itself():
    baseline = {"team": "Organizers", "track": "main", "phase": "test", "file": "gold.txt", "baseline": True}
    challenge = factories.challenge(anonymous=True, entries=[baseline])
    player = factories.player(challenge)
    entry, number = player.submit(name="Secret sauce"), player.team.number
    shown = [(row["team"], row["entry"]) for row in factories.rows(Client(), challenge)]
    assert shown == [("Team 0", "team0.entry1"), (f"Team {number}", f"team{number}.entry1")]
    assert Client().get(f"/api/v1/entries/{entry.public_id}").json()["received"] is None
    assert factories.rows(player.api, challenge)[1]["team"] == "Alpha"
    player.web.post("/challenges/c/-/team/reveal/", {"revealed": "yes"})
    assert "Secret sauce" in Client().get("/challenges/c/main/").text


def test_team_numbers_follow_no_order_of_name_or_sign_up():
    challenge = factories.challenge(teams=[{"name": f"Team {n:02}"} for n in range(20)])
    numbers = [team.number for team in challenge.teams.all()]
    assert numbers not in (sorted(numbers), sorted(numbers, reverse=True))
    assert 0 not in numbers


def test_a_cached_page_is_not_served_once_its_scores_are_hidden():
    challenge = factories.challenge()
    factories.player(challenge).submit()
    assert "Alpha" in Client().get("/challenges/c/main/").text
    Phase.objects.update(scores="hidden")
    assert "Alpha" not in Client().get("/challenges/c/main/").text
    Challenge.objects.update(draft=True)
    assert Client().get("/challenges/c/main/").status_code == 404
