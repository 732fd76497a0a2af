"""Jobs as release 0.1.0 stored them."""

import io
import zipfile
from importlib import import_module
from pathlib import Path

from django.apps import apps

from leaderboard import migrations
from leaderboard.models import Job, StoredFile
from scoring.files import File
from tests.support import analyses, factories


def test_lists_of_analyses_are_deleted_and_reports_stay():
    challenge = factories.challenge()
    order = {"name": "report", "subjects": [], "given": {"title": ["Old report"]}, "filters": []}
    jobs = {
        kind: challenge.jobs.create(
            kind=kind,
            key=kind,
            state=Job.State.DONE,
            arguments={"order": order, "group": "organizers", "team": None},
            output=StoredFile.keep(File(f"{kind}.zip", kind.encode())),
        )
        for kind in ("analysis-menu", "report")
    }
    [path] = Path(migrations.__file__).parent.glob("*_drop_analysis_lists.py")
    import_module(f"leaderboard.migrations.{path.stem}").delete_jobs(apps, None)
    assert not Job.objects.filter(kind="analysis-menu").exists()
    assert not StoredFile.objects.filter(name="analysis-menu.zip").exists()
    boss = factories.logged_in(factories.organizer(challenge))
    page = f"/challenges/c/-/reports/{jobs['report'].public_id}/"
    assert "Old report" in boss.get(page).text
    assert boss.get(f"{page}report.zip").content == b"report"


def test_a_report_that_was_waiting_is_built():
    challenge, _, [entry] = analyses.contest(["Alpha"])
    gold = factories.board(challenge).gold
    member = {"id": entry.public_id, "result": entry.result_id, "name": "A.1", "team": "A", "baseline": False}
    subject = {"title": "Main", "gold": gold.pk, "layout": gold.layout_id, "dev": None, "part": "public"}
    subject |= {"metric": "accuracy", "block": "", "basis": "public/accuracy/", "members": [member]}
    order = {
        "name": "report",
        "subjects": [subject],
        "given": {"title": ["T"], "file": ["r.zip"]},
        "filters": [],
    }
    arguments = {"order": order, "group": "organizers", "team": None}
    job = challenge.jobs.create(kind="report", queue="long", key="old", arguments=arguments)
    factories.work()
    job.refresh_from_db()
    with zipfile.ZipFile(io.BytesIO(job.output.read().data)) as archive:
        assert b"From the whole test set." in archive.read("main/results.tex")
