from datetime import timedelta, timezone

import django.db.models.deletion
import django.utils.timezone
from django.apps.registry import Apps
from django.db import migrations, models

import leaderboard.models.names


def name_zones(apps: Apps, _editor: object) -> None:
    phases = apps.get_model("leaderboard", "Phase").objects
    for minutes in set(phases.values_list("utc_offset", flat=True)):
        name = "AoE" if minutes == -720 else str(timezone(timedelta(minutes=minutes)))
        phases.filter(utc_offset=minutes).update(time_zone=name)


class Migration(migrations.Migration):
    dependencies = [
        ("leaderboard", "0010_outside_metrics"),
    ]

    operations = [
        migrations.AddField(
            model_name="phase",
            name="reminded_teams",
            field=models.ManyToManyField(blank=True, related_name="reminded_of", to="leaderboard.team"),
        ),
        migrations.AddField(
            model_name="phase",
            name="time_zone",
            field=models.CharField(default="UTC", max_length=50),
        ),
        migrations.AddField(
            model_name="phase",
            name="unranked_teams",
            field=models.ManyToManyField(blank=True, related_name="unranked_in", to="leaderboard.team"),
        ),
        migrations.AddField(
            model_name="team",
            name="code_url",
            field=models.URLField(blank=True, max_length=500),
        ),
        migrations.AddField(
            model_name="team",
            name="paper_url",
            field=models.URLField(blank=True, max_length=500),
        ),
        migrations.AddField(
            model_name="user",
            name="gets_optional_mail",
            field=models.BooleanField(default=True),
        ),
        migrations.CreateModel(
            name="Milestone",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "public_id",
                    models.CharField(
                        default=leaderboard.models.names.random_id, editable=False, max_length=20, unique=True
                    ),
                ),
                ("title", models.CharField(max_length=200)),
                ("at", models.DateTimeField()),
                ("all_day", models.BooleanField(default=False)),
                ("time_zone", models.CharField(default="UTC", max_length=50)),
                (
                    "challenge",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="milestones",
                        to="leaderboard.challenge",
                    ),
                ),
            ],
            options={
                "ordering": ["at", "pk"],
            },
        ),
        migrations.CreateModel(
            name="Question",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "public_id",
                    models.CharField(
                        default=leaderboard.models.names.random_id, editable=False, max_length=20, unique=True
                    ),
                ),
                ("text", models.TextField()),
                ("asked_in_public", models.BooleanField(default=False)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                ("answer", models.TextField(blank=True)),
                ("answered", models.DateTimeField(blank=True, null=True)),
                ("answer_read", models.BooleanField(default=False)),
                ("public", models.BooleanField(default=False)),
                ("public_text", models.TextField(blank=True)),
                ("pinned", models.BooleanField(default=False)),
                (
                    "challenge",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="team_questions",
                        to="leaderboard.challenge",
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="questions",
                        to="leaderboard.team",
                    ),
                ),
            ],
            options={
                "ordering": ["-pinned", "-created", "-pk"],
            },
        ),
        migrations.AddField(
            model_name="token",
            name="prefix",
            field=models.CharField(blank=True, editable=False, max_length=10),
        ),
        migrations.AddField(
            model_name="token",
            name="last_used",
            field=models.DateTimeField(blank=True, editable=False, null=True),
        ),
        migrations.RunPython(name_zones, migrations.RunPython.noop),
        migrations.RemoveField(
            model_name="phase",
            name="utc_offset",
        ),
    ]
