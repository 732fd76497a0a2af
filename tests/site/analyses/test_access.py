"""Who may have which analysis. Each test first has the answer stored for someone who may."""

import json
import random

from django.test import Client

from leaderboard.models import Entry, Team
from leaderboard.services import boards
from leaderboard.services.challenges import gold_upload
from leaderboard.services.entries import changes
from leaderboard.services.gold import loading
from leaderboard.services.results import publishing, rescoring
from scoring.files import File
from tests.support import analyses, factories

ITEM_LEVEL = ["null_distribution", "confusion", "ensemble", "top_k", "oracle", "by_field", "dialogues"]


def test_item_level_analyses_open_with_the_labels_and_close_when_results_are_retracted():
    challenge, (alpha, *_), _ = analyses.contest()
    boss = factories.logged_in(factories.organizer(challenge))
    assert 'class="figure"' in analyses.text(boss, "analyses/confusion/")

    def closed():
        assert analyses.status(alpha.api, "comparison") == analyses.status(Client(), "gains") == 200
        assert 'id="null_distribution"' not in analyses.text(alpha.web, "compare/")
        assert "<td><a" not in analyses.text(alpha.web, "analyses/breakdown/")
        assert Client().get(f"{analyses.PAGES}/analyses/confusion.csv").status_code == 403
        assert {analyses.status(alpha.api, name) for name in ITEM_LEVEL} == {403}
        assert not set(analyses.offered(alpha.api)) & set(ITEM_LEVEL)

    closed()
    analyses.release(challenge, labels="teams", entries="teams")
    assert analyses.answer(alpha.api, "confusion")["rows"]
    assert 'id="null_distribution"' in analyses.text(alpha.web, "compare/")
    assert analyses.status(Client(), "confusion") == 403
    publishing.retract(challenge.phases.get(), None)
    closed()


def test_hidden_scores_leave_nothing_to_analyse():
    challenge, (alpha, *_), _ = analyses.contest(phase={"scores": "hidden"})
    assert "Alpha.entry1" in analyses.text(factories.logged_in(factories.organizer(challenge)), "compare/")
    for client in (Client(), alpha.api):
        assert {analyses.status(client, name) for name in ("comparison", "results", "corpus")} == {403}
    assert "Scores are hidden" in analyses.text(alpha.web, "compare/")


def test_a_team_that_sees_only_its_own_scores_compares_only_its_own():
    _, (alpha, beta, _), (first, other, _) = analyses.contest(phase={"scores": "team"})
    assert analyses.status(alpha.api, "comparison") == 409
    second = alpha.submit(factories.prediction(0.6))
    assert analyses.answer(alpha.api, "comparison")["entries"].keys() == {first.public_id, second.public_id}
    assert "Beta" not in analyses.text(alpha.web, "compare/")
    assert analyses.status(alpha.api, "comparison", a=first.public_id, b=other.public_id) == 400
    assert analyses.status(beta.api, "breakdown", entry=first.public_id) == 400


def test_with_labels_alone_a_team_reads_its_own_predictions_and_no_others():
    challenge, (_, beta, _), (best, own, _) = analyses.contest()
    second = beta.submit(factories.prediction(0.6))
    analyses.release(challenge)
    ensemble = f"{analyses.API}/ensemble/files/jsonl"
    assert analyses.settled(beta.api, ensemble).status_code == 200
    assert analyses.answer(beta.api, "dialogues")["entries"].keys() == {best.public_id}
    assert analyses.answer(beta.api, "by_position", min_support=1)
    assert analyses.answer(beta.api, "likely_label_errors")

    analyses.release(challenge, entries="nobody")
    assert analyses.answer(beta.api, "dialogues")["entries"].keys() == {own.public_id}
    assert analyses.status(beta.api, "dialogues", entry=best.public_id) == 400
    assert analyses.status(beta.api, "by_position", min_support=1) == 400
    assert analyses.status(beta.api, "likely_label_errors") == analyses.status(Client(), "dialogues") == 403
    assert analyses.answer(beta.api, "ensemble")
    factories.assert_refused(beta.api.get(ensemble), 403, "release the teams")
    assert "downloaded as an entry once" in analyses.text(beta.web, "ensembles/")
    assert analyses.settled(beta.api, ensemble, entry=[own.public_id, second.public_id]).status_code == 200


