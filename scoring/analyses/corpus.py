"""The data of a track: its ontology, its labelled sets and its dictionaries."""

import re
from collections import Counter
from operator import mul

import numpy as np
import pandas as pd

from scoring.analyses.facts import class_of
from scoring.analyses.labelled_sets import list_files, read_sets
from scoring.analyses.study import Study
from scoring.analyses.tables import table_of, title_of
from scoring.baselines.lexicon import read_dictionaries
from scoring.files import File
from scoring.testset import TestSet

UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")
"""Thai, Japanese and Chinese, where length is counted in characters."""
OTHER = "Other"


def has_ontology(study: Study) -> bool:
    return bool(study.task.options.ontology and study.task.ontology_rows())


def ontology(study: Study) -> pd.DataFrame:
    rows, task = study.task.ontology_rows(), study.task
    note = f"{task.outside_class} is the outside {task.words.label}." if task.outside_class else ""
    return table_of(rows, {name: title_of(name) for row in rows for name in row}, note=note, grouped=True)


def dictionaries(study: Study) -> pd.DataFrame:
    """How many values each slot's dictionary lists, the largest first."""
    listed = read_dictionaries(study.task.options.dictionaries)
    sizes = Counter({slot: len(set(values)) for slot, values in listed.items()})
    rows = [{"slot": slot, "values": size} for slot, size in sizes.most_common()]
    return table_of(rows, {"slot": "Slot", "values": "Values"})


def corpus(study: Study) -> pd.DataFrame:
    """A row per statistic, and a column per labelled set."""
    texts = study.test_set.items.texts or []
    unspaced = 2 * sum(map(bool, map(UNSPACED.search, texts))) > len(texts)
    columns = {
        title: _statistics(data, list_files(study).get(title), unspaced)
        for title, data in _readable(study).items()
    }
    names = dict.fromkeys(name for statistics in columns.values() for name in statistics)
    rows = [[name, *(statistics.get(name, 0) for statistics in columns.values())] for name in names]
    keys = [*(title.lower() for title in list(columns)[:-1]), "test"]
    titles = {"statistic": "Statistic"} | dict(zip(keys, columns, strict=True))
    once = f"In the test set, a fact that one {study.task.words.item} repeats counts once. "
    repeats = once * (len(columns) > 1 and any(title in names for title in study.task.counted_kinds.values()))
    # Of type object, so that counts stay whole numbers beside the means.
    return table_of(
        pd.DataFrame(rows, columns=list(titles), dtype=object),
        titles,
        note=(repeats + _left_out(study)).strip(),
        means=list(titles),
    )


def _statistics(data: TestSet, file: File | None, unspaced: bool) -> dict[str, float]:
    task, words, items, found = data.task, data.task.words, data.items, dict[str, float]()
    if sessions := items.attributes.get("session"):
        found[title_of(words.sessions)] = len(sessions.values)
    found[f"Scored {words.items}" if items.context else title_of(words.items)] = len(items)
    if sessions:
        found[f"Mean {words.session} length"] = len(items) / len(sessions.values)
    if items.texts and any(items.texts):
        length = sum(len(text if unspaced else text.split()) for text in items.texts)
        found[f"Mean {words.item} length in {'characters' if unspaced else 'words'}"] = length / len(items)
    sizes = np.bincount(data.gold.codes).tolist()
    for kind, title in task.counted_kinds.items():
        each = (sum(fact[0] == kind for fact in label) for label in data.gold.values)
        if count := sum(map(mul, each, sizes)):
            found[title] = count
    if file:
        found |= {task.counted_kinds[kind]: n for kind, n in task.count_repeated(file).items() if n}
    if task.class_kind:
        classes = Counter(data.gold.map(lambda label: class_of(task, label)))
        found |= {f"{title_of(words.label)} {name}": classes[name] for name in sorted(classes)}
    return found


def has_topics(study: Study) -> bool:
    return {"session", "segment", "topic"} <= set(study.test_set.items.attributes)


def corpus_by_topic(study: Study) -> pd.DataFrame:
    """A row per labelled set: its sessions, its segments by topic, and its utterances, scored or not."""
    sets = {title: data for title, data in _readable(study).items() if "segment" in data.items.attributes}
    found = {title: _segments(data) for title, data in sets.items()}
    topics = sorted({topic for segments, _ in found.values() for topic in segments}, key=lambda t: (not t, t))
    rows = [
        {"set": title, "sessions": len(sets[title].items.attributes["session"].values)}
        | {f"segments_{topic}": segments[topic] for topic in topics}
        | {"segments": segments.total(), "utterances": utterances}
        for title, (segments, utterances) in found.items()
    ]
    titles = {"set": "Set", "sessions": "Sessions"} | {f"segments_{t}": t or OTHER for t in topics}
    note = f"{OTHER} counts the runs of turns outside any segment. " if "" in topics else ""
    titles |= {"segments": "All segments", "utterances": title_of(study.task.words.items)}
    return table_of(rows, titles, note=(note + _left_out(study)).strip())


def _segments(data: TestSet) -> tuple[Counter[str], int]:
    """Segments by topic, with "" for a run of unsegmented turns, and the number of turns."""
    attributes = data.items.attributes
    topics = attributes.get("topic") or [""] * len(data.items)
    segments, turns, previous = Counter[str](), 0, None
    for turn in data.turns():
        turns += 1
        if info := turn.inputs.get("segment_info"):
            bio = info["target_bio"]
            if bio == "B" or (bio == "O" and previous != (turn.session, "O")):
                segments[info["topic"] if bio == "B" else ""] += 1
            previous = (turn.session, bio)
    # Where the inputs do not mark segments, those with a scored turn are all that is known.
    return segments or Counter(dict(zip(attributes["segment"], topics, strict=True)).values()), turns


def _readable(study: Study) -> dict[str, TestSet]:
    return {title: data for title, data in read_sets(study).items() if data}


def _left_out(study: Study) -> str:
    titles = [title for title, data in read_sets(study).items() if not data]
    return f"Left out, since not laid out like the gold: {', '.join(titles)}." if titles else ""
