"""Every analysis, in the order of an overview paper. Site, command line and report all read this list."""

from collections.abc import Sequence

from scoring import figures
from scoring.analyses import (
    browser,
    combinations,
    corpus,
    errors,
    groups,
    offsets,
    ontologies,
    pairs,
    results,
    tracks,
)
from scoring.analyses import parameters as p
from scoring.analyses.analysis import Analysis
from scoring.analyses.facts import has_intents, has_slots
from scoring.analyses.study import Study
from scoring.findings import input_error, quote


def _has_pairs(study: Study) -> bool:
    return len(study.systems) > 1


def _can_vote(study: Study) -> bool:
    return study.task.has_facts and _has_pairs(study)


def _has_positions(study: Study) -> bool:
    sessions = study.test_set.items.attributes.get("session")
    return sessions is not None and len(sessions.values) < len(sessions)


_PAIR = (p.entry("a", "Entry A"), p.entry("b", "Entry B"))

_ANALYSES: list[Analysis[Study]] = [
    Analysis("ontology", "Ontology", "", ontologies.ontology, applies=ontologies.has_ontology),
    Analysis("corpus", "Corpus statistics", "", corpus.corpus),
    Analysis(
        "corpus_by_topic",
        "Corpus by topic",
        "Each topic's column counts its segments.",
        corpus.corpus_by_topic,
        applies=corpus.has_topics,
    ),
    Analysis(
        "dictionaries",
        "Dictionaries",
        "The number of distinct values in each.",
        corpus.dictionaries,
        applies=lambda study: study.task.options.dictionaries,
    ),
    Analysis("results", "Results", "The best score in each column is in bold.", results.results),
    Analysis(
        "ranking",
        "Intervals and rank ranges",
        "Each score with its 95% jackknife interval.",
        results.ranking,
        figures.intervals,
        slow=True,
    ),
    Analysis(
        "all_pairs",
        "Which differences are significant",
        "The p-value of each pair's paired test, not corrected for multiple comparisons.",
        pairs.all_pairs,
        figures.all_pairs,
        _has_pairs,
        printed=False,
        slow=True,
    ),
    Analysis(
        "null_distribution",
        "Null distribution of a pair",
        "The differences that arise when two entries' blocks are swapped at random, and the observed one.",
        pairs.null_distribution,
        figures.null_distribution,
        _has_pairs,
        p.taking(*_PAIR, p.metric),
        item_level=True,
        printed=False,
    ),
    Analysis(
        "gains",
        "Gains of one entry over another",
        "The difference in each group, with its sample size.",
        pairs.gains,
        figures.gains,
        lambda study: _has_pairs(study) and groups.breakdowns(study),
        p.taking(*_PAIR, p.by, p.column),
        printed=False,
    ),
    Analysis(
        "breakdown",
        "Scores",
        "The support, n, is the size of the sample in the gold.",
        groups.breakdown,
        figures.groups,
        groups.breakdowns,
        p.taking(p.by, p.entries, p.columns, p.MIN_SUPPORT),
        each="by",
    ),
    Analysis(
        "precision_recall",
        "Precision against recall",
        "A point per entry, with a count where points coincide. Dotted curves join points of equal F1.",
        results.precision_recall,
        figures.precision_recall,
        results.measures,
        p.taking(p.measure),
        printed=False,
        each="measure",
    ),
    Analysis(
        "by_field",
        "Scores by",
        "The sample size is n.",
        groups.by_field,
        figures.groups,
        lambda study: study.test_set.items.attributes,
        p.taking(p.field, p.entries, p.metric, p.MIN_SUPPORT),
        item_level=True,
        printed=False,
        each="field",
    ),
    Analysis(
        "by_position",
        "Scores by position in the session",
        "Positions count a session's scored items from 1. The sample size is n.",
        groups.by_position,
        figures.by_position,
        _has_positions,
        p.taking(p.entries, p.metric, p.MIN_SUPPORT),
        item_level=True,
        printed=False,
    ),
    Analysis(
        "confusion",
        "Intent confusions",
        "Items by gold intent (rows) and predicted intent (columns), shaded by their share of the row.",
        errors.confusion,
        figures.confusion,
        lambda study: has_intents(study.task),
        p.taking(p.entry("entry", "Entry")),
        item_level=True,
        printed=False,
    ),
    Analysis(
        "error_types",
        "Slot errors by type",
        "A slot is missing if only the gold fills it, extraneous if only the entry does, false if the entry "
        "gives a value that the gold lacks, and partial if it gives only some of the gold's values.",
        errors.error_types,
        figures.error_types,
        lambda study: has_slots(study.task),
        p.taking(p.entries),
        item_level=True,
    ),
    Analysis(
        "turn_offsets",
        "Correct pairs by turn offset",
        "Slot-value pairs that are right at a segment's end, by the turn at which the entry first gave them.",
        offsets.turn_offsets,
        figures.turn_offsets,
        lambda study: "ends_segment" in study.test_set.items.attributes and has_slots(study.task),
        p.taking(p.entries),
        item_level=True,
        printed=False,
    ),
    Analysis(
        "error_overlap",
        "How alike the errors are",
        "Of the facts that either entry gets wrong, the share that both do. A vote helps where it is low.",
        errors.error_overlap,
        figures.error_overlap,
        _can_vote,
        p.taking(p.entries),
        item_level=True,
        printed=False,
    ),
    Analysis(
        "top_k",
        "Ensembles of the best entries",
        "The best score in each column is in bold.",
        combinations.top_k,
        applies=_can_vote,
        parameters=p.taking(p.PER_TEAM),
        item_level=True,
        slow=True,
    ),
    Analysis(
        "score_against_k",
        "Ensemble score against size",
        "The best k entries, combined under each rule.",
        combinations.score_against_k,
        figures.score_against_k,
        _can_vote,
        p.taking(p.metric, p.PER_TEAM),
        item_level=True,
        printed=False,
        slow=True,
    ),
    Analysis(
        "oracle",
        "The best of all ensembles",
        "Members are chosen on the test set itself, so these scores are upper bounds. For the held-out "
        "scores, each half of the test set chooses members, and a best entry, for the other half.",
        combinations.oracle,
        applies=_can_vote,
        parameters=p.taking(p.metrics),
        item_level=True,
        slow=True,
    ),
    Analysis(
        "over_time",
        "Best score over time",
        "A point per entry, baselines aside.",
        results.over_time,
        figures.over_time,
        lambda study: len({s.received for s in study.systems if s.received and not s.baseline}) > 1,
        printed=False,
    ),
    Analysis(
        "likely_label_errors",
        "Likely labelling errors",
        "Items where the best entries of more than half of the teams agree on a label that is not the gold.",
        errors.likely_label_errors,
        applies=lambda study: study.task.has_facts and len(errors.voters(study)) >= errors.MIN_TEAMS,
        item_level=True,
        text_columns=("text", "gold", "agreed"),
    ),
    Analysis(
        "dialogues",
        "Dialogues",
        "Facts that gold and entry agree on, those that the entry missed, and those that it added.",
        browser.dialogues,
        parameters=p.browsing,
        item_level=True,
        text_columns=("text", "gold", "predicted", "agreed", "missed", "added", "errors"),
    ),
]
CATALOGUE = {analysis.name: analysis for analysis in _ANALYSES}
"""The analyses of one track."""

_OVERVIEWS: list[Analysis[Sequence[Study]]] = [
    Analysis(
        "tracks",
        "All tracks side by side",
        "Each team's best score and rank. The mean rank is over the tracks that the team entered.",
        tracks.side_by_side,
        applies=lambda studies: len(studies) > 1,
    ),
    Analysis(
        "by_role",
        "Results by role",
        "",
        tracks.by_role,
        applies=tracks.tasks_with_roles,
        parameters=p.role_tasks,
        each="task",
    ),
]
OVERVIEWS = {analysis.name: analysis for analysis in _OVERVIEWS}
"""The analyses of several tracks, which take a list of studies."""


def analysis_named(name: str) -> Analysis[Study]:
    if name not in CATALOGUE:
        raise input_error("", f"There is no analysis {quote(name)}", f"Choose from: {', '.join(CATALOGUE)}.")
    return CATALOGUE[name]
