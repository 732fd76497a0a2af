import pytest

from leaderboard.models import Board, Challenge, Gold, User
from scoring.files import File
from tests.support import factories
from tests.support.panel_forms import CSV, Desk, upload
from tests.support.reference import DATA, needs_reference_data


def creator():
    return factories.logged_in(User.objects.create_user("new@example.org", may_create_challenges=True))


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
    web = factories.logged_in(User.objects.create_user("someone@example.org"))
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
    bundle = File.zipped("b.zip", factories.bundle_files()).data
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
    summary = page.context["summary"]
    assert "intent from column &#x27;category&#x27;" in page.text
    assert summary.own_score == 1
    assert len(summary.spreads[0].rows) == 77
    sizes = [[int(cell.text) for cell in row.cells[1:]] for row in summary.spreads[0].rows]
    assert all(whole == public + private and public and private for whole, public, private in sizes)
    assert "They also get the list of 77 classes" in page.text
    assert "They are shuffled" in page.text
    assert "card_arrival" in page.text


def test_faulty_gold_is_refused_by_line_and_leaves_nothing(draft):
    draft.fill("new-track", title="Intents")
    draft.fill("new-phase")
    assert "line 42" in draft.fill("gold", "intents", "test", file=upload(CSV + b"no intent here,\n"))
    assert not Gold.objects.exists()


def test_named_columns_and_partial_entries_are_set_on_the_track(draft):
    draft.fill("new-track", title="Intents")
    draft.fill("new-phase")
    gold = (
        CSV.replace(b"category", b"wish,mood")
        .replace(b",intent", b",calm,intent")
        .replace(b"wish,mood", b"mood,wish")
    )
    assert "several columns" in draft.fill("gold", "intents", "test", file=upload(gold))
    assert "is unclear" in draft.fill("track", "intents", gold_columns="wish")
    draft.fill("track", "intents", gold_columns="Intent = wish", entry_columns="intent=guess", partial="on")
    draft.fill("gold", "intents", "test", file=upload(gold))
    half = b"text,label,guess\n" + b"".join(b"query number %d,x,intent%d\n" % (n, n // 10) for n in range(20))
    entry = factories.player(draft.challenge).submit(half, track="intents")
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
    "route", [["delete-track", "main"], ["delete-phase", "test"], ["delete-gold", "main", "test"]]
)
def test_only_what_has_no_entries_can_be_deleted(route):
    desk = Desk(factories.challenge())
    desk.fill("new-entry", file=upload(factories.prediction()))
    assert "has entries" in desk.press(*route)
    desk.press("delete-entry", factories.board(desk.challenge).entries.get().public_id)
    assert "is deleted" in desk.press(*route)
    factories.work()
    assert [rows.count() for rows in (Gold.objects, Board.objects, desk.challenge.teams)] == [0, 0, 0]


@pytest.mark.parametrize(("from_team", "left"), [(False, 0), (True, 1)])
def test_a_draft_can_be_deleted_unless_a_team_has_entered(from_team, left):
    desk = Desk(factories.challenge())
    desk.fill("new-entry", file=upload(factories.prediction()))
    factories.work()
    if from_team:
        factories.player(desk.challenge).submit()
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


def test_gold_that_is_deleted_and_uploaded_again_keeps_the_ids_that_teams_hold(draft):
    draft.fill("new-track", title="Intents")
    draft.fill("new-phase")
    handed_out = []
    for _ in range(2):
        draft.fill("gold", "intents", "test", file=upload(CSV))
        handed_out.append(Gold.objects.get().inputs.read().data)
        draft.press("delete-gold", "intents", "test")
    assert handed_out[0] == handed_out[1]


def test_organizers_are_told_when_the_training_data_is_the_gold(draft):
    draft.fill("new-track", title="Intents", train=upload(CSV, "oops.csv"))
    draft.fill("new-phase")
    draft.fill("gold", "intents", "test", file=upload(CSV))
    assert "Teams do not get oops.csv" in draft.read("home")
