import django.utils.timezone
from django.apps.registry import Apps
from django.db import migrations, models


def note_publications(apps: Apps, _editor: object) -> None:
    """Of a publication that was retracted, only the log knows."""
    records = apps.get_model("leaderboard", "AuditRecord").objects.order_by("pk")
    for phase in apps.get_model("leaderboard", "Phase").objects.all():
        action = f"The results of “{phase.title}” are published"
        record = records.filter(challenge=phase.challenge_id, action=action).first()
        phase.first_published = record.created if record else phase.published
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
