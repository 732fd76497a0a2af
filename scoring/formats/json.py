"""JSON and JSON Lines, with faults put in words and placed by line."""

import ast
import json
import math
import re
from functools import cache
from typing import Any

import msgspec

from scoring.files import File
from scoring.findings import Place, input_error, quote, suggestion
from scoring.formats.archives import single
from scoring.formats.limits import check_lines, check_structures
from scoring.formats.text import decode, filled_lines
from scoring.problems import InputError

HINT = "Write it with a JSON library: double quotes, no comments, no trailing commas, no NaN."
MAX_LITERAL = 10_000
"""How much of a cell Python's own parser is given."""
ELEMENT = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|-?\d[\d.e+-]*+""")
NUMPY_ARRAY = re.compile(rf"\[(?:\s*+(?:{ELEMENT.pattern}))++\s*\]")
NUMPY_SCALAR = re.compile(r"\bnp\.\w+\(([^()]*)\)")
LITERAL_STARTS = ("[", "{", "('", '("', "()", "set()")
"""How a cell starts that holds JSON, or a list, tuple, set or dict of Python's."""
KINDS = {"str": "text", "int": "a whole number", "array": "a list", "object": "an object", "null": "null"}

_DECODER = msgspec.json.Decoder()


def read_json(file: File, shape: Any = Any, hint: str = "See the task's format.") -> Any:
    """The one JSON value of a plain or packed file, as the msgspec type `shape`."""
    return parse_json(file.name, decode(single(file)), shape, hint)


def parse_json(name: str, text: str, shape: Any = Any, hint: str = "") -> Any:
    _check_text(name, text)
    try:
        return msgspec.json.decode(text, type=shape, strict=False)
    except msgspec.ValidationError as error:
        raise input_error(name, "is JSON of another shape", hint, misfit(error)) from error
    except (ValueError, RecursionError) as error:
        raise _syntax_error(name, text, 1) from error


def parse_records(name: str, text: str) -> tuple[list[Any], Place]:
    """The values of JSON Lines, or the elements of one JSON list, and where each stands."""
    check_lines(name, text)
    _check_text(name, text)

    @cache
    def lines() -> list[tuple[int, str]]:
        return filled_lines(text)

    try:
        records = _DECODER.decode_lines(text)
    except (ValueError, RecursionError) as error:
        faults = (each for each in lines() if not _is_json(each[1]))
        number, part = next(faults, (1, text)) if _is_json(lines()[0][1]) else (1, text)
        raise _syntax_error(name, part, number) from error
    if len(records) == 1:
        return records[0] if isinstance(records[0], list) else records, number_record
    size = len(records)
    return records, lambda row: f"line {lines()[row][0]}" if len(lines()) == size else number_record(row)


def number_record(row: int) -> str:
    return f"record {row + 1}"


def convert_records(file: File, shape: Any, hint: str) -> tuple[list[Any], Place]:
    """Each record of a plain file as the msgspec type `shape`, and where it stands."""
    records, place = parse_records(file.name, decode(file))
    converted: list[Any] = []
    try:
        converted.extend(msgspec.convert(record, shape) for record in records)
    except msgspec.ValidationError as error:
        example = f"{place(len(converted))}: {misfit(error)}"
        raise input_error(file.name, "has a line of another shape", hint, example) from error
    return converted, place


def check_keys(file: File, shape: type[msgspec.Struct], hint: str) -> None:
    """Refuse an object with a key that `shape` lacks, since a misspelt setting would be ignored."""
    known = shape.__struct_fields__
    for key in read_json(file, dict[str, msgspec.Raw], hint):
        if key not in known:
            raise input_error(file.name, "has an unknown key", hint, quote(key) + suggestion(key, known))


def misfit(error: msgspec.ValidationError) -> str:
    """Where a value has the wrong shape, and what belongs there."""
    message, _, path = str(error).partition(" - at ")
    where = path.strip("`").removeprefix("$").removeprefix(".") or "the top level"
    if absent := re.search(r"missing required field `(.*)`", message):
        return f'{where} lacks "{absent[1]}"'
    if wanted := re.match(r"Expected `([^`]*)`, got", message):
        return f"{where} should be {' or '.join(KINDS.get(kind, kind) for kind in wanted[1].split(' | '))}"
    return f"{where} has a value that does not belong there"


