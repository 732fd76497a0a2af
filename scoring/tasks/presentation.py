"""What a task tells analyses, figures and pages about itself. All of it is optional."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

from scoring.files import File
from scoring.items import Fact, Label, Labels
from scoring.tasks.fit import GoldSample


class Words(NamedTuple):
    """What a task's users call things, in lower case."""

    item: str = "item"
    items: str = "items"
    session: str = "session"
    sessions: str = "sessions"
    label: str = "class"
    labels: str = "classes"
    examples: str = "items"
    """What one reads in the browser of gold and predictions."""


DIALOGUE_WORDS = Words("utterance", "utterances", examples="dialogues")


class Presentation:
    words: ClassVar[Words] = Words()
    class_kind: ClassVar[str] = ""
    """The kind of fact that names an item's one class. It gives a confusion matrix."""
    slot_kind: ClassVar[str] = ""
    """The kind of fact that ends with a slot and its value. It gives the types of slot error."""
    unscored_kinds: ClassVar[Sequence[str]] = ()
    """Kinds of fact that claim nothing, and so are never errors."""
    counted_kinds: ClassVar[Mapping[str, str]] = {}
    """The title of each kind of fact that the corpus statistics count."""
    metric_suffixes: ClassVar[Sequence[str]] = ()
    """Endings that tell variants of the same metrics apart. Figures show the ranking metric's variant."""

    item_metric: ClassVar[str] = ""
    """Where labels are seldom equal: a metric of sums that says how far off a single item is."""

    @classmethod
    def fit(cls, gold: GoldSample) -> float:
        """How well a gold file suits this task: 0, or a level from `scoring.tasks.fit`."""
        return 0

    @property
    def outside_class(self) -> str | None:
        """The class of an item that has no fact of `class_kind`."""
        return None

    def voted(self, labels: Labels) -> Labels:
        """The part of an entry's labels that votes are about, such as a class without its probabilities."""
        return labels

    def align(self, gold: Labels, predicted: Labels) -> Labels:
        """An entry's labels under the gold's names, if it may choose names of its own."""
        return predicted

    def ontology_rows(self) -> list[dict[str, Any]]:
        """The ontology as a table. Keys become headings, and the first column groups the rows."""
        return []

    def count_repeated(self, gold: File) -> dict[str, int]:
        """For `counted_kinds` that a file can repeat within an item, how many it has. A label is a set."""
        return {}

    def write_fact(self, fact: Fact, text: str) -> str:
        """A fact as people read it. `text` is the item's."""
        if fact[0] == self.slot_kind:
            return f"{fact[-2]} = {fact[-1]}"
        return fact[1] if len(fact) == 2 else f"{fact[0]}: {' '.join(fact[1:])}"

    def write_label(self, label: Label) -> str:
        """A label that is no set of facts, as people read it."""
        return ", ".join(map(str, label)) if isinstance(label, tuple) else str(label)

    def recall_of(self, metric: str) -> str | None:
        """The name of the recall that goes with this metric, if it is a precision."""
        return metric.replace("precision", "recall") if "precision" in metric else None

    def own_analyses(self) -> Sequence[Any]:
        """Each an `Analysis`. Import them inside this method, so that scoring never waits for Plotly."""
        return ()
