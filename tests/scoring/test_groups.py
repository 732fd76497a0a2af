"""Gold with groups, as a field or as a file per group, and entries that have all or some of them."""

import json
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import scoring
from scoring import statistics
from scoring.blocks import link_rows, propose_blocks
from scoring.ensembles.oracle.held_out import halves
from scoring.files import File
from scoring.problems import InputError
from scoring.reading.group_files import name_gold_files
from tests.support.reference import DATA, needs_reference_data

GOLD = {"de": "aabb", "en": "abcc", "pt-BR": "bbba"}


def table(labels, group, header="id,text,intent"):
    rows = [f"{n},{group} text {n},{label}" for n, label in enumerate(labels, 7)]
    return "\n".join([header, *rows]).encode()


def folder(groups, pattern="{}.csv", name="run.zip"):
    return File.zipped(name, {pattern.format(g): table(labels, g) for g, labels in groups.items()})


def one_file(groups, name="run.csv"):
    rows = [f"{n},{g} text {n},{label},{g}" for g, own in groups.items() for n, label in enumerate(own, 7)]
    return File(name, "\n".join(["id,text,intent,locale", *rows]).encode())


def accuracies(test_set, entry):
    [result] = scoring.score(test_set, entry)
    groups = {name: own["accuracy"] for name, own in result.groups.items()}
    return result.metrics["accuracy"], result.metrics["accuracy:mean"], groups


@pytest.fixture
def by_file():
    return scoring.load("intent", folder(GOLD, "test_{}.csv"))


@needs_reference_data
@pytest.mark.parametrize("name", ["norsid", "emotions"])
def test_real_tasks_give_their_expected_scores(name, monkeypatch):
    monkeypatch.chdir(DATA / "tasks" / name)
    for case in json.loads(File.read("expected.json").data):
        args = dict(zip(case["args"][::2], case["args"][1::2], strict=True))
        columns = dict([args["--gold-column"].split("=")]) if "--gold-column" in args else {}
        test_set = scoring.load(args["--task"], args["--gold"], gold_columns=columns)
        for entry, wanted in case["entries"].items():
            found = scoring.score(test_set, entry)[0].to_json()
            assert {m: found["metrics"][m] for m in wanted["metrics"]} == pytest.approx(wanted["metrics"])
            assert wanted["metrics"] or set(found["metrics"].values()) == {None}
            assert list(found.get("groups", ())) == list(wanted.get("groups", ()))
            for group, scores in wanted.get("groups", {}).items():
                assert {m: found["groups"][group][m] for m in scores} == pytest.approx(scores)


@needs_reference_data
def test_norsid_is_offered_its_sentences_as_blocks_which_weaken_the_evidence():
    data = DATA / "tasks" / "norsid"
    test_set = scoring.load("intent", data / "gold.conll.gz", gold_columns={"group": "dialect"})
    [proposal] = propose_blocks(test_set.items)
    assert (proposal.name, proposal.blocks) == ("id-prefix", 500)
    top = [data / "entries" / f"{name}.conll.gz" for name in ("ltg3", "mainlp2")]
    by_item, by_sentence = (
        scoring.compare(test_set, top, "accuracy", block=block).to_json()["pairs"][0]["p_value"]
        for block in (None, proposal.name)
    )
    assert 5 * by_item < by_sentence
    renamed = test_set.renamed([f"u{n}" for n in range(5500)])
    assert list(renamed.blocks("id-prefix")) == list(test_set.blocks("id-prefix"))


@given(st.lists(st.text("ab", min_size=4, max_size=4), min_size=3, max_size=3))
@settings(max_examples=10, deadline=None, derandomize=True)
def test_every_packing_of_gold_and_entry_scores_as_each_group_does_alone(answers):
    entry = dict(zip(GOLD, answers, strict=True))
    alone = {g: float(np.mean([a == b for a, b in zip(GOLD[g], entry[g], strict=True)])) for g in GOLD}
    mean = pytest.approx(np.mean(list(alone.values())))
    for gold in (folder(GOLD), folder(GOLD, "data/{}/test.csv"), one_file(GOLD)):
        test_set = scoring.load("intent", gold)
        for run in (folder(entry, "track_a/pred_{}.csv"), one_file(entry)):
            assert accuracies(test_set, run) == (mean, mean, alone)
        assert (test_set.block_name(), len(test_set.blocks().values)) == ("block", 4)


@pytest.mark.parametrize(
    "entry",
    [
        folder({"en": "abca"}, "pred_{}.csv"),
        File("my_EN_run.csv", table("abca", "en")),
        one_file({"en": "abca"}),
        File.zipped("run.zip", {"en.txt": b"a\nb\nc\na\n"}),
    ],
)
def test_an_entry_ranks_only_in_the_groups_that_it_has(by_file, entry):
    assert accuracies(by_file, entry) == (None, None, {"en": 0.75})
    read = by_file.read(entry)
    assert any("1 of the 3 groups" in note for note in read.notes)
    assert accuracies(by_file, by_file.write(read.labels, "saved.jsonl"))[2] == {"en": 0.75}
    counts, metric = by_file.count(read.labels), by_file.task.metrics["accuracy:mean"]
    assert math.isnan(statistics.block_sums(counts, metric, by_file.blocks(), "block").score)
    assert {
        g: s.score for g, s in statistics.group_sums(counts, metric, by_file.blocks(), "block").items()
    } == {"en": 0.75}
    assert sum(row["support"] for row in by_file.breakdowns(counts)["intent"]) == 4


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        (folder({"en": "abcc", "fr": "abcc"}), "tells no group (fr.csv)"),
        (File.zipped("r.zip", dict.fromkeys(["en_1.csv", "en_2.csv"], table("abcc", "en"))), "several files"),
        (folder({"en": "abc", "de": "aabb"}), "en.csv: items are missing"),
        (one_file({"en": "abc", "de": "aabb"}), "items are missing (id 'en:10')"),
        (File("run.txt", b"a\nb\nc\nc\n"), "name each file after its group"),
    ],
)
def test_what_is_unclear_or_incomplete_is_refused(by_file, entry, message):
    with pytest.raises(InputError) as error:
        by_file.read(entry)
    assert message in str(error.value)