def to_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def as_cell(value: Any, keep_lists: bool = False) -> str:
    """A JSON value as a table holds it."""
    if isinstance(value, str):
        return value.strip()
    if value is None:
        return ""
    if isinstance(value, list) and not keep_lists and set(map(type, value)) <= {str}:
        return " ".join(value).strip()
    is_whole = isinstance(value, float) and value.is_integer()
    return msgspec.json.encode(int(value) if is_whole else value).decode().strip('"')


def plain_values(name: str, values: Any) -> Any:
    """What another parser gave, held to the rules of JSON."""
    try:
        return parse_json(name, msgspec.json.encode(values, enc_hook=str).decode())
    except (TypeError, UnicodeError) as error:
        raise input_error(name, "has values that are neither text nor numbers", "Save it as CSV.") from error


def parse_literal(cell: str) -> Any:
    """A cell of JSON, or of the list or dict that pandas prints. Raises ValueError for any other."""
    # Where every quote is a single one and none is escaped, most of Python's literals are JSON but for that.
    is_plain = '"' not in cell and "\\" not in cell
    try:
        try:
            return _DECODER.decode(cell.replace("'", '"') if is_plain else cell.replace("\\u0000", ""))
        except msgspec.DecodeError:
            # Through JSON, which refuses what Python's escapes can write but no text can hold.
            text = msgspec.json.encode(ast.literal_eval(_without_numpy(cell[:MAX_LITERAL])))
            return msgspec.json.decode(text.replace(b"\\u0000", b""))
    except (RecursionError, SyntaxError, TypeError, MemoryError, msgspec.MsgspecError) as error:
        raise ValueError("it is neither JSON nor a Python literal") from error


def _without_numpy(cell: str) -> str:
    """Python would read NumPy's ['a' 'b'] as ['ab'], and np.float32(0.9) not at all."""
    if NUMPY_ARRAY.fullmatch(cell):
        return f"[{', '.join(ELEMENT.findall(cell))}]"
    return NUMPY_SCALAR.sub(r"\1", cell)


def parse_number(cell: str) -> float:
    """A finite number. Raises ValueError for any other cell, and for 1,234, which could be two numbers."""
    is_decimal_comma = "," in cell and not re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", cell)
    if not math.isfinite(number := float(cell.replace(",", ".") if is_decimal_comma else cell)):
        raise ValueError("it is not a finite number")
    return number


def _check_text(name: str, text: str) -> None:
    check_structures(name, text)
    # No label needs this character, and PostgreSQL cannot store it.
    if "\\" in text and (at := text.find("\\u0000")) >= 0:
        line = text.count("\n", 0, at) + 1
        raise input_error(name, "has a NUL character, written \\u0000", "Remove it.", f"line {line}")


def excerpt(raw: bytes) -> str:
    """The start of some JSON, on one line, for a message."""
    return " ".join(raw[:400].decode(errors="replace").split())


def _is_json(text: str) -> bool:
    try:
        _DECODER.decode(text)
    except (ValueError, RecursionError):
        return False
    return True


def _syntax_error(name: str, text: str, first_line: int) -> InputError:
    # msgspec is the quicker parser, but only the standard one tells the line.
    try:
        json.loads(text)
    except json.JSONDecodeError as error:
        place = f"line {first_line + error.lineno - 1}, column {error.colno}"
        cut = not text[error.pos :].strip() or error.msg.startswith("Unterminated")
        return input_error(name, "is JSON that ends too early" if cut else "is not valid JSON", HINT, place)
    except (RecursionError, ValueError):
        return input_error(name, "has JSON that is nested too deeply, or an endless number", HINT)
    odd = re.search(r"[:,\[]\s*(NaN|-?Infinity)|\\ud[89a-f]", text, re.IGNORECASE)
    line = first_line + text.count("\n", 0, odd.end() if odd else 0)
    return input_error(name, "is not valid JSON", HINT, f"line {line}")
