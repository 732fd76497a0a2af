"""New gold for a challenge's boards: worked out first, and then saved in one short transaction."""

from collections.abc import Callable

from leaderboard.models import Board, Challenge, Gold, Phase, TestSet, Track, User
from leaderboard.models.tracks import ScoringOptions
from leaderboard.services import audit, boards
from leaderboard.services.challenges.gold_version import check_fit, describe, keep_declaration
from leaderboard.services.challenges.snapshot import Outdated, Snapshot
from leaderboard.services.editing import save_with_files
from leaderboard.services.errors import Conflict, UserError
from leaderboard.services.gold import declarations, loading, test_sets
from leaderboard.services.gold.splits import Layout, can_shuffle
from leaderboard.services.gold.test_sets import OpenTestSet
from leaderboard.services.outside.versions import inherit
from leaderboard.services.results import rescoring
from scoring import testset
from scoring.blocks import find_blocks
from scoring.files import File
from scoring.formats.declaration import Declaration
from scoring.problems import InputError
from scoring.tasks import task_class

SCORING_OPTIONS = [field.name for field in ScoringOptions._meta.get_fields()]


class GoldPlan:
    """Until `save`, it only reads the database. The challenge, its tracks and phases may be unsaved."""

    def __init__(self, challenge: Challenge, without: Track | None = None) -> None:
        """The boards of the track `without` are deleted before the plan is saved."""
        self.challenge = challenge
        self.added: list[Gold] = []
        self._changed: dict[int, OpenTestSet] = {}
        self._resized: dict[int, Gold] = {}
        self._snapshot = Snapshot.take(challenge)
        rows = TestSet.objects.filter(challenge=challenge.pk or 0).select_related("layout").order_by("pk")
        by_pk = {row.pk: OpenTestSet(row, Layout.parse(row.layout.read())) for row in rows}
        for board in boards.with_related().filter(test_set__in=by_pk).exclude(track=without):
            by_pk[board.test_set_id].boards.append(board)
            by_pk[board.test_set_id].golds += board.golds.all()
        self._test_sets = list(by_pk.values())

    def _has_entries(self, *listed: Board) -> bool:
        return any(board.pk in self._snapshot.entered for board in listed)

    def lock(self) -> None:
        """Call this first in the transaction, if the challenge is not new."""
        self.challenge.lock()
        if Snapshot.take(self.challenge) != self._snapshot:
            raise Outdated("The challenge changed while this was checked. Nothing was stored. Send it again.")

    def add(
        self,
        track: Track,
        phase: Phase,
        file: File,
        *,
        note: str = "",
        declaration: Declaration | None = None,
        layout: Layout | None = None,
        is_shuffled: Callable[[testset.TestSet], bool] | None = None,
    ) -> Gold:
        """Check a gold file under the track's options. The last two restore an exported board.

        Without a `declaration`, the roles are those of the board's gold if they fit, and else are proposed.
        """
        old_set, board = self._find_board(track, phase)
        gold = Gold(task=track.task, note=note, **{name: getattr(track, name) for name in SCORING_OPTIONS})
        if track.live and track.format > 1:
            gold.options = {**task_class(track.task).live_options, **track.options}
        if declaration is None and board.pk:
            declaration = keep_declaration(board.next_gold or board.current, gold, file)
        gold.declaration = declarations.to_stored(declaration)
        loaded = testset.TestSet.load(track.task, file, loading.options(gold))
        if declaration or declarations.is_uniform(loaded.task):
            gold.declaration = declarations.to_stored(loaded.declaration)
        fingerprints = test_sets.get_fingerprints(file, loaded)
        before = loading.open_gold(board.current).original if board.pk else None
        bound_to = old_set if self._has_entries(board) else None
        test_set = test_sets.find_or_add(
            self._test_sets, self.challenge, loaded, fingerprints, layout or Layout(), bound_to
        )
        self._share_split(test_set, phase)
        test_set.layout.fingerprints |= fingerprints
        if before and test_set is old_set:
            test_set.layout.carry_over(before, loaded)
        test_set.layout.include(loaded, test_set.row.private_share, track.block or None)

        # Teams may hold the ids of a board that has handed out its gold's own.
        keeps_ids = before and board.track.inputs == track.inputs and can_shuffle(before)
        wanted = board.current.shuffled if keeps_ids else track.inputs == Track.Inputs.SITE
        gold.shuffled = is_shuffled(loaded) if is_shuffled else wanted and can_shuffle(loaded)
        describe(gold, track, file, loading.OpenGold(loaded, test_set.layout, gold.shuffled))
        gold.layout = test_set.write_layout()
        if board.pk:
            inherit(gold, board.next_gold or board.current)

        versions = [each for each in old_set.golds if each.board is board] if old_set else []
        if old_set:
            old_set.boards.remove(board)
            old_set.golds = [each for each in old_set.golds if each.board is not board]
        board.track, board.test_set = track, test_set.row
        gold.board, gold.number = board, len(versions) + 1
        test_set.boards.append(board)
        test_set.golds += [*versions, gold]
        self._changed[id(test_set)] = test_set
        self.added.append(gold)
        return gold

    def _find_board(self, track: Track, phase: Phase) -> tuple[OpenTestSet | None, Board]:
        for test_set in self._test_sets:
            for board in test_set.boards:
                if board.pk and (board.track_id, board.phase_id) == (track.pk, phase.pk):
                    return test_set, board
        return None, Board(track=track, phase=phase)

    def _share_split(self, test_set: OpenTestSet, phase: Phase) -> None:
        share = test_set.row.private_share
        if phase.private_share in (0, share):
            return
        if share and (others := [b.phase for b in test_set.boards if b.phase.slug != phase.slug]):
            raise Conflict(
                f"“{phase}” and “{others[0]}” score the same items, so they share one split. "
                f"Set both private shares to {share:g}."
            )
        self._split(test_set, phase.private_share)

    def split(self, row: TestSet, private_share: float) -> None:
        self._split(next(each for each in self._test_sets if each.row == row), private_share)

    def _split(self, test_set: OpenTestSet, private_share: float) -> None:
        """Draw the split anew, which is fair only while nothing has been entered."""
        if self._has_entries(*test_set.boards):
            raise Conflict(
                "These items already have entries, so their public and private parts cannot change."
            )
        if test_set.row.private_share:
            test_set.layout.private = {}
        test_set.row.private_share = private_share
        versions = []
        for gold in test_set.golds:
            original, block = loading.load_original(gold), gold.board.track.block
            # A version that is no longer in use may lack the track's block.
            versions.append((gold, original, block if find_blocks(original.items, block) else ""))
        # The first to come decides the parts, so it is the newest that has a block to keep whole.
        for _, original, block in sorted(versions, key=lambda each: (not each[2], -each[0].number)):
            test_set.layout.include(original, private_share, block or None)
        for gold, original, block in versions:
            gold.layout = test_set.write_layout()
            gold.sizes = loading.OpenGold(original, test_set.layout, gold.shuffled).get_sizes(block)
            self._resized[id(gold)] = gold
        self._changed[id(test_set)] = test_set

    def keep_blocks_whole(self, track: Track) -> None:
        """After a change to a track's block, draw anew those of its splits that nothing has entered."""
        for test_set in self._test_sets:
            own = [board for board in test_set.boards if board.track_id == track.pk]
            for board in own:
                board.track = track
            if own and test_set.row.private_share and not self._has_entries(*test_set.boards):
                self._split(test_set, test_set.row.private_share)

    def check_track(self, track: Track) -> None:
        """After a change to a track: its ranking rule and block must fit the gold that it uses."""
        replaced = [gold.board for gold in self.added if not self._has_entries(gold.board)]
        for gold in (gold for each in self._test_sets for gold in each.golds):
            board = gold.board
            if gold.pk and board.track_id == track.pk:
                try:
                    gold.sizes = check_fit(track, loading.open_gold(gold)).get_sizes(track.block)
                    self._resized[id(gold)] = gold
                except (UserError, InputError):
                    # `rescoring.switch` refuses any other version for as long as it does not fit.
                    if gold.pk in (board.gold_id, board.next_gold_id) and board not in replaced:
                        raise

    def save(self, by: User | None) -> None:
        """New gold is used at once, unless its board has entries. Those are re-scored for a preview."""
        for test_set in self._changed.values():
            save_with_files(test_set.row)
        for gold in self._resized.values():
            if gold.pk:
                save_with_files(gold)
                boards.invalidate(gold.board)
        for gold in self.added:
            board = gold.board
            board.save(update_fields=["test_set"] if board.pk else None)
            save_with_files(gold)
            if self._has_entries(board):
                rescoring.rescore(gold)
            else:
                board.gold = gold
                board.save(update_fields=["gold"])
                boards.invalidate(board)
            added = f"Added gold {gold} to “{board}”: {gold.file.name}, {gold.file.sha256[:12]}"
            audit.record(self.challenge, by, added)
