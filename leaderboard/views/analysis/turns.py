"""The browser's table, regrouped into sessions and turns."""

from itertools import groupby
from operator import itemgetter
from typing import Any

from leaderboard.views.analysis.sections import Section
from scoring.tasks import task_class


def regroup(section: Section) -> dict[str, Any]:
    if section.wanted is None or not section.wanted.done:
        return {}
    data = section.wanted.data()
    sessions: list[dict[str, Any]] = []
    for session, rows in groupby(data.rows, itemgetter("session")):
        turns = []
        for _, same_turn in groupby(rows, itemgetter("item")):
            answers = list(same_turn)
            turns.append(answers[0] | {"answers": [row for row in answers if row["entry"]]})
        # Without sessions, each item is one of its own, and needs no heading.
        name = "" if session == turns[0]["item"] else session
        if sessions and not name and not sessions[-1]["name"]:
            sessions[-1]["turns"] += turns
        else:
            sessions.append({"name": name, "turns": turns})
    return {
        "sessions": sessions,
        "paging": data.paging,
        "caption": data.caption,
        "has_facts": task_class(section.wanted.access.board.current.task).has_facts,
        "score_title": data.columns.get("score"),
    }
