"""Who may have which analysis. Each test first has the answer stored for someone who may."""

import json
import random

from django.test import Client

from leaderboard.models import Entry, Team
from leaderboard.services import boards, golds, opened, publishing, versions
from leaderboard.services import entries as entering
from scoring.files import File
from tests import asking, world

ITEM_LEVEL = ["null_distribution", "confusion", "ensemble", "top_k", "oracle", "by_field", "dialogues"]


def test_item_level_analyses_open_with_the_labels_and_close_when_results_are_retracted():
    challenge, (alpha, *_), _ = asking.contest()
    boss = world.logged_in(world.organizer(challenge))
    assert 'class="figure"' in asking.text(boss, "analyses/confusion/")

    def closed():
        assert asking.status(alpha.api, "comparison") == asking.status(Client(), "gains") == 200
        assert 'id="null_distribution"' not in asking.text(alpha.web, "compare/")
        assert "<td><a" not in asking.text(alpha.web, "analyses/breakdown/")
        assert Client().get(f"{asking.PAGES}/analyses/confusion.csv").status_code == 403
        assert {asking.status(alpha.api, name) for name in ITEM_LEVEL} == {403}
        assert not set(asking.offered(alpha.api)) & set(ITEM_LEVEL)

    closed()
    asking.release(challenge, labels="teams", entries="teams")
    assert asking.answer(alpha.api, "confusion")["rows"]
    assert 'id="null_distribution"' in asking.text(alpha.web, "compare/")
    assert asking.status(Client(), "confusion") == 403
    publishing.retract(challenge.phases.get(), None)
    closed()


def test_hidden_scores_leave_nothing_to_analyse():
    challenge, (alpha, *_), _ = asking.contest(phase={"scores": "hidden"})
    assert "Alpha.entry1" in asking.text(world.logged_in(world.organizer(challenge)), "compare/")
    for client in (Client(), alpha.api):
        assert {asking.status(client, name) for name in ("comparison", "results", "corpus")} == {403}
    assert "Scores are hidden" in asking.text(alpha.web, "compare/")


def test_a_team_that_sees_only_its_own_scores_compares_only_its_own():
    _, (alpha, beta, _), (first, other, _) = asking.contest(phase={"scores": "team"})
    assert asking.status(alpha.api, "comparison") == 409
    second = alpha.submit(world.prediction(0.6))
    assert asking.answer(alpha.api, "comparison")["entries"].keys() == {first.public_id, second.public_id}
    assert "Beta" not in asking.text(alpha.web, "compare/")
    assert asking.status(alpha.api, "comparison", a=first.public_id, b=other.public_id) == 400
    assert asking.status(beta.api, "breakdown", entry=first.public_id) == 400


def test_with_labels_alone_a_team_reads_its_own_predictions_and_no_others():
    challenge, (_, beta, _), (best, own, _) = asking.contest()
    second = beta.submit(world.prediction(0.6))
    asking.release(challenge)
    ensemble = f"{asking.API}/ensemble/files/jsonl"
    assert asking.settled(beta.api, ensemble).status_code == 200
    assert asking.answer(beta.api, "dialogues")["entries"].keys() == {best.public_id}
    assert asking.answer(beta.api, "by_position", min_support=1)
    assert asking.answer(beta.api, "likely_label_errors")

    asking.release(challenge, entries="nobody")
    assert asking.answer(beta.api, "dialogues")["entries"].keys() == {own.public_id}
    assert asking.status(beta.api, "dialogues", entry=best.public_id) == 400
    assert asking.status(beta.api, "by_position", min_support=1) == 400
    assert asking.status(beta.api, "likely_label_errors") == asking.status(Client(), "dialogues") == 403
    assert asking.answer(beta.api, "ensemble")
    assert beta.api.get(ensemble).status_code == 404
    assert asking.settled(beta.api, ensemble, entry=[own.public_id, second.public_id]).status_code == 200


def test_names_follow_anonymity_as_it_changes():
    challenge, (alpha, beta, _), (first, *_) = asking.contest(anonymous=True)
    Entry.objects.filter(pk=first.pk).update(received=world.PAST.replace(hour=7))
    asking.release(challenge)
    boss = world.logged_in(world.organizer(challenge))

    def everything(client):
        names = [name for name in asking.offered(Client()) if name != "oracle"]
        return "".join(asking.text(client, f"analyses/{name}/") for name in names)

    def reveal(revealed):
        Team.objects.filter(pk=alpha.team.pk).update(revealed=revealed)
        boards.touch(boards.of(challenge))
        return json.dumps(asking.answer(beta.api, "results"))

    assert "Alpha.entry1" in everything(boss)
    public = everything(Client())
    assert f"team{alpha.team.number}.entry1" in public
    assert not any(word in public for word in ("Alpha", "Beta", "entry.txt"))
    assert all("T00:00:00" in row["received"] for row in asking.answer(Client(), "over_time")["rows"])
    assert "Alpha" in reveal(True)
    assert "Alpha" not in reveal(False)


def test_an_entry_that_left_the_board_is_for_its_own_team_alone():
    _, (alpha, beta, _), (gone, *_) = asking.contest()
    assert asking.answer(beta.api, "comparison", a=gone.public_id)
    entering.withdraw(gone)
    assert asking.status(beta.api, "comparison", a=gone.public_id) == 400
    assert "Alpha" not in asking.text(Client(), "compare/")
    assert asking.answer(alpha.api, "comparison", a=gone.public_id)["rows"][0]["a"] == "Alpha.entry1"


def test_the_data_is_described_only_to_those_who_may_have_it():
    _, (alpha, *_), _ = asking.contest(track={"train": "other.txt"})
    assert asking.answer(alpha.api, "ontology")["rows"]
    assert asking.status(Client(), "ontology") == 403
    assert "training" in asking.answer(Client(), "corpus")["columns"]


def test_test_labels_given_as_training_data_are_not_counted_for_teams():
    challenge, (alpha, *_), _ = asking.contest(track={"train": "gold.txt"}, phase={"private_share": 0.5})
    assert "Training" in asking.text(world.logged_in(world.organizer(challenge)), "analyses/corpus/")
    assert asking.status(alpha.api, "corpus") == 403


def test_changing_private_labels_changes_no_analysis_that_a_team_gets():
    challenge, (alpha, *_), _ = asking.contest(phase={"private_share": 0.5})
    boss = world.logged_in(world.organizer(challenge))

    def seen():
        answers = {name: asking.answer(alpha.api, name) for name in asking.offered(alpha.api)}
        return answers, asking.settled(alpha.api, asking.API).json()

    def private():
        return asking.text(boss, "analyses/results/", part="private").partition("<table")[2]

    before, official = seen(), private()
    board = world.board(challenge)
    hidden = set(opened.open_gold(board.gold).parts["private"].test_set.items.attributes["session"])
    wrong = world.assistant.predictions(random.Random(9), world.ROWS, 0.7)
    rows = [new if str(old.session) in hidden else old for old, new in zip(world.ROWS, wrong, strict=True)]
    versions.switch(
        golds.add(board.track, board.phase, File("gold.txt", world.assistant.file(rows)), None), None
    )
    world.work()
    assert private() != official
    assert seen() == before
    assert len(before[0]) > 5
    assert asking.runs("comparison") == 2
