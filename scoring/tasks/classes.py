"""The base of the tasks whose facts name classes, which come from an ontology or else from the gold."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

from scoring.files import File
from scoring.findings import Cause, Remark
from scoring.formats.cells import Cells
from scoring.formats.intents import IntentOntology, read_class_list
from scoring.formats.spelling import AsWritten, Spelling, check_twins, strip_name
from scoring.formats.text import composed
from scoring.items import Facts, Label, Labels
from scoring.tasks.base import Options
from scoring.tasks.table import TableTask

NEARLY_CLASS = Cause(
    "names differ from a class in punctuation, spaces or character width",
    "They count as wrong. Write them as the list of classes does.",
)


class ClassTask(TableTask):
    label_type = Facts
    naming_kind: ClassVar[str] = "class"
    """The kind of fact whose first part is a class."""
    unknown: ClassVar[Cause] = Cause("classes are not in the ontology", "They count as wrong.")
    strict_causes: Sequence[Cause] = (unknown,)

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self.ontology = self.read_ontology(options.ontology) if options.ontology else IntentOntology()
        self.classes = list(self.ontology.intents.values())
        self._spelling: Mapping[str, str] = AsWritten()
        self._public_by_stripped: Mapping[str, str] = {}

    def read_ontology(self, file: File) -> IntentOntology:
        return read_class_list(file)

    @property
    def outside_class(self) -> str | None:
        return self.ontology.outside

    def ontology_rows(self) -> list[dict[str, Any]]:
        return [{self.words.label: name} for name in self.ontology.intents.values()]

    def class_names(self, label: Label) -> Iterable[str]:
        return [fact[1] for fact in label if fact[0] == self.naming_kind]

    def adapt(self, gold: Labels) -> None:
        super().adapt(gold)
        self._spelling = Spelling(self.classes)
        if self.options.public_classes:
            self._public_by_stripped = {strip_name(name): name for name in self.classes if strip_name(name)}

    def spell(self, name: str, remarks: list[Remark]) -> str:
        """As the ontology or else the gold spells it. The outside class is empty."""
        known, outside, name = self.ontology.intents, self.ontology.outside, composed(name)
        if name and known and name.casefold() not in known:
            remarks.append(Remark(self.unknown, name, known.values()))
            return "" if outside else name
        if name.casefold() not in self._spelling and (
            meant := self._public_by_stripped.get(strip_name(name))
        ):
            remarks.append(Remark(NEARLY_CLASS, name, [meant]))
        name = known.get(name.casefold(), name) if known else self._spelling[name]
        return "" if name == outside else name

    def check_names(self, labels: Labels, cells: Cells) -> None:
        """For labels with any number of classes. The reader itself checks a role with one to a cell."""
        if cells.is_gold:
            check_twins(
                labels.map(lambda label: frozenset(self.class_names(label))), cells.place, cells.findings
            )
        elif self.classes and not self.options.accepted and len(labels) > 1:
            known = set(self.classes)
            best = labels.map(
                lambda label: min(self.class_names(label), key=lambda n: (n not in known, n), default="")
            )
            named = replace(cells, by_role={"label": best})
            named.check_classes("label", self.classes, self.options.public_classes)

    def validate_label(self, label: Label) -> str | None:
        for fact in sorted(label):
            if fact[0] == self.naming_kind and len(fact) > 1 and not self._is_class(fact[1]):
                return f"{list(fact)} is the outside {self.words.label}, or is not as in the ontology"
        return super().validate_label(label)

    def _is_class(self, name: str) -> bool:
        return bool(name) and (not self.ontology.intents or name == self.spell(name, []))
