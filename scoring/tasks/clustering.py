"""Clustering: an entry groups the items under names of its own, as in intent induction."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from scoring import item_metrics
from scoring.counts import Counts
from scoring.findings import Cause, Remark
from scoring.formats.cells import Cells
from scoring.formats.roles import LABEL_NAMES, Role, is_fractional
from scoring.formats.text import composed
from scoring.item_metrics import ItemMetric
from scoring.items import Items, Labels
from scoring.metrics import by_name
from scoring.tasks.fit import LIKELY, POSSIBLE, GoldSample
from scoring.tasks.presentation import Words
from scoring.tasks.table import LAYOUTS, TableTask

NAMES = "cluster clusters cluster_id cluster_label"
BLANK = Cause("rows have no cluster", "Put each item in one, which may be its own.", fatal=True)
SCORED = re.compile(r"[\[{].*\d\.\d", re.DOTALL)
SCORES = Cause("cells hold scores, and not only a cluster", "Give its name or number alone.", fatal=True)


class Clustering(TableTask):
    name = "clustering"
    title = "Clustering"
    entry_format = (
        "The inputs file with a `label` column that names each item's cluster, as the sample entry shows. "
        "Any names or numbers will do. " + LAYOUTS
    )
    roles = (Role("label", f"{NAMES} intent topic {LABEL_NAMES}"),)
    has_facts = False
    metrics = by_name(
        ItemMetric(
            "accuracy",
            "Accuracy",
            "The share of items that are right when clusters are matched one to one in the best way.",
            "clusters",
            item_metrics.matched_accuracy,
        ),
        ItemMetric(
            "nmi",
            "NMI",
            "The mutual information of the two clusterings, divided by the mean of their entropies.",
            "clusters",
            item_metrics.nmi,
        ),
        ItemMetric(
            "ari",
            "ARI",
            "The adjusted Rand index: how far both clusterings agree on pairs of items, beyond chance.",
            "clusters",
            item_metrics.ari,
            bounds=(-0.5, 1),
        ),
    )
    words = Words(label="cluster", labels="clusters")
    empty_cell = "0"
    sample_answer = {"label": "7"}
    baseline = "scoring.baselines.vectors:predict_clusters"

    @classmethod
    def fit(cls, gold: GoldSample) -> float:
        for name, cells in gold.labels(cls.roles).items():
            if Role("cluster", NAMES).is_called(name):
                return LIKELY
            if 2 * len(set(cells)) <= len(cells) and not is_fractional(cells):
                return POSSIBLE
        return 0

    def labels(self, cells: Cells) -> Labels:
        def read(cell: str, remarks: list[Remark]) -> str:
            if not cell or SCORED.match(cell):
                remarks.append(Remark(SCORES if cell else BLANK, cell))
            return composed(cell)

        return cells.findings.read(cells["label"], read, cells.place)

    def count(self, items: Items, gold: Labels, predicted: Labels) -> Counts:
        """Items without an answer form one cluster, so leaving them out gains nothing."""
        # Files of different groups may use one name for different clusters.
        groups = items.attributes["group"].codes if self.group_tasks else 0
        wanted, given = (side.codes + groups * len(side.values) for side in (gold, predicted))
        return Counts({"clusters": item_metrics.pairs(wanted, given)})

    def align(self, gold: Labels, predicted: Labels) -> Labels:
        """Each cluster is named after the gold's cluster that most of its items have."""
        counted = Counter(zip(predicted, gold, strict=True)).most_common()
        return predicted.map({own: name for (own, name), _ in reversed(counted)}.__getitem__)

    def stratum(self, label: str, attributes: Any) -> str:
        return label

    def own_analyses(self) -> Sequence[Any]:
        from scoring.analyses.predictions import CLUSTERS

        return [CLUSTERS]
