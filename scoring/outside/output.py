"""Reading what a scoring program wrote.

The cause of a problem names only declared metrics, since teams see it. Hints and examples are for organizers.
"""

import csv
import io
import json
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from scoring.files import File
from scoring.findings import input_error, quote
from scoring.formats.limits import check_lines
from scoring.formats.text import decode, split_lines
from scoring.outside.metrics import Declared
from scoring.outside.values import Item, Series, Values
from scoring.problems import InputError

REQUIRED = ("id", "metric", "value")
OPTIONAL = ("weight", "block", "group", "input", "output")
MAX_REFUSAL = 2000
# Squares of larger numbers overflow when intervals are worked out.
LARGEST = 1e100
ROUNDING = 1e-9


def read_output(written: Iterable[File], declared: Sequence[Declared]) -> Values:
    """Values for all the declared metrics, or a refusal. Other metrics are left out."""
    files = {file.name: file for file in written}
    if refused := files.get("refused.txt"):
        text = refused.data.decode(errors="replace").replace("\0", "").strip()[:MAX_REFUSAL]
        return Values(refusal=text or "The organizers' scorer refused this entry.")
    names = [each.name for each in declared]
    values, seen = _read_items(files["items.csv"], names) if "items.csv" in files else (Values(), set())
    if lacking := [name for name in names if name not in values.series]:
        totals = _read_totals(files)
        if name := next((name for name in lacking if name not in totals), None):
            wrote = ", ".join(map(quote, sorted({*seen, *totals})[:20]))
            hint = f"It wrote {wrote}." if wrote else "Write scores.json, scores.txt or items.csv."
            raise input_error("", f"The scoring program gave no score for {quote(name)}", hint)
        values.totals = {name: _number(totals[name], name, "the scores") for name in lacking}
    _check_scores(values.scores, declared)
    return values


def list_names(written: Iterable[File]) -> list[str]:
    """Of all the metrics that a program wrote."""
    files = {file.name: file for file in written}
    seen = _read_items(files["items.csv"], ())[1] if "items.csv" in files else ()
    return list(dict.fromkeys([*sorted(seen), *_read_totals(files)]))


def _check_scores(scores: Mapping[str, float], declared: Sequence[Declared]) -> None:
    for each in declared:
        score = _number(scores.get(each.name), each.name, "Σ value ÷ Σ weight")
        if not each.minimum - ROUNDING <= score <= each.maximum + ROUNDING:
            cause = f"The scoring program gave a score for {quote(each.name)} that is out of bounds"
            raise input_error("", cause, f"It gave {score}, not {each.minimum} to {each.maximum}.")


def _number(given: Any, metric: str, place: str, least: float = -LARGEST) -> float:
    try:
        number = math.nan if isinstance(given, bool) else float(given)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not least <= number <= LARGEST:
        cause = f"The scoring program gave no finite number for {quote(metric)}"
        raise input_error("", cause, "Weights cannot be negative." * (number < 0), f"{place}: {given!r:.80}")
    return number


def _unreadable(file: File, hint: str) -> InputError:
    return input_error("", f"The scoring program's {file.name} cannot be read", hint)


def _text(file: File) -> str:
    try:
        text = decode(file) if file.data.strip() else ""
        check_lines(file.name, text)
    except InputError as error:
        raise _unreadable(file, str(error)) from error
    return text


def _read_totals(files: Mapping[str, File]) -> dict[str, Any]:
    if file := files.get("scores.json"):
        try:
            totals = json.loads(_text(file))  # Unlike stricter readers, it reads the NaN that Python writes.
        except (ValueError, RecursionError) as error:
            raise _unreadable(file, f"{error}.") from error
        if not isinstance(totals, dict):
            raise _unreadable(file, 'Write an object, such as {"accuracy": 0.5}.')
        return totals
    totals = {}
    for line in split_lines(_text(files["scores.txt"])) if "scores.txt" in files else ():
        name, _, value = map(str.strip, line.rpartition(":"))
        if name and totals.setdefault(name, value) != value:
            raise _unreadable(files["scores.txt"], f"It has two values for {quote(name)}.")
    return totals


def _read_items(file: File, names: Sequence[str]) -> tuple[Values, set[str]]:
    """The values of these metrics, and the names of all in the file."""
    reader = csv.reader(io.StringIO(_text(file), newline=""), skipinitialspace=True)
    places: dict[tuple[str, str], int] = {}
    items: list[Item] = []
    series: dict[str, Series] = defaultdict(Series)
    seen, texts = set(), {}
    try:
        header = [name.strip().lower() for name in next(reader, [])]
        if not {*REQUIRED} <= {*header} <= {*REQUIRED, *OPTIONAL} or len({*header}) < len(header):
            wanted = f"{', '.join(REQUIRED)}, and optionally {', '.join(OPTIONAL)}"
            raise _unreadable(file, f"Its first line must name the columns {wanted}.")
        for cells in filter(None, reader):
            place, row = f"line {reader.line_num}", dict(zip(header, map(str.strip, cells), strict=False))
            if len(cells) != len(header) or not row["id"]:
                raise _unreadable(file, f"In {place}, give an id and {len(header)} cells in all.")
            seen.add(metric := row["metric"])
            if metric not in names:
                continue
            item = Item(row["id"], row.get("group", ""), row.get("block", ""))
            number = places.setdefault((item.id, item.group), len(items))
            if number == len(items):
                items.append(item)
            elif items[number] != item:
                raise _unreadable(file, f"In {place}, the item {quote(item.id)} gets a second block.")
            if row.get("output"):
                texts[item.name] = row.get("input", ""), row["output"]
            series[metric].places.append(number)
            series[metric].values.append(_number(row["value"], metric, place))
            series[metric].weights.append(_number(row.get("weight") or 1, metric, place, least=0))
    except csv.Error as error:
        raise _unreadable(file, f"In line {reader.line_num}: {error}.") from error
    return Values(items=items, series=dict(series), details={"texts": texts} if texts else {}), seen
