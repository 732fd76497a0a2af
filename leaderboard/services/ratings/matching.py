"""Which entry, and which item, each row of a table of ratings is about."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from leaderboard.models import Board, Entry
from leaderboard.services.access.visibility import EntryAuthor
from leaderboard.services.gold import loading
from leaderboard.services.outside import stored
from scoring.findings import input_error, quote
from scoring.formats.text import squash
from scoring.outside.metrics import SCORER
from scoring.outside.rating_tables import Row
from scoring.outside.values import Item


def _list_names(entry: Entry) -> Iterator[tuple[str, str]]:
    """Each way to write it in the columns team and entry."""
    author, number = EntryAuthor.of(entry), f"entry{entry.number}"
    names = ["", entry.public_id, number, str(entry.number), author.citation, f"{entry.team}.{number}"]
    for name in (*names, entry.name, entry.file.name if entry.file else ""):
        yield entry.team.name, name
        if name and name != str(entry.number):
            yield "", name


class Matcher:
    def __init__(self, board: Board) -> None:
        self.board = board
        self.entries = board.entries.scored().select_related("team", "file").in_bulk()
        self._named: dict[tuple[str, str], set[int]] = defaultdict(set)
        for entry in self.entries.values():
            for team, name in _list_names(entry):
                self._named[squash(team), squash(name)].add(entry.pk)

    def match(self, rows: Iterable[Row]) -> dict[int, list[Row]]:
        """By entry, and with the gold's ids."""
        found = defaultdict(list)
        for row in rows:
            entries, item = self._decode(row) if row.code else ([self._find_entry(row)], row.item)
            for entry in entries:
                found[entry].append(row._replace(item=item and self._find_item(row, item)))
        return found

    @cached_property
    def _codes(self) -> dict[str, dict[str, list]]:
        return {code: key for sheet in self.board.rating_sheets.all() for code, key in sheet.rows.items()}

    def _decode(self, row: Row) -> tuple[list[int], Item]:
        if (key := self._codes.get(row.code.lower())) is None:
            hint = "Leave the codes as they are, and upload the sheet to the board that it came from."
            raise input_error(row.file, f"has the unknown code {quote(row.code)}", hint, row.place)
        return [entry for entry in key["entries"] if entry in self.entries], Item(*key["item"])

    def _find_entry(self, row: Row) -> int:
        found = self._named.get((squash(row.team), squash(row.entry)), set())
        if len(found) > 1:
            found = {entry for entry in found if not self.entries[entry].withdrawn} or found
        if len(found) == 1:
            return min(found)
        name = quote(" ".join(filter(None, (row.team, row.entry))))
        cause = f"names {name}, which fits {len(found) or 'no'} scored entries of this board"
        hint = "Give the team's name in a column team, and the entry's number in a column entry."
        raise input_error(row.file, cause, hint, row.place)

    @cached_property
    def _ids(self) -> set[str]:
        """Empty on a custom track whose scorer names no items."""
        gold = self.board.current
        scored = (stored.load(entry, gold).get(SCORER) for entry in self.entries.values())
        if gold.is_custom and not any(values and values.items for values in scored):
            return set()
        return set(loading.open_gold(gold).original.items.ids)

    def _find_item(self, row: Row, item: Item) -> Item:
        """A built-in task's blocks and groups are its gold's."""
        is_custom = self.board.current.is_custom
        if is_custom and (not self._ids or item.name in self._ids):
            return item
        for name in (item.name, item.id):
            if name in self._ids:
                return Item(name)
        if row.code:  # Corrected gold has dropped it since, so it no longer counts.
            return item
        owner = "scoring program" if is_custom else "gold"
        cause = f"has the item {quote(item.name)}, which the {owner} lacks"
        raise input_error(row.file, cause, f"Use its ids, such as {quote(min(self._ids))}.", row.place)
