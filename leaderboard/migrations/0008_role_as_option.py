"""The speaker whom a pilot task scores becomes one of the task's own options."""

from django.apps.registry import Apps
from django.db import migrations

TASKS_WITH_A_ROLE = ("slu", "sap", "slg", "ees")


def move_roles(apps: Apps, schema_editor: object) -> None:
    for name in ("Track", "Gold"):
        rows = apps.get_model("leaderboard", name).objects
        for row in rows.filter(task__in=TASKS_WITH_A_ROLE).exclude(role=""):
            rows.filter(pk=row.pk).update(options={"role": row.role, **row.options})


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0007_rename_macro_f1")]

    operations = [migrations.RunPython(move_roles)]