def test_names_follow_anonymity_as_it_changes():
    challenge, (alpha, beta, _), (first, *_) = analyses.contest(anonymous=True)
    Entry.objects.filter(pk=first.pk).update(received=factories.PAST.replace(hour=7))
    analyses.release(challenge)
    boss = factories.logged_in(factories.organizer(challenge))

    def everything(client):
        names = [name for name in analyses.offered(Client()) if name != "oracle"]
        return "".join(analyses.text(client, f"analyses/{name}/") for name in names)

    def reveal(revealed):
        Team.objects.filter(pk=alpha.team.pk).update(revealed=revealed)
        boards.invalidate_and_refresh(boards.for_challenge(challenge))
        return json.dumps(analyses.answer(beta.api, "results"))

    assert "Alpha.entry1" in everything(boss)
    public = everything(Client())
    assert f"team{alpha.team.number}.entry1" in public
    assert not any(word in public for word in ("Alpha", "Beta", "entry.txt"))
    assert all("T00:00:00" in row["received"] for row in analyses.answer(Client(), "over_time")["rows"])
    assert "Alpha" in reveal(True)
    assert "Alpha" not in reveal(False)


def test_an_entry_that_left_the_board_is_for_its_own_team_alone():
    _, (alpha, beta, _), (gone, *_) = analyses.contest()
    assert analyses.answer(beta.api, "comparison", a=gone.public_id)
    changes.withdraw(gone)
    assert analyses.status(beta.api, "comparison", a=gone.public_id) == 400
    assert "Alpha" not in analyses.text(Client(), "compare/")
    assert analyses.answer(alpha.api, "comparison", a=gone.public_id)["rows"][0]["a"] == "Alpha.entry1"


def test_the_data_is_described_only_to_those_who_may_have_it():
    _, (alpha, *_), _ = analyses.contest(track={"train": "other.txt"})
    assert analyses.answer(alpha.api, "ontology")["rows"]
    assert analyses.status(Client(), "ontology") == 403
    assert "training" in analyses.answer(Client(), "corpus")["columns"]


def test_test_labels_given_as_training_data_are_not_counted_for_teams():
    challenge, (alpha, *_), _ = analyses.contest(track={"train": "gold.txt"}, phase={"private_share": 0.5})
    assert "Training" in analyses.text(
        factories.logged_in(factories.organizer(challenge)), "analyses/corpus/"
    )
    assert analyses.status(alpha.api, "corpus") == 403


def test_changing_private_labels_changes_no_analysis_that_a_team_gets():
    challenge, (alpha, *_), _ = analyses.contest(phase={"private_share": 0.5})
    boss = factories.logged_in(factories.organizer(challenge))

    def seen():
        answers = {name: analyses.answer(alpha.api, name) for name in analyses.offered(alpha.api)}
        return answers, analyses.settled(alpha.api, analyses.API).json()

    def private():
        return analyses.text(boss, "analyses/results/", part="private").partition("<table")[2]

    before, official = seen(), private()
    board = factories.board(challenge)
    hidden = set(loading.open_gold(board.gold).parts["private"].test_set.items.attributes["session"])
    wrong = factories.assistant.predictions(random.Random(9), factories.ROWS, 0.7)
    rows = [
        new if str(old.session) in hidden else old for old, new in zip(factories.ROWS, wrong, strict=True)
    ]
    rescoring.switch(
        gold_upload.add(board.track, board.phase, File("gold.txt", factories.assistant.file(rows)), None),
        None,
    )
    factories.work()
    assert private() != official
    assert seen() == before
    assert len(before[0]) > 5
    assert analyses.runs("comparison") == 2
