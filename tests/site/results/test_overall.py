"""Overall rankings, and the LaTeX of boards."""

import io
import shutil
import subprocess
import zipfile

import pytest
from django.test import Client

from leaderboard.models import Challenge
from leaderboard.services.access.visibility import Viewer
from leaderboard.services.analyses import reports
from leaderboard.services.bundles import overall
from leaderboard.services.errors import UserError
from leaderboard.services.results import publishing
from tests.support import factories, grouped

PAGE = "/challenges/c/-/overall/all/"
ALL = {"slug": "all", "title": "Overall", "tracks": ["one", "two"]}
ERRORS = {"Alpha": (0.1, 0.5), "Beta": (0.4, 0.2), "Gamma": (0.05, None), "Delta": (0.8, 0.8)}


def entered(errors=ERRORS, phase=None, ranking=None, **keys):
    challenge = grouped.challenge(phase, ("one", "two"), overall=[ALL | (ranking or {})], **keys)
    players = {name: factories.player(challenge, name) for name in errors}
    for name, shares in errors.items():
        for track, share in zip(("one", "two"), shares, strict=True):
            if share is not None:
                players[name].submit(grouped.every(share), track)
    return challenge, players


def rows(client=None):
    return (client or Client()).get("/api/v1/challenges/c/overall/all").json()["rows"]


def standings(client=None):
    return [(row["rank"], row["team"], row["score"] and round(row["score"], 4)) for row in rows(client)]


def test_a_weighted_mean_has_intervals_rank_ranges_and_tests_and_is_in_the_report():
    challenge, _ = entered(ranking={"weights": [1, 3]})
    assert standings() == [(1, "Beta", 0.75), (2, "Alpha", 0.6), (3, "Delta", 0.2), (None, "Gamma", None)]
    first, _, last, unranked = rows()
    assert first["interval"]["low"] < 0.75 < first["interval"]["high"]
    assert (first["p_value_to_next"] < 0.05, last["rank_range"]["best"], unranked["interval"]) == (
        True,
        3,
        None,
    )
    assert "<strong>Beta</strong> leads with 0.7500" in Client().get(PAGE).text
    assert f'href="{PAGE}"' in Client().get("/challenges/c/").text
    line = f"\n1,Beta,{first['score']},{first['interval']['low']},"
    assert line in Client().get(f"{PAGE}ranking.csv").text
    assert overall.export(challenge)[0].weights == [1, 3]
    job = reports.start(Viewer.of(challenge, factories.organizer(challenge)), "test", ["skip_oracle"])
    factories.work()
    job.refresh_from_db()
    with zipfile.ZipFile(io.BytesIO(reports.read_file(job).data)) as report:
        assert line in report.read("all-tracks/overall-all.csv").decode()
        assert "all-tracks/overall-all.tex" in report.read("report.tex").decode()


def test_the_same_items_in_two_tracks_are_no_more_evidence_than_in_one():
    challenge, _ = entered({"Alpha": (0.2, 0.2), "Beta": (0.3, 0.3)})
    assert rows()[0]["interval"] == pytest.approx(
        factories.rows(Client(), challenge, "one")[0]["interval"], abs=0.002
    )


def test_ranks_are_combined_as_the_boards_show_them():
    entered(ranking={"by": "rank"})
    assert standings() == [(1, "Alpha", 2), (1, "Beta", 2), (3, "Delta", 3.5), (None, "Gamma", None)]
    assert "Mean rank" in Client().get(PAGE).text


@pytest.mark.parametrize(
    ("scores", "by", "own"), [("hidden", "mean", []), ("team", "mean", [0.7]), ("team", "rank", [None])]
)
def test_it_follows_the_visibility_anonymity_and_publishing_of_its_tracks(scores, by, own):
    errors = {"Alpha": (0.1, 0.5), "Beta": (0.1, 0.2)}
    challenge, players = entered(errors, {"scores": scores}, {"by": by}, anonymous=True)
    assert rows() == []
    assert standings(players["Alpha"].api) == [(None, "Alpha", score) for score in own]
    for ending in ("", "ranking.csv", "ranking.tex", "ranking.json"):
        assert "0.8" not in players["Alpha"].web.get(PAGE + ending).text
    publishing.publish(factories.board(challenge, "one").phase, None)
    assert [row[:2] for row in standings()] == [
        (rank, f"Team {players[name].team.number}") for rank, name in enumerate(("Beta", "Alpha"), 1)
    ]
    assert "Beta" not in Client().get(PAGE).text + Client().get(f"{PAGE}ranking.json").text


