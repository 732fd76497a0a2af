"""In the intent tasks, `f1_macro` becomes `f1_nlpcc` and `f1_mean` becomes `f1_macro`. No number changes."""

from typing import Any

from django.apps.registry import Apps
from django.db import migrations
from django.db.models import Q

from leaderboard.models.names import random_id

NAMES = {"f1_macro": "f1_nlpcc", "f1_mean": "f1_macro"}
TITLES = {"f1_nlpcc": "NLPCC F1", "f1_macro": "Macro F1"}


def rename(name: str) -> str:
    return NAMES.get(name, name)


def rename_basis(basis: str) -> str:
    part, metric, rest = basis.split("/", 2)
    return f"{part}/{rename(metric)}/{rest}"


def rename_stored(apps: Apps, schema_editor: object) -> None:
    def rows(model: str) -> Any:
        return apps.get_model("leaderboard", model).objects

    # A plug-in has both names if it builds on an intent task. Any other may use one for a metric of its own.
    golds = [gold for gold in rows("Gold").all() if NAMES.keys() <= dict(gold.metrics).keys()]
    tasks = {"intent", "intent-slots", *(gold.task for gold in golds)}
    for track in rows("Track").filter(task__in=tasks):
        rows("Track").filter(pk=track.pk).update(rank_by=rename(track.rank_by))
    for board in rows("Board").filter(Q(gold__task__in=tasks) | Q(gold=None, track__task__in=tasks)):
        rows("Board").filter(pk=board.pk).update(
            official_metric=rename(board.official_metric), version=random_id(), statistics_version=random_id()
        )
        # In this order, f1_macro gives up its name before f1_mean takes it.
        for pk, basis in sorted(board.statistics.values_list("pk", "basis"), key=lambda row: row[1]):
            rows("BoardStatistics").filter(pk=pk).update(basis=rename_basis(basis))
    for gold in golds:
        metrics = [
            [rename(name), TITLES[NAMES[name]] if name in NAMES else title] for name, title in gold.metrics
        ]
        rows("Gold").filter(pk=gold.pk).update(metrics=metrics)
        for pk, parts in list(rows("Result").filter(gold=gold).values_list("pk", "metrics")):
            renamed = {
                part: {rename(n): value for n, value in scores.items()} for part, scores in parts.items()
            }
            rows("Result").filter(pk=pk).update(metrics=renamed)
    rename_jobs(rows("Job"), rows("StoredFile"), {gold.pk for gold in golds})


def rename_jobs(jobs: Any, files: Any, golds: set[int]) -> None:
    """A finished analysis is worked out again on demand. A report stays: it defines the metrics that it has."""
    for pk in list(
        jobs.filter(kind__in=["analysis", "long-analysis", "report"]).values_list("pk", flat=True)
    ):
        job = jobs.get(pk=pk)
        order = job.arguments["order"]
        subjects = [subject for subject in order["subjects"] if subject["gold"] in golds]
        if not subjects:
            continue
        if job.state == "done" and job.kind != "report":
            job.delete()
            files.filter(pk=job.output_id).delete()
            continue
        for subject in subjects:
            subject.update(metric=rename(subject["metric"]), basis=rename_basis(subject["basis"]))
        if chosen := order.get("given", {}).get("metric"):
            order["given"]["metric"] = list(map(rename, chosen))
        job.save(update_fields=["arguments"])


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0006_drop_analysis_lists")]
    operations = [migrations.RunPython(rename_stored)]
