"""The data of a track: its labelled sets and its dictionaries."""

import re
from collections import Counter
from functools import partial

import numpy as np
import pandas as pd

from scoring.analyses.facts import has_intents, intent_of
from scoring.analyses.study import Study
from scoring.analyses.tables import table_of
from scoring.baselines.lexicon import read_dictionaries
from scoring.files import File
from scoring.formats.columns import find_columns, is_heading
from scoring.formats.slots import read_markup
from scoring.formats.tables import read_table
from scoring.tasks.intent_slots import IntentSlots
from scoring.testset import TestSet

UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")
"""Thai, Japanese and Chinese, where length is counted in characters."""
OTHER = "Other"
CORRECTED = "Corrected slot values"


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
        title: _statistics(data, study.files.get(title), unspaced) for title, data in _readable(study).items()
    }
    names = dict.fromkeys(name for statistics in columns.values() for name in statistics)
    rows = [[name, *(statistics.get(name, 0) for statistics in columns.values())] for name in names]
    titles = {"statistic": "Statistic"} | {title.lower(): title for title in columns}
    repeats = "In the test set, a correction that one utterance repeats counts once. " * (CORRECTED in names)
    # Of type object, so that counts stay whole numbers beside the means.
    return table_of(
        pd.DataFrame(rows, columns=list(titles), dtype=object),
        titles,
        note=(repeats + _left_out(study)).strip(),
        means=list(titles),
    )


def _statistics(data: TestSet, file: File | None, unspaced: bool) -> dict[str, float]:
    items, found = data.items, dict[str, float]()
    if sessions := items.attributes.get("session"):
        found["Sessions"] = len(sessions.values)
    found["Scored utterances" if items.context else "Utterances"] = len(items)
    if sessions:
        found["Mean session length"] = len(items) / len(sessions.values)
    if items.texts and any(items.texts):
        length = sum(len(text if unspaced else text.split()) for text in items.texts)
        found[f"Mean utterance length in {'characters' if unspaced else 'words'}"] = length / len(items)
    facts = Counter[str]()
    for label, times in zip(data.gold.values, np.bincount(data.gold.codes).tolist(), strict=False):
        for fact in label:
            facts[fact[0]] += times
    kinds = {"slot": "Slot values", "pair": "Slot-value pairs"}
    found |= {title: facts[kind] for kind, title in kinds.items() if facts[kind]}
    if facts["correction"] and isinstance(data.task, IntentSlots):
        found[CORRECTED] = _corrections(data.task, file) if file else facts["correction"]
    if has_intents(data.task):
        intents = Counter(data.gold.map(lambda label: intent_of(data.task, label)))
        found |= {f"Intent {name}": intents[name] for name in sorted(intents)}
    return found


def _corrections(task: IntentSlots, file: File) -> int:
    """Every one that is marked. A label is a set, so it holds one that an utterance repeats only once."""
    named = task.options.gold_columns
    table = read_table(file, partial(is_heading, named=named))
    cells = table.cells(find_columns(table, task.label_columns, named, "gold")["slots"])
    return sum("||" in value for cell in cells if "||" in cell for _, value, _, _ in read_markup(cell, []))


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
    titles |= {"segments": "All segments", "utterances": "Utterances"}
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
    return {title: data for title, data in study.sets.items() if data}


def _left_out(study: Study) -> str:
    titles = [title for title, data in study.sets.items() if not data]
    return f"Left out, since not laid out like the gold: {', '.join(titles)}." if titles else ""
