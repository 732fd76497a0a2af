from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("leaderboard", "0014_entry_columns"),
    ]

    operations = [
        migrations.AddField(
            model_name="gold",
            name="rank_by",
            field=models.CharField(blank=True, max_length=50),
        ),
    ]
