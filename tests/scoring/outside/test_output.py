"""What a scoring program writes, the folders that it gets, and raters' agreement."""

import gzip
import io
import tarfile
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scoring.counts import Counts
from scoring.files import File
from scoring.outside.folders import list_files
from scoring.outside.metrics import Declared, make_metrics, normalize
from scoring.outside.output import read_output
from scoring.outside.ratings import Rated, measure_agreement
from scoring.problems import InputError

DECLARED = [Declared("f1")]
quick = settings(max_examples=60, derandomize=True, deadline=None)


def read(name, text, encoding="utf-8"):
    return read_output([File(name, text.encode(encoding))], DECLARED)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("scores.json", '{"f1": 0.5, "seconds": null}'),
        ("scores.json", '{"f1": "0.5"}'),
        ("scores.txt", "Results\r\nf1 : 5e-1\r\nother: text\r\n"),
        ("items.csv", "id,metric,value\na,f1,1\nb,f1,0\n\nb,other,?\n"),
        ("items.csv", "Value, Weight, ID, Metric\r\n1, 3, a, f1\r\n1, , b, f1"),
    ],
)
def test_the_usual_ways_to_write_a_score(name, text, encoding):
    assert read(name, text, encoding).scores == {"f1": 0.5}


@pytest.mark.parametrize(
    ("name", "text", "told"),
    [
        ("scores.json", '{"F1": 0.5}', "no score for 'f1'. It wrote 'F1'"),
        ("scores.json", '{"f1": true}', "no finite number"),
        ("scores.json", '{"f1": 1e999}', "no finite number"),
        ("scores.json", "[0.5]", "Write an object"),
        ("scores.json", "[" * 100_000, "cannot be read"),
        ("scores.txt", "f1: 1\nf1: 0", "two values"),
        ("scores.txt", "f1: 0,5", "no finite number"),
        ("items.csv", "", "must name the columns"),
        ("items.csv", "id,metric,value,wieght\na,f1,1,2", "must name the columns"),
        ("items.csv", "id,metric,value\na,f1", "line 2"),
        ("items.csv", "id,metric,value,weight\na,f1,1,0", "no finite number"),
        ("items.csv", "id,metric,value,weight\na,f1,1,-1", "cannot be negative"),
        ("items.csv", "id,metric,value,block\na,f1,1,x\na,f1,1,y", "a second block"),
    ],
)
def test_output_that_gives_no_clear_score_is_a_failure(name, text, told):
    with pytest.raises(InputError, match=told):
        read(name, text)


@quick
@given(st.lists(st.tuples(st.integers(0, 5), st.integers(-9, 9), st.integers(1, 9)), min_size=1))
def test_a_metric_is_the_sum_of_values_over_the_sum_of_weights(rows):
    values = read("items.csv", "id,metric,value,weight\n" + "".join(f"{n},f1,{v},{w}\n" for n, v, w in rows))
    counts = Counts(values.tallies(list("76543210")))
    expected = sum(row[1] for row in rows) / sum(row[2] for row in rows)
    assert make_metrics([{"name": "f1"}])["f1"].score(counts) == pytest.approx(expected)


@pytest.mark.parametrize(
    "metrics",
    [[{"name": "a:b"}], [{"name": "a"}] * 2, [{"name": "rank"}], [{"name": "a", "lower": True}], [{}]],
)
def test_unclear_declarations_are_refused(metrics):
    with pytest.raises(InputError):
        normalize(metrics)


def test_only_the_outer_archive_is_opened():
    inner = File.zipped("", {"x.npy": b"1"}).data
    members = {"README": b"", "a/b.npz": inner, "c.gz": gzip.compress(b"c")}
    packed = File.zipped("Entry.ZIP", members | {"__MACOSX/._a": b""})
    assert {file.name: file.data for file in list_files(packed)} == members
    assert list_files(File("arrays.npz", inner)) == [File("arrays.npz", inner)]
    assert list_files(File("c.json.gz", gzip.compress(b"c"))) == [File("c.json", b"c")]


def test_links_in_a_tar_are_left_out():
    buffer, link = io.BytesIO(), tarfile.TarInfo("link")
    link.type, link.linkname = tarfile.SYMTYPE, "../ref"
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        archive.addfile(link)
        archive.addfile(tarfile.TarInfo("link/file"))
    assert list_files(File("entry.tgz", buffer.getvalue())) == [File("link/file", b"")]


def test_an_archive_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr("scoring.files.MAX_BYTES", 2**20)
    with pytest.raises(InputError, match="the limit for a file"):
        list_files(File.zipped("entry.zip", {"zeros": bytes(2**21)}))


@quick
@given(st.lists(st.text("aA./\\:", min_size=1, max_size=7), min_size=1, max_size=3))
def test_any_archive_is_refused_or_can_be_written_inside_its_folder(tmp_path_factory, names):
    try:
        files = list_files(File.zipped("entry.zip", dict.fromkeys(names, b"x")))
    except InputError:
        return
    folder = tmp_path_factory.mktemp("res").resolve()
    for file in files:
        assert folder in (folder / file.name).resolve().parents
        (folder / file.name).parent.mkdir(parents=True, exist_ok=True)
        (folder / file.name).touch(exist_ok=False)


def alpha(units):
    rated = [Rated("m", None, 1, [("", score) for score in unit]) for unit in units]
    return measure_agreement(rated)["m"].alpha


@quick
@given(st.lists(st.lists(st.integers(1, 5), min_size=1, max_size=4), min_size=1, max_size=8))
def test_agreement_is_krippendorffs_alpha(units):
    shared = [unit for unit in units if len(unit) > 1]
    scores = [score for unit in shared for score in unit]
    if len(shared) < 2 or len(set(scores)) < 2:
        assert alpha(units) is None
        return
    observed = sum((a - b) ** 2 / (len(unit) - 1) for unit in shared for a, b in permutations(unit, 2))
    expected = sum((a - b) ** 2 for a, b in permutations(scores, 2)) / (len(scores) - 1)
    assert alpha(units) == pytest.approx(1 - observed / expected)
