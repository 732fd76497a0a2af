import re
from collections.abc import Iterable
from datetime import datetime
from typing import Any

import django.utils.timezone
from django.apps.registry import Apps
from django.db import migrations, models


def find_publication(title: str, records: Iterable[Any]) -> datetime | None:
    """The log names a phase by the title that it had then. `records` are the latest first."""
    first = None
    for record in records:
        renaming = f"Changed the phase “{re.escape(title)}”: (?:.*; )?title from “(.*?)” to “"
        if record.action == f"The results of “{title}” are published":
            first = record.created
        elif record.action.startswith(f"Added the phase “{title}”, "):
            break
        elif renamed := re.match(renaming, record.action):
            title = renamed[1]
    return first


def note_publications(apps: Apps, _editor: object) -> None:
    """Of a publication that was retracted, only the log knows."""
    records = apps.get_model("leaderboard", "AuditRecord").objects.order_by("-pk")
    entries = apps.get_model("leaderboard", "Entry").objects
    phases = apps.get_model("leaderboard", "Phase").objects
    for phase in phases.all():
        first = find_publication(phase.title, records.filter(challenge=phase.challenge_id))
        if first and phases.filter(challenge=phase.challenge_id, title=phase.title).count() > 1:
            # A retraction marked all its entries as shown, which tells it from a namesake.
            earlier = entries.filter(board__phase=phase, received__lt=first)
            if not earlier.exists() or earlier.filter(score_shown=False).exists():
                first = None
        phase.first_published = first or phase.published
        phase.save(update_fields=["first_published"])


class Migration(migrations.Migration):
    dependencies = [
        ("leaderboard", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="SentForm",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=64, unique=True)),
                ("location", models.TextField(blank=True)),
                ("message", models.TextField(blank=True)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.AddField(
            model_name="phase",
            name="first_published",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="phase",
            name="retracted",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.RunPython(note_publications, migrations.RunPython.noop),
    ]
