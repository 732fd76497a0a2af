"""The layouts of particular toolkits, such as Rasa's YAML, fastText's lines, and parallel files."""

import re
from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

import msgspec

from scoring.files import File, check_size
from scoring.findings import Place, input_error
from scoring.formats.archives import base_name
from scoring.formats.json import parse_literal, plain_values, to_json
from scoring.formats.limits import check_lines, check_rows
from scoring.formats.text import decode, filled_lines, split_lines, squash

Records = list[dict[str, Any]]

PARALLEL_FILES = ("seq.in", "seq.out", "label")
JOINTBERT = re.compile(r"<([^<>\s]+)> -> (.*)")
JOINTBERT_WORD = re.compile(r"\[(\S+):([BIESLU]-[^\s:]+)\]")
FASTTEXT = re.compile(r"(__label__[^\s,;]+ +)++(?!__label__)[^\t\n]+(\n|$)")
RASA = re.compile(r"^nlu:\s*$", re.MULTILINE)
RASA_ENTITY = re.compile(r"\[([^\[\]]+)\](?:\(([^():]+)(?::[^()]*)?\)|(\{[^{}]*\}))")
MAX_YAML = 5_000_000


class _Example(msgspec.Struct):
    text: str


class _Intent(msgspec.Struct):
    intent: str = ""
    examples: str | list[_Example] = ""


def read_rasa(name: str, text: str) -> Records:
    import yaml

    if len(text) > MAX_YAML:
        raise input_error(name, f"is YAML of more than {MAX_YAML:,} characters", "Convert it to JSON.")
    records: Records = []
    size = 0
    try:
        for written in yaml.load(text, yaml.BaseLoader)["nlu"]:
            block = msgspec.convert(written, _Intent)
            if isinstance(block.examples, str):
                lines = [line.strip().removeprefix("- ") for line in split_lines(block.examples)]
            else:
                lines = [example.text.strip() for example in block.examples]
            check_size(name, size := size + sum(map(len, lines)))
            check_rows(name, len(records) + len(lines))
            records += [_rasa_record(line, block.intent) for line in lines if line and block.intent]
    except (yaml.YAMLError, ValueError, TypeError, KeyError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        places = [f"line {mark.line + 1}"] if mark else []
        hint = "Check it with `rasa data validate`."
        raise input_error(name, "is not valid Rasa YAML", hint, *places) from error
    return plain_values(name, records)


def _rasa_record(example: str, intent: str) -> dict[str, Any]:
    parts = RASA_ENTITY.split(example)
    text, entities = parts[0], []
    for value, entity, details, after in zip(*(parts[at::4] for at in range(1, 5)), strict=True):
        place = {"value": value, "start": len(text), "end": len(text) + len(value)}
        entities.append((parse_literal(details) if details else {"entity": entity}) | place)
        text += value + after
    return {"text": text, "intent": intent, "entities": entities}


def read_fasttext(name: str, text: str) -> tuple[Records, Place]:
    """What follows the labels is the text, or in the output of `predict-prob` a confidence."""
    check_lines(name, text)
    lines = [(at, line.split()) for at, line in filled_lines(text)]
    records: Records = [
        {
            "label": [word.removeprefix("__label__") for word in words if word.startswith("__label__")],
            "text": [word for word in words if not word.startswith("__label__")],
        }
        for _, words in lines
    ]
    if all(re.fullmatch(r"[\d.e-]+", word) for record in records for word in record["text"]):
        records = [{"label": record["label"]} for record in records]
    records = [{field: " ".join(words) for field, words in record.items()} for record in records]
    return records, lambda row: f"line {lines[row][0]}"


def read_jointbert(name: str, text: str) -> tuple[Records, Place]:
    """Lines such as "<flight> -> fly to [york:B-city]"."""
    check_lines(name, text)
    lines = filled_lines(text)
    records: Records = []
    for at, line in lines:
        if not (parts := JOINTBERT.fullmatch(line.strip())):
            raise input_error(name, "has a line of another form", "Write <intent> -> words.", f"line {at}")
        words = [
            m.groups() if (m := JOINTBERT_WORD.fullmatch(word)) else (word, "O") for word in parts[2].split()
        ]
        said, tags = map(" ".join, zip(*words, strict=True))
        records.append({"text": said, "intent": parts[1], "tags": tags})
    return records, lambda row: f"line {lines[row][0]}"


def from_labelled_words(cells: list[str], texts: Sequence[str]) -> list[str]:
    """MASSIVE's output pairs every word with its slot, or with "Other". Such a column as JSON of slots."""

    def pairs(cell: str) -> list[tuple[str, str]]:
        try:
            return msgspec.convert(parse_literal(cell), list[tuple[str, str]]) if cell[:1] == "[" else []
        except ValueError:
            return []

    def rewrite(cell: str, text: str) -> str:
        words = pairs(cell)
        space = "" if "".join(word for word, _ in words) == text else " "
        runs = groupby(words, key=itemgetter(1))
        found = [
            (slot, space.join(word for word, _ in run)) for slot, run in runs if slot not in ("Other", "O")
        ]
        return to_json(found) if words else cell

    sample = list(zip(cells[:50], texts, strict=False))
    spelt = sum(
        bool(words := pairs(cell)) and squash("".join(w for w, _ in words)) == squash(text)
        for cell, text in sample
    )
    return list(map(rewrite, cells, texts)) if spelt * 2 > len(sample) else cells


def parallel_name(member: File) -> str:
    return base_name(member).removesuffix(".txt")


def read_parallel(name: str, members: Sequence[File]) -> tuple[Records, Place]:
    """SNIPS and ATIS keep words, tags and intents in three files, line by line."""
    names = list(map(parallel_name, members))
    if len(set(names)) < len(names):
        cause = "holds several sets of seq.in, seq.out and label"
        raise input_error(name, cause, "Send the folder of one set.")
    columns = []
    for member in members:
        check_lines(member.name, text := decode(member))
        columns.append([line.strip() for line in split_lines(text.rstrip())])
    if len(set(map(len, columns))) > 1:
        sizes = (f"{member} has {len(column):,}" for member, column in zip(names, columns, strict=True))
        raise input_error(name, "has files of different lengths", "Give each item one line in each.", *sizes)
    rows = [(at, cells) for at, cells in enumerate(zip(*columns, strict=True), 1) if any(cells)]
    return [dict(zip(names, cells, strict=True)) for _, cells in rows], lambda row: f"line {rows[row][0]}"
