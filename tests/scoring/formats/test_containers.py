"""The same table in every container, and the cost of files that are built to be slow."""

import io
import json
import os
import sys
import tarfile
from contextlib import suppress

import openpyxl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

from scoring.formats import delimited
from scoring.formats.tables import read_table
from scoring.formats.text import composed
from scoring.problems import InputError
from tests.scoring.small import FLAT, file, load, quick, refused, scored

HEADER, *ROWS = [line.split(",") for line in FLAT.splitlines()]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def workbook(*sheets):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(buffer)
    return buffer.getvalue()


def as_parquet(records):
    parquet.write_table(pa.Table.from_pylist(records), buffer := io.BytesIO())
    return buffer.getvalue()


def tarred(data):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        info = tarfile.TarInfo("./run/entry")
        info.size = len(data)
        archive.addfile(info, io.BytesIO(data))
    return buffer.getvalue()


CONTAINERS = {
    "excel": workbook([["My run"], [], HEADER, *ROWS]),
    "parquet": as_parquet(RECORDS),
    "tar": tarred(as_parquet(RECORDS)),
    "fasttext": "".join(f"__label__{label} {text}\n" for _, text, label in ROWS).encode(),
    "rasa": (
        "nlu:\n" + "".join(f"- intent: {i}\n  examples: |\n    - [{t}](x)\n" for _, t, i in ROWS)
    ).encode(),
    "conll": "".join(
        f"# intent = {i}\n{t.replace(' ', ' O' + chr(10))} B-x\n\n" for _, t, i in ROWS
    ).encode(),
}


@pytest.mark.parametrize("name", CONTAINERS)
def test_each_container_serves_as_gold_and_as_entry(name):
    test_set, plain = load("intent", CONTAINERS[name]), load("intent", FLAT)
    assert (test_set.items.texts, list(test_set.gold)) == (plain.items.texts, list(plain.gold))
    assert scored(plain, CONTAINERS[name]).metrics["accuracy"] == 1


@pytest.mark.parametrize("name", CONTAINERS)
@quick
@given(st.floats(0, 1), st.binary(max_size=3), st.integers(0, 9))
def test_a_damaged_container_is_read_or_refused(name, place, inserted, removed):
    data = CONTAINERS[name]
    at = int(place * len(data))
    with suppress(InputError):
        assert len(load("intent-slots", data[:at] + inserted + data[at + removed :]).items)


def test_a_workbook_must_have_one_sheet_of_rows():
    assert "several sheets" in refused(read_table, file(workbook([HEADER, *ROWS], [HEADER, *ROWS])))


@pytest.mark.parametrize("fields", [["pred_slots"], ["pred_slots", "pred_annot_utt"]])
def test_massives_output_is_read_as_it_is(fields):
    gold = {
        "id": "1",
        "utt": "wake me at nine am",
        "intent": "set",
        "annot_utt": "wake me at [time : nine am]",
    }
    words = [["wake", "Other"], ["me", "Other"], ["at", "Other"], ["nine", "time"], ["am", "time"]]
    slots = {"pred_slots": words, "pred_annot_utt": gold["annot_utt"]}
    entry = {"id": "1", "locale": "en-US", "utt": gold["utt"], "pred_intent": "set"} | {
        f: slots[f] for f in fields
    }
    assert scored(load("intent-slots", [gold]), [entry]).metrics["utterance_accuracy"] == 1


@quick
@given(
    st.lists(
        st.lists(st.sampled_from(["a", "", " b ", '"c,d"', '"e""f"', "é"]), min_size=2, max_size=2),
        min_size=1,
    )
)
def test_arrow_and_the_line_by_line_reader_agree(rows):
    text = "x,y\r\n" + "\r\n".join(map(",".join, rows))
    # A line of spaces is no row, and sends a text to the second reader.
    fast, slow = (delimited.read_delimited("f", written) for written in (text, f"{text}\n \n"))
    assert [c.to_pylist() for c in fast.columns] == [c.to_pylist() for c in slow.columns]


@pytest.mark.skipif(sys.platform != "linux", reason="Workers fork on Linux.")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_test_set_that_was_loaded_before_a_fork_scores_after_it():
    test_set = load("intent", FLAT)
    assert scored(test_set, FLAT).metrics["accuracy"] == 1
    if not (child := os.fork()):
        with suppress(BaseException):
            os._exit(
                int(
                    any(
                        scored(test_set, data).metrics["accuracy"] != 1
                        for data in (FLAT, CONTAINERS["parquet"])
                    )
                )
            )
        os._exit(1)
    assert os.waitpid(child, 0)[1] == 0


def test_endless_accents_are_sorted_in_short_runs():
    marks = composed("a" + "\u0315\u0316" * 500)[1:]
    assert (len(marks), marks[:64]) == (1000, "\u0316" * 32 + "\u0315" * 32)


def test_json_of_countless_objects_is_refused_before_it_is_parsed():
    assert "objects and lists" in refused(read_table, file("[" + "{}," * 5_000_000 + "{}]"))


def test_many_facts_are_checked_without_trying_every_pair(monkeypatch):
    test_set, pairs = load("intent-slots", "id,text,intent,tags\n1,to york,go,O B-city\n"), []
    monkeypatch.setattr(type(test_set.task), "conflict", lambda self, a, b: pairs.append((a, b)))
    facts = [["span", "city", str(at), str(at + 1)] for at in range(500)]
    assert len(test_set.read(file(json.dumps({"id": "1", "facts": facts}))).labels[0]) == 500
    assert len(pairs) < 500
