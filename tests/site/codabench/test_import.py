import html
from datetime import UTC, datetime

import pytest
from django.test import Client

from leaderboard.models import Challenge, User
from leaderboard.services.codabench.importing import import_bundle
from leaderboard.services.errors import UserError
from leaderboard.services.outside.versions import is_off_site
from scoring.files import File
from scoring.outside.folders import list_files
from tests.support import factories, routes
from tests.support.codabench import COLUMNS, DEV, FINAL, FINAL_TASK, TASK, codabench, codalab, pack


@pytest.fixture
def imported(tmp_path):
    return lambda files: import_bundle(pack(files, tmp_path / "my bundle.zip"))


def kit(challenge, phase):
    factories.work()
    team = factories.player(challenge, f"Team {phase}")
    team.web.post(f"/challenges/{challenge.slug}/-/team/accept/", {"accept": "on"})
    return routes.text(team.web.get(f"/challenges/{challenge.slug}/main/start.zip?phase={phase}"))


def test_a_codabench_bundle_keeps_its_texts_phases_limits_data_and_columns(imported):
    result = imported(codabench())
    challenge = result.challenge
    assert (challenge.slug, challenge.title) == ("guess-the-colour", "Guess the Colour")
    assert (challenge.summary, challenge.rules) == ("Four colours.", "Be *fair*.")
    assert challenge.registration == "approval"
    assert list(challenge.pages.values_list("title", "text")) == [("About", "# Colours\n\nGuess **well**.")]
    practice, final = challenge.phases.all()
    assert (practice.kind, practice.opens) == ("development", datetime(2020, 1, 2, tzinfo=UTC))
    assert practice.closes == datetime(2020, 6, 1, 10, tzinfo=UTC)
    assert (final.kind, final.closes, final.max_entries, final.scores) == ("test", None, 3, "public")
    track = challenge.tracks.get()
    assert (track.task, track.rank_by) == ("custom", "errors")
    assert track.outside_metrics == [
        {"name": "errors", "title": "Errors", "lower_is_better": True, "decimals": 0},
        {"name": "right", "title": "Right"},
    ]
    [truth] = list_files(factories.board(challenge, "main", "final").current.file.read())
    assert (truth.name, truth.data) == ("truth.txt", b"teal teal ochre pink")
    assert "These settings were not carried over: image." in result.notes
    assert result.commands[-1].endswith("guess-the-colour main --program guess-the-colour-bundle/program")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows_read_the_same(imported, encoding):
    files = codabench({"about.html": "<p>Café</p>\n<p>颜色</p>".encode()})
    for name in ("competition.yaml", "about.html"):
        files[name] = files[name].decode().replace("\n", "\r\n").encode(encoding)
    challenge = imported(files).challenge
    assert (challenge.title, challenge.pages.get().text) == ("Guess the Colour", "Café\n\n颜色")


def test_a_page_called_overview_joins_the_sites_own(imported):
    challenge = imported(codabench(pages=[{"title": "overview", "file": "about.html"}])).challenge
    assert (challenge.description, challenge.pages.count()) == ("# Colours\n\nGuess **well**.", 0)


def test_a_codalab_bundle_does_too(imported):
    result = imported({f"folder/{name}": data for name, data in codalab().items()})
    challenge = result.challenge
    assert (challenge.registration, challenge.anonymous, challenge.pages.get().title) == (
        "open",
        True,
        "How to",
    )
    trial, test = challenge.phases.all()
    assert (trial.closes, test.closes) == (test.opens, datetime(2021, 1, 1, tzinfo=UTC))
    assert (trial.scores, test.scores, test.max_daily) == ("public", "hidden", 2)
    track = challenge.tracks.get()
    assert [(each["name"], "lower_is_better" in each) for each in track.outside_metrics] == [
        ("errors", True),
        ("right", False),
    ]
    assert is_off_site(factories.board(challenge, "main", "trial").current)
    for words in ("ranked by “errors”, not by “mean”", "“0f3a-77” is not in the bundle", "live evaluation"):
        assert words in result.summary
    assert result.commands[1].endswith("old-colours-bundle/folder/program.zip old-colours-programs/program")
    assert result.commands[2].endswith(
        "--phase trial --program old-colours-programs/program --ref YOUR-GOLD-OF-trial"
    )


def test_teams_get_public_data_but_no_reference_inputs_program_or_later_data(imported):
    tasks = [TASK | {"input_data": "inputs"}, FINAL_TASK]
    phases = [DEV | {"public_data": "public", "starting_kit": "final"}]
    phases.append(FINAL | {"start": "2100-01-01", "public_data": "later"})
    result = imported(codabench(tasks=tasks, phases=phases))
    given = kit(result.challenge, "practice") + kit(result.challenge, "final")
    assert "red red" in given
    assert [each for each in ("teal", "green", "inputmark", "score.py", "four things") if each in given] == []
    assert "“later” was left out" in result.summary
    assert "Teams do not get “final.zip”" in result.summary
    assert "input_data" in result.summary


