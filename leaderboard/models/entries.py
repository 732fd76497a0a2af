from typing import Self

from django.db import models
from django.urls import reverse
from django.utils import timezone

from leaderboard.models.accounts import User
from leaderboard.models.files import StoredFile
from leaderboard.models.gold import Board, Gold
from leaderboard.models.names import random_id_field
from leaderboard.models.teams import Team

_ELIGIBLE = models.Q(withdrawn=None, team__status=Team.Status.APPROVED)


class EntryQuerySet(models.QuerySet["Entry"]):
    def scored(self) -> Self:
        return self.filter(status=Entry.Status.SCORED)

    def eligible(self) -> Self:
        """Those that neither their team nor an organizer has taken out, whatever their status."""
        return self.filter(_ELIGIBLE)

    def competing(self) -> Self:
        """Those on their board: the eligible ones until it is published, and then the official ones."""
        frozen = models.Q(board__phase__published__isnull=False, official=True)
        return self.filter(frozen | models.Q(_ELIGIBLE, board__phase__published=None)).scored()


class Entry(models.Model):
    class Status(models.TextChoices):
        RUNNING = "running"
        QUEUED = "queued"
        SCORING = "scoring"
        SCORED = "scored"
        INVALID = "invalid"
        FAILED = "failed"

    WAITING = (Status.RUNNING, Status.QUEUED, Status.SCORING)
    ACCEPTED = (*WAITING, Status.SCORED)

    public_id = random_id_field()
    board = models.ForeignKey(Board, models.RESTRICT, related_name="entries")
    team = models.ForeignKey(Team, models.RESTRICT, related_name="entries")
    user = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="+")
    # Missing for a live run that has no answers yet, and for a refused entry whose file was cleaned up.
    file = models.ForeignKey(StoredFile, models.PROTECT, null=True, related_name="+")
    received = models.DateTimeField(default=timezone.now)
    # From a key that the client chose, so that a repeated request finds this entry instead of making another.
    request_key = models.CharField(max_length=64, blank=True)

    name = models.CharField(max_length=80, blank=True)
    description = models.TextField("system description", max_length=5000, blank=True)
    fields = models.JSONField(default=dict, blank=True)
    # The column that its sender chose for each role. Every reading of the file uses it.
    columns = models.JSONField(default=dict, blank=True)

    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED)
    result = models.ForeignKey("Result", models.SET_NULL, null=True, blank=True, related_name="+")
    # The 2 of team3.entry2. It is given with the first score, so refused files leave no gaps.
    number = models.PositiveIntegerField(null=True, blank=True)

    baseline = models.BooleanField(default=False)
    # False if an organizer entered it, or if it was withdrawn unseen.
    uses_quota = models.BooleanField(default=True)
    # Written against the gold file's own order and ids, not against the inputs that teams get.
    follows_gold = models.BooleanField(default=False)
    # Its team could see its score under an earlier setting of the phase.
    score_shown = models.BooleanField(default=False)
    # Made by a run. It costs quota whatever becomes of it, and turns without an answer count as wrong.
    live = models.BooleanField(default=False)
    # Its team had been shown these items by another run.
    seen_inputs = models.BooleanField(default=False)
    # Picked as a final entry. It stays set while the entry is withdrawn, so that restoring it undoes all.
    chosen = models.BooleanField(default=False)
    official = models.BooleanField(default=False)
    withdrawn = models.DateTimeField(null=True, blank=True)

    objects = EntryQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "entries"
        ordering = ["received", "pk"]
        indexes = [models.Index(fields=["team", "board"]), models.Index(fields=["board", "status"])]

    def __str__(self) -> str:
        return self.name or (self.file.name if self.file else "Live run")

    def get_absolute_url(self) -> str:
        return reverse("entry", args=[self.public_id])

    @property
    def waiting(self) -> bool:
        return self.status in Entry.WAITING


class Result(models.Model):
    """What checking and scoring one entry against one gold version gave. With errors, there are no scores."""

    entry = models.ForeignKey(Entry, models.CASCADE, related_name="results")
    gold = models.ForeignKey(Gold, models.CASCADE, related_name="results")
    scorer = models.PositiveSmallIntegerField()
    errors = models.JSONField(default=list)
    # Those of the errors that a choice of column would settle, as `AmbiguousColumn`s.
    questions = models.JSONField(default=list)
    warnings = models.JSONField(default=list)
    # How the file was understood, such as which column was read.
    remarks = models.JSONField(default=list)
    # Both are keyed by part.
    metrics = models.JSONField(default=dict)
    breakdowns = models.JSONField(default=dict)
    # By part, metric and group. A group that the entry leaves out is absent.
    groups = models.JSONField(default=dict)
    counts = models.ForeignKey(StoredFile, models.PROTECT, null=True, related_name="+")
    # A hash of the predictions, the same however the file was saved.
    predictions = models.CharField(max_length=64, blank=True, db_index=True)
    equals_gold = models.BooleanField(default=False)
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint("entry", "gold", "scorer", name="one_result_per_version")]

    def __str__(self) -> str:
        return f"{self.entry} against {self.gold}"


class OutsideValues(models.Model):
    """What the organizer's scorer, or raters, gave one entry. They become part of its results."""

    entry = models.ForeignKey(Entry, models.CASCADE, related_name="outside_values")
    # The version that they were given for. Later ones may use them too: see `Gold.sources`.
    gold = models.ForeignKey(Gold, models.CASCADE, related_name="outside_values")
    source = models.CharField(max_length=10)
    # A `scoring.outside.values.Values`, under the ids of the gold file.
    file = models.ForeignKey(StoredFile, models.PROTECT, related_name="+")

    class Meta:
        verbose_name_plural = "outside values"
        constraints = [models.UniqueConstraint("entry", "gold", "source", name="one_set_of_values")]

    def __str__(self) -> str:
        return f"{self.entry}, from the {self.source}"


class RatingSheet(models.Model):
    """The key to a blind sheet for raters."""

    board = models.ForeignKey(Board, models.CASCADE, related_name="rating_sheets")
    # By a row's code: {"item": [id, group, block], "entries": the ids of those that have this output}
    rows = models.JSONField()
    created = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Sheet of {len(self.rows)} rows"
