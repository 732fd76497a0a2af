from datetime import UTC, datetime

import pytest

from leaderboard.models import Challenge, Gold, TestSet, User
from leaderboard.services import entries, publishing
from scoring.files import File
from tests import world
from tests.organizing import Desk, upload
from tests.reference import DATA, needs_reference_data

CSV = b"text,category\n" + b"".join(b"query number %d,intent%d\n" % (n, n // 10) for n in range(40))
TWO_PHASES = [world.PHASE | {"slug": "dev", "kind": "development"}, world.PHASE]


@pytest.fixture
def draft():
    return Desk(Challenge.objects.create(slug="c", title="A task"))


def creator():
    return world.logged_in(User.objects.create_user("new@example.org", may_create_challenges=True))


def test_a_new_challenge_is_a_draft_with_approval_and_hidden_scores(client):
    web = creator()
    assert 'value="approval" selected' in web.get("/panel/-/new/").text
    assert (
        web.post("/panel/-/new/", {"title": "Bank intents", "registration": "approval"}).url
        == "/panel/bank-intents/"
    )
    desk = Desk(Challenge.objects.get())
    desk.fill("new-phase")
    assert (desk.challenge.phases.get().scores, desk.challenge.phases.get().state) == ("hidden", "open")
    assert web.get("/challenges/bank-intents/").status_code == 200
    assert client.get("/challenges/bank-intents/").status_code == 404
    desk.press("visibility", draft="no")
    assert client.get("/challenges/bank-intents/").status_code == 200


def test_only_those_allowed_create_challenges():
    web = world.logged_in(User.objects.create_user("someone@example.org"))
    assert web.post("/panel/-/new/", {"title": "Mine", "registration": "open"}).status_code == 403
    assert not Challenge.objects.exists()


def test_short_names_are_made_for_any_title_and_never_collide():
    web = creator()
    for title in ("对话", "对话", "-"):
        web.post("/panel/-/new/", {"title": title, "registration": "open"})
    assert {each.slug for each in Challenge.objects.all()} == {"challenge", "challenge-2", "challenge-3"}
    assert (
        "is taken"
        in web.post("/panel/-/new/", {"title": "x", "slug": "Challenge", "registration": "open"}).text
    )


def test_an_uploaded_bundle_becomes_a_draft_and_a_broken_one_makes_nothing():
    web = creator()
    assert "readable zip" in web.post("/panel/-/new/", {"import": "", "bundle": upload(b"no zip")}).text
    assert not Challenge.objects.exists()
    bundle = File.zipped("b.zip", world.bundle_files()).data
    assert (
        web.post("/panel/-/new/", {"import": "", "bundle": upload(bundle), "slug": "other"}).url
        == "/panel/other/"
    )
    assert Challenge.objects.get().draft


def test_the_checklist_leads_from_an_empty_draft_to_a_public_challenge(draft):
    def next_link():
        return draft.get("home").context["next_step"].link

    assert next_link() == draft.url("new-track")
    draft.fill("new-track", title="Intents")
    assert next_link() == draft.url("new-phase")
    draft.fill("new-phase")
    assert next_link() == draft.url("gold", "intents", "test")
    draft.fill("gold", "intents", "test", file=upload(CSV))
    assert next_link() == draft.url("visibility")


@needs_reference_data
def test_the_golds_page_shows_its_columns_statistics_and_inputs(draft):
    draft.fill("new-track", title="Intents")
    draft.fill("new-phase", private_share="40")
    draft.fill("gold", "intents", "test", file=upload((DATA / "layouts/banking77.csv").read_bytes(), "b.csv"))
    page = draft.get("version", "intents", "test", 1)
    survey = page.context["survey"]
    assert "intent from column &#x27;category&#x27;" in page.text
    assert survey.own_score == 1
    assert len(survey.spreads[0].rows) == 77
    assert all(
        whole == public + private and public and private
        for _, whole, public, private in survey.spreads[0].rows
    )
    assert survey.disguised
    assert "card_arrival" in page.text


def test_faulty_gold_is_refused_by_line_and_leaves_nothing(draft):
    draft.fill("new-track", title="Intents")
    draft.fill("new-phase")
    assert "line 42" in draft.fill("gold", "intents", "test", file=upload(CSV + b"no intent here,\n"))
    assert not Gold.objects.exists()


def test_named_columns_and_partial_entries_are_set_on_the_track(draft):
    draft.fill("new-track", title="Intents")
    draft.fill("new-phase")
    gold = CSV.replace(b"category", b"wish")
    assert "set the gold column" in draft.fill("gold", "intents", "test", file=upload(gold))
    assert "is unclear" in draft.fill("track", "intents", gold_columns="wish")
    draft.fill("track", "intents", gold_columns="Intent = wish", entry_columns="intent=guess", partial="on")
    draft.fill("gold", "intents", "test", file=upload(gold))
    half = b"text,label,guess\n" + b"".join(b"query number %d,x,intent%d\n" % (n, n // 10) for n in range(20))
    entry = world.player(draft.challenge).submit(half, track="intents")
    assert entry.result.metrics["public"]["accuracy"] == 0.5


def test_the_files_of_a_folder_can_be_chosen_together_and_removed(draft):
    files = [upload(b"one\n", "song.txt"), upload(b"two\n", "style.txt")]
    draft.fill(
        "new-track",
        title="Slots",
        task="intent-slots",
        dictionaries=files,
        downloads=[upload(b"x", "notes.md")],
    )
    track = draft.challenge.tracks.get()
    assert track.dictionaries.read() == File.zipped(
        "files.zip", {"song.txt": b"one\n", "style.txt": b"two\n"}
    )
    draft.fill("track", "slots", remove=["dictionaries", track.downloads.get().pk])
    track.refresh_from_db()
    assert (track.dictionaries, track.downloads.count()) == (None, 0)


@pytest.mark.parametrize(
    ("zone", "typed", "instant"),
    [(-720, "2099-03-14T23:59", (2099, 3, 15, 11, 59, 59)), (330, "2099-03-14 12:00", (2099, 3, 14, 6, 30))],
)
def test_a_deadline_is_an_instant_in_its_zone(draft, zone, typed, instant):
    draft.fill("new-phase", closes=typed, utc_offset=zone)
    phase = draft.challenge.phases.get()
    assert (phase.closes, phase.utc_offset) == (datetime(*instant, tzinfo=UTC), zone)


@pytest.mark.parametrize(
    "typed", ["2099-03-14", "20990314", "14/03/2099 12:00", "2099-02-30T12:00", "9999-12-31T23:59"]
)
def test_a_date_alone_is_never_taken_as_midnight(draft, typed):
    assert "a date and a time of day" in draft.fill("new-phase", closes=typed)
    assert not draft.challenge.phases.exists()


def test_saving_a_form_untouched_changes_nothing():
    closes = datetime(2099, 1, 1, 5, 6, 7, tzinfo=UTC)
    challenge = world.challenge(
        rules="One.\nTwo.\n",
        questions=["Where, exactly?"],
        entry_fields={"Data": ["no", "yes, some"]},
        phase={"closes": closes, "private_share": 0.29},
        track={"gold_columns": {"intent": "3"}},
    )
    desk = Desk(challenge)
    player = world.player(challenge)
    for form in (["settings"], ["track", "main"], ["phase", "test"]):
        assert desk.fill(*form) == "Saved."
    assert desk.log() == ""
    assert player.web.get("/challenges/c/main/files/inputs/").status_code == 200


def test_changes_are_logged_with_their_values():
    desk = Desk(world.challenge())
    desk.fill("phase", "test", max_entries="7")
    desk.fill("settings", entry_fields="External data = no | yes", anonymous="on")
    assert "max entries from none to “7”" in desk.log()
    assert "anonymous from no to yes" in desk.log()
    assert Challenge.objects.get().entry_fields == {"External data": ["no", "yes"]}


def test_hiding_scores_that_a_team_saw_gives_it_no_refund():
    desk = Desk(world.challenge())
    player = world.player(desk.challenge)
    seen = player.submit()
    desk.fill("phase", "test", scores="hidden")
    unseen = player.submit()
    assert [entries.withdraw(entry) for entry in (seen, unseen)] == [False, True]


def test_phases_on_the_same_items_change_scores_and_split_together():
    desk = Desk(world.challenge(phases=TWO_PHASES))
    assert "same items as “Dev”" in desk.read("phase", "test")
    assert "also for “Dev”" in desk.fill("phase", "test", scores="team", private_share="30")
    assert set(desk.challenge.phases.values_list("scores", "private_share")) == {("team", 0.3)}
    sizes = world.board(desk.challenge, phase="dev").gold.sizes
    assert sizes["public"]["items"] + sizes["private"]["items"] == len(world.ROWS)
    desk.fill("phase", "dev", private_share="0")
    assert world.board(desk.challenge).gold.sizes["private"]["items"] == len(world.ROWS)


def test_what_entries_depend_on_cannot_change_under_them():
    desk = Desk(world.challenge())
    world.player(desk.challenge).submit()
    assert "already have entries" in desk.fill("phase", "test", private_share="30")
    desk.fill("phase", "test", kind="post-challenge")
    desk.fill("track", "main", task="intent", live="on")
    board = world.board(desk.challenge)
    assert (board.phase.private_share, board.phase.kind) == (0, "test")
    assert (board.track.task, board.track.live) == ("intent-slots", False)


def test_the_task_can_change_before_there_are_entries():
    desk = Desk(world.challenge())
    assert desk.fill("track", "main", task="intent") == "Saved."
    board = world.board(desk.challenge)
    assert (board.gold.task, board.metric) == ("intent", "f1_macro")
    assert "does not fit" in desk.fill("track", "main", task="dst-turns", remove=["ontology"])
    assert world.board(desk.challenge).track.task == "intent"


def test_new_scoring_options_make_a_gold_version_on_unpublished_boards_alone():
    phases = [world.PHASE | {"slug": "old", "gold": {"main": "other.txt"}}, world.PHASE]
    desk = Desk(world.challenge(phases=phases))
    publishing.publish(desk.challenge.phases.get(slug="old"), None)
    world.player(desk.challenge).submit()
    assert "when you switch" in desk.fill("track", "main", partial="on")
    assert world.board(desk.challenge, phase="old").golds.count() == 1
    board = world.board(desk.challenge)
    assert (board.gold.partial, board.golds.get(number=2).partial) == (False, True)
    assert "newer version of its gold" in desk.read("home")


def test_settings_and_gold_that_only_fit_each_other_change_together(draft):
    draft.fill("new-track", title="Intents", gold_columns="intent = category")
    draft.fill("new-phase")
    draft.fill("gold", "intents", "test", file=upload(CSV))
    assert "New gold" in draft.fill("track", "intents", gold_columns="intent = wish")
    new = {f"gold-{world.board(draft.challenge, 'intents').pk}": upload(CSV.replace(b"category", b"wish"))}
    assert draft.fill("track", "intents", gold_columns="intent = wish", **new) == "Saved."
    assert world.board(draft.challenge, "intents").gold.number == 2


def test_published_results_stay_frozen(client):
    desk = Desk(world.challenge())
    players = [world.player(desk.challenge, name) for name in "AB"]
    entry, _ = (player.submit(world.prediction(seed=seed)) for seed, player in enumerate(players))
    desk.press("publish", "test")
    world.work()
    before = world.rows(client, desk.challenge)
    assert "Retract" in desk.fill("phase", "test", final_entries="1")
    assert "Retract" in desk.fill("track", "main", block="item")
    assert "final" in desk.press("withdraw", entry.public_id)
    assert desk.fill("track", "main", rank_by="accuracy", partial="on") == "Saved."
    assert "stay as they are" in desk.press(
        "decide", team=players[0].team.public_id, status="disqualified", reason="x"
    )
    world.work()
    assert world.rows(client, desk.challenge) == before


@needs_reference_data
def test_inputs_that_give_away_another_tracks_gold_need_acceptance_on_record(draft):
    gold, ontology = File.read(DATA / "tour/gold").data, (DATA / "tour/ontology.json").read_bytes()
    assert "Set the role" in draft.fill("new-track", title="slu", task="slu")
    draft.fill("new-phase")
    for task in ("slu", "slg"):
        draft.fill(
            "new-track", title=task, task=task, role="guide", ontology=upload(ontology, "o.json"), train=[]
        )
    draft.fill("track", "slg", rank_by="bleu")
    draft.fill("gold", "slu", "test", file=upload(gold, "gold.zip"))
    assert "accept this on record" in draft.fill("gold", "slg", "test", file=upload(gold, "gold.zip"))
    for track in ("slu", "slg"):
        draft.fill("track", track, reveals_accepted="on")
    assert "is stored" in draft.fill("gold", "slg", "test", file=upload(gold, "gold.zip"))
    assert "Accepted that the inputs of “slu”" in draft.log()


@pytest.mark.parametrize(
    "route", [["delete-track", "main"], ["delete-phase", "test"], ["delete-gold", "main", "test"]]
)
def test_only_what_has_no_entries_can_be_deleted(route):
    desk = Desk(world.challenge())
    desk.fill("new-entry", file=upload(world.prediction()))
    assert "has entries" in desk.press(*route)
    desk.press("delete-entry", world.board(desk.challenge).entries.get().public_id)
    assert "is deleted" in desk.press(*route)
    world.work()
    assert [rows.count() for rows in (Gold.objects, TestSet.objects, desk.challenge.teams)] == [0, 0, 0]


@pytest.mark.parametrize(("from_team", "left"), [(False, 0), (True, 1)])
def test_a_draft_can_be_deleted_unless_a_team_has_entered(from_team, left):
    desk = Desk(world.challenge())
    desk.fill("new-entry", file=upload(world.prediction()))
    world.work()
    if from_team:
        world.player(desk.challenge).submit()
    assert "Only a draft" in desk.press("delete")
    desk.press("visibility", draft="yes")
    desk.press("delete")
    assert Challenge.objects.count() == left


def test_an_old_version_of_the_gold_does_not_hold_back_the_tracks_settings(draft):
    draft.fill("new-track", title="Intents")
    draft.fill("new-phase")
    draft.fill("gold", "intents", "test", file=upload(CSV))
    assert "no block" in draft.fill("track", "intents", block="speaker")
    speakers = b"speaker," + CSV.replace(b"\nquery", b"\nAnna,query")
    draft.fill("gold", "intents", "test", file=upload(speakers))
    assert draft.fill("track", "intents", block="speaker") == "Saved."
    assert "Change those first" in draft.press("switch", "intents", "test", 1)
