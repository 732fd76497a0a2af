"""Which column of a table holds what: ids, sessions, text, intents and slots."""

import re
from collections.abc import Callable, Container, Mapping, Sequence
from functools import lru_cache

from scoring.findings import quote, refusal
from scoring.formats import slots
from scoring.formats.rows import Columns, squash, squashed_texts
from scoring.formats.tables import Table
from scoring.items import Items

USUAL_NAMES = {
    "id": "id uid guid uuid qid item_id utterance_id utt_id example_id sample_id text_id query_id idx index",
    "session": "session session_id sessionid sid dialogue_id dialog_id dialogue dialog conversation_id 会话 会话id",
    "turn": "turn turn_id turn_index turn_idx utter_index",
    "text": "text query utterance utt sentence user_query input question tokens words seq_in 用户query 文本",
    "intent": "intent intents intent_name intent_label label labels category class 意图",
    "slots": "slots slot tags slot_tags slot_labels bio bio_tags seq_out ner_tags annot_utt annotation "
    "slot_annotation tagged tagged_query tagged_text semantic_tagged entities 槽位",
}
ROLE_OF = {name: role for role, names in USUAL_NAMES.items() for name in names.split()}
KEYS = ("id", "session", "turn", "text")
SIDES = {
    "entry": {
        "pred",
        "preds",
        "predicted",
        "prediction",
        "predictions",
        "hyp",
        "hypothesis",
        "output",
        "system",
    },
    "gold": {"gold", "true", "truth", "ground", "ref", "reference", "target", "expected", "actual"},
}
SCORE = re.compile(r"-?\d*[.,]\d+(e-?\d+)?|[01]|")
SAMPLE = 50


@lru_cache(maxsize=4096)
def _meaning(name: str) -> tuple[str, str, str]:
    """A column's role, side and plain name: "predIntent" is ("intent", "entry", "intent")."""
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())
    side = next((side for side, marks in SIDES.items() if marks.intersection(words)), "")
    plain = "_".join(word for word in words if word not in SIDES.get(side, ()))
    role = ROLE_OF.get(plain, "intent" if side and plain in ("", "y") else "")
    return "" if side and role in KEYS else role, side, plain


def is_heading(cell: str, named: Mapping[str, str]) -> bool:
    names = [name.casefold() for name in named.values() if not name.isdecimal()]
    return len(cell) < 200 and (bool(_meaning(cell)[0]) or cell.casefold() in names)


def find_columns(
    table: Table, labels: Sequence[str], named: Mapping[str, str], side: str, items: Items | None = None
) -> Columns:
    """The column of each role that the table has, which includes every role in `labels`.

    `side` is "gold" or "entry". An entry without a header is told by comparing it with the `items`.
    """
    for role in named:
        if role not in USUAL_NAMES:
            raise refusal(
                "", f"There is no {side} column {quote(role)}", f"Name one of {', '.join(USUAL_NAMES)}."
            )
    columns = {role: table.find(name) for role, name in named.items() if role in (*KEYS, *labels)}
    if table.headed:
        for role in (*KEYS, *labels):
            if role not in columns and (found := _by_name(table, role, side, columns)):
                columns[role] = _only(table, role, side, found[:1] if role in KEYS else found)
    else:
        _by_content(table, labels, side, items, columns)
    for role in labels:
        if role not in columns:
            has = f"Its columns are {', '.join(map(quote, table.names[:20]))}. " if table.headed else ""
            mend = f"{has}Add one with the header {quote(role)}, or set the {side} column for {role}."
            raise refusal(table.file, f"has no column of {role.removesuffix('s')}s", mend)
    return columns


def _by_name(table: Table, role: str, side: str, taken: Columns) -> list[int]:
    meanings = {
        column: _meaning(name[:200])
        for column, name in enumerate(table.names)
        if column not in taken.values()
    }
    found = [column for column, meaning in meanings.items() if meaning[0] == role]
    if role in KEYS:
        return sorted(found, key=lambda column: list(ROLE_OF).index(meanings[column][2]))
    tagged = [column for column in meanings if meanings[column][0] == "intent" and _holds_tags(table, column)]
    if role == "intent":
        found = [column for column in found if column not in table.nested and column not in tagged]
    elif not found:
        found = tagged
    # A column that says it is the other side's is read only if there is no other, as when gold is scored.
    return [column for column in found if meanings[column][1] in ("", side)] or found


