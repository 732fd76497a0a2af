"""Writing the public inputs, and the sample entry, as a table."""

import csv
import io
import re
from collections.abc import Mapping, Sequence

from scoring.files import File
from scoring.formats.facts import write_records
from scoring.items import Items, occurrences

FORMULA = re.compile(r"\0[=+@-]")


def write_table(
    stem: str, items: Items, labels: Mapping[str, Sequence[str]], named: Mapping[str, str]
) -> File:
    """The public inputs with any columns of labels: in NLPCC's layout where that says all, else as CSV.

    `named` gives the heading or the number of any column that is not to go by its role.
    """
    sessions = items.attributes.get("session")
    columns: dict[str, Sequence[str]] = {"id": items.ids}
    columns |= {"session": list(sessions)} if sessions else {}
    columns |= {"turn": list(items.attributes["turn"])} if "turn" in items.attributes else {}
    columns |= {name: [inputs[name] for inputs in items.inputs] for name in items.inputs[0]}
    columns |= labels
    columns = _arranged(columns, named, len(items))
    rows = list(zip(*columns.values(), strict=True))
    if not named and _fits_nlpcc(items, columns):
        return File(f"{stem}.txt", "".join("\t".join(row[1:]) + "\n" for row in rows).encode())
    # A spreadsheet would run such a cell as a formula, and escaping it would change the input.
    if any(FORMULA.search("\0".join(["", *cells])) for cells in columns.values()):
        return write_records(f"{stem}.jsonl", (dict(zip(columns, row, strict=True)) for row in rows))
    buffer = io.StringIO()
    csv.writer(buffer).writerows([list(columns), *rows])
    return File(f"{stem}.csv", buffer.getvalue().encode())


def _arranged(
    columns: Mapping[str, Sequence[str]], named: Mapping[str, str], size: int
) -> dict[str, Sequence[str]]:
    numbered = {
        int(name): role for role, name in named.items() if role in columns and re.fullmatch(r"[1-9]\d?", name)
    }
    others = [
        (named.get(role, role), cells) for role, cells in columns.items() if role not in numbered.values()
    ]
    for number, role in sorted(numbered.items()):
        others += [(f"unused{place}", [""] * size) for place in range(len(others) + 1, number)]
        others.insert(number - 1, (role, columns[role]))
    return dict(others)


def _fits_nlpcc(items: Items, columns: Mapping[str, Sequence[str]]) -> bool:
    sessions = columns.get("session", ())
    return (
        list(columns)[:3] == ["id", "session", "text"]
        and len(items.inputs[0]) == 1
        and len(set(sessions)) < len(sessions)
        and all(map(str.isdecimal, sessions))
        and all(all(cells) and not set("".join(cells)) & set('\t\r\n"') for cells in columns.values())
        and items.ids == [f"{session}:{number}" for session, number in occurrences(sessions)]
    )
