"""Corrected gold, final entries and publishing."""

import pytest
from django.core import mail
from django.test import Client

from leaderboard.models import Entry, Team, Track
from leaderboard.services import boards, entries, gate, golds, publishing, versions
from leaderboard.services.queue import Queue
from leaderboard.services.refusals import Conflict
from scoring.files import File
from scoring.problems import InputError
from tests import world

METRIC = "utterance_accuracy"
CORRECTED = world.prediction(0.3, seed=7)


def add_gold(challenge, data):
    board = world.board(challenge)
    return golds.add(board.track, board.phase, File("gold.txt", data), None)


def order(challenge, **query):
    return [row["team"] for row in world.rows(Client(), challenge, **query)]


def test_new_gold_is_previewed_then_switched_at_once_and_can_be_switched_back():
    challenge = world.challenge(phase={"max_entries": 1})
    alpha, beta = world.player(challenge), world.player(challenge, "Beta")
    alpha.submit(world.GOLD)
    beta.submit(CORRECTED)
    first, before = world.board(challenge).gold, world.rows(Client(), challenge)
    second = add_gold(challenge, CORRECTED)
    world.work()
    assert world.rows(Client(), challenge) == before
    moves = [
        (change.entry.team.name, change.rank_before, change.rank_after) for change in versions.preview(second)
    ]
    assert moves == [("Beta", 2, 1), ("Alpha", 1, 2)]
    versions.switch(second, None)
    assert order(challenge) == ["Beta", "Alpha"]
    versions.switch(first, None)
    world.work()
    assert world.rows(Client(), challenge) == before


def test_re_scoring_adds_a_result_to_the_same_entry_and_costs_no_quota():
    challenge = world.challenge(phase={"max_entries": 2})
    player = world.player(challenge)
    entry = player.submit()
    versions.switch(add_gold(challenge, CORRECTED), None)
    world.work()
    assert (Entry.objects.get(), entry.results.count()) == (entry, 2)
    assert gate.allowance(player.team, world.board(challenge)).total_left == 1


def test_a_switch_waits_until_every_entry_has_its_result():
    challenge = world.challenge()
    player = world.player(challenge)
    player.submit()
    gold = add_gold(challenge, CORRECTED)
    world.work()
    player.post(CORRECTED)
    versions.switch(gold, None)
    world.work(Queue.SCORING)
    assert world.board(challenge).gold != gold
    world.work()
    assert {entry.result.gold for entry in Entry.objects.all()} == {world.board(challenge).gold} == {gold}


def test_faults_in_gold_are_named_by_line():
    lines = world.GOLD.decode().splitlines(True)
    lines[4] = "\t".join([*lines[4].split("\t")[:2], "music.plai", "x\n"])
    with pytest.raises(InputError, match=r"line 5.*music\.plai"):
        add_gold(world.challenge(), "".join(lines).encode())


def test_publishing_waits_for_entries_received_in_time_and_takes_no_more():
    challenge = world.challenge(phase={"scores": "hidden"})
    player = world.player(challenge)
    player.post()
    publishing.publish(challenge.phases.get(), None)
    assert (challenge.phases.get().published, player.post().status_code) == (None, 403)
    world.work()
    assert order(challenge) == ["Alpha"]


def test_published_results_stay_frozen():
    challenge = world.challenge()
    for name, data in (("Alpha", world.GOLD), ("Beta", CORRECTED)):
        world.player(challenge, name).submit(data)
    gold = add_gold(challenge, CORRECTED)
    publishing.publish(challenge.phases.get(), None)
    world.work()
    frozen = Client().get("/challenges/c/main/board.json").content
    with pytest.raises(Conflict, match="frozen"):
        versions.switch(gold, None)
    Track.objects.update(rank_by="slot_f1")
    Team.objects.update(status=Team.Status.DISQUALIFIED)
    boards.touch(boards.of(challenge))
    world.work()
    assert Client().get("/challenges/c/main/board.json").content == frozen


@pytest.mark.parametrize(
    ("scores", "chosen", "counted"),
    [("public", None, 1), ("team", None, 1), ("hidden", None, 2), ("public", 0, 0)],
)
def test_a_team_that_chooses_no_final_entry_gets_its_best_or_where_blind_its_latest(scores, chosen, counted):
    challenge = world.challenge(phase={"scores": scores, "final_entries": 1})
    player = world.player(challenge)
    made = [player.submit(data) for data in (world.prediction(0.5), world.GOLD, world.prediction(0.2))]
    if chosen is not None:
        entries.choose(made[chosen], True)
        with pytest.raises(Conflict):
            entries.choose(made[1], True)
    own = player.api.get("/api/v1/challenges/c/tracks/main/entries").json()["entries"]
    assert [entry["id"] for entry in own if entry["counts"]] == [made[counted].public_id]
    assert ("Counts by default" if chosen is None else "Final entry") in player.web.get(
        "/challenges/c/-/team/"
    ).text
    publishing.publish(challenge.phases.get(), None)
    assert [row["id"] for row in world.rows(Client(), challenge, entries="all")] == [made[counted].public_id]


def test_all_entries_count_by_default():
    challenge = world.challenge()
    player = world.player(challenge)
    player.submit()
    player.submit(world.GOLD)
    publishing.publish(challenge.phases.get(), None)
    assert order(challenge, entries="all") == ["Alpha", "Alpha"]


def test_phases_that_share_items_are_published_together():
    phases = [world.PHASE | {"slug": slug, "private_share": 0.5} for slug in ("first", "second")]
    challenge = world.challenge(
        phases=[*phases, world.PHASE | {"slug": "apart", "gold": {"main": "other.txt"}}]
    )
    publishing.publish(challenge.phases.get(slug="first"), None)
    assert [phase.slug for phase in challenge.phases.all() if phase.published] == ["first", "second"]


def test_an_entry_that_corrected_gold_refuses_is_reported_and_frees_its_place_but_no_quota(settings):
    challenge = world.challenge(phase={"final_entries": 1})
    player = world.player(challenge)
    old = player.submit()
    entries.choose(old, True)
    settings.SENDS_MAIL = True
    versions.switch(add_gold(challenge, world.GOLD + world.OTHER_GOLD), None)
    world.work()
    assert [(letter.to, letter.subject) for letter in mail.outbox] == [
        ([player.user.email], "[A task] Your entry no longer counts")
    ]
    entries.choose(new := player.submit(world.GOLD + world.OTHER_GOLD), True)
    assert player.api.get(f"/api/v1/entries/{new.public_id}").json()["chosen"]
    assert entries.withdraw(old) is False


def test_a_switch_cannot_take_a_board_back_to_items_that_another_now_shows():
    challenge = world.challenge(
        phases=[world.PHASE | {"scores": "hidden"}, world.PHASE | {"slug": "dev", "gold": {}}]
    )
    first = world.board(challenge).gold
    add_gold(challenge, world.OTHER_GOLD)
    golds.add(challenge.tracks.get(), challenge.phases.get(slug="dev"), File("gold.txt", world.GOLD), None)
    with pytest.raises(Conflict, match="other items"):
        versions.switch(first, None)
