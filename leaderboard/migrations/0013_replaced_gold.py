from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("leaderboard", "0012_scorers"),
    ]

    operations = [
        migrations.AddField(
            model_name="gold",
            name="replaced",
            field=models.BooleanField(default=False),
        ),
    ]
