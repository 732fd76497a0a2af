"""Which columns of an entry hold its predictions. The gold's labels play no part in this."""

from collections.abc import Mapping, Sequence

from scoring.formats import conll
from scoring.formats.declaration import Declaration
from scoring.formats.entry_keys import assign_keys
from scoring.formats.headings import CONFIDENCE, ROW_INDEX, UNCERTAINTY, meaning
from scoring.formats.restatements import contradicts, estimates, without_restatements
from scoring.formats.roles import (
    ITEM_ROLES,
    Assignment,
    Role,
    ask,
    assign_named,
    free_columns,
    is_fractional,
    is_numeric,
    sort_by_role,
    spread_columns,
    without_copies,
)
from scoring.formats.shared_fields import name_inputs
from scoring.formats.spelling import unwrapped
from scoring.formats.table_items import counts_rows
from scoring.formats.tables import Table
from scoring.items import Items


def find_columns(
    table: Table,
    roles: Sequence[Role],
    asked: Sequence[Role],
    named: Mapping[str, str],
    gold: Declaration,
    items: Items,
) -> Assignment:
    taken = assign_named(table, roles, named, "entry")
    # A released file of labels has the inputs, but no declaration.
    declared = {name.casefold(): "input" for name in items.inputs[0] if name != "text"}
    declared |= {field.casefold(): role for field, role in gold.fields.items() if gold.header}
    assign_keys(table, roles, taken, declared, items)
    inputs = name_inputs(table, taken["text"][0] if "text" in taken else None, items)
    for role, columns in zip(roles, sort_by_role(table, roles, taken).values(), strict=True):
        if role in asked and role.name not in taken:
            others = free_columns(table, taken)
            # A system may also answer with one of its inputs.
            columns = [at for at in columns if at not in inputs] or columns
            taken[role.name] = _prediction(table, role, columns, others, declared, gold.classes)
    return taken


def _prediction(
    table: Table,
    role: Role,
    columns: list[int],
    others: list[int],
    declared: Mapping[str, str],
    classes: Sequence[str],
) -> list[int]:
    said = {at: meaning(table.names[at]) for at in columns}
    in_gold = {at: declared.get(table.names[at].casefold()) for at in columns}

    def is_input(at: int) -> bool:
        if in_gold[at] in ITEM_ROLES:
            return in_gold[at] == "input" or not (said[at].side == "entry" or said[at].plain == role.name)
        if role.holds and conll.INNER.fullmatch(table.names[at]):
            # Such as parts of speech before the tags.
            return not role.holds(table.head(at), ())
        if len(columns) > 1 and table.size > 10 and counts_rows(table.head(at)):
            return not (said[at].side or role.is_called(table.names[at]) or in_gold[at] == role.name)
        is_index = table.headed and table.names[at] in ROW_INDEX and is_numeric(table.head(at))
        return is_index or (bool(said[at].role) and not in_gold[at])

    def is_confidence(at: int) -> bool:
        if role.is_called(table.names[at]) or said[at].is_side_only or in_gold[at] == role.name:
            return False
        head = table.head(at)
        if role.is_number:
            return said[at].has_word(UNCERTAINTY)
        return is_fractional(head) or (said[at].has_word(CONFIDENCE) and set(head) <= {"0", "1"})

    own = [at for at in columns if not is_input(at)]
    left = [at for at in own if said[at].side != "gold"]
    if not left and all(
        in_gold[at] or table.names[at].casefold() in (*ROW_INDEX, "target") for at in columns
    ):
        # The gold itself, whose labels may well call themselves gold, or Kaggle's one column.
        left = own
    among = [at for at in left if role.may_spread or in_gold[at] != role.name]
    spread = spread_columns(table, role, among) if role.has_classes or role.may_spread else []
    left = [at for at in left if at not in spread]
    choices = [[at] for at in left if not is_confidence(at)] + [spread] * bool(spread)
    if role.is_number:
        has_numbers = [[at] for at in left if said[at].side or _has_number(table.head(at))]
        choices = [choice for choice in choices if choice in has_numbers] or choices
    if not table.headed:
        choices = choices or [[at] for at in left]
    claimed = [choice for choice in choices if said[choice[0]].side == "entry"]
    if choices and not claimed:
        # Beside "pred_prob", a column that is only called "label" is likely to be the gold's.
        rivals = [at for at in left if said[at].side == "entry"]
        rivals += [at for at in others if _is_lost(table, at)]
        if role.has_classes and len(choices) == len(choices[0]) == 1:
            for at in filter(is_confidence, left):
                is_odds = len(classes) == 2 and said[at].has_word(CONFIDENCE)
                rivals += [at] if (contradicts if is_odds else estimates)(table, at, *choices[0]) else []
        choices += [[at] for at in dict.fromkeys(rivals)]
    if role.holds:
        golds = {meaning(field).plain for field, name in declared.items() if name == role.name}
        claimed = [choice for choice in claimed if said[choice[0]].plain in golds] or claimed
    found = without_copies(table, claimed or choices)
    if role.has_classes:
        # Probabilities that bear the prediction out say more than it does.
        fuller = without_restatements(table, [*found, spread] if claimed and spread else found, classes)
        found = fuller if len(fuller) == 1 else found
    if len(found) != 1:
        raise ask(table, role, "entry", choices, others)
    return found[0]


def _has_number(cells: Sequence[str]) -> bool:
    return any(is_numeric([unwrapped(cell)]) or cell.casefold() == "nan" for cell in cells)


def _is_lost(table: Table, column: int) -> bool:
    """Whether it should hold the predictions, and is empty."""
    said = meaning(table.names[column])
    return said.is_side_only and said.side == "entry" and not table.is_filled(column)
