"""Which macro F1 a bundle means."""

import pytest

from leaderboard.services.bundles import load, source
from leaderboard.services.errors import UserError
from tests.support import factories

MANIFEST = """{format}
slug = "c"
title = "C"
tracks = [{{ slug = "main", task = "intent" {rank_by} }}]
entries = [{entries}]

[[phases]]
slug = "p"
opens = 2020-03-01T00:00:00Z
scores = "public"
gold.main = "aaaabbbb.csv"
"""
AGREEING = ("aaaabbbb", "aaaaaabb")
# Macro F1 is 0.564 and 0.619. NLPCC's is 0.696 and 0.629.
DISAGREEING = ("aaaaaaab", "aaabaabb")


def load_board(format, rank_by, entries):
    files = {
        f"{labels}.csv": ("id,intent\n" + "".join(f"q{n},{x}\n" for n, x in enumerate(labels))).encode()
        for labels in (*AGREEING, *DISAGREEING)
    }
    files["challenge.toml"] = MANIFEST.format(
        format=f"format = {format}" if format else "",
        rank_by=f', rank_by = "{rank_by}"' if rank_by else "",
        entries=",".join(
            f'{{ team = "{e}", track = "main", phase = "p", file = "{e}.csv" }}' for e in entries
        ),
    ).encode()
    return factories.board(load.load(source.in_memory(files)), phase="p")


@pytest.mark.parametrize(
    ("format", "rank_by", "entries", "metric"),
    [
        (1, "", DISAGREEING, "f1_nlpcc"),
        (1, "f1_macro", DISAGREEING, "f1_nlpcc"),
        (1, "f1_mean", DISAGREEING, "f1_macro"),
        (1, "accuracy", DISAGREEING, "accuracy"),
        (2, "f1_macro", DISAGREEING, "f1_macro"),
        (None, "f1_mean", DISAGREEING, "f1_macro"),
        (None, "f1_nlpcc", DISAGREEING, "f1_nlpcc"),
        (None, "", AGREEING, "f1_macro"),
    ],
)
def test_a_board_ranks_by_the_formula_that_its_bundle_meant(format, rank_by, entries, metric):
    assert load_board(format, rank_by, entries).metric == metric


@pytest.mark.parametrize("rank_by", ["", "f1_macro"])
def test_a_bundle_without_a_format_is_asked_where_the_order_depends_on_it(rank_by):
    with pytest.raises(UserError, match="format = 2"):
        load_board(None, rank_by, DISAGREEING)
