"""The metrics and breakdowns of DSTC4's main task, under its two schedules."""

from scoring.breakdowns import Breakdown
from scoring.counts import Metric
from scoring.metrics import GOLD, TOTAL, Formula, by_name, f1, fact_metrics, precision, recall, share

SCHEDULES = {"s2": "at each segment's last turn", "s1": "at every turn of a segment"}


def _metrics(schedule: str) -> list[Metric]:
    when, title = SCHEDULES[schedule], f"{{}}, schedule {schedule[1]}"
    description = f"The share of frames that are wholly right, {when}."
    return [
        *fact_metrics(f"{{}}_{schedule}", title, f"slot-value pairs {when}", f"pairs_{schedule}"),
        Metric(f"accuracy_{schedule}", title.format("Accuracy"), description, f"frames_{schedule}", share),
    ]


def _columns(accuracy: str) -> dict[str, tuple[str, Formula]]:
    measures = {"precision": precision, "recall": recall, "f1": f1}
    columns: dict[str, tuple[str, Formula]] = {}
    for schedule in sorted(SCHEDULES):
        columns[f"accuracy_{schedule}"] = (f"{accuracy}_{schedule}", share)
        columns |= {
            f"{name}_{schedule}": (f"pairs_{schedule}", formula) for name, formula in measures.items()
        }
    return columns


_SLOT_NOTE = (
    "A slot's accuracy is over the turns where either side fills it. Support counts the gold's pairs."
)


METRICS = by_name(*_metrics("s2"), *_metrics("s1"))
BREAKDOWNS = (
    Breakdown(
        "topic",
        "By topic",
        ("frames_s1", TOTAL),
        _columns("frames"),
        None,
        "topic",
        "Support counts turns.",
    ),
    Breakdown("slot", "By slot", ("pairs_s1", GOLD), _columns("slots"), "slot", None, _SLOT_NOTE),
    Breakdown(
        "topic_and_slot",
        "By topic and slot",
        ("pairs_s1", GOLD),
        _columns("slots"),
        "slot",
        "topic",
        _SLOT_NOTE,
    ),
)