def test_organizers_make_change_and_delete_one_in_the_panel():
    challenge = grouped.challenge(tracks=("one", "two"))
    web, form = (
        factories.logged_in(factories.organizer(challenge)),
        {"title": "All", "by": "mean", "weight-one": 1},
    )
    assert "/panel/c/setup/new-overall/" in web.get("/panel/c/setup/").text
    assert "needs two tracks or more" in web.post("/panel/c/setup/new-overall/", form).text
    web.post("/panel/c/setup/new-overall/", form | {"weight-two": 1})
    web.post("/panel/c/setup/overall/all/", form | {"weight-two": 2})
    assert Client().get("/api/v1/challenges/c/overall/all").json()["weights"] == {"one": 1, "two": 2}
    publishing.publish(factories.board(challenge, "one").phase, None)
    assert "so frozen" in web.post("/panel/c/setup/overall/all/", form | {"weight-two": 3}).text
    assert "so frozen" in web.post("/panel/c/setup/overall/all/delete/", follow=True).text
    assert challenge.overall_rankings.exists()
    publishing.retract(challenge.phases.get(), None)
    web.post("/panel/c/setup/overall/all/delete/")
    assert not challenge.overall_rankings.exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"tracks": ["one", "three"]}, "no track 'three'"),
        ({"tracks": ["one", "one"]}, "names a track twice"),
        ({"weights": [1]}, "one weight for each"),
        ({"weights": [1, 0]}, "above 0"),
    ],
)
def test_a_bundle_with_a_wrong_ranking_is_refused(change, message):
    with pytest.raises(UserError, match=message):
        entered({}, ranking=change)


def test_a_board_sorts_names_naturally_keeps_its_sort_and_does_not_crown_a_baseline():
    challenge = factories.challenge()
    for number, name in enumerate(("Team 10", "Team 3", "Rules")):
        player = factories.player(challenge, name)
        player.submit(factories.prediction(0.6 - number / 4))
    Challenge.objects.update(entry_fields={"Extra": ["no", "yes"]})
    player.team.entries.update(baseline=True)
    publishing.publish(factories.board(challenge).phase, None)
    factories.work()
    assert [row["team"] for row in factories.rows(Client(), challenge, sort="team")] == [
        "Rules",
        "Team 3",
        "Team 10",
    ]
    page = Client().get("/challenges/c/main/?sort=slot_recall").text
    assert '<input type="hidden" name="sort" value="slot_recall">' in page
    assert page.index(">Slot recall<") < page.index(">Utterance accuracy<")
    assert ("No team beats the baseline" in page, "ranks first" in page) == (True, False)


@pytest.mark.skipif(not shutil.which("xelatex"), reason="xelatex is not installed")
def test_the_latex_downloads_compile_with_any_names(tmp_path):
    names = ["北京大学队", r"R&D_100% #1 {$x^2$} ~\input{y}", "[*] <Überall> | --"]
    challenge, players = entered(dict(zip(names, [(0.2, 0.2), (0.21, 0.22), (0.9, 0.9)], strict=True)))
    players[names[2]].team.entries.update(baseline=True)
    publishing.publish(factories.board(challenge, "one").phase, None)
    factories.work()
    addresses = ["/challenges/c/one/board.tex", "/challenges/c/one/board.tex?group=eng", f"{PAGE}ranking.tex"]
    tables = [Client().get(address).text for address in addresses]
    for table in tables:
        assert all(part in table for part in ("1 (1–2)", "(baseline)", r"95\% interval", "北京大学队"))
    preamble = (
        r"\documentclass{article}\usepackage{booktabs,graphicx,fontspec}\setmainfont{Noto Serif CJK SC}"
    )
    (tmp_path / "paper.tex").write_text(
        "\n".join([preamble, r"\begin{document}", *tables, r"\end{document}"])
    )
    command = ["xelatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert "Missing character" not in (tmp_path / "paper.log").read_text(errors="replace")
