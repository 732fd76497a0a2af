"""Files with a row per query and document: TREC's qrels and runs, and tables and JSON that say the same."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from scoring.files import File
from scoring.findings import input_error, quote
from scoring.formats import arrays
from scoring.formats.archives import unpack
from scoring.formats.grids import Header
from scoring.formats.headings import ROW_INDEX, meaning
from scoring.formats.json import parse_json
from scoring.formats.limits import MAX_CELLS, check_cells, check_lines, check_rows
from scoring.formats.roles import Role, ask, is_fractional, is_numeric
from scoring.formats.tables import Table, from_records, read_table
from scoring.formats.text import decode

QRELS = ("query_id", "iteration", "doc_id", "relevance")
RUN = ("query_id", "iteration", "doc_id", "rank", "score", "tag")
FIRST_LINE = re.compile(
    rb"[^\s,;]+[ \t]+[^\s,;]+[ \t]+\S+[ \t]+-?\d+(?:([ \t]+\S+[ \t]+\S+)|\.0)?[ \t]*(?:[\r\n]|$)"
)
NESTED = re.compile(rb'\{\s*"[^"]*"\s*:\s*\{\s*"[^"]*"\s*:\s*-?\d')
SCORES = {"score", "similarity", "sim", "prob", "probability", "logit", "bm25"}
"""Numbers of which the highest is the best."""
GRADES = {"relevance", "relevant", "rel", "grade", "label"}
USUAL_NAMES = {
    "id": "query_id qid q_id question_id topic_id topic id",
    "text": "query question query_text",
    "document": "doc_id docid docno document_id corpus_id pid passage_id candidate_id document doc",
    "rank": "rank position",
    "score": " ".join(sorted(SCORES | GRADES)),
}


@dataclass(frozen=True)
class Pairs:
    """A table with a row per query and document, and the column of each key of `USUAL_NAMES` that it has."""

    table: Table
    columns: dict[str, int]


def read_pairs(file: File, named: Mapping[str, str], side: str = "gold") -> Pairs | None:
    """None for any other file, such as a table with a list per query."""
    members = unpack(file)
    data = members[0].data if len(members) == 1 else b""
    start = data[:4096].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    if (line := FIRST_LINE.match(start)) and not _has_list_per_line(start):
        table = _read_trec(File(file.name, data), RUN if line[1] else QRELS)
    elif NESTED.match(start) and not _is_heading(start.split(b'"')[1].decode(errors="replace")):
        table = _read_nested(File(file.name, data))
    else:
        table = read_table(file, Header(_is_heading))
    return _find_columns(table, named, side)


def _has_list_per_line(start: bytes) -> bool:
    """`q1 12 7 33 4 9` lists five documents, unless queries repeat or the second field is always 0 or Q0."""
    rows = [words for words in map(bytes.split, start.splitlines()) if len(words) > 2]
    is_unique = len({words[0] for words in rows}) == len(rows)
    return is_unique and not {words[1].upper() for words in rows} <= {b"0", b"Q0"}


def _is_heading(cell: str) -> bool:
    return any(meaning(cell).plain in names.split() for names in USUAL_NAMES.values())


def _read_trec(file: File, names: tuple[str, ...]) -> Table:
    text = decode(file)
    check_lines(file.name, text)
    check_cells(file.name, sum(map(text.count, " \t")) if len(text) > MAX_CELLS else 0)
    every = arrays.trim(arrays.split_lines(text))
    lines = np.flatnonzero(arrays.filled(every))
    words, widths = arrays.split(arrays.take(every, lines))
    if len(odd := np.flatnonzero(widths != len(names))):
        cause = f"has lines without the {len(names)} fields of a TREC file"
        hint = f"Give each line: {', '.join(names)}. No field may hold a space."
        raise input_error(file.name, cause, hint, *(f"line {lines[row] + 1}" for row in odd[:3]))
    read = {name: at for at, name in enumerate(names) if _is_heading(name)}
    columns = [arrays.take(words, np.arange(at, len(words), len(names))) for at in read.values()]
    return Table(file.name, list(read), len(lines), columns, lambda row: f"line {lines[row] + 1}")


def _read_nested(file: File) -> Table:
    """{query: {document: number}}, as pytrec_eval and ranx have it."""
    hint = 'Write {"query": {"document": 0.9}}.'
    queries = parse_json(file.name, decode(file), dict[str, dict[str, float]], hint)
    check_rows(file.name, sum(map(len, queries.values())))
    records = [
        {"query_id": query, "doc_id": document, "score": score}
        for query, scores in queries.items()
        for document, score in scores.items()
    ]
    return from_records(file.name, records, lambda row: f"query {quote(records[row]['query_id'])}")


def _find_columns(table: Table, named: Mapping[str, str], side: str) -> Pairs | None:
    columns = {role: table.find(name) for role, name in named.items() if role in USUAL_NAMES}
    columns = _columns_by_place(table, side) | columns
    for role in ("id", "text", "document", "rank"):
        found = [
            at
            for name in USUAL_NAMES[role].split()
            for at, own in enumerate(table.names)
            if meaning(own).plain == name and at not in table.nested and at not in columns.values()
        ]
        if role not in columns and found:
            columns[role] = found[0]
    if "id" not in columns and "text" in columns:
        columns["id"] = columns.pop("text")
    if not {"id", "document"} <= set(columns):
        return None
    if "score" not in columns:
        columns |= _find_score(table, columns, side)
    if not columns.keys() & {"rank", "score"} and not _has_repeats(table, columns["id"]):
        return None
    return Pairs(table, columns)


def _has_repeats(table: Table, column: int) -> bool:
    return len(table.array(column).unique()) < table.size


def _columns_by_place(table: Table, side: str) -> dict[str, int]:
    """A query, a document and a number without a header, as MS MARCO's runs have them."""
    if table.headed or len(table.names) != 3 or not is_numeric(last := table.head(2)):
        return {}
    is_score = side == "gold" or is_fractional(last)
    if not _has_repeats(table, 0) or not (is_score or last[:2] in (["0", "1"], ["1", "2"])):
        return {}
    return {"id": 0, "document": 1, "score" if is_score else "rank": 2}


def _find_score(table: Table, columns: Mapping[str, int], side: str) -> dict[str, int]:
    """No column of numbers is passed over unasked, since it may be what orders or grades the documents."""
    free = [at for at in range(len(table.names)) if at not in table.nested and at not in columns.values()]
    said = {at: meaning(table.names[at]) for at in free if table.names[at] not in ROW_INDEX}
    grades = [
        at for at in said if said[at].plain in GRADES or (said[at].is_side_only and said[at].side == "gold")
    ]
    scores = [at for at in said if at not in grades and (said[at].is_side_only or said[at].plain in SCORES)]
    unknown = [
        at
        for at in said
        if at not in grades + scores and is_numeric(table.head(at)) and len(table.array(at).unique()) > 1
    ]
    scores += [at for at in unknown if said[at].has_word(SCORES | GRADES if side == "gold" else SCORES)]
    unknown = [at for at in unknown if at not in scores]
    if side == "gold":
        choices = grades + scores
    elif claimed := [at for at in scores if said[at].side == side]:
        choices = claimed
    else:
        choices = scores if "rank" in columns else scores + grades + unknown * bool(scores + grades)
    if len(choices) == 1 or not (choices or (unknown and "rank" not in columns)):
        return {"score": choices[0]} if choices else {}
    if not _has_repeats(table, columns["id"]) and not choices:
        return {}
    raise ask(table, Role("score"), side, [[at] for at in choices], unknown)
