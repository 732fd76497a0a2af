"""The shapes in which JSON holds a table, as columns of values by dotted path."""

from collections.abc import Callable, Iterator
from itertools import chain, islice, repeat
from typing import Any

from scoring.findings import Place, input_error
from scoring.formats.headings import meaning
from scoring.formats.json import number_record, parse_records
from scoring.formats.limits import MAX_COLUMNS, check_cells, check_columns, check_rows

MAX_PATH = 5
Path = tuple[str, ...]
Fields = list[tuple[str, list[Any]]]


def read_json_records(name: str, text: str, is_heading: Callable[[str], bool]) -> tuple[list[Any], Place]:
    records, place = parse_records(name, text)
    if len(records) == 1 and isinstance(records[0], dict):
        return _unwrap(records[0], is_heading), number_record
    return records, place


def split_fields(name: str, records: list[Any], place: Place) -> Fields:
    check_rows(name, len(records))
    kinds = set(map(type, records))
    if dict in kinds and len(kinds) > 1:
        odd = next(row for row, record in enumerate(records) if type(record) is not dict)
        raise input_error(
            name, "mixes JSON objects with other values", "Make each item an object.", place(odd)
        )
    fields: Fields = []
    for path, values in _fields(records) if dict in kinds else _unnamed(records):
        if len(fields) == MAX_COLUMNS and len(path) > 1:
            # The rest are parts of objects, which are there as wholes too.
            break
        fields.append((".".join(path), values))
        check_columns(name, len(fields))
        check_cells(name, len(fields) * len(records))
    return fields


def _unwrap(whole: dict[str, Any], is_heading: Callable[[str], bool]) -> list[Any]:
    """The records of {"predictions": [...]}, or of {id: prediction}; else the object is the only record."""
    match whole:
        case {"rasa_nlu_data": {"common_examples": list(examples)}}:
            return examples
        case {"test": list(inside), "oos_test": list(outside)}:
            # CLINC150 keeps its out-of-scope test items apart.
            return inside + outside
        case {"test": list(test), "train": list()}:
            return test
        case {"columns": list(names), "data": list(rows)} if all(type(row) is list for row in rows):
            indexes = whole["index"] if type(whole.get("index")) is list else ()
            pairs = zip(chain(indexes, repeat(None)), rows, strict=False)
            return [{"": at, **dict(zip(map(str, names), row, strict=False))} for at, row in pairs]
    answers = {k: v for k, v in whole.items() if isinstance(v, list | dict) and meaning(k).is_side_only}
    if answers and not any(is_heading(key) for key in whole.keys() - answers.keys()):
        # Beside "predictions" may stand the name of the team or model.
        whole = {key: value for key, value in whole.items() if isinstance(value, list | dict)}
    lists = [value for value in whole.values() if isinstance(value, list)]
    if len(lists) == 1 and (len(whole) == 1 or any(isinstance(value, dict) for value in lists[0][:1])):
        return lists[0]
    if any(map(is_heading, islice(whole, 20))):
        return _by_column(whole) or [whole]
    return [{"id": key, **(v if isinstance(v, dict) else {"label": v})} for key, v in whole.items()]


def _by_column(whole: dict[str, Any]) -> list[dict[str, Any]]:
    """The records of {name: [value, ...]}, or of {name: {index: value}} as pandas writes it; else none."""
    columns = list(whole.values())
    if all(isinstance(column, list) and len(column) == len(columns[0]) for column in columns):
        return [dict(zip(whole, row, strict=True)) for row in zip(*columns, strict=True)]
    indexed = all(isinstance(column, dict) and column.keys() == columns[0].keys() for column in columns)
    if not indexed:
        return []
    key = "" if all(map(str.isdecimal, columns[0])) else "id"
    return [{key: index} | {name: whole[name][index] for name in whole} for index in columns[0]]


def _fields(records: list[dict[str, Any]], path: Path = ()) -> Iterator[tuple[Path, list[Any]]]:
    """Each field's values by path, the outer fields first."""
    objects = {}
    for key in dict.fromkeys(chain.from_iterable(records)):
        values = list(map(dict.get, records, repeat(key)))
        yield (*path, key), values
        if len(path) < MAX_PATH and dict in set(map(type, values)):
            objects[key] = values
    for key, values in objects.items():
        yield from _fields([value if type(value) is dict else {} for value in values], (*path, key))


def _unnamed(values: list[Any]) -> Iterator[tuple[Path, list[Any]]]:
    """The columns of [[text, label], ...], or the one column of any other list."""
    are_rows = all(type(value) is list and len(value) == len(values[0]) for value in values)
    if are_rows and not all(type(part) is dict for part in chain.from_iterable(values)):
        return (((), list(column)) for column in zip(*values, strict=True))
    return iter([((), values)])
