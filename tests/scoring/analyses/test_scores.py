"""Results, pairs, groups and tracks."""

from dataclasses import replace

import pytest

import scoring
from scoring.analyses import OVERVIEWS, fields, groups, pairs, scores, tracks
from scoring.statistics import interval
from tests.scoring.analyses.cases import rows, slots_study, table, tracker_study
from tests.support.reference import DATA, expected, needs_reference_data


def many_items(wrong, size=40):
    """Entries that get the first so many items wrong. The first quarter of the items are loud."""
    header = "text\tintent\tnoise\techo"

    def file(name, mistakes):
        lines = [
            (
                f"say {n % 2}",
                "no" if n < mistakes else "yes",
                "loud" if n < size / 4 else "quiet",
                f"say {n % 2}!",
            )
            for n in range(size)
        ]
        return table(lines, name, header)

    test_set = scoring.load("intent", file("gold", 0))
    return scoring.study(test_set, [file(name, n) for name, n in wrong.items()], rank_by="accuracy")


def test_results_rank_every_entry():
    found = scores.results(slots_study())
    assert rows(found, "rank", "team", "entry") == [
        (1, "a", "a1"),
        (2, "b", "b1"),
        (3, "c", "c1"),
        (4, "a", "a2"),
    ]
    assert list(found["utterance_accuracy"]) == pytest.approx([5 / 6, 3 / 6, 2 / 6, 1 / 6])


def test_equal_scores_share_a_rank_and_the_earlier_comes_first():
    found = scores.results(slots_study(rank_by="accuracy"))
    assert rows(found, "rank", "entry")[:3] == [(1, "b1"), (1, "a1"), (3, "c1")]


def test_ranking_has_intervals_and_rank_ranges():
    found = scores.ranking(many_items({"a": 0, "b": 1, "c": 12}))
    assert rows(found, "entry", "best_rank", "worst_rank", "like_leader") == [
        ("a", 1, 2, True),
        ("b", 1, 2, True),
        ("c", 3, 3, False),
    ]
    study = many_items({"c": 12})
    expected = interval(study.sums(study.ranked[0]))
    assert rows(found, "low", "high")[2] == (expected.low, expected.high)
    assert 0.5 < expected.low < 0.7 < expected.high < 0.9


def test_ranking_gives_no_ranges_where_nothing_could_be_significant():
    found = scores.ranking(slots_study())
    assert "best_rank" not in found
    assert "too few sessions to test" in found.attrs["note"]


def test_precision_and_recall_of_each_measure():
    study = slots_study()
    assert list(scores.measures(study)) == ["macro", "slot", "correction"]
    assert rows(scores.precision_recall(study, "correction"), "precision", "recall") == [(1, 1), (0, 0)] * 2
    assert rows(scores.precision_recall(study, "slot"), "precision", "recall")[1] == pytest.approx(
        (4 / 5, 4 / 6)
    )


def test_the_best_score_over_time_ignores_baselines():
    study = slots_study()
    assert list(scores.over_time(study)["best"]) == pytest.approx([1 / 6, 3 / 6, 3 / 6, 5 / 6])
    study = replace(study, systems=[replace(s, baseline=s.name == "b1") for s in study.systems])
    assert list(scores.over_time(study)["best"]) == pytest.approx([1 / 6, 2 / 6, 5 / 6])


def test_all_pairs_and_a_null_distribution():
    study = many_items({"a": 0, "b": 1, "c": 3})
    assert rows(pairs.all_pairs(study), "a", "b", "p_value") == [
        ("a", "b", 1),
        ("a", "c", 2 / 8),
        ("b", "c", 2 / 4),
    ]
    null = pairs.null_distribution(study, "c", "a")
    assert [count for count in null["shuffles"] if count] == [1, 3, 3, 1]
    assert null["observed"][0] == pytest.approx(-3 / 40)


