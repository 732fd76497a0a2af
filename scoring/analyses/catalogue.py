"""The analyses of one track, in the order of an overview paper. Site, CLI and report all read this list."""

from functools import partial
from typing import Any

from scoring import figures
from scoring.analyses import browser, combinations, corpus, errors, fields, groups, offsets, pairs, scores
from scoring.analyses import parameters as p
from scoring.analyses.analysis import Analysis, Needs, Reads
from scoring.analyses.study import Study
from scoring.ensembles import MARK_ALPHA, rules_of
from scoring.findings import input_error, quote
from scoring.tasks.base import Task


def _has_facts(study: Study) -> bool:
    return study.task.has_facts


def _has_positions(study: Study) -> bool:
    sessions = study.test_set.items.attributes.get("session")
    return sessions is not None and len(sessions.values) < len(sessions)


_PAIR = (p.entry("a", "Entry A", leaders=1), p.entry("b", "Entry B", leaders=1))
_BOLD = "The best score in each column is in bold."
_TEAMS, _FEW_TEAMS, _WINNER = Reads(per_team=True), Reads(per_team=True, most=groups.FEW), Reads(most=1)

_data = partial(
    Analysis[Study], group="The data", reveals="data", reads=Reads(most=0), needs=Needs(entries=0)
)
_scores = partial(Analysis[Study], reveals="scores", leads_to="items")
_differences = partial(
    Analysis[Study], group="Differences", reveals="scores", needs=Needs(entries=2), printed=False
)
_errors = partial(Analysis[Study], group="Errors", leads_to="items", reads=_TEAMS)
_ensembles = partial(
    Analysis[Study], group="Ensembles", suits=lambda study: rules_of(study.task), needs=Needs(entries=2)
)

