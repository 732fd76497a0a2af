"""The parameters that analyses take, with the choices that a study offers."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from scoring.analyses import combinations, fields, groups, item_filters
from scoring.analyses.facts import class_of
from scoring.analyses.scores import measure_titles
from scoring.analyses.study import Study
from scoring.analyses.tables import title_of
from scoring.ensembles import default_rule, rules_of
from scoring.findings import input_error, quote, suggestion

MAX_SUGGESTIONS = 200
MAX_NUMBER = 1_000_000


@dataclass(frozen=True)
class Parameter:
    """One field of a form. Every parameter may be left out."""

    name: str
    title: str
    kind: Literal["choice", "choices", "number", "flag", "text"]
    choices: Mapping[str, str] = field(default_factory=dict)
    """Titles by value. For text, they are suggestions."""
    low: int = 1
    """For several choices, how many are needed."""
    high: int = MAX_NUMBER
    default: str = ""
    of_entries: bool = False
    """Whether its choices are the entries."""
    leaders: int = 0
    """How many of the leading teams' entries it takes if none are chosen."""
    filters: bool = False
    """Whether it leaves rows out, so that a caption must name it."""

    def read(self, values: Sequence[str]) -> Any:
        last = values[-1]
        if self.kind == "number":
            if not (last.strip().isdecimal() and len(last) < 10 and self.low <= int(last) <= self.high):
                hint = f"Give a whole number from {self.low:,} to {self.high:,}."
                raise input_error("", f"{self.name} cannot be {quote(last)}", hint)
            return int(last)
        if self.kind == "flag":
            if last.lower() not in ("1", "true", "yes", "on", "0", "false", "no", "off"):
                raise input_error("", f"{self.name} cannot be {quote(last)}", "Give yes or no.")
            return last.lower() in ("1", "true", "yes", "on")
        for value in values if self.kind != "text" else ():
            if value not in self.choices:
                raise input_error(
                    "", f"There is no {self.name} {quote(value)}{suggestion(value, self.choices)}", ""
                )
        if self.kind == "choices" and len(set(values)) < self.low:
            raise input_error("", f"Choose at least {self.low} under {quote(self.title)}", "")
        return list(values) if self.kind == "choices" else last

    def describe(self, value: Any) -> str:
        """A sentence for a caption, from what `read` gave."""
        if self.kind == "flag":
            return f"{self.title}."
        shown = ", ".join(value) if self.kind == "choices" else self.choices.get(value, value)
        return f"{self.title}: {shown}."


MIN_SUPPORT = Parameter("min_support", "Smallest sample", "number")
PER_TEAM = Parameter("per_team", "Only each team's best entry", "flag", filters=True)


def taking(*parameters: Parameter | Callable[[Study], Parameter]) -> Callable[[Study], list[Parameter]]:
    return lambda study: [one if isinstance(one, Parameter) else one(study) for one in parameters]


def entries(study: Study) -> Parameter:
    return Parameter("entry", "Entries", "choices", _entry_names(study), of_entries=True, filters=True)


def voters(study: Study) -> Parameter:
    return replace(entries(study), low=2, leaders=combinations.VOTERS, filters=False)


def rule(study: Study) -> Parameter:
    titles = {name: combinations.RULE_TITLES.get(name, title_of(name)) for name in rules_of(study.task)}
    return Parameter("rule", "Rule", "choice", titles, default=default_rule(study.task))


def entry(name: str, title: str, leaders: int = 0) -> Callable[[Study], Parameter]:
    return lambda study: Parameter(
        name, title, "choice", _entry_names(study), of_entries=True, leaders=leaders
    )


def metric(study: Study) -> Parameter:
    return Parameter("metric", "Metric", "choice", _metric_titles(study), default=study.metric().name)


def metrics(study: Study) -> Parameter:
    return Parameter("metric", "Metrics", "choices", _metric_titles(study))


def of_ensembles(offer: Callable[[Study], Parameter]) -> Callable[[Study], Parameter]:
    """A choice of metrics, without those that no ensemble has."""

    def narrow(study: Study) -> Parameter:
        found = offer(study)
        return replace(
            found, choices={n: title for n, title in found.choices.items() if not study.is_outside(n)}
        )

    return narrow


def by(study: Study) -> Parameter:
    titles = {name: spec.title for name, spec in groups.breakdowns(study).items()}
    return Parameter("by", "Breakdown", "choice", titles)


def column(study: Study) -> Parameter:
    return Parameter("column", "Score", "choice", groups.column_titles(study))


def columns(study: Study) -> Parameter:
    return Parameter("column", "Scores to plot", "choices", groups.column_titles(study))


def measure(study: Study) -> Parameter:
    return Parameter("measure", "Measure", "choice", measure_titles(study))


def gold_field(study: Study) -> Parameter:
    """Any field may be named; those that sort items into a few kinds are suggested."""
    return Parameter("field", "Field", "text", _as_they_are(fields.list_fields(study)))


def browsing(study: Study) -> list[Parameter]:
    kind, words = study.task.class_kind, study.task.words
    suggested = {name: _as_they_are(_values(study, name)) for name in item_filters.filter_names(study)}
    filters = [
        Parameter("error", "Error type", "choice", item_filters.error_choices(study)),
        *(Parameter(name, title_of(name), "text", values) for name, values in suggested.items()),
        *([Parameter("predicted", f"Predicted {words.label}", "text", suggested[kind])] if kind else []),
        Parameter("item", title_of(words.item), "text"),
    ]
    return [
        entries(study),
        *(replace(one, filters=True) for one in filters),
        Parameter("page", "Page", "number"),
        Parameter("page_size", "Items per page", "number", high=1_000),
        Parameter("context", "Turns before each item", "number", low=0, high=50),
    ]


def _values(study: Study, name: str) -> list[str]:
    test_set = study.test_set
    if name == study.task.class_kind:
        values = {class_of(study.task, label) for label in test_set.gold.values}
    elif spec := next((b for b in study.task.breakdowns if b.key == name), None):
        rows = spec.rows(test_set.items, study.gold_counts)
        values = {row[name] for row in rows if row["support"]}
    else:
        values = set(test_set.items.attributes[name].values)
    return sorted(values) if len(values) <= MAX_SUGGESTIONS else []


def _entry_names(study: Study) -> dict[str, str]:
    return _as_they_are(system.name for system in study.ranked)


def _metric_titles(study: Study) -> dict[str, str]:
    return {name: one.title for name, one in study.task.metrics.items()}


def _as_they_are(values: Iterable[str]) -> dict[str, str]:
    return {value: value for value in values}