def test_gains_per_intent():
    found = pairs.gains(slots_study(), "a1", "c1")
    assert list(found["intent"]) == ["call", "play", "stop"]
    assert list(found["difference"]) == pytest.approx([1, 1 - 6 / 8, 0])


def test_gains_default_to_a_breakdown_where_the_best_two_teams_differ():
    assert rows(pairs.gains(slots_study()), "slot", "difference") == [
        ("singer", 1),
        ("song", pytest.approx(1 / 7)),
        ("name", 0),
    ]


def test_breakdowns_show_what_the_papers_show():
    by_intent = groups.breakdown(slots_study(), "intent", min_support=2)
    assert rows(by_intent, "intent", "support", "entry", "f1") == [
        ("play", 3, "a1", 1),
        ("play", 3, "b1", 1),
        ("play", 3, "c1", 6 / 8),
    ]
    by_slot = groups.breakdown(slots_study(), "slot", "b1")
    assert by_slot.attrs["plotted"] == ["precision", "recall", "f1"]
    assert rows(by_slot, "slot", "precision", "recall") == [
        ("song", 1, 3 / 4),
        ("name", 1, 1),
        ("singer", 0, 0),
    ]
    by_topic = groups.breakdown(tracker_study(), "topic")
    assert by_topic.attrs["plotted"] == ["accuracy_s2", "f1_s2"]
    assert rows(by_topic, "topic", "entry", "accuracy_s2", "f1_s2") == [
        ("FOOD", "early", 1, 1),
        ("FOOD", "late", 0, 4 / 5),
        ("SHOP", "early", 1, 1),
        ("SHOP", "late", 0, 0),
    ]


def test_any_field_of_the_gold_breaks_scores_down():
    study = many_items({"a": 13})
    assert rows(fields.by_field(study, "noise")) == [("quiet", 30, "a", 0.9), ("loud", 10, "a", 0)]
    assert list(fields.by_field(study, "noise", min_support=11)["value"]) == ["quiet"]
    assert fields.by_field(study, "noise", min_support=99).empty
    assert fields.list_fields(study) == ["noise"], "a field that quotes the utterance must not reach a report"
    with pytest.raises(scoring.InputError, match="no field 'nose'"):
        fields.by_field(study, "nose")


def test_scores_by_position_join_small_ranges():
    study = slots_study()
    found = fields.by_position(study, "b1", min_support=1)
    assert rows(found, "value", "support", "score") == [("1", 2, 1), ("2", 2, 0.5), ("3", 2, 0)]
    assert rows(fields.by_position(study, "b1", min_support=3), "value", "score") == [("1–3", 0.5)]


def test_tracks_side_by_side_with_mean_rank():
    found = tracks.side_by_side([slots_study(), slots_study("intent", ("c1", "a2"), rank_by="accuracy")])
    assert rows(found, "team", "Intent identification and slot filling: rank", "tracks", "mean_rank") == [
        ("a", 1, 2, 1.5),
        ("c", 3, 2, 2),
        ("b", 2, 1, 2),
    ]
    assert list(found["Intent identification: accuracy"].dropna()) == pytest.approx([1 / 6, 3 / 6])


@needs_reference_data
def test_pilot_results_by_role():
    tour = DATA / "tour"
    studies = [
        scoring.study(
            scoring.load("sap", tour / "gold", ontology=tour / "ontology.json", role=role),
            sorted(tour.glob(f"entries/sap-{role}*")),
        )
        for role in ("guide", "tourist")
    ]
    assert not OVERVIEWS["by_role"].applies(studies[:1])
    found = OVERVIEWS["by_role"].run(studies).table
    assert list(found["role"]) == ["Guide", "Guide", "Tourist", "Tourist"]
    official = expected("tour")["entries"]
    for name, f1 in rows(found, "entry", "act_f1"):
        assert f1 == pytest.approx(official[f"{name}.json.gz"]["metrics"]["act_f1"], abs=1e-6)
