"""A request now lists a track's analyses itself, so the jobs that did so have no handler."""

from typing import Any

from django.db import migrations


def delete_jobs(apps: Any, _editor: Any) -> None:
    jobs = apps.get_model("leaderboard", "Job").objects.filter(kind="analysis-menu")
    outputs = list(jobs.exclude(output=None).values_list("output", flat=True))
    jobs.delete()
    apps.get_model("leaderboard", "StoredFile").objects.filter(pk__in=outputs).delete()


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0005_keep_stored_gold")]
    operations = [migrations.RunPython(delete_jobs, migrations.RunPython.noop)]
