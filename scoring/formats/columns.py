"""Which column of a table holds what: ids, sessions, text, intents and slots."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import islice

from scoring.findings import quote, refusal
from scoring.formats import contents
from scoring.formats.rows import KEYS, Columns
from scoring.formats.tables import Table
from scoring.items import Items

USUAL_NAMES = {
    "id": "id uid guid uuid qid item_id utterance_id utt_id example_id sample_id text_id query_id idx index",
    "session": "session session_id sessionid sid dialogue_id dialog_id conversation_id 会话 会话id",
    "turn": "turn turn_id turn_index turn_idx utter_index",
    "text": "text query utterance utt sentence user_query input question tokens words seq_in 用户query 文本",
    "intent": "intent intents intent_name intent_label label labels category class 意图",
    "slots": "slots slot tags slot_tags slot_labels bio bio_tags seq_out ner_tags annot_utt annotation "
    "slot_annotation tagged tagged_query tagged_text semantic_tagged entities 槽位",
}
ROLE_OF = {name: role for role, names in USUAL_NAMES.items() for name in names.split()}
SIDES = {
    "entry": {"pred", "preds", "predicted", "prediction", "predictions", "hyp", "hypothesis", "output"},
    "gold": {"gold", "true", "truth", "ground", "ref", "reference", "target", "expected", "actual"},
}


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
                columns[role] = _only(table, role, side, found)
        for role in {"id", "session"} & set(columns):
            contents.check_unrounded(table, columns[role])
        if items and "intent" in columns and "intent" not in named:
            _only(table, "intent", side, [columns["intent"], *_rivals(table, columns)])
        columns = contents.unusual_keys(table, columns, items) if items else columns
    elif table.names:
        contents.check_unrounded(table, 0)
        keys = (
            contents.entry_keys(table, columns, items)
            if items
            else contents.gold_keys(table, columns, bool(labels))
        )
        columns = keys | columns
        for role, found in contents.label_columns(table, columns, "slots" in labels).items():
            if role in labels and role not in columns and found:
                columns[role] = _only(table, role, side, found)
    for role in labels:
        if role not in columns:
            has = f"Its columns are {', '.join(map(quote, table.names[:20]))}. " if table.headed else ""
            mend = f"{has}Add one with the header {quote(role)}, or set the {side} column for {role}."
            raise refusal(table.file, f"has no column of {role.removesuffix('s')}s", mend)
    return columns


def _by_name(table: Table, role: str, side: str, taken: Columns) -> list[int]:
    meanings = {at: _meaning(name[:200]) for at, name in enumerate(table.names) if at not in taken.values()}
    found = [column for column, meaning in meanings.items() if meaning[0] == role]
    if role in KEYS:
        found.sort(key=lambda column: list(ROLE_OF).index(meanings[column][2]))
        return list(islice((column for column in found if any(table.cells(column))), 1))
    # A name such as "labels" may stand over BIO tags.
    tagged = [at for at in meanings if meanings[at][0] == "intent" and contents.holds_tags(table.cells(at))]
    if role == "intent":
        found = [column for column in found if column not in table.nested and column not in tagged]
    elif not found:
        found = tagged
    # A column that says it is the other side's is read only if there is no other, as when gold is scored.
    return [column for column in found if meanings[column][1] in ("", side)] or found


def _rivals(table: Table, columns: Columns) -> list[int]:
    """A column such as "label" may be the gold's, with the prediction beside it under a model's name."""
    if _meaning(table.names[columns["intent"]][:200])[1] == "entry":
        return []
    others = [at for at in contents.unused(table, columns) if _meaning(table.names[at][:200])[1] != "gold"]
    return contents.lookalikes(table, columns["intent"], others)


def _only(table: Table, role: str, side: str, found: Sequence[int]) -> int:
    if any(table.cells(column) != table.cells(found[0]) for column in found[1:]):
        cause = f"has several columns that could hold the {role}: {', '.join(map(table.title, found[:8]))}"
        raise refusal(
            table.file, cause, f"Keep only the one that is meant, or set the {side} column for {role}."
        )
    return found[0]
