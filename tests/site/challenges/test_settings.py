from datetime import UTC, datetime

import pytest

from leaderboard.models import Challenge
from leaderboard.services.entries import changes
from leaderboard.services.results import publishing
from scoring.files import File
from tests.support import factories
from tests.support.panel_forms import CSV, Desk, upload
from tests.support.reference import DATA, needs_reference_data

TWO_PHASES = [factories.PHASE | {"slug": "dev", "kind": "development"}, factories.PHASE]


@pytest.mark.parametrize(
    ("zone", "typed", "instant"),
    [
        ("AoE", "2099-03-14T23:59", (2099, 3, 15, 11, 59, 59)),
        ("Asia/Kolkata", "2099-03-14 12:00", (2099, 3, 14, 6, 30)),
        ("Europe/Berlin", "2099-03-14T12:00", (2099, 3, 14, 11)),
        ("Europe/Berlin", "2099-07-14T12:00", (2099, 7, 14, 10)),
    ],
)
def test_a_deadline_is_an_instant_in_its_zone(draft, zone, typed, instant):
    draft.fill("new-phase", closes=typed, time_zone=zone)
    phase = draft.challenge.phases.get()
    assert (phase.closes, phase.time_zone) == (datetime(*instant, tzinfo=UTC), zone)


@pytest.mark.parametrize(
    "typed", ["2099-03-14", "20990314", "14/03/2099 12:00", "2099-02-30T12:00", "9999-12-31T23:59"]
)
def test_a_date_alone_is_never_taken_as_midnight(draft, typed):
    assert "a date and a time of day" in draft.fill("new-phase", closes=typed)
    assert not draft.challenge.phases.exists()


def test_saving_a_form_untouched_changes_nothing():
    closes = datetime.fromisoformat("2099-01-01T05:06:07+02:20")
    challenge = factories.challenge(
        rules="One.\nTwo.\n",
        questions=["Where, exactly?"],
        entry_fields={"Data": ["no", "yes, some"]},
        phase={"closes": closes, "private_share": 0.29},
        track={"gold_columns": {"intent": "3"}},
    )
    desk = Desk(challenge)
    player = factories.player(challenge)
    for form in (["settings"], ["track", "main"], ["phase", "test"]):
        assert desk.fill(*form) == "Saved."
    assert desk.log() == ""
    assert player.web.get("/challenges/c/main/files/inputs/").status_code == 200


def test_changes_are_logged_with_their_values():
    desk = Desk(factories.challenge())
    desk.fill("phase", "test", max_entries="7")
    desk.fill("settings", entry_fields="External data = no | yes", anonymous="on")
    assert "max entries from none to “7”" in desk.log()
    assert "anonymous from no to yes" in desk.log()
    assert Challenge.objects.get().entry_fields == {"External data": ["no", "yes"]}


def test_hiding_scores_that_a_team_saw_gives_it_no_refund():
    desk = Desk(factories.challenge())
    player = factories.player(desk.challenge)
    seen = player.submit()
    desk.fill("phase", "test", scores="hidden")
    unseen = player.submit()
    assert [changes.withdraw(entry) for entry in (seen, unseen)] == [False, True]


def test_phases_on_the_same_items_change_scores_and_split_together():
    desk = Desk(factories.challenge(phases=TWO_PHASES))
    assert "same items as “Dev”" in desk.read("phase", "test")
    assert "also for “Dev”" in desk.fill("phase", "test", scores="team", private_share="30")
    assert set(desk.challenge.phases.values_list("scores", "private_share")) == {("team", 0.3)}
    sizes = factories.board(desk.challenge, phase="dev").gold.sizes
    assert sizes["public"]["items"] + sizes["private"]["items"] == len(factories.ROWS)
    desk.fill("phase", "dev", private_share="0")
    assert factories.board(desk.challenge).gold.sizes["private"]["items"] == len(factories.ROWS)


