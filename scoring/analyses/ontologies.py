"""A task's ontology as a table."""

import pandas as pd

from scoring.analyses.study import Study
from scoring.analyses.tables import table_of
from scoring.baselines.lexicon import read_dictionaries
from scoring.formats.acts import PilotTagsets
from scoring.tasks.dst_segments import DstSegments
from scoring.tasks.dst_turns import DstTurns, domain_of
from scoring.tasks.intent import Intent
from scoring.tasks.sap import Sap


def has_ontology(study: Study) -> bool:
    return bool(study.task.options.ontology) and len(ontology(study)) > 0


def ontology(study: Study) -> pd.DataFrame:
    """Slots by intent, topic or domain; or speech acts and semantic tags. Empty for any other task."""
    match study.task:
        case Intent() as task:
            return _intents(task)
        case DstSegments() as task:
            sizes = [
                {"topic": topic, "slot": slot, "values": len(values)}
                for topic, slots in task.tagsets.items()
                for slot, values in slots.items()
            ]
            return table_of(sizes, {"topic": "Topic", "slot": "Slot", "values": "Values"}, grouped=True)
        case DstTurns() as task:
            slots = [{"domain": domain_of(slot), "slot": slot} for slot in dict.fromkeys(task.ontology.slots)]
            return table_of(slots, {"domain": "Domain", "slot": "Slot"}, grouped=True)
        case Sap() as task:
            return _pilot(task.tagsets, with_tags="tag" in task.fact_kinds)
    return table_of([], {})


def _intents(task: Intent) -> pd.DataFrame:
    listed = read_dictionaries(task.options.dictionaries)
    rows = [
        {"intent": intent, "slot": slot, "dictionary": slot and slot.lower() in listed}
        for intent in task.ontology.intents.values()
        for slot in task.ontology.slots.get(intent, {}).values() or [None]
    ]
    titles = {"intent": "Intent"} | ({"slot": "Slot"} if any(task.ontology.slots.values()) else {})
    note = f"{task.ontology.outside} is the outside intent." if task.ontology.outside else ""
    return table_of(rows, titles | ({"dictionary": "Dictionary"} if listed else {}), note=note, grouped=True)


def _pilot(tagsets: PilotTagsets, with_tags: bool) -> pd.DataFrame:
    acts = {"category": tagsets.speech_act.category, "attribute": tagsets.speech_act.attribute}
    labels = {"Speech act": {part: values for part, values in acts.items() if values}}
    labels |= {f"Tag {tag}": parts or {"": []} for tag, parts in tagsets.semantic.items() if with_tags}
    rows = [
        {"label": label, "part": part, "values": ", ".join(values)}
        for label, parts in labels.items()
        for part, values in parts.items()
    ]
    return table_of(rows, {"label": "Label", "part": "Part", "values": "Values"}, grouped=True)
