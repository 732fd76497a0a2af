"""The tasks by name: those built in, and those that installed packages add."""

from importlib.metadata import EntryPoint, entry_points

from scoring.findings import input_error, quote
from scoring.outside import CUSTOM
from scoring.tasks.base import Task

ENTRY_POINT_GROUP = "goldboard.tasks"

BUILT_IN = {
    "intent": "scoring.tasks.intent:Intent",
    "intent-slots": "scoring.tasks.intent_slots:IntentSlots",
    "classification": "scoring.tasks.classification:Classification",
    "multilabel": "scoring.tasks.multilabel:Multilabel",
    "tagging": "scoring.tasks.tagging:Tagging",
    "regression": "scoring.tasks.regression:Regression",
    "ranking": "scoring.tasks.ranking:Ranking",
    "clustering": "scoring.tasks.clustering:Clustering",
    "generation": "scoring.tasks.generation:Generation",
    "dst-segments": "scoring.tasks.dst_segments:DstSegments",
    "dst-turns": "scoring.tasks.dst_turns:DstTurns",
    "dst-frames": "scoring.tasks.dst_frames:DstFrames",
    "slu": "scoring.tasks.slu:Slu",
    "sap": "scoring.tasks.sap:Sap",
    "slg": "scoring.tasks.slg:Slg",
    "ees": "scoring.tasks.ees:Ees",
}


def task_names() -> list[str]:
    return [*BUILT_IN, CUSTOM, *sorted(set(_installed()) - {*BUILT_IN, CUSTOM})]


def task_class(name: str) -> type[Task]:
    """Imports only the task that is asked for."""
    target = {**BUILT_IN, CUSTOM: "scoring.tasks.custom:Custom"}.get(name) or _installed().get(name)
    if target is None:
        raise input_error("", f"There is no task {quote(name)}", f"Choose from {', '.join(task_names())}.")
    return EntryPoint(name, target, ENTRY_POINT_GROUP).load()


def _installed() -> dict[str, str]:
    return {point.name: point.value for point in entry_points(group=ENTRY_POINT_GROUP)}
