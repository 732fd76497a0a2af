"""The items of a custom track. The site cannot read its gold, and so learns them from the values it gets."""

from collections.abc import Iterable

import msgspec
from django.db import transaction

from leaderboard.models import Gold, StoredFile
from leaderboard.services import boards
from leaderboard.services.errors import UserError
from leaderboard.services.gold import loading
from leaderboard.services.gold.splits import Layout
from leaderboard.services.outside import versions
from scoring.files import File
from scoring.outside.values import Item, Values


def include(gold: Gold, given: Iterable[Values]) -> Gold:
    """The version with all of these items. Its list only grows, so each item keeps its row and its part."""
    wanted = [item for values in given for item in values.items]
    known = set(loading.open_gold(gold).whole.items.ids if gold.items_id else ())
    if known.issuperset(item.name for item in wanted):
        return gold
    with transaction.atomic():
        gold.board.challenge.lock()
        return _extend(Gold.objects.get(pk=gold.pk), wanted)


def _extend(gold: Gold, wanted: list[Item]) -> Gold:
    listed = msgspec.json.decode(gold.items.read().data, type=list[Item]) if gold.items else []
    by_name: dict[str, Item] = {}
    for item in (*listed, *wanted):
        by_name.setdefault(item.name, item)
    gold.items = StoredFile.keep(File("items.json", msgspec.json.encode(list(by_name.values()))))
    loaded, test_set = loading.load_original(gold), gold.board.test_set
    layout = Layout.parse(test_set.layout.read())
    layout.fingerprints.update(loaded.fingerprints)
    try:
        layout.include(loaded, test_set.private_share, gold.board.track.block or None)
    except UserError:  # There is one block only, which must not be shown.
        layout.private = dict.fromkeys(loaded.items.attributes["session"].values, True) | layout.private
    gold.layout = test_set.layout = StoredFile.keep(layout.file())
    test_set.save(update_fields=["layout"])
    versions.describe(gold)
    boards.invalidate(gold.board)
    return gold
