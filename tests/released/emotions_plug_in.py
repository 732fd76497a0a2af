"""The plug-in of the manual of version 0.1.0."""

from scoring.breakdowns import Breakdown
from scoring.counts import Counts, Metric
from scoring.findings import Findings
from scoring.formats.rows import match_rows, table_items
from scoring.formats.tables import read_table
from scoring.items import MISSING, Column
from scoring.metrics import by_name, fact_metrics, share
from scoring.tallies import Comparison, shares
from scoring.tasks.base import Task


def label(cell):
    return frozenset(("emotion", word) for word in cell.lower().split())


class Emotions(Task):
    name = "emotions"
    title = "Emotion tagging"
    entry_format = "A table with the columns `id` and `emotions`. Separate emotions with spaces."
    fact_kinds = {"emotion": 1}
    metrics = by_name(
        *fact_metrics("{}", "{}", "emotions", tally="emotions"),
        Metric("exact", "Exact match", "The share of utterances with all emotions right.", "exact", share),
    )
    breakdowns = [Breakdown.of_facts("emotion", "By emotion", tally="emotions")]

    def read_gold(self, file):
        table, findings = read_table(file), Findings(file.name)
        items = table_items(table, {name: table.find(name) for name in ("id", "text", "emotions")}, findings)
        return items, Column.of(table["emotions"]).map(label), findings.finish()

    def read_entry(self, file, items):
        table, findings = read_table(file), Findings(file.name)
        rows, _ = match_rows(table, {"id": table.find("id")}, items, findings, self.options.partial)
        cells = table["emotions"]
        return Column.of(label(cells[row]) if row >= 0 else MISSING for row in rows), findings.finish()

    def count(self, items, gold, predicted):
        comparison = Comparison(gold, predicted)
        return Counts({"emotions": comparison.facts("emotion"), "exact": shares(comparison.equal())})
