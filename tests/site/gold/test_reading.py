"""The gold's page: the roles of its fields, its task, its folder and its blocks."""

import io
import json

import pytest

from leaderboard.models import Challenge, Gold, GoldDraft, StoredFile
from leaderboard.services.bundles import export, load, source
from leaderboard.services.errors import UserError
from leaderboard.services.gold import loading
from leaderboard.services.results import rescoring
from scoring.tasks import task_class
from tests.support import factories
from tests.support.panel_forms import Desk, upload


def table(header, row, size=60):
    return (header + "\n" + "".join(row(n) + "\n" for n in range(size))).encode()


def votes(n):
    return f"query number {n},{'ab'[n % 2]},{'xyz'[n % 3]},hint {n}"


UNCLEAR = table("text,first,second,remark", votes)
CLEAR = table("text,label,second,remark", votes)
SCORES = table("id,text,score", lambda n: f"k{n},a pair of sentences {n},{n / 61:.3f}")


@pytest.fixture
def desk():
    made = Desk(Challenge.objects.create(slug="c", title="A task", draft=False))
    made.fill("new-track", title="Main", task="intent")
    made.fill("new-phase", scores="public", private_share="0")
    return made


def send(desk, data, name="gold.csv"):
    return desk.fill("gold", "main", "test", file=upload(data, name))


def current(desk):
    return factories.board(desk.challenge).gold


def roles(gold):
    return dict(gold.declaration["fields"])


def answer_second(player):
    rows = [line.split(",") for line in current(player.team).inputs.read().data.decode().splitlines()[1:]]
    answers = "".join(f"{name},{'xyz'[int(text.split()[-1]) % 3]}\n" for name, text, *_ in rows)
    return player.submit(f"id,intent\n{answers}".encode())


def test_ambiguous_gold_is_kept_and_answered_without_another_upload(desk):
    assert "several columns" in send(desk, UNCLEAR)
    assert "is not yet the gold" in desk.read("home")
    page = desk.get("gold", "main", "test")
    assert [menu.value() for menu in page.context["roles"].menus] == ["text", "private", "private", "private"]
    assert "hint 0" in page.text

    assert "several fields" in desk.fill("gold", "main", "test", role1="intent", role2="intent")
    assert "is stored" in desk.fill("gold", "main", "test", role2="intent")
    assert roles(current(desk)) == {
        "text": "text",
        "first": "private",
        "second": "intent",
        "remark": "private",
    }
    assert not GoldDraft.objects.exists()
    assert answer_second(factories.player(desk.challenge)).result.metrics["public"]["accuracy"] == 1


def test_an_answer_about_a_replaced_file_is_refused_and_a_discarded_one_is_gone(desk):
    send(desk, UNCLEAR)
    shown = desk.get("gold", "main", "test").context["sha256"]
    send(desk, UNCLEAR.replace(b"hint", b"note"))
    assert "replaced or discarded" in desk.press("gold", "main", "test", sha256=shown, discard="yes")
    desk.fill("gold", "main", "test", discard="yes")
    assert not StoredFile.objects.exists()


def test_a_changed_role_decides_what_teams_get(desk):
    send(desk, CLEAR)
    assert b"hint" not in current(desk).inputs.read().data
    assert desk.fill("version", "main", "test", 1) == "Saved."
    assert current(desk).number == 1
    desk.fill("version", "main", "test", 1, role3="input")
    assert b"hint 7" in current(desk).inputs.read().data
    assert "has no column of intents" in desk.fill("version", "main", "test", 2, role1="private")
    assert (current(desk).number, GoldDraft.objects.count()) == (2, 0)


def test_chosen_roles_hold_through_corrections_settings_and_an_export(desk):
    send(desk, CLEAR)
    desk.fill("version", "main", "test", 1, role1="private", role2="intent")
    answer_second(factories.player(desk.challenge))
    send(desk, table("added,text,label,second", lambda n: "new," + votes(n).rpartition(",")[0]))
    rescoring.switch(Gold.objects.get(number=3), None)
    factories.work()
    desk.fill("track", "main", partial="on")
    expected = {"added": "private", "text": "text", "label": "private", "second": "intent"}
    assert roles(current(desk)) == roles(Gold.objects.get(number=4)) == expected

    export.write(desk.challenge, archive := io.BytesIO())
    with source.opened(archive) as opened:
        copy = load.load(opened, slug="copy")
    factories.work()
    board = factories.board(copy)
    assert list(roles(board.gold).items()) == list(expected.items())
    assert board.entries.get().result.metrics["public"]["accuracy"] == 1