def test_gold_in_one_file_needs_every_group():
    with pytest.raises(InputError, match="no file for 1 of the 3 groups"):
        scoring.load("intent", one_file(GOLD)).read(folder({"de": "aabb", "en": "abcc"}))


def test_inputs_sample_and_released_gold_keep_a_file_per_group(by_file):
    shuffled = by_file.take(np.arange(12)[::-1]).renamed([f"u{n}" for n in range(12)])
    for test_set in (by_file, shuffled):
        inputs = scoring.load("intent", inputs=test_set.inputs_file())
        assert (inputs.groups, sorted(inputs.items.ids)) == (list(GOLD), sorted(test_set.items.ids))
        assert not scoring.check(inputs, test_set.sample_entry())[0].errors
        released = scoring.load("intent", test_set.gold_file())
        assert accuracies(released, folder({"de": "aaab"})) == (None, None, {"de": 0.75})


def test_dialogues_with_the_same_ids_in_each_language_are_blocks():
    def states(area):
        turns = [{"session": s, "turn": 1, "text": "hi", "state": {"area": area}} for s in ("d1", "d2")]
        return "\n".join(map(json.dumps, turns)).encode()

    test_set = scoring.load(
        "dst-turns", File.zipped("g.zip", {"en.jsonl": states("west"), "fr.jsonl": states("est")})
    )
    [result] = scoring.score(
        test_set, File.zipped("e.zip", {"en.jsonl": states("west"), "fr.jsonl": states("x")})
    )
    assert result.metrics["joint_goal_accuracy:mean"] == 0.5
    assert list(test_set.blocks()) == ["d1", "d2", "d1", "d2"]


def test_parallel_files_are_grouped_by_their_folders():
    files = {"seq.in": b"play jazz\n", "seq.out": b"O B-genre\n", "label": b"play\n"}
    gold = File.zipped("g.zip", {f"{g}/{name}": data for g in ("en", "de") for name, data in files.items()})
    [result] = scoring.score(scoring.load("intent-slots", gold), gold)
    assert {group: own["span_f1"] for group, own in result.groups.items()} == {"de": 1, "en": 1}


@pytest.mark.parametrize(
    ("paths", "groups"),
    [
        (["de-AT.jsonl", "de-DE.jsonl"], ["de-AT", "de-DE"]),
        (["eng/eng_test.csv", "amh/amh_test.csv"], ["amh", "eng"]),
        (["test-eng.gold.tsv", "test-hau.gold.tsv"], ["eng", "hau"]),
        (["train.csv", "test.csv"], []),
        (["gold.csv", "ontology.json"], []),
        (["test-00000-of-00002.parquet", "test-00001-of-00002.parquet"], []),
    ],
)
def test_groups_are_named_by_what_differs_between_the_paths(paths, groups):
    assert list(name_gold_files([File(path, b"") for path in paths])) == groups


def test_a_repeated_field_is_proposed_and_a_category_is_not():
    rows = [f"x{n},text {n},a,doc{n // 3},{n % 2}" for n in range(90)]
    test_set = scoring.load("intent", File("g.csv", "\n".join(["id,text,intent,story,half", *rows]).encode()))
    assert [(p.name, p.blocks, p.example) for p in propose_blocks(test_set.items)] == [
        ("story", 30, ("x0", "x1", "x2"))
    ]


def test_rows_are_linked_through_any_column():
    linked = link_rows([0, 0, 1, 2, 3], [0, 1, 1, 2, 3]).tolist()
    assert linked[0] == linked[1] == linked[2]
    assert len(set(linked)) == 3


def test_a_comparison_goes_by_the_mean_and_gives_an_entry_without_one_no_p_value(by_file):
    entries = [folder(GOLD, name="whole.zip"), folder({"en": "abca"}, name="part.zip")]
    found = scoring.compare(by_file, entries).to_json()
    assert found["metric"] == "f1_macro:mean"
    assert [(pair["difference"], pair["p_value"]) for pair in found["pairs"]] == [(None, None)]


def test_held_out_halves_keep_the_chosen_blocks_whole_and_captions_name_them():
    rows = [f"{n // 3}/{n % 3},text {n},{'ab'[n % 2]}" for n in range(90)]
    test_set = scoring.load("intent", File("g.csv", "\n".join(["id,text,intent", *rows]).encode()))
    study = scoring.study(test_set, [test_set.sample_entry()], block="id-prefix")
    assert study.blocks == "30 blocks by the first part of the id"
    first, second = (set((rows // 3).tolist()) for rows in halves(test_set, 0, "id-prefix"))
    assert (len(first), len(second), first & second) == (15, 15, set())


def test_an_oracle_for_a_loss_tries_no_vote_that_drops_the_probabilities():
    def run(name, *labels):
        return File(
            name, "\n".join(json.dumps({"id": f"i{n}", "label": x}) for n, x in enumerate(labels)).encode()
        )

    test_set = scoring.load("classification", run("gold.jsonl", "a", "b"))
    entries = [run(f"{p}.jsonl", {"a": p, "b": 1 - p}, {"a": 0.4, "b": 0.6}) for p in (0.3, 0.8)]
    assert [each.rule for each in scoring.oracle(test_set, entries, "log_loss", held_out=False)] == ["mean"]
