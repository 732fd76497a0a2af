"""What identifies an item in any gold file and task, whatever its id and label."""

import hashlib

from scoring.items import Items, occurrences
from scoring.tasks.base import Task


def make_fingerprints(task: Task, items: Items) -> list[str]:
    size, texts = len(items), items.texts
    sessions, turns = items.attributes.get("session"), items.attributes.get("turn")
    if sessions:
        places = zip(sessions, turns, strict=True) if turns else occurrences(sessions)
        marks = [f"{s}\0{p}\0{text}" for (s, p), text in zip(places, texts or [""] * size, strict=True)]
    elif texts:
        marks = [f"{text}\0{number}" for text, number in occurrences(texts)]
    elif task.options.format == 1:
        marks = [f"\0{row}\0{size}" for row in range(size)]
    else:
        # Unrelated test sets may well number their items alike.
        is_numbered = all(name.isdecimal() and len(name) < 7 for name in items.ids)
        kind = hashlib.sha256(repr((size, sorted(task.classes))).encode()).hexdigest()
        marks = [f"\0{name}\0{kind if is_numbered else ''}" for name in items.ids]
    return [hashlib.blake2b(mark.encode(), digest_size=8).hexdigest() for mark in marks]
