"""The migration of the two macro F1s. tests/released opens whole sites through it."""

from importlib import import_module
from pathlib import Path

from django.apps import apps

from leaderboard import migrations
from leaderboard.models import Board, Gold, Job, Track
from tests.support import analyses, factories


def test_statistics_published_boards_and_jobs_follow_their_metric():
    challenge, _, _ = analyses.contest(["Alpha"])
    board = factories.board(challenge)
    Gold.objects.update(metrics=[["f1_macro", "Macro F1"], ["f1_mean", "Mean F1"]])
    Track.objects.update(rank_by="f1_macro")
    Board.objects.update(official_metric="f1_mean")
    board.statistics.all().delete()
    for name in ("f1_mean", "f1_macro"):
        board.statistics.create(basis=f"public/{name}/", intervals={"was": name})

    def add_job(kind, state, gold=board.gold_id):
        subject = {"gold": gold, "metric": "f1_macro", "basis": "public/f1_macro/"}
        order = {"subjects": [subject], "given": {"metric": ["f1_mean"], "title": ["f1_mean"]}}
        return challenge.jobs.create(
            kind=kind, state=state, key=f"{state}{gold}", arguments={"order": order}
        ).pk

    waiting, done, report = (
        add_job("analysis", "waiting"),
        add_job("analysis", "done"),
        add_job("report", "done"),
    )
    of_another_task = add_job("analysis", "done", gold=0)
    [path] = Path(migrations.__file__).parent.glob("*_rename_macro_f1.py")
    import_module(f"leaderboard.migrations.{path.stem}").rename_stored(apps, None)

    board = Board.objects.get()
    assert (board.official_metric, board.track.rank_by) == ("f1_macro", "f1_nlpcc")
    assert board.gold.metrics == [["f1_nlpcc", "NLPCC F1"], ["f1_macro", "Macro F1"]]
    assert {row.basis: row.intervals["was"] for row in board.statistics.all()} == {
        "public/f1_nlpcc/": "f1_macro",
        "public/f1_macro/": "f1_mean",
    }
    assert Job.objects.get(pk=waiting).arguments["order"] == {
        "subjects": [{"gold": board.gold_id, "metric": "f1_nlpcc", "basis": "public/f1_nlpcc/"}],
        "given": {"metric": ["f1_macro"], "title": ["f1_mean"]},
    }
    kept = Job.objects.filter(pk__in=[done, report, of_another_task]).values_list("pk", flat=True)
    assert set(kept) == {report, of_another_task}
