import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("leaderboard", "0009_declarations"),
    ]

    operations = [
        migrations.AddField(
            model_name="gold",
            name="items",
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
            name="outside_metrics",
            field=models.JSONField(blank=True, default=list),
        ),
        migrations.AddField(
            model_name="gold",
            name="program",
            field=models.CharField(blank=True, max_length=64),
        ),
        migrations.AddField(
            model_name="gold",
            name="sources",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="track",
            name="outside_metrics",
            field=models.JSONField(blank=True, default=list),
        ),
    ]
