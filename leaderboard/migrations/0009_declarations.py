"""Stored tracks keep their classes to themselves, since their organizers were never asked."""

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("leaderboard", "0008_role_as_option"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="gold",
            name="role",
        ),
        migrations.RemoveField(
            model_name="track",
            name="role",
        ),
        migrations.AddField(
            model_name="gold",
            name="classes",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="leaderboard.storedfile",
            ),
        ),
        migrations.AddField(
            model_name="gold",
            name="declaration",
            field=models.JSONField(blank=True, default=dict),
        ),
        migrations.AddField(
            model_name="gold",
            name="public_classes",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="track",
            name="public_classes",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="track",
            name="shown_metrics",
            field=models.JSONField(blank=True, default=list),
        ),
        migrations.AlterField(
            model_name="overlap",
            name="kind",
            field=models.CharField(
                choices=[
                    ("none", "None"),
                    ("inputs", "Inputs"),
                    ("labels", "Labels"),
                    ("unreadable", "Unreadable"),
                    ("unchecked", "Unchecked"),
                ],
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="gold", name="public_classes", field=models.BooleanField(default=True)
        ),
        migrations.AlterField(
            model_name="track", name="public_classes", field=models.BooleanField(default=True)
        ),
        migrations.CreateModel(
            name="GoldDraft",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("task", models.CharField(blank=True, max_length=50)),
                ("problems", models.JSONField(default=list)),
                ("note", models.CharField(blank=True, max_length=300)),
                (
                    "inputs",
                    models.CharField(
                        choices=[
                            ("site", "From this site, which makes a file of them"),
                            ("published", "From my own files, which have the gold's ids or its order"),
                        ],
                        blank=True,
                        max_length=10,
                    ),
                ),
                (
                    "file",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="leaderboard.storedfile",
                    ),
                ),
                (
                    "phase",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="gold_drafts",
                        to="leaderboard.phase",
                    ),
                ),
                (
                    "track",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="gold_drafts",
                        to="leaderboard.track",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        models.F("track"), models.F("phase"), name="one_draft_per_track_and_phase"
                    )
                ],
            },
        ),
    ]
