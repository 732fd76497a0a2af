"""Stored gold keeps its order and its rules of reading. Stored breakdowns lose the names that entries made."""

from collections import defaultdict
from typing import Any

from django.apps.registry import Apps
from django.db import migrations
from django.db.models import F

OTHER = "(other)"


def keep_gold(apps: Apps, schema_editor: object) -> None:
    golds = apps.get_model("leaderboard", "Gold").objects
    golds.update(format=1)
    golds.exclude(labels=F("file")).update(shuffled=True)
    apps.get_model("leaderboard", "Track").objects.update(format=1)


def pool_rows(table: dict[str, Any]) -> dict[str, Any]:
    """Where the gold has no support, each score is 0 or undefined, and so is that of the pooled row."""
    support = table["columns"].index("support")
    named = {row[support - 1] for row in table["rows"] if row[support]}
    kept, pooled = [], defaultdict(list)
    for row in table["rows"]:
        if row[support - 1] in named:
            kept.append(row)
        else:
            group = row[1 : support - 1]
            pooled[(f"{group[0]}/{OTHER}", *group, OTHER) if group else (OTHER,)].append(row[support + 1 :])
    for names, rows in pooled.items():
        scores = [0.0 if set(column) != {None} else None for column in zip(*rows, strict=True)]
        kept.append([*names, 0, *scores])
    return table | {"rows": kept}


def pool_breakdowns(apps: Apps, schema_editor: object) -> None:
    results = apps.get_model("leaderboard", "Result").objects
    for pk in list(results.values_list("pk", flat=True)):
        stored = results.values_list("breakdowns", flat=True).get(pk=pk)
        pooled = {
            part: [table if table["name"] == "topic" else pool_rows(table) for table in tables]
            for part, tables in stored.items()
        }
        if pooled != stored:
            results.filter(pk=pk).update(breakdowns=pooled)


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0004_inputs_and_options")]

    operations = [migrations.RunPython(keep_gold), migrations.RunPython(pool_breakdowns)]