def test_what_entries_depend_on_cannot_change_under_them():
    desk = Desk(factories.challenge())
    factories.player(desk.challenge).submit()
    assert "already have entries" in desk.fill("phase", "test", private_share="30")
    desk.fill("phase", "test", kind="post-challenge")
    desk.fill("track", "main", task="intent", live="on")
    board = factories.board(desk.challenge)
    assert (board.phase.private_share, board.phase.kind) == (0, "test")
    assert (board.track.task, board.track.live) == ("intent-slots", False)


def test_the_task_can_change_before_there_are_entries():
    desk = Desk(factories.challenge())
    assert desk.fill("track", "main", task="intent") == "Saved."
    board = factories.board(desk.challenge)
    assert (board.gold.task, board.metric) == ("intent", "f1_macro")
    assert "does not fit" in desk.fill("track", "main", task="dst-turns", remove=["ontology"])
    assert factories.board(desk.challenge).track.task == "intent"


def test_new_scoring_options_make_a_gold_version_on_unpublished_boards_alone():
    phases = [factories.PHASE | {"slug": "old", "gold": {"main": "other.txt"}}, factories.PHASE]
    desk = Desk(factories.challenge(phases=phases))
    publishing.publish(desk.challenge.phases.get(slug="old"), None)
    factories.player(desk.challenge).submit()
    assert "when you switch" in desk.fill("track", "main", partial="on")
    assert factories.board(desk.challenge, phase="old").golds.count() == 1
    board = factories.board(desk.challenge)
    assert (board.gold.partial, board.golds.get(number=2).partial) == (False, True)
    assert "newer version of its gold" in desk.read("home")


def test_settings_and_gold_that_only_fit_each_other_change_together(draft):
    draft.fill("new-track", title="Intents", gold_columns="intent = category")
    draft.fill("new-phase")
    draft.fill("gold", "intents", "test", file=upload(CSV))
    assert "New gold" in draft.fill("track", "intents", gold_columns="intent = wish")
    new = {
        f"gold-{factories.board(draft.challenge, 'intents').pk}": upload(CSV.replace(b"category", b"wish"))
    }
    assert draft.fill("track", "intents", gold_columns="intent = wish", **new) == "Saved."
    assert factories.board(draft.challenge, "intents").gold.number == 2


def test_published_results_stay_frozen(client):
    desk = Desk(factories.challenge())
    players = [factories.player(desk.challenge, name) for name in "AB"]
    entry, _ = (player.submit(factories.prediction(seed=seed)) for seed, player in enumerate(players))
    desk.press("publish", "test")
    factories.work()
    before = factories.rows(client, desk.challenge)
    assert "Retract" in desk.fill("phase", "test", final_entries="1")
    assert "Retract" in desk.fill("track", "main", block="item")
    assert "final" in desk.press("withdraw", entry.public_id)
    assert desk.fill("track", "main", rank_by="accuracy", partial="on") == "Saved."
    assert "stay as they are" in desk.press(
        "decide", team=players[0].team.public_id, status="disqualified", reason="x"
    )
    factories.work()
    assert factories.rows(client, desk.challenge) == before


@needs_reference_data
def test_inputs_that_give_away_another_tracks_gold_need_acceptance_on_record(draft):
    gold, ontology = File.read(DATA / "tour/gold").data, (DATA / "tour/ontology.json").read_bytes()
    assert "Set the role" in draft.fill("new-track", title="slu", task="slu")
    draft.fill("new-phase")
    for task in ("slu", "slg"):
        draft.fill(
            "new-track",
            title=task,
            task=task,
            option_role="guide",
            ontology=upload(ontology, "o.json"),
            train=[],
        )
    draft.fill("track", "slg", rank_by="bleu")
    draft.fill("gold", "slu", "test", file=upload(gold, "gold.zip"))
    assert "accept this on record" in draft.fill("gold", "slg", "test", file=upload(gold, "gold.zip"))
    for track in ("slu", "slg"):
        draft.fill("track", track, reveals_accepted="on")
    assert "is stored" in draft.fill("gold", "slg", "test", file=upload(gold, "gold.zip"))
    assert "Accepted that the inputs of “slu”" in draft.log()