_ANALYSES: list[Analysis[Study]] = [
    _data("ontology", "Ontology", "", corpus.ontology, suits=corpus.has_ontology),
    _data("corpus", "Corpus statistics", "", corpus.corpus, reveals="training"),
    _data(
        "corpus_by_topic",
        "Corpus by topic",
        "Each topic's column counts its segments.",
        corpus.corpus_by_topic,
        suits=corpus.has_topics,
        reveals="training",
    ),
    _data(
        "dictionaries",
        "Dictionaries",
        "The number of distinct values in each.",
        corpus.dictionaries,
        suits=lambda study: study.task.options.dictionaries,
    ),
    _scores("results", "Results", _BOLD, scores.results, cost="scores", leads_to=""),
    _scores(
        "ranking",
        "Intervals and rank ranges",
        "Each score with its 95% interval.",
        scores.ranking,
        figures.intervals,
        cost="pairs",
        group="Differences",
    ),
    _differences(
        "comparison",
        "Two entries compared",
        "The difference with its 95% interval, and the test's p-value, not corrected for other comparisons.",
        pairs.comparison,
        parameters=p.taking(*_PAIR, p.metric),
        layout="verdict",
        in_report=None,
    ),
    _differences(
        "all_pairs",
        "Which differences are significant",
        "The p-value of each pair's test, not corrected for multiple comparisons.",
        pairs.all_pairs,
        figures.all_pairs,
        parameters=p.taking(p.metric),
        cost="pairs",
        leads_to="pair",
    ),
    _differences(
        "null_distribution",
        "Null distribution of a pair",
        "The differences that chance alone gives two such entries, and the observed one.",
        pairs.null_distribution,
        figures.null_distribution,
        parameters=p.taking(*_PAIR, p.metric),
        reveals="labels",
    ),
    _differences(
        "gains",
        "Gains of one entry over another",
        "The difference in each group, with its sample size.",
        pairs.gains,
        figures.gains,
        groups.breakdowns,
        p.taking(*_PAIR, p.metric, p.by, p.column),
        leads_to="items",
    ),
    _scores(
        "breakdown",
        "Scores by group",
        "The support, n, is the size of the sample in the gold.",
        groups.breakdown,
        figures.groups,
        groups.breakdowns,
        p.taking(p.by, p.entries, p.columns, p.MIN_SUPPORT),
        reads=_TEAMS,
        each="by",
    ),
    _scores(
        "precision_recall",
        "Precision against recall",
        "A point per entry, with a count where points coincide. Dotted curves join points of equal F1.",
        scores.precision_recall,
        figures.precision_recall,
        scores.measures,
        p.taking(p.measure),
        cost="scores",
        printed=False,
        each="measure",
    ),
    _scores(
        "by_field",
        "Scores by any field of the gold",
        "The sample size is n.",
        fields.by_field,
        figures.groups,
        lambda study: study.test_set.items.attributes,
        p.taking(p.gold_field, p.entries, p.metric, p.MIN_SUPPORT),
        reveals="labels",
        reads=_FEW_TEAMS,
        printed=False,
        each="field",
    ),
    _scores(
        "by_position",
        "Scores by position in the $session",
        "Positions count a $session's scored $items from 1. The sample size is n.",
        fields.by_position,
        figures.by_position,
        _has_positions,
        p.taking(p.entries, p.metric, p.MIN_SUPPORT),
        reveals="labels",
        reads=_FEW_TEAMS,
        leads_to="",
        printed=False,
    ),
    _errors(
        "confusion",
        "$label confusions",
        "The number of $items by gold $label (rows) and predicted $label (columns), shaded by their "
        "share of the row: blue where the $label is right, and orange where it is wrong.",
        errors.confusion,
        figures.confusion,
        lambda study: study.task.class_kind,
        p.taking(p.entry("entry", "Entry")),
        reads=_WINNER,
        printed=False,
    ),
    _errors(
        "error_types",
        "Slot errors by type",
        "A slot is missing if only the gold fills it, extraneous if only the entry does, false if the entry "
        "gives a value that the gold lacks, and partial if it gives only some of the gold's values.",
        errors.error_types,
        figures.error_types,
        lambda study: study.task.slot_kind,
        p.taking(p.entries),
    ),
    _errors(
        "turn_offsets",
        "Correct pairs by turn offset",
        "Slot-value pairs that are right at a segment's end, by the turn at which the entry first gave them.",
        offsets.turn_offsets,
        figures.turn_offsets,
        lambda study: "ends_segment" in study.test_set.items.attributes and study.task.slot_kind,
        p.taking(p.entries),
        leads_to="",
        printed=False,
    ),
    _ensembles(
        "ensemble",
        "An ensemble of chosen entries",
        f"+ and − mark a score better or worse than that of the best single entry, at p < {MARK_ALPHA}.",
        combinations.ensemble,
        parameters=p.taking(p.voters, p.rule),
        reads=Reads(record_holders=True),
        in_report=None,
        as_entry=combinations.ensemble_file,
    ),
    _ensembles(
        "error_overlap",
        "How alike the errors are",
        "Of the facts that either entry gets wrong, the share that both do. A vote helps where it is low.",
        errors.error_overlap,
        figures.error_overlap,
        suits=_has_facts,
        parameters=p.taking(p.entries),
        leads_to="pair",
        printed=False,
    ),
    _ensembles(
        "top_k",
        "Ensembles of the best entries",
        _BOLD,
        combinations.top_k,
        parameters=p.taking(p.PER_TEAM),
        cost="votes",
    ),
    _ensembles(
        "score_against_k",
        "Ensemble score against size",
        "The best k entries, combined under each rule.",
        combinations.score_against_k,
        figures.score_against_k,
        parameters=p.taking(p.of_ensembles(p.metric), p.PER_TEAM),
        cost="votes",
        printed=False,
    ),
    _ensembles(
        "oracle",
        "The best of all ensembles",
        "Members are chosen on the test set itself, so these scores are upper bounds. For the held-out "
        "scores, each half of the test set chooses members, and a best entry, for the other half.",
        combinations.oracle,
        parameters=p.taking(p.of_ensembles(p.metrics)),
        cost="search",
    ),
    _scores(
        "over_time",
        "Best score over time",
        "A point per entry, baselines aside.",
        scores.over_time,
        figures.over_time,
        cost="scores",
        needs=Needs(entries=2, dates=2),
        printed=False,
    ),
    _errors(
        "likely_label_errors",
        "Likely labelling errors",
        "Where the best entries of more than half of the teams agree on a label that is not the gold.",
        errors.likely_label_errors,
        suits=_has_facts,
        reveals="predictions",
        needs=Needs(teams=errors.MIN_TEAMS),
        text_columns=("text", "gold", "agreed"),
    ),
    _errors(
        "dialogues",
        "$examples",
        "The gold and the predictions, $item by $item.",
        browser.dialogues,
        parameters=p.browsing,
        reads=_WINNER,
        layout="turns",
        leads_to="",
        text_columns=("text", "gold", "predicted", "agreed", "missed", "added", "errors"),
        in_report={"error": "any", "page_size": 1_000},
    ),
]
CATALOGUE = {analysis.name: analysis for analysis in _ANALYSES}

BROWSER = "dialogues"
COLLECTIONS = {
    "compare": ("comparison", "gains", "null_distribution", "all_pairs"),
    "ensembles": ("ensemble", "top_k", "score_against_k", "oracle"),
}
"""Analyses that are read together, the leading one first."""


def analyses_of(task: Task) -> dict[str, Analysis[Any]]:
    """The catalogue, and the task's own."""
    return CATALOGUE | {analysis.name: analysis for analysis in task.own_analyses()}


def analysis_named(name: str, task: Task) -> Analysis[Study]:
    if name not in (known := analyses_of(task)):
        raise input_error("", f"There is no analysis {quote(name)}", f"Choose from: {', '.join(known)}.")
    return known[name]