def test_a_chosen_column_stays_the_label_under_another_task(desk):
    send(desk, CLEAR)
    desk.fill("version", "main", "test", 1, role1="private", role2="intent")
    desk.fill("version", "main", "test", 2, task="classification")
    assert (current(desk).task, roles(current(desk))["second"]) == ("classification", "label")


def test_a_new_task_ranks_by_its_own_first_metric(desk):
    send(desk, factories.GOLD, "gold.txt")
    desk.fill("version", "main", "test", 1, task="intent-slots")
    assert (
        factories.board(desk.challenge).metric == next(iter(task_class("intent-slots").metrics)) != "f1_macro"
    )


def test_a_task_that_cannot_read_the_gold_leaves_the_board_as_it_is(desk):
    send(desk, CLEAR)
    assert "once the gold can be read" in desk.fill("version", "main", "test", 1, task="regression")
    assert (current(desk).task, GoldDraft.objects.get().task) == ("intent", "regression")
    assert desk.get("gold", "main", "test").context["problems"]


def test_a_tasks_options_survive_a_save_of_the_form_however_a_bundle_spelled_them():
    made = factories.challenge(
        files={"gold.txt": table("text,label", lambda n: f"a post {n},{'a b'[: 1 + n % 2 * 2]}")},
        tracks=[{"slug": "main", "task": "multilabel", "options": {"separator": " ", "threshold": 0.5}}],
    )
    assert Desk(made).fill("track", "main") == "Saved."
    assert made.tracks.get().options == {"separator": " ", "threshold": "0.5"}
    assert factories.board(made).gold.number == 1


def test_a_header_that_was_taken_for_an_item_can_be_declared(desk):
    send(desk, table("wording,wish", lambda n: f"query number {n},{'ab'[n % 2]}"))
    header = loading.open_gold(current(desk)).original.declaration.header
    desk.fill("version", "main", "test", 1, header="" if header else "on")
    assert {gold.sizes["public"]["items"] for gold in Gold.objects.all()} == {60, 61}


def test_gold_that_is_not_unicode_is_shown_with_some_lines(desk):
    send(
        desk,
        table("text,label", lambda n: f"un café très sucré à côté {n},{'ab'[n % 2]}")
        .decode()
        .encode("cp1252"),
    )
    page = desk.get("version", "main", "test", 1)
    assert "is not Unicode" in page.text
    assert page.context["lines"][0] == "un café très sucré à côté 0,a"


def test_teams_get_the_classes_unless_the_organizer_says_no(desk):
    send(desk, CLEAR)
    player, address = factories.player(desk.challenge), "/api/v1/challenges/c/tracks/main/files/classes"
    assert json.loads(player.api.get(address).content) == ["a", "b"]
    desk.fill("version", "main", "test", 1, public_classes="")
    assert player.api.get(address).status_code == 404
    assert not loading.open_gold(current(desk)).whole.task.options.public_classes


@pytest.mark.parametrize(
    ("gold", "task"),
    [
        (SCORES, "regression"),
        (
            table("text,label", lambda n: f'a post {n},"{["joy,love", "joy", "love", "fear,joy"][n % 4]}"'),
            "multilabel",
        ),
        (table("text,joy,fear", lambda n: f"a post {n},{n % 2},{n % 3 % 2}"), "multilabel"),
    ],
)
def test_the_task_that_fits_is_proposed_and_one_click_takes_it(desk, gold, task):
    route = ("version", "main", "test", 1) if "is stored" in send(desk, gold) else ("gold", "main", "test")
    page = desk.get(*route)
    assert next(iter(page.context["advice"].better)) == task
    assert "is stored" in desk.press(*route, use=task, sha256=page.context["sha256"])
    assert current(desk).task == task
    assert not desk.get("version", "main", "test", 1).context["advice"].better


def test_the_organizer_picks_the_boards_metrics(desk):
    desk.fill("track", "main", task="regression")
    send(desk, SCORES)
    desk.fill("version", "main", "test", 1, rank_by="rmse", shown_metrics=["spearman"])
    assert list(factories.board(desk.challenge).shown_metrics) == ["spearman", "rmse"]


def test_a_bundle_names_the_boards_metrics_and_a_wrong_name_is_refused():
    with pytest.raises(UserError, match="no metric “acuracy” to show"):
        factories.challenge(track={"shown_metrics": ["acuracy"]})
    board = factories.board(factories.challenge(track={"shown_metrics": ["f1_macro"]}))
    assert set(board.shown_metrics) == {board.metric, "f1_macro"}


