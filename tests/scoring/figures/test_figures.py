import json
import math
from dataclasses import replace

import pandas as pd

import scoring
from scoring import figures
from scoring.analyses import CATALOGUE
from tests.scoring.analyses.cases import slots_study, tracker_study


def test_a_breakdown_has_sample_sizes_filters_and_grows_with_its_rows():
    table = pd.DataFrame({"intent": ["<b>$a$", "2"], "support": [1200, 3], "f1": [0.5, None]})
    figure = figures.breakdown(table, {"f1": "F1"})
    assert figure.layout.yaxis.ticktext == ("&lt;b&gt;&#36;a&#36; (n = 1,200)", "2 (n = 3)")
    assert json.loads(figure.to_json())["data"][0]["x"] == [0.5, None]
    assert figure.data[0].customdata == ({"intent": "<b>$a$"}, {"intent": "2"})
    assert figures.breakdown(pd.concat([table] * 75), {"f1": "F1"}).layout.height > 150 * 16


def test_of_thousands_of_bars_those_of_the_largest_samples_are_drawn_and_the_rest_counted():
    table = pd.DataFrame({"intent": map(str, range(3000)), "support": range(1, 3001), "difference": 0.5})
    for figure in (figures.breakdown(table, {"difference": "F1"}), figures.gains(table)):
        assert [row["intent"] for row in figure.data[0].customdata] == list(map(str, range(2800, 3000)))
        assert len(figure.data[0].x) == 200
        assert figure.layout.yaxis.ticktext[199:] == ("2999 (n = 3,000)", "and 2,800 smaller")


def test_undefined_scores_leave_a_figure_empty():
    table = pd.DataFrame({"team": "t", "entry": ["a", "b"], "precision": math.nan, "recall": math.nan})
    assert all(trace.mode == "lines" for trace in figures.precision_recall(table).data)
    table = pd.DataFrame({"rule": "mean", "k": [1, 2], "score": None, "best_single": None})
    assert {y for trace in figures.score_against_k(table).data for y in trace.y} == {None}


def test_points_that_coincide_get_a_count():
    figure = scoring.analyse("precision_recall", slots_study(), measure="correction").figure()
    assert [(note.x, note.y, note.text) for note in figure.layout.annotations] == [(0, 0, "×2"), (1, 1, "×2")]


def test_bars_line_up_where_an_entry_lacks_a_row_or_has_a_smaller_sample():
    # Slots count only under a right intent: c1 has none for name, and a2 has none at all.
    result = scoring.analyse("breakdown", slots_study(), by="slot", entry=["c1", "b1", "a2"])
    figure = json.loads(result.figure().to_json())
    assert figure["layout"]["yaxis"]["ticktext"] == ["song (n = 4)", "name (n = 1)", "singer (n = 1)"]
    assert [trace["x"] for trace in figure["data"]] == [[6 / 7, None, 1], [6 / 7, 1, 0]]
    assert scoring.analyse("gains", slots_study(), by="slot", b="a2").figure() is None


def test_the_heat_map_of_pairs_is_symmetric_and_names_each_pair():
    table = pd.DataFrame(
        {"a": list("xxy"), "b": list("yzz"), "difference": 0.1, "p_value": [0.5, 0.001, 0.05]}
    )
    heat = figures.all_pairs(table).data[0]
    assert [list(row) for row in heat.z] == [[None, 0, 3], [0, None, 1], [3, 1, None]]
    assert heat.customdata[2][0] == {"a": "z", "b": "x"}


def test_of_many_intents_the_most_confused_are_drawn():
    right = [("e", f"i{n}", f"i{n}", 5, 1.0) for n in range(150)]
    table = pd.DataFrame(
        [*right, ("e", "i149", "i140", 2, 0.3)], columns=["entry", "intent", "predicted", "items", "share"]
    )
    names = [text.split()[0] for text in figures.confusion(table).layout.yaxis.ticktext]
    assert len(names) == 30
    assert {"i149", "i140"} <= set(names)


def test_late_turn_offsets_share_a_point():
    figure = figures.turn_offsets(pd.DataFrame({"entry": "e", "offset": range(20), "pairs": 1}))
    assert figure.data[0].y == (*[1] * 15, 5)
    assert figure.layout.xaxis.ticktext[-1] == "15+"


def test_no_figure_uses_webgl_or_lets_a_name_through_as_markup():
    drawn = set()
    for study in (slots_study(), tracker_study()):
        study = replace(
            study, systems=[replace(s, name=f"<i>{s.name}", team=f"<i>{s.team}") for s in study.systems]
        )
        for analysis in CATALOGUE.values():
            figure = analysis.figure and analysis.applies(study) and analysis.run(study).figure()
            if figure:
                drawn.add(analysis.name)
                assert {trace.type for trace in figure.data} <= {"bar", "scatter", "heatmap"}
                assert "<i>" not in str(figure.update_traces(customdata=None).to_dict())
    assert drawn >= {name for name, analysis in CATALOGUE.items() if analysis.figure} - {"by_field"}


def test_right_and_wrong_cells_of_a_confusion_differ_in_colour_and_show_their_counts():
    heat = CATALOGUE["confusion"].run(slots_study(), {"entry": "c1"}).figure().data[0]
    cells = [(r == c, z) for r, row in enumerate(heat.z) for c, z in enumerate(row) if z is not None]
    assert {(diagonal, z > 0) for diagonal, z in cells} == {(True, True), (False, False)}
    assert sum(int(text) for row in heat.text for text in row if text) == 6
