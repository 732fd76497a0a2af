from django.db import models
from django.urls import reverse
from django.utils import timezone

from leaderboard.models.challenges import Challenge
from leaderboard.models.files import StoredFile
from leaderboard.models.names import random_id
from leaderboard.models.phases import Phase
from leaderboard.models.tracks import ScoringOptions, Track
from scoring.outside import CUSTOM


class Part(models.TextChoices):
    """Without a split, each part is the whole test set."""

    PUBLIC = "public"
    PRIVATE = "private"


class Release(models.TextChoices):
    NOBODY = "nobody", "Nobody"
    TEAMS = "teams", "Teams that accepted the licence"
    PUBLIC = "public", "The public"


class TestSet(models.Model):
    """The secrets of a body of items, shared by every track, phase and gold version that scores them."""

    __test__ = False

    challenge = models.ForeignKey(Challenge, models.CASCADE, related_name="test_sets")
    layout = models.ForeignKey(StoredFile, models.PROTECT, related_name="+")
    private_share = models.FloatField(default=0)
    labels_released = models.CharField(max_length=10, choices=Release, default=Release.NOBODY)
    entries_released = models.CharField(max_length=10, choices=Release, default=Release.NOBODY)

    def __str__(self) -> str:
        return f"Test set {self.pk}"


class Board(models.Model):
    """One track in one phase."""

    track = models.ForeignKey(Track, models.CASCADE, related_name="boards")
    phase = models.ForeignKey(Phase, models.CASCADE, related_name="boards")
    test_set = models.ForeignKey(TestSet, models.RESTRICT, related_name="boards")
    gold = models.ForeignKey("Gold", models.RESTRICT, null=True, related_name="+")
    # The version to switch to, as soon as every entry has a result for it.
    next_gold = models.ForeignKey("Gold", models.SET_NULL, null=True, blank=True, related_name="+")
    # The ranking rule at the time of publishing, which later changes to the track leave alone.
    official_metric = models.CharField(max_length=50, blank=True)
    # Replaced whenever anything on the board changes. It is part of every cache key.
    version = models.CharField(max_length=20, default=random_id)
    statistics_version = models.CharField(max_length=20, default=random_id)

    # Not stored. It is set for the boards that one page reads together.
    known_embargo: bool | None = None

    class Meta:
        ordering = ["track_id", "phase__opens", "pk"]
        constraints = [models.UniqueConstraint("track", "phase", name="one_board_per_track_and_phase")]

    def __str__(self) -> str:
        return f"{self.track.title} ({self.phase.title})"

    def get_absolute_url(self) -> str:
        return self.url("board")

    def url(self, view: str, *args: object) -> str:
        return f"{reverse(view, args=[self.challenge.slug, self.track.slug, *args])}?phase={self.phase.slug}"

    @property
    def challenge(self) -> Challenge:
        return self.track.challenge

    @property
    def current(self) -> "Gold":
        """The gold in use. It is missing only inside the transaction that makes the board."""
        assert self.gold is not None
        return self.gold

    @property
    def metric(self) -> str:
        return self.official_metric or (self.gold.rank_by if self.gold else "") or self.track.rank_by

    @property
    def shown_metrics(self) -> dict[str, str]:
        """The title of each metric that has a column on the board's page."""
        chosen = self.track.shown_metrics
        return {
            name: title
            for name, title in self.current.metrics
            if not chosen or name in chosen or name == self.metric
        }


class Gold(ScoringOptions):
    """One version of a board's gold. It never changes."""

    board = models.ForeignKey(Board, models.CASCADE, related_name="golds")
    number = models.PositiveSmallIntegerField()
    task = models.CharField(max_length=50)
    file = models.ForeignKey(StoredFile, models.PROTECT, related_name="+")
    layout = models.ForeignKey(StoredFile, models.PROTECT, related_name="+")
    # The role of each field of a table. Where it is empty, the library's rules of that `format` decide.
    declaration = models.JSONField(default=dict, blank=True)
    # Whether teams get the items in the layout's secret order. Stored counts follow that order.
    shuffled = models.BooleanField(default=False)
    # What teams get: the unlabelled inputs, and the empty prediction.
    inputs = models.ForeignKey(StoredFile, models.PROTECT, related_name="+")
    sample = models.ForeignKey(StoredFile, models.PROTECT, related_name="+")
    classes = models.ForeignKey(StoredFile, models.PROTECT, null=True, blank=True, related_name="+")
    # What they get once it is released: the gold, in the order and under the ids of those inputs.
    labels = models.ForeignKey(StoredFile, models.PROTECT, related_name="+")
    # By part: {"items": 5350, "block": "session", "blocks": 1177}
    sizes = models.JSONField(default=dict)
    # The metrics that this gold supports, in order, as [name, title].
    metrics = models.JSONField(default=list)
    warnings = models.JSONField(default=list)
    # How the file was understood, such as which column was read.
    remarks = models.JSONField(default=list)
    # A hash of the organizer's program that scores this version. The first scorer to call sets it.
    program = models.CharField(max_length=64, blank=True)
    # By source, the id of an earlier version whose outside values hold for this one too.
    sources = models.JSONField(default=dict)
    # For the task `custom`: the items that values have been given for so far.
    items = models.ForeignKey(StoredFile, models.PROTECT, null=True, blank=True, related_name="+")
    # Ranks the board in place of the track's metric, as human ratings may.
    rank_by = models.CharField(max_length=50, blank=True)
    # A board used it and then switched away, so an organizer has decided against it.
    replaced = models.BooleanField(default=False)
    note = models.CharField(max_length=300, blank=True)
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint("board", "number", name="one_gold_per_number")]

    def __str__(self) -> str:
        return f"version {self.number}"

    @property
    def is_custom(self) -> bool:
        """Whether the site leaves it to the organizer's program to read the gold and the entries."""
        return self.task == CUSTOM


class GoldDraft(models.Model):
    """An upload that could not be read as gold. It waits for its organizer to say how it is meant."""

    track = models.ForeignKey(Track, models.CASCADE, related_name="gold_drafts")
    phase = models.ForeignKey(Phase, models.CASCADE, related_name="gold_drafts")
    file = models.ForeignKey(StoredFile, models.PROTECT, related_name="+")
    note = models.CharField(max_length=300, blank=True)
    # The settings that the track is to have with this gold. Empty where it keeps its own.
    task = models.CharField(max_length=50, blank=True)
    inputs = models.CharField(max_length=10, choices=Track.Inputs, blank=True)
    problems = models.JSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint("track", "phase", name="one_draft_per_track_and_phase")]

    def __str__(self) -> str:
        return self.file.name


class Overlap(models.Model):
    """How much of a gold version a download holds. It is kept because finding out takes a while."""

    class Kind(models.TextChoices):
        NONE = "none"
        INPUTS = "inputs"
        LABELS = "labels"
        DOUBTFUL = "doubtful"  # Only an organizer can say whether it holds labels.
        UNREADABLE = "unreadable"
        UNCHECKED = "unchecked"  # No row has it: it stands for one that is yet to be made.

    gold = models.ForeignKey(Gold, models.CASCADE, related_name="overlaps")
    sha256 = models.CharField(max_length=64)
    kind = models.CharField(max_length=10, choices=Kind)

    class Meta:
        constraints = [models.UniqueConstraint("gold", "sha256", name="one_overlap_per_gold_and_file")]

    def __str__(self) -> str:
        return self.kind
