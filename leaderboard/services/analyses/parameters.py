"""A request's parameters: checked, bounded, and turned into the entries that an analysis reads."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from leaderboard.services.access.visibility import ScoreVisibility
from leaderboard.services.analyses.available import AnalysisInfo, AvailableAnalyses
from leaderboard.services.analyses.entries import VisibleEntries
from leaderboard.services.analyses.spec import EntrySpec, QueryParams
from leaderboard.services.errors import UserError
from leaderboard.services.results import ranking

if TYPE_CHECKING:
    from scoring.analyses import Analysis, Parameter

MOST_CHOSEN = 25
MOST_BROWSED = 6
MOST_STUDIED = 100
MOST_LISTED = 2000
MOST_SEARCHED = 25
"""How many of the best entries a search covers, except for organizers."""
MOST_VALUES = 4
LONGEST_TEXT = 200
HIGHEST = {"page_size": 100, "context": 10}
SMALLEST_GROUP = 10
"""The score of a smaller group comes close to showing what an entry predicted."""


def for_viewer(available: AvailableAnalyses, info: AnalysisInfo) -> list["Parameter"]:
    """With this viewer's entries and limits."""
    found, analysis, access = [], info.analysis, available.access
    for one in info.parameters:
        high = HIGHEST.get(one.name, MOST_VALUES if one.kind == "choices" else one.high)
        if one.of_entries:
            labels = {entry.id: available.entries.label(entry) for entry in available.readable(analysis)}
            one = replace(one, choices=labels)
            high = MOST_STUDIED if access.viewer.organizer else MOST_CHOSEN
            high = MOST_BROWSED if analysis.holds_text else high
        if one.name == "min_support" and analysis.item_level and not access.sees_entry_files:
            one = replace(one, low=SMALLEST_GROUP)
        found.append(replace(one, high=high))
    return found


def clean(known: list["Parameter"], asked: QueryParams, entries: VisibleEntries) -> QueryParams:
    """In one spelling and with the defaults filled in, so that equal requests find the same output."""
    given = {}
    for one in known:
        values = list(dict.fromkeys(filter(None, asked.get(one.name, ())))) or [one.default]
        if values == [""]:
            continue
        if any(len(value) > LONGEST_TEXT for value in values):
            raise UserError(f"“{one.title}” takes at most {LONGEST_TEXT} characters.")
        if one.of_entries and not one.choices.keys() >= set(values):
            raise UserError("There is no such entry here that you may study in this way.")
        if one.kind == "choices" and len(values) > one.high:
            raise UserError(f"Choose at most {one.high} under “{one.title}”.")
        if (value := one.read(values)) is not False:
            given[one.name] = (
                [c for c in one.choices if c in value] if one.kind == "choices" else [str(value)]
            )
    taken = chosen_entries(known, given)
    if len(set(taken)) < len(taken):
        raise UserError("Choose two different entries.")
    for one in known:
        if one.leaders and one.name not in given:
            leading = dict.fromkeys(
                [*(entry.id for entry in entries.best_of_teams(entries.all)), *one.choices]
            )
            free = [key for key in leading if key not in chosen_entries(known, given)][: one.leaders]
            given[one.name] = [key for key in one.choices if key in free]
    return given


def chosen_entries(known: list["Parameter"], given: QueryParams) -> list[str]:
    return [key for one in known if one.of_entries for key in given.get(one.name, ())]


def entries_to_read(
    analysis: "Analysis[Any]", entries: VisibleEntries, readable: list[EntrySpec], chosen: list[str]
) -> tuple[list[EntrySpec], str]:
    """Also what to tell the reader, if the viewer's rights or a limit left some out."""
    access, reads = entries.access, analysis.reads
    if chosen:
        wanted = {*chosen, *(ranking.record_holders(access) if reads.record_holders else ())}
        return [entry for entry in readable if entry.id in wanted], ""
    found = entries.competing(readable)
    if reads.per_team:
        found = entries.best_of_teams(found)
    found = (readable if analysis.needs.shortfall(found) else found)[: reads.most]
    limit = MOST_LISTED if analysis.cost == "scores" else MOST_STUDIED
    if analysis.cost == "search" and not access.viewer.organizer:
        limit = MOST_SEARCHED
    notes = ["This covers only one team's entries."] * (
        access.visibility is ScoreVisibility.OWN and bool(found)
    )
    notes += [f"This covers the best {limit:,} of {len(found):,} entries."] * (len(found) > limit)
    if entries.note and entries.unranked.isdisjoint(entry.id for entry in found):
        notes.append(entries.note)
    return found[:limit], " ".join(notes)
