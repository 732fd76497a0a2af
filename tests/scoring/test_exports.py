import csv
import io

import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from scoring.analyses.tables import csv_text
from scoring.exports import latex_table, printed_column


def read(text):
    return list(csv.reader(io.StringIO(text, newline="")))


def latex(table, caption, bold_best=()):
    columns = [printed_column(column, name, bold_best=name in bold_best) for name, column in table.items()]
    return latex_table(columns, caption)


def test_csv_keeps_full_precision_and_defuses_formulas():
    table = pd.DataFrame({"=team": ["=1+1", " @x", "-a", None], "score": [1 / 3, -0.5, None, 1e-20]})
    assert read(csv_text(table)) == [
        ["'=team", "score"],
        ["'=1+1", repr(1 / 3)],
        ["' @x", "-0.5"],
        ["'-a", ""],
        ["", "1e-20"],
    ]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text("=+-@\t\r\n ,;\"'a北", min_size=1))
def test_no_text_becomes_a_formula_or_another_cell(text):
    _, (cell, after) = read(csv_text(pd.DataFrame({"a": [text], "b": [1]})))
    assert cell in (text, f"'{text}")
    assert after == "1"
    assert not cell.lstrip().startswith(tuple("=+-@"))


def test_latex_escapes_rounds_and_finds_the_best_at_full_precision():
    table = pd.DataFrame({"team_name": ["=1+1 <b>&_%", "[x]"], "f1": [0.50001, 0.50002], "n": [1200, 3]})
    source = latex(table, "100% sure", bold_best=["f1"])
    assert r"\caption{100\% sure}" in source
    assert r"team\_name & f1 & n \\" in source
    assert r"=1+1 \textless{}b\textgreater{}\&\_\% & 0.5000 & 1,200 \\" in source
    assert r"{[}x{]} & \textbf{0.5000} & 3 \\" in source


def test_a_long_or_wide_table_is_cut_and_loses_nothing():
    table = pd.DataFrame({"name": [f"row{n}" for n in range(50)], **{f"c{c}": range(50) for c in range(12)}})
    source = latex(table, "Big")
    assert source.count(r"\begin{table}") == 4
    assert source.count("row49" + " & 49" * 6 + r" \\") == 2
    assert source.count(r"\addtocounter{table}{-1}") == 3


def test_every_page_names_its_first_group():
    def source(numbers):
        topics = printed_column(pd.Series(["FOOD"] * 50 + ["SHOP"]), "Topic", groups=True)
        return latex_table([topics, *[printed_column(pd.Series(range(51)), "n")] * numbers], "Topics")

    narrow, wide = source(2), source(8)
    assert (narrow.count("\nFOOD & "), narrow.count("\nSHOP & ")) == (2, 1)
    assert (wide.count(r"\itshape Topic: FOOD}"), wide.count(r"\itshape Topic: SHOP}")) == (2, 1)
    assert "\n" + " & ".join(["50"] * 8) + r" \\" in wide


def test_rows_that_share_no_name_are_not_set_as_groups():
    assert not printed_column(pd.Series(["FOOD", "SHOP"]), "Topic", groups=True).groups
