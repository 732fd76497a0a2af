import json
from dataclasses import asdict, replace

import numpy as np
import pytest

import scoring
from scoring.analyses import CATALOGUE, Study
from scoring.analyses.loading import team_of
from scoring.files import File
from scoring.items import EMPTY, Column
from tests.scoring.analyses.cases import GOLD, slots_study, table, tracker_study


def applying(study):
    return {name for name, analysis in CATALOGUE.items() if analysis.applies(study)}


def test_what_does_not_apply_is_left_out_and_refused():
    slots, trackers = applying(slots_study()), applying(tracker_study())
    assert slots | trackers == set(CATALOGUE)
    assert trackers - slots == {"corpus_by_topic", "turn_offsets"}
    assert not {"oracle", "all_pairs", "gains"} & applying(slots_study(names=["a1"]))
    with pytest.raises(scoring.InputError, match="does not apply"):
        scoring.analyse("confusion", tracker_study())


def test_parameters_and_notes_can_be_stored_as_json():
    study = slots_study(names=["a1", "b1"])
    for name in applying(study) - {"oracle"}:
        parameters = [asdict(parameter) for parameter in CATALOGUE[name].parameters(study)]
        stored = [parameters, scoring.analyse(name, study).table.attrs]
        assert json.loads(json.dumps(stored)) == stored


@pytest.mark.parametrize(
    ("name", "given", "message"),
    [
        ("confusoin", {}, "no analysis 'confusoin'"),
        ("confusion", {"entry": "a3"}, "no entry 'a3', nearest to 'a1'"),
        ("confusion", {"entrant": "a1"}, "It takes: entry"),
        ("dialogues", {"page": "0"}, "whole number from 1"),
        ("dialogues", {"page": "9" * 5000}, "whole number from 1"),
        ("top_k", {"per_team": "maybe"}, "yes or no"),
    ],
)
def test_bad_parameters_are_explained(name, given, message):
    with pytest.raises(scoring.InputError, match=message):
        scoring.analyse(name, slots_study(), **given)


def test_text_is_given_only_when_asked():
    assert "stop it" in scoring.analyse("likely_label_errors", slots_study(), text=True).csv()
    assert "stop" not in scoring.analyse("likely_label_errors", slots_study()).csv()


def test_a_part_shows_nothing_of_the_other_labels():
    study, kept = slots_study(), np.arange(3)
    other = replace(study.test_set, gold=Column.of([*list(study.test_set.gold)[:3], *[EMPTY] * 3]))
    systems = [replace(system, entry=system.entry.take(kept)) for system in study.systems]
    parts = [Study(test_set.take(kept), systems, shuffles=200) for test_set in (study.test_set, other)]
    assert scoring.report(study, skip=["oracle"]) != scoring.report(
        replace(study, test_set=other), skip=["oracle"]
    )
    assert scoring.report(parts[0], text=True) == scoring.report(parts[1], text=True)


@pytest.mark.parametrize(
    ("name", "team"),
    [
        ("team3-entry2", "team3"),
        ("teamA01-entry4", "teamA01"),
        ("team3_final", "team3"),
        ("team3entry2", "team3"),
        ("AlphaGOU.entry3", "AlphaGOU"),
        ("CVTE_SLU_run1", "CVTE_SLU"),
        ("北京队 Run 2", "北京队"),
        ("acme/output", "acme"),
        ("slots-crf", "slots-crf"),
        ("gpt-4", "gpt-4"),
        ("run1", "run1"),
    ],
)
def test_teams_are_guessed_from_names(name, team):
    assert team_of(name) == team


def test_entry_files_get_names_teams_and_descriptions(tmp_path):
    paths = [tmp_path / name for name in ("team0-entry0.tsv", "x/out.tsv", "y/out.tsv", "v1.2.txt")]
    for path in paths:
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(table(GOLD).data)
    texts = File.zipped("texts.zip", {"x.md": "规则\n".encode("utf-8-sig"), "v1.2.txt": b"Rules."})
    study = scoring.study(slots_study().test_set, paths, teams={"v1.2": "z"}, descriptions=texts)
    assert [(s.name, s.team, s.baseline, s.description) for s in study.systems] == [
        ("team0-entry0", "team0", True, ""),
        ("x/out", "x", False, "规则"),
        ("y/out", "y", False, ""),
        ("v1.2", "z", False, "Rules."),
    ]
