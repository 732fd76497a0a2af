from itertools import chain

import pytest

import scoring
from scoring.analyses import CATALOGUE
from scoring.analyses.browser import dialogues
from tests.scoring.analyses.cases import rows, slots_study, tracker_study
from tests.support import outputs


def matching(study, **filters):
    found = CATALOGUE["dialogues"].run(study, filters).table
    return list(dict.fromkeys(found[found["matches"].astype(bool)]["item"]))


def test_differences_are_marked_for_each_entry():
    found = dialogues(slots_study(), ["a1", "b1"], item="s1:3", context=0)
    assert rows(found, "text", "entry", "missed", "added", "errors") == [
        ("play yellow by kold", "a1", "", "", ""),
        (
            "play yellow by kold",
            "b1",
            "singer = coldplay; singer: kold → coldplay",
            "singer = kold",
            "singer: false",
        ),
    ]
    assert found["agreed"][1] == "play; song = yellow"


@pytest.mark.parametrize(
    ("filters", "items"),
    [
        ({"entry": "c1", "error": "any"}, ["s1:1", "s1:2", "s2:1", "s2:2"]),
        ({"entry": "c1", "error": "intent"}, ["s1:2", "s2:1", "s2:2"]),
        ({"entry": "c1", "error": "missing"}, ["s1:1", "s2:1"]),
        ({"entry": "c1", "error": "missing", "slot": "name"}, ["s2:1"]),
        ({"entry": "c1", "error": "any", "slot": "song"}, ["s1:1", "s2:2"]),
        ({"entry": "c1", "intent": "OTHERS"}, ["s1:2", "s2:2"]),
        ({"entry": "c1", "intent": "OTHERS", "predicted": "play"}, ["s2:2"]),
        ({"entry": ["b1", "c1"], "error": "partial"}, ["s2:3"]),
        ({"slot": "singer", "intent": ""}, ["s1:3"]),
        ({"session": "s2", "page_size": "2", "page": "2"}, ["s2:3"]),
        ({"intent": "nowhere"}, []),
    ],
)
def test_filters(filters, items):
    assert matching(slots_study(), **filters) == items


def test_context_turns_come_from_the_same_session_even_if_not_scored():
    found = dialogues(tracker_study(), topic="SHOP", context=1)
    assert rows(found, "text", "matches", "entry") == [
        ("said 3", False, ""),
        ("said 4", True, "early"),
        ("said 5", True, "early"),
    ]
    assert list(dialogues(slots_study(), item="s2:1")["item"]) == ["s2:1"]


@pytest.mark.parametrize("make", [slots_study, tracker_study])
@pytest.mark.parametrize("name", ["error_types", "confusion"])
def test_a_click_shows_as_many_items_as_the_bar_or_cell_counts(make, name):
    study = make()
    if not CATALOGUE[name].applies(study):
        assert (make, name) == (tracker_study, "confusion")
        return
    clicks = []
    for trace in CATALOGUE[name].run(study).figure().data:
        if trace.type == "bar":
            clicks += zip(trace.customdata, trace.x, strict=True)
        else:
            cells = zip(chain(*trace.customdata), chain(*trace.text), strict=True)
            clicks += [(link, int(text)) for link, text in cells if link]
    assert clicks
    assert [len(matching(study, **link)) for link, _ in clicks] == [count for _, count in clicks]


def test_every_bar_of_a_breakdown_leads_to_items():
    for study in (slots_study(), tracker_study()):
        for by in (spec.name for spec in study.task.breakdowns):
            for name in ("breakdown", "gains"):
                for trace in CATALOGUE[name].run(study, {"by": by}).figure().data:
                    assert all(matching(study, **link) for link in trace.customdata)


def test_an_unknown_filter_is_refused():
    with pytest.raises(scoring.InputError, match="no filter 'topic'"):
        dialogues(slots_study(), topic="FOOD")


def test_a_number_is_shown_whole_with_its_own_score():
    gold, [entry, *_] = outputs.small("regression")
    study = scoring.study(scoring.load("regression", gold), [entry])
    every, worst = (
        scoring.analyse("dialogues", study, text=True, error=kind, page_size=60) for kind in ("any", "worst")
    )
    table = every.table
    assert list(table["score"]) == pytest.approx(
        list(abs(table["gold"].astype(float) - table["predicted"].astype(float)))
    )
    assert set(worst.table["item"]) == set(table.nlargest(6, "score")["item"])
    assert {*table["missed"], *table["added"]} == {""}
    assert [column.title for column in worst.columns()][-3:] == ["Gold", "Predicted", "MAE"]
