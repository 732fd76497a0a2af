"""Groups in the dialogue tasks: each scores as it does alone, whether or not the sessions' names repeat."""

import json

import pytest

import scoring
from scoring.files import File
from scoring.formats.archives import unpack
from tests.support.reference import DATA, needs_reference_data

TOUR, SGD = DATA / "tour", DATA / "tasks" / "sgd"
CASES = [
    ("dst-segments", TOUR / "gold", {"ontology": TOUR / "ontology.json"}, TOUR / "entries", "tracker{}"),
    ("sap", TOUR / "gold", {"role": "guide"}, TOUR / "entries", "sap-guide{}"),
    ("slu", TOUR / "gold", {"role": "tourist"}, TOUR / "entries", "slu-tourist{}"),
    ("dst-frames", SGD / "gold.json.gz", {"ontology": SGD / "schema.json"}, SGD / "entries", "{}-noise"),
]


def in_folders(gold, languages):
    members = unpack(File.read(gold))
    return File.zipped("g.zip", {f"test/{g}/{each.name}": each.data for g in languages for each in members})


@needs_reference_data
@pytest.mark.parametrize(("task", "gold", "options", "folder", "pattern"), CASES, ids=[c[0] for c in CASES])
def test_a_folder_per_language_gives_each_its_own_scores(task, gold, options, folder, pattern):
    runs = ("low", "high") if "noise" in pattern else (0, 1)
    files = dict(zip(("en", "zh"), (folder / f"{pattern.format(run)}.json.gz" for run in runs), strict=True))
    alone = scoring.score(scoring.load(task, gold, **options), list(files.values()))
    test_set = scoring.load(task, in_folders(gold, files), **options)
    entry = File.zipped("run.zip", {f"run_{g}.json.gz": path.read_bytes() for g, path in files.items()})
    both, one = scoring.score(test_set, [entry, File("zh.json.gz", files["zh"].read_bytes())])
    assert both.groups == {g: pytest.approx(own.metrics) for g, own in zip(files, alone, strict=True)}
    assert one.groups == {"zh": both.groups["zh"]}
    if segments := test_set.items.attributes.get("segment"):
        assert len(set(zip(test_set.items.attributes["group"], segments, strict=True))) == len(
            segments.values
        )
    inputs = scoring.load(task, inputs=test_set.inputs_file(), **options)
    assert (inputs.groups, inputs.items.ids) == (["en", "zh"], test_set.items.ids)
    assert [
        each.errors for each in scoring.check(inputs, [entry, test_set.sample_entry()]) if each.errors
    ] == []


@needs_reference_data
def test_other_files_beside_the_sessions_make_no_group():
    files = {f"a/b/data/{each.name}": each.data for each in unpack(File.read(TOUR / "gold"))}
    gold = File.zipped("g.zip", files | {"a/b/ontology.json": b"{}"})
    assert scoring.load("sap", gold, role="guide").groups == []


@pytest.mark.parametrize("key", ["dialogue_id", "id"])
def test_a_field_gives_turns_their_groups(key):
    def turns(areas):
        records = (
            {key: name, "lang": language, "text": "hi", "state": {"area": area}}
            for name in ("d1", "d2")
            for language, area in areas.items()
        )
        return "\n".join(map(json.dumps, records)).encode()

    gold, answers = File("gold.jsonl", turns({"en": "west", "fr": "est"})), {"fr": "sud", "en": "west"}
    test_set = scoring.load("dst-turns", gold, gold_columns={"group": "lang"})
    assert list(test_set.blocks()) == ["d1", "d1", "d2", "d2"]
    apart = File.zipped("run.zip", {f"{g}.jsonl": turns({g: area}) for g, area in answers.items()})
    for result in scoring.score(test_set, [File("run.jsonl", turns(answers)), apart]):
        assert {g: own["joint_goal_accuracy"] for g, own in result.groups.items()} == {"en": 1, "fr": 0}
    assert scoring.score(test_set, test_set.sample_entry())[0].metrics["joint_goal_accuracy:mean"] == 0
