"""Unpacking, decoding and limits, and that no parser raises anything but InputError."""

import gzip
import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

import scoring
from scoring import files
from scoring.files import File
from scoring.formats import archives
from scoring.formats.json import parse_literal
from scoring.formats.tables import read_table
from scoring.formats.text import decode
from scoring.problems import InputError
from tests.scoring import small
from tests.scoring.small import FLAT, FRAMES, ONTOLOGY, SESSIONS, file, load, quick, refused, scored


def zipped(**members):
    return File.zipped("run.zip", members).data


@pytest.mark.parametrize(
    "packed",
    [
        gzip.compress(FLAT.encode()),
        zipped(inner=zipped(run=gzip.compress(FLAT.encode()))),
        zipped(
            **{
                "a/run.csv": FLAT.encode(),
                "__MACOSX/a/._run.csv": b"\0",
                "a/.DS_Store": b"\0",
                "README.md": b"Hi",
            }
        ),
    ],
    ids=["gzip", "nested", "finder"],
)
def test_an_entry_may_be_packed(packed):
    assert scored(load("intent", FLAT), packed).metrics["accuracy"] == 1


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *[
            (text, encoding)
            for text in ("£5", "€", "ｏｋ", "取消")
            for encoding in ("utf-8", "utf-8-sig", "utf-16")
        ],
        ("1\t放一首晴天\tmusic.play\n", "gbk"),
        ("1\t取消\tOTHERS\n", "gbk"),
        ("1,un café s’il vous plaît,order\n", "cp1252"),
        ("1,weck mich um fünf uhr früh,alarm\n2,wie spät ist es,time\n", "cp1252"),
    ],
)
def test_short_files_are_decoded(text, encoding):
    assert decode(file(text.encode(encoding))) == text


REFUSED = {
    "nested more than 3 deep": gzip.compress(gzip.compress(gzip.compress(gzip.compress(b"a")))),
    "damaged": gzip.compress(FLAT.encode())[:-9],
    "no files": zipped(),
    "Save it as CSV": zipped(**{"[Content_Types].xml": b"<a/>", "xl/workbook.xml": b"<a/>"}),
    "Use zip or gzip": b"Rar!\x1a\x07\x00",
    "is not text": b"\x89PNG\r\n\x1a\n\0\0",
    "line of more than 1,000,000": b"a,b\n" + b"," * 1_000_001,
    "more than 500 cells": b"a" + b",a" * 500,
    "more than 2,000,000 lines": b"a\n" * 2_000_001,
    "row of more than 500": json.dumps([{f"class{at}": 1 for at in range(501)}] * 2).encode(),
    "nested too deeply": b"[" * 100_000,
    "NUL character": b'{"id": "\\u0000"}',
    "not valid JSON (line 3": b'{"id": 1}\n\n{"id": NaN}\n',
    "not valid JSON (line 1": b'# run 1\n{"id": 1}\n',
    "different lengths": zipped(**{"seq.in": b"a\nb\n", "label": b"x\n"}),
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_file_that_is_unreadable_or_past_a_limit_is_refused(message):
    assert message in refused(read_table, file(REFUSED[message]))


def test_the_size_limit_holds_packed_and_unpacked(monkeypatch, tmp_path):
    monkeypatch.setattr(files, "MAX_BYTES", 2**20)
    half = b"a\n" * 2**18 + b"a"
    (tmp_path / "big").write_bytes(half * 2)
    assert archives.unpack(file(gzip.compress(half)))[0].data == half
    assert "more than 1 MB" in refused(File.read, tmp_path / "big")
    for data in (half * 2, gzip.compress(half * 2), zipped(a=half, b=gzip.compress(half))):
        assert "more than 1 MB" in refused(archives.unpack, file(data))


TEST_SETS = [
    load("intent", FLAT, partial=True),
    load("intent-slots", SESSIONS, ontology=ONTOLOGY),
    load("intent-slots", "text,intent,tags\nto york,go,O B-city\nhi,greet,O\n"),
    small.tracking(),
]
SEEDS = [FLAT, SESSIONS, json.dumps(small.tracker(FRAMES)), ONTOLOGY.data.decode(), json.dumps(small.TAGSETS)]
SEEDS += [test_set.write(test_set.gold, "facts").data.decode() for test_set in TEST_SETS]
WORDS = "id text intent slots session turn label facts sessions utterances frame_label a 1 O B-x <a> </a> [x:"
words = st.sampled_from([*WORDS.split(), *'\t\n\r,;"{}[] ²', "\ud800", ""])
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | words,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(words, inner, max_size=4),
    max_leaves=12,
)


@st.composite
def damaged(draw, seeds):
    data = draw(st.sampled_from(seeds))
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(data)))
        data = data[:at] + draw(words).encode(errors="surrogatepass") + data[at + draw(st.integers(0, 9)) :]
    return data


contents = st.one_of(
    st.binary(max_size=40),
    st.lists(words, max_size=30).map(lambda parts: "".join(parts).encode(errors="surrogatepass")),
    st.lists(values, min_size=1, max_size=4).map(
        lambda records: "\n".join(map(json.dumps, records)).encode()
    ),
    damaged([seed.encode() for seed in SEEDS]),
    damaged([zipped(run=FLAT.encode()), gzip.compress(FLAT.encode(), mtime=0)]),
)


def assert_sound(test_set, labels):
    assert all(0 <= value <= 1 for value in test_set.metrics(test_set.count(labels)).values())


@pytest.mark.parametrize("test_set", TEST_SETS, ids=lambda test_set: test_set.task.name)
@quick
@given(contents, values)
def test_any_entry_or_answer_is_scored_or_refused(test_set, data, answer):
    with suppress(InputError):
        assert_sound(test_set, test_set.read(file(data)).labels)
    for shaped in (answer, {"intent": answer}, {"intent": "play", "slots": answer, "frame_label": answer}):
        with suppress(InputError):
            assert isinstance(test_set.read_answer(0, shaped)[0], frozenset)


@pytest.mark.parametrize("task", ["intent", "intent-slots", "dst-segments"])
@quick
@given(contents, damaged(list(small.session_files().values())), st.sampled_from(list(small.session_files())))
def test_any_gold_inputs_or_ontology_is_loaded_or_refused(task, data, log, name):
    for gold in (file(data), File.zipped("gold.zip", small.session_files() | {name: log})):
        with suppress(InputError):
            test_set = load(task, gold)
            assert_sound(test_set, test_set.gold)
            assert not scoring.check(test_set, test_set.sample_entry())[0].errors
        with suppress(InputError):
            assert len(scoring.load(task, inputs=gold).items)
    with suppress(InputError):
        load(task, SESSIONS, ontology=file(data))


@quick
@given(st.dictionaries(st.text("a'\"\\ é"), st.lists(st.text("a'\"\\,\n") | st.floats(0, 1) | st.none())))
def test_what_python_prints_is_read_back(value):
    assert parse_literal(repr(value)) == value


@pytest.mark.parametrize("between", ["\n", "\r\n", "\r", "\n \n"])
def test_a_row_is_placed_at_its_line(between):
    for rows in (["id,label", "a,x", "b,y"], ['{"id": "a"}', '{"id": "b"}']):
        text = between.join(rows)
        assert read_table(file(text)).place(1) == f"line {len(text.splitlines())}"
