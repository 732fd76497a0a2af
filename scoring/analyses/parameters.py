"""The parameters that analyses take, with the choices that a study offers."""

from collections.abc import Callable, Iterable, Sequence

from scoring.analyses import browser, groups
from scoring.analyses.analysis import Parameter
from scoring.analyses.facts import has_intents, intent_of
from scoring.analyses.results import measures
from scoring.analyses.study import Study
from scoring.analyses.tables import title_of
from scoring.analyses.tracks import tasks_with_roles

MAX_SUGGESTIONS = 200
MIN_SUPPORT = Parameter("min_support", "Smallest sample", "number")
PER_TEAM = Parameter("per_team", "Only each team's best entry", "flag")


def taking(*parameters: Parameter | Callable[[Study], Parameter]) -> Callable[[Study], list[Parameter]]:
    return lambda study: [one if isinstance(one, Parameter) else one(study) for one in parameters]


def entries(study: Study) -> Parameter:
    return Parameter("entry", "Entries", "choices", _entry_names(study))


def entry(name: str, title: str) -> Callable[[Study], Parameter]:
    return lambda study: Parameter(name, title, "choice", _entry_names(study))


def metric(study: Study) -> Parameter:
    return Parameter("metric", "Metric", "choice", _metric_titles(study))


def metrics(study: Study) -> Parameter:
    return Parameter("metric", "Metrics", "choices", _metric_titles(study))


def by(study: Study) -> Parameter:
    lowered = {
        name: spec.title[:1].lower() + spec.title[1:] for name, spec in groups.breakdowns(study).items()
    }
    titles = {name: title if title.startswith("by ") else f"for {title}" for name, title in lowered.items()}
    return Parameter("by", "Breakdown", "choice", titles)


def column(study: Study) -> Parameter:
    return Parameter("column", "Score", "choice", _column_titles(study))


def columns(study: Study) -> Parameter:
    return Parameter("column", "Scores to plot", "choices", _column_titles(study))


def measure(study: Study) -> Parameter:
    titles = {name: f"({_what(precision.title) or name})" for name, (precision, _) in measures(study).items()}
    return Parameter("measure", "Measure", "choice", titles)


def field(study: Study) -> Parameter:
    """Any field may be named; those that sort items into a few kinds are suggested."""
    return Parameter("field", "Field", "text", _as_they_are(groups.fields(study)))


def role_tasks(studies: Sequence[Study]) -> list[Parameter]:
    titles = {name: f"({title})" for name, title in tasks_with_roles(studies).items()}
    return [Parameter("task", "Task", "choice", titles)]


def browsing(study: Study) -> list[Parameter]:
    suggested = {name: _as_they_are(_values(study, name)) for name in browser.filter_names(study)}
    return [
        entries(study),
        Parameter("error", "Error type", "choice", browser.error_choices(study)),
        *(Parameter(name, title_of(name), "text", values) for name, values in suggested.items()),
        *(
            [Parameter("predicted", "Predicted intent", "text", suggested["intent"])]
            if has_intents(study.task)
            else []
        ),
        Parameter("item", "Item", "text"),
        Parameter("page", "Page", "number"),
        Parameter("page_size", "Items per page", "number", high=1_000),
        Parameter("context", "Turns before each item", "number", low=0, high=50),
    ]


def _values(study: Study, name: str) -> list[str]:
    test_set = study.test_set
    if name == "intent" and has_intents(study.task):
        values = {intent_of(study.task, label) for label in test_set.gold.values}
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


def _column_titles(study: Study) -> dict[str, str]:
    return {name: groups.column_title(study, name) for spec in study.task.breakdowns for name in spec.columns}


def _what(precision_title: str) -> str:
    return " ".join(precision_title.lower().replace("precision", "").strip(" ,").split())


def _as_they_are(values: Iterable[str]) -> dict[str, str]:
    return {value: value for value in values}
