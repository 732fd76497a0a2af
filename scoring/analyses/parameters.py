"""The parameters that analyses take, with the choices that a study offers."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from scoring.analyses import browser, combinations, groups
from scoring.analyses.facts import class_of
from scoring.analyses.parameter import Parameter
from scoring.analyses.results import measure_titles
from scoring.analyses.study import Study
from scoring.analyses.tables import title_of
from scoring.analyses.tracks import tasks_with_roles
from scoring.ensembles import default_rule, rules_of

MAX_SUGGESTIONS = 200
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


def field(study: Study) -> Parameter:
    """Any field may be named; those that sort items into a few kinds are suggested."""
    return Parameter("field", "Field", "text", _as_they_are(groups.fields(study)))


def role_tasks(studies: Sequence[Study]) -> list[Parameter]:
    return [Parameter("task", "Task", "choice", tasks_with_roles(studies))]


def browsing(study: Study) -> list[Parameter]:
    kind, words = study.task.class_kind, study.task.words
    suggested = {name: _as_they_are(_values(study, name)) for name in browser.filter_names(study)}
    filters = [
        Parameter("error", "Error type", "choice", browser.error_choices(study)),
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
