"""All that a task of your own needs to import. See docs/own-task.md."""

from scoring import ensemble_rules
from scoring.breakdowns import Breakdown
from scoring.counts import Counts, Metric
from scoring.files import File
from scoring.findings import Cause, Findings, input_error
from scoring.formats.json import parse_literal, parse_number
from scoring.formats.roles import Role
from scoring.item_metrics import ItemMetric
from scoring.items import MISSING, Column, Facts, Items, answered
from scoring.metrics import by_name, fact_metrics, share
from scoring.problems import InputError
from scoring.tallies import Comparison, shares
from scoring.tasks.base import Task
from scoring.tasks.fit import CERTAIN, LIKELY, POSSIBLE, USUAL, GoldSample
from scoring.tasks.numbers import to_array
from scoring.tasks.options import Option
from scoring.tasks.presentation import Words
from scoring.tasks.table import TableTask
from scoring.values import columns, means, ratio_metric, ratios, root_mean

__all__ = [
    "CERTAIN",
    "LIKELY",
    "MISSING",
    "POSSIBLE",
    "USUAL",
    "Breakdown",
    "Cause",
    "Column",
    "Comparison",
    "Counts",
    "Facts",
    "File",
    "Findings",
    "GoldSample",
    "InputError",
    "ItemMetric",
    "Items",
    "Metric",
    "Option",
    "Role",
    "TableTask",
    "Task",
    "Words",
    "answered",
    "by_name",
    "columns",
    "ensemble_rules",
    "fact_metrics",
    "input_error",
    "means",
    "parse_literal",
    "parse_number",
    "ratio_metric",
    "ratios",
    "root_mean",
    "share",
    "shares",
    "to_array",
]