def _holds_tags(table: Table, column: int) -> bool:
    cells = table.cells(column)[:SAMPLE]
    return slots.is_bio(cells) and any(" " in cell for cell in cells)


def _only(table: Table, role: str, side: str, found: Sequence[int]) -> int:
    if any(table.cells(column) != table.cells(found[0]) for column in found[1:]):
        cause = f"has several columns that could hold the {role}: {', '.join(map(table.title, found[:8]))}"
        raise refusal(
            table.file, cause, f"Keep only the one that is meant, or set the {side} column for {role}."
        )
    return found[0]


def _by_content(
    table: Table, labels: Sequence[str], side: str, items: Items | None, columns: Columns
) -> None:
    """Without a header, columns come in NLPCC's order: session or id, text, intent, slots. Any may be absent."""
    free = [at for at in range(len(table.names)) if at not in columns.values() and any(table.cells(at))]
    keys = _entry_keys(table, free, items) if items else _gold_keys(table, free, bool(labels), columns)
    for role, column in keys.items():
        columns.setdefault(role, column)
    free = [column for column in free if column not in columns.values()]
    text = table.cells(columns["text"]) if "text" in columns else []
    marked = [column for column in free if _holds_slots(table.cells(column), text)]
    others = [column for column in free if column not in marked]
    others = [at for at in others if not all(map(SCORE.fullmatch, table.cells(at)[:SAMPLE]))] or others
    if items and not marked and "slots" in labels and len(others) == 2:
        marked = [others.pop()]
    for role, found in (("intent", others), ("slots", marked)):
        if role in labels and role not in columns and found:
            columns[role] = _only(table, role, side, found)


def _holds_slots(cells: Sequence[str], texts: Sequence[str]) -> bool:
    untagged = sum(cell == text for cell, text in zip(cells[:SAMPLE], texts, strict=False))
    if untagged * 2 > min(len(cells), SAMPLE) or slots.is_bio(cells):
        return True
    # A lone tag is a label, such as <unk>.
    return any(slots.has_markup(cell) and not slots.TAG.fullmatch(cell) for cell in cells[:SAMPLE])


def _gold_keys(table: Table, free: Sequence[int], labelled: bool, named: Columns) -> Columns:
    texts = table.cells(free[0]) if free else []
    plain = [column for column in free[:3] if not (column > 1 and _holds_slots(table.cells(column), texts))]
    spare = len(plain) - (labelled and "intent" not in named) + ("text" in named)
    if spare >= 2:
        return {"session": plain[0]} | ({} if "text" in named else {"text": plain[1]})
    if spare < 1 or "text" in named:
        return {}
    # Of two columns, the intents are the one that repeats more.
    first = max(plain, key=lambda column: len(set(table.cells(column))))
    return {"id" if all(map(str.isdecimal, table.cells(first))) else "text": first}


def _entry_keys(table: Table, free: Sequence[int], items: Items) -> Columns:
    def mostly(column: int, known: Container[str], spell: Callable[[str], str] = str) -> bool:
        sample = table.cells(column)[:SAMPLE]
        return sum(spell(cell) in known for cell in sample) * 2 > len(sample)

    keys: Columns = {}
    sessions = items.attributes.get("session")
    if len(free) > 1 and free[0] == 0:
        first = table.cells(0)[:SAMPLE]
        if sessions and mostly(0, set(sessions.values)):
            keys["session"] = 0
        elif len(set(first)) * 2 > len(first) and (
            mostly(0, set(items.ids)) or all(map(str.isdecimal, first))
        ):
            keys["id"] = 0
        elif sessions and len(free) > 2 and all(map(str.isdecimal, first)):
            keys["session"] = 0
    rest = [column for column in free if column not in keys.values()]
    if items.texts:
        known = squashed_texts(items)
        text = next((column for column in rest[:2] if mostly(column, known, squash)), None)
        if text is None and "session" in keys and len(rest) > 1:
            text = None if _holds_slots(table.cells(rest[1]), items.texts) else rest[0]
        if text is not None:
            keys["text"] = text
    return keys