def test_a_folder_has_a_group_per_subfolder_and_ranks_by_their_mean(desk):
    def files():
        return [
            upload(table("text,label", lambda n, w=word: f"{w} {n},{'ab'[n % 2]}"), "test.csv")
            for word in "xy"
        ]

    assert "same name" in desk.fill("gold", "main", "test", folder=files())
    desk.fill("gold", "main", "test", folder=files(), paths="all/eng/test.csv\r\nall/deu/test.csv")
    assert loading.open_gold(current(desk)).whole.groups == ["deu", "eng"]
    assert factories.board(desk.challenge).metric.endswith(":mean")


def test_files_that_name_their_fields_differently_have_roles_that_can_change(desk):
    def row(n):
        return f"a query {n},{'ab'[n % 2]}"

    files = [upload(table("text,label", row), "eng.csv"), upload(table("utterance,intent", row), "deu.csv")]
    desk.fill("gold", "main", "test", file=files)
    assert desk.get("version", "main", "test", 1).context["summary"].own_score == 1

    desk.fill("version", "main", "test", 1, role0="private")
    assert roles(current(desk)) == {
        "utterance": "private",
        "intent": "intent",
        "text": "text",
        "label": "intent",
    }
    shown = [bool(inputs.get("text")) for inputs in loading.open_gold(current(desk)).original.items.inputs]
    assert shown == [False] * 60 + [True] * 60


def test_what_the_task_needs_is_given_on_the_page_of_its_gold(desk):
    states = [{"id": f"d{n}", "state": {"area": ["north", "east"], "day": f"d{n}"}} for n in range(9)]
    send(desk, json.dumps(states).encode(), "gold.json")
    desk.fill("gold", "main", "test", task="dst-turns")
    assert "values" in desk.get("gold", "main", "test").context["problems"][0]
    assert "is stored" in desk.fill("gold", "main", "test", option_values="any")
    assert current(desk).options == {"values": "any"}


def test_neither_side_of_parallel_files_is_proposed_as_public(desk):
    desk.fill("track", "main", task="generation")
    files = [
        upload("".join(f"{end} says line {n}\n" for n in range(9)).encode(), f"dev.{end}")
        for end in ("es", "gn")
    ]
    url, sent = desk.url("gold", "main", "test"), {"file": files, "inputs": "published"}
    page = desk.web.post(url, sent)
    assert "<p>files.zip: has several columns" in page.text
    assert [menu.value() for menu in page.context["roles"].menus] == ["private", "private"]
    assert "first row is a header" not in page.text
    assert desk.get("gold", "main", "test").context["upload"]["inputs"].value() == "published"
    assert "is stored" in desk.fill("gold", "main", "test", role0="text", role1="label")
    assert roles(current(desk)) == {"es": "text", "gn": "label"}


def test_an_ontology_is_given_beside_the_roles(desk):
    send(desk, UNCLEAR)
    ontology = upload(json.dumps({"intents": ["x", "y", "z", "rare"]}).encode(), "ontology.json")
    assert "is stored" in desk.fill("gold", "main", "test", role2="intent", ontology=ontology)
    assert "rare" in loading.open_gold(current(desk)).original.task.classes


def test_gold_that_no_task_reads_leads_to_your_own_program(desk):
    records = [{"target": False}, {"target": True, "knowledge": [{"doc": 1}]}] * 5
    send(desk, json.dumps(records).encode(), "labels.json")
    assert list(desk.get("version", "main", "test", 1).context["advice"].better) == ["custom"]
    desk.press("version", "main", "test", 1, use="custom")
    assert "which metrics your program gives" in desk.read("gold", "main", "test")
    assert "is stored" in desk.fill("gold", "main", "test", outside_metrics="error | Error | lower is better")
    assert current(desk).is_custom
    assert factories.board(desk.challenge).metric == "error"


def test_the_page_asks_whether_items_belong_together_and_the_split_follows(desk):
    desk.fill("phase", "test", private_share="50")
    send(desk, table("id,text,label", lambda n: f"{n // 3}/{n % 3},version {n} of it,{'ab'[n // 3 % 2]}", 90))
    assert "seem to belong together" in desk.read("version", "main", "test", 1)
    desk.fill("version", "main", "test", 1, block="id-prefix")
    assert "seem to belong together" not in desk.read("version", "main", "test", 1)
    assert [(size["items"], size["blocks"]) for size in current(desk).sizes.values()] == [(45, 15)] * 2