def test_inputs_go_to_teams_where_the_bundle_says_so(imported):
    files = codabench(tasks=[TASK | {"input_data": "inputs"}, FINAL_TASK], make_input_data_available=True)
    assert "inputmark" in kit(imported(files).challenge, "practice")


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"board": {"hidden": True}}, ["team", "team"]),
        ({"phases": [DEV, FINAL | {"hide_output": True}]}, ["public", "hidden"]),
        ({"phases": [DEV, FINAL | {"hide_score_output": "true", "tasks": [0]}]}, ["hidden", "hidden"]),
    ],
)
def test_hidden_scores_stay_hidden(imported, changes, expected):
    assert [phase.scores for phase in imported(codabench(**changes)).challenge.phases.all()] == expected


def test_the_primary_column_ranks_and_a_hidden_one_is_left_out(imported):
    columns = [*COLUMNS, {"index": 2, "key": "secret", "hidden": True}]
    track = imported(codabench(board={"columns": columns, "primary_index": 1})).challenge.tracks.get()
    assert (track.rank_by, [each["name"] for each in track.outside_metrics]) == ("right", ["right", "errors"])


def test_the_tasks_of_one_phase_become_tracks(imported):
    result = imported(codabench(phases=[FINAL | {"tasks": [0, 1]}]))
    assert [track.slug for track in result.challenge.tracks.all()] == ["dev", "final"]
    assert [command.split()[5] for command in result.commands[1:]] == ["dev", "final"]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (
            codabench(tasks=[TASK | {"ingestion_program": "program"}, FINAL_TASK]),
            "code submissions.*live evaluation",
        ),
        (codabench(phases=[DEV | {"tasks": [7]}]), "phases number 1: “tasks”"),
        (codabench(phases=[DEV | {"start": "June"}]), "“start” is not a date"),
        (codabench(phases=[DEV | {"start": "2030-01-01"}]), "competition.yaml: .* closes before it opens"),
        (codabench(phases=[DEV | {"max_submissions": "many"}]), "“max_submissions” is wrong"),
        (codabench(phases=[]), "has no phases"),
        (codabench(title=["a"]), "“title” is wrong"),
        (codabench(board={"columns": [{"key": "a", "sorting": "up"}]}), "is asc"),
        (codabench({"competition.yaml": b"title: [a"}), "not valid YAML"),
        (codabench({"competition.yaml": b"[" * 5000}), "not valid YAML"),
        (codabench({"competition.yaml": b"!!python/object/apply:os.getcwd []"}), "not valid YAML"),
        (codabench({"competition.yaml": b"- a"}), "must be a list of settings"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_its_cause_and_makes_nothing(imported, files, cause):
    with pytest.raises(UserError, match=cause):
        imported(files)
    assert not Challenge.objects.exists()


@pytest.mark.parametrize(
    "files",
    [
        {"sample_result_submission/guess.txt": b"red"},
        {"kit.zip": File.zipped("", {"sample_result_submission/guess.txt": b"red"}).data},
    ],
)
def test_a_bundle_for_both_code_and_results_takes_results(imported, files):
    task = TASK | {"ingestion_program": "program", "input_data": "inputs"}
    result = imported(codabench(files, tasks=[task], phases=[DEV | {"starting_kit": "kit.zip"}]))
    assert "only result files now" in result.summary
    assert "live evaluation" in result.summary
    assert "inputmark" not in kit(result.challenge, "practice")


def test_no_path_leads_out_of_the_bundle(tmp_path):
    (tmp_path / "outside.md").write_text("outsidemark")
    for name, data in codabench(terms="../outside.md").items():
        (tmp_path / "bundle" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "bundle" / name).write_bytes(data)
    result = import_bundle(tmp_path / "bundle")
    assert (result.challenge.rules, result.notes[0]) == ("", "The page “../outside.md” is not in the bundle.")
    assert [command.split()[-1] for command in result.commands] == [str(tmp_path / "bundle" / "program")]


def test_the_panel_imports_a_draft_and_keeps_the_summary_in_the_log(tmp_path):
    web = factories.logged_in(User.objects.create_user("o@example.org", may_create_challenges=True))
    with pack(codabench(), tmp_path / "my bundle.zip").open("rb") as file:
        shown = web.post("/panel/-/new/", {"import": "", "bundle": file, "slug": "mine"}, follow=True)
    for page in (shown, web.get("/panel/mine/log/")):
        assert "python3 -m zipfile -e 'my bundle.zip' mine-bundle" in html.unescape(page.text)
        assert "mine main --program mine-bundle/program" in page.text
    assert Client().get("/challenges/mine/").status_code == 404
