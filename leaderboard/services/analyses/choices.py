"""A request's parameters: checked, bounded, and turned into the entries that an analysis reads."""

from typing import Any

from msgspec.structs import asdict, replace

from leaderboard.services.analyses.menus import DEFAULTS, SCORES_ONLY, Default, Field, Menu, Offer
from leaderboard.services.analyses.orders import ENTRY_PARAMETERS, Given
from leaderboard.services.analyses.roster import Candidate, Roster, best_of_teams
from leaderboard.services.errors import UserError

MOST_CHOSEN = 25
MOST_BROWSED = 6
MOST_STUDIED = 100
MOST_LISTED = 2000
MOST_SEARCHED = 25
"""How many of the best entries the oracle searches, except for organizers."""
MOST_VALUES = 4
LONGEST_TEXT = 200
HIGHEST = {"page_size": 100, "context": 10}
SMALLEST_GROUP = 10
"""The score of a smaller group comes close to showing what an entry predicted."""


def fields(menu: Menu, offer: Offer) -> list[Field]:
    """The offer's fields, with this viewer's entries and limits."""
    found = []
    for field in offer.fields:
        if field.name in ENTRY_PARAMETERS:
            labels = {each.member.id: _label(menu.roster, each) for each in menu.candidates(offer)}
            field = replace(field, choices=labels)
        if field.name == "min_support" and offer.item_level and not menu.access.sees_entry_files:
            field = replace(field, low=SMALLEST_GROUP)
        found.append(replace(field, high=HIGHEST.get(field.name, field.high)))
    return found


def _label(roster: Roster, candidate: Candidate) -> str:
    remarks = ["yours"] * roster.owned(candidate) + ["off the board"] * (not candidate.competes)
    return candidate.member.name + (f" ({', '.join(remarks)})" if remarks else "")


def checked(menu: Menu, offer: Offer, known: list[Field], asked: Given) -> Given:
    """The values for these fields, in one spelling, so that equal requests find the same answer."""
    given = {}
    for field in known:
        values = list(dict.fromkeys(filter(None, asked.get(field.name, ()))))
        if not values:
            continue
        if any(len(value) > LONGEST_TEXT for value in values):
            raise UserError(f"“{field.title}” takes at most {LONGEST_TEXT} characters.")
        if field.name in ENTRY_PARAMETERS and not field.choices.keys() >= set(values):
            raise UserError("There is no such entry here that you may study in this way.")
        if field.kind == "choices" and len(values) > (most := _most(menu, offer, field)):
            raise UserError(f"Choose at most {most} under “{field.title}”.")
        value = _read(field, values)
        if value is not False:
            given[field.name] = (
                [each for each in field.choices if each in value] if field.kind == "choices" else [str(value)]
            )
    return given


def _read(field: Field, values: list[str]) -> Any:
    from scoring.analyses import Parameter

    return Parameter(**asdict(field)).read(values)


def _most(menu: Menu, offer: Offer, field: Field) -> int:
    if field.name not in ENTRY_PARAMETERS:
        return MOST_VALUES
    if offer.holds_text:
        return MOST_BROWSED
    return MOST_STUDIED if menu.access.viewer.organizer else MOST_CHOSEN


def completed(menu: Menu, offer: Offer, given: Given) -> Given:
    """With the entries of a pair or an ensemble filled in: the best teams' best, where none are chosen."""
    candidates = menu.candidates(offer)
    competing = [each for each in candidates if each.competes]
    leading = list(dict.fromkeys(each.member.id for each in (*best_of_teams(competing), *candidates)))
    if offer.name == "ensemble":
        if len(given.get("entry", leading)) < 2:
            raise UserError("An ensemble needs two entries or more.")
        default = [each.member.id for each in candidates if each.member.id in leading[:3]]
        return {"entry": default, "rule": ["majority"]} | given
    if not any(field.name == "a" for field in offer.fields):
        return given
    if "a" in given and given["a"] == given.get("b"):
        raise UserError("Choose two different entries.")
    free = [key for key in leading if [key] not in (given.get("a"), given.get("b"))]
    return given | {side: [free.pop(0)] for side in "ab" if side not in given}


def studied(
    menu: Menu, offer: Offer, given: Given, candidates: list[Candidate]
) -> tuple[list[Candidate], str]:
    """The entries that the analysis reads, and what to tell the reader if a limit left some out."""
    if chosen := {key for name in ENTRY_PARAMETERS for key in given.get(name, ())}:
        if offer.name == "ensemble":
            chosen |= menu.roster.record_holders()
        return [each for each in candidates if each.member.id in chosen], ""
    default = DEFAULTS.get(offer.name, Default())
    found = [each for each in candidates if each.competes]
    found = found if len(found) >= offer.fewest_entries else candidates
    found = (best_of_teams(found) if default.per_team else found)[: default.most]
    limit = MOST_LISTED if offer.name in SCORES_ONLY else MOST_STUDIED
    if offer.name == "oracle" and not menu.access.viewer.organizer:
        limit = MOST_SEARCHED
    return found[:limit], f"This covers the best {limit:,} of {len(found):,} entries." * (len(found) > limit)
