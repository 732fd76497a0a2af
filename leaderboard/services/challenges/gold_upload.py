"""Adding a version of a board's gold, and tying it to the test set whose items it scores."""

from dataclasses import replace

from django.db import transaction

from leaderboard.models import Board, Entry, Gold, Phase, StoredFile, TestSet, Track, User
from leaderboard.models.tracks import ScoringOptions
from leaderboard.services import audit, boards
from leaderboard.services.access import leak_checks
from leaderboard.services.errors import Conflict, UserError
from leaderboard.services.gold import loading
from leaderboard.services.gold.splits import Layout
from leaderboard.services.results import rescoring
from scoring import testset
from scoring.files import File
from scoring.problems import InputError

OPTIONS = [field.attname for field in ScoringOptions._meta.get_fields() if hasattr(field, "attname")]


def add(
    track: Track, phase: Phase, file: File, by: User | None, *, note: str = "", layout: Layout | None = None
) -> Gold:
    """Check a gold file under the track's options, and store it.

    It is used at once if the board has no entries. Otherwise they are re-scored for a preview, and
    `rescoring.switch` puts it to use. `layout` restores the secrets of an exported challenge.
    """
    loaded = testset.TestSet.load(track.task, file, loading.options(track))
    _check_fit(track, loaded)
    fingerprints = _fingerprints(track, file, loaded)
    stored = StoredFile.write(file)
    with transaction.atomic():
        track.challenge.lock()
        board = Board.objects.filter(track=track, phase=phase).first()
        test_set = _test_set(track, board, loaded, fingerprints, layout or Layout())
        if phase.private_share and phase.private_share != test_set.private_share:
            if test_set.private_share and test_set.boards.exclude(phase=phase).exists():
                raise Conflict(
                    f"“{phase}” and “{test_set.boards.exclude(phase=phase)[0].phase}” score the same "
                    "items, so they "
                    f"share one split. Set both private shares to {test_set.private_share:g}."
                )
            split(test_set, phase.private_share)
        layout = Layout.parse(test_set.layout.read())
        layout.fingerprints |= fingerprints
        if board and board.test_set_id == test_set.pk:
            layout.carry_over(loading.open_gold(board.current).original, loaded)
        layout.include(loaded, test_set.private_share)
        test_set.layout = StoredFile.keep(layout.file())
        test_set.save()
        stored.save()

        board = board or Board(track=track, phase=phase)
        board.test_set = test_set
        board.save()
        open_gold = loading.OpenGold(loaded, layout)
        gold = Gold.objects.create(
            board=board,
            number=board.golds.count() + 1,
            task=track.task,
            file=stored,
            layout=test_set.layout,
            inputs=StoredFile.keep(open_gold.whole.inputs_file()),
            sample=StoredFile.keep(open_gold.whole.sample_entry()),
            labels=StoredFile.keep(open_gold.whole.gold_file()) if loaded.needs_shuffled_ids else stored,
            sizes=_sizes(open_gold, track),
            metrics=[[metric.name, metric.title] for metric in loaded.task.metrics.values()],
            warnings=[str(warning) for warning in loaded.warnings],
            remarks=list(loaded.notes),
            note=note,
            **{name: getattr(track, name) for name in OPTIONS},
        )
        if board.entries.exists():
            rescoring.rescore(gold)
        else:
            board.gold = gold
            board.save()
            boards.invalidate(board)
        leak_checks.check(track.challenge)
        audit.record(
            track.challenge, by, f"Added gold {gold} to “{board}”: {stored.name}, {stored.sha256[:12]}"
        )
    return gold


def split(test_set: TestSet, private_share: float) -> None:
    """Draw the split anew, which is fair only while nothing has been entered."""
    if Entry.objects.filter(board__test_set=test_set).exists():
        raise Conflict("These items already have entries, so their public and private parts cannot change.")
    layout = Layout.parse(test_set.layout.read())
    if test_set.private_share:
        layout.private = {}
    golds = list(Gold.objects.filter(board__test_set=test_set).select_related("board__track"))
    for gold in golds:
        layout.include(loading.open_gold(gold).original, private_share)
    test_set.layout, test_set.private_share = StoredFile.keep(layout.file()), private_share
    test_set.save()
    for gold in golds:
        gold.layout = test_set.layout
        gold.sizes = _sizes(loading.open_gold(gold), gold.board.track)
        gold.save()
        boards.invalidate(gold.board)


def check_track(track: Track) -> None:
    """After a change to a track: its ranking rule and block must fit the gold that it uses."""
    for gold in Gold.objects.filter(board__track=track).select_related("board"):
        open_gold = loading.open_gold(gold)
        try:
            _check_fit(track, open_gold.whole)
        except (UserError, InputError):
            if gold.pk in (gold.board.gold_id, gold.board.next_gold_id):
                raise
            continue  # `rescoring.switch` refuses it for as long as it does not fit.
        Gold.objects.filter(pk=gold.pk).update(sizes=_sizes(open_gold, track))


def _check_fit(track: Track, loaded: testset.TestSet) -> None:
    if track.rank_by not in loaded.task.metrics:
        known = ", ".join(loaded.task.metrics)
        raise UserError(f"“{track}” cannot be ranked by {track.rank_by!r}. Choose one of: {known}.")
    loaded.block_name(track.block or None)


def _fingerprints(track: Track, file: File, loaded: testset.TestSet) -> set[str]:
    """A task that scores one role stands for whole sessions, since its gold holds both roles' labels."""
    found = set(loaded.fingerprints)
    if track.role:
        other = replace(loaded.task.options, role="tourist" if track.role == "guide" else "guide")
        found |= set(testset.TestSet.load(track.task, file, other).fingerprints)
    return found


def _test_set(
    track: Track, board: Board | None, loaded: testset.TestSet, fingerprints: set[str], blank: Layout
) -> TestSet:
    """The test set that has these items, or a new one. Once a board has entries, it stays with its own."""
    sharing = {
        test_set
        for test_set in TestSet.objects.filter(challenge=track.challenge, boards__isnull=False).distinct()
        if Layout.parse(test_set.layout.read()).shares_items(loaded, fingerprints)
    }
    if board and board.entries.exists():
        sharing.add(board.test_set)
    if len(sharing) > 1:
        names = " and ".join(sorted(f"“{test_set.boards.all()[0]}”" for test_set in sharing))
        raise Conflict(
            f"This gold mixes the items of {names}, which are kept secret separately. Use one or the other."
        )
    if sharing:
        return sharing.pop()
    # Teams may hold the inputs of gold that was since deleted, so its items keep their ids.
    for unused in track.challenge.test_sets.filter(boards=None).order_by("pk"):
        if (earlier := Layout.parse(unused.layout.read())).shares_items(loaded, fingerprints):
            blank.places = earlier.places
    return TestSet.objects.create(challenge=track.challenge, layout=StoredFile.keep(blank.file()))


def _sizes(gold: loading.OpenGold, track: Track) -> dict[str, dict[str, int | str]]:
    block = track.block or None
    return {
        name: {
            "items": len(part.rows),
            "block": part.test_set.block_name(block),
            "blocks": len(part.test_set.blocks(block).values),
        }
        for name, part in gold.parts.items()
    }
