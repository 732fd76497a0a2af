from django.db import models
from django.urls import reverse
from django.utils import timezone

from leaderboard.models.entries import Entry
from leaderboard.models.gold import Board, Gold
from leaderboard.models.names import random_id_field
from leaderboard.models.teams import Team


class Run(models.Model):
    """A team's system, meeting a test set one turn at a time."""

    class Status(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        PAUSED = "paused"
        FINISHED = "finished"
        CANCELLED = "cancelled"
        FAILED = "failed"

    ACTIVE = (Status.WAITING, Status.RUNNING)
    OPEN = (*ACTIVE, Status.PAUSED)

    public_id = random_id_field()
    board = models.ForeignKey(Board, models.CASCADE, related_name="runs")
    team = models.ForeignKey(Team, models.CASCADE, related_name="runs")
    # Missing for a test, and for a run that was cancelled before it saw any input.
    entry = models.OneToOneField(Entry, models.SET_NULL, null=True, blank=True, related_name="run")
    # The version whose turns are handed out. It stays once the first has been.
    gold = models.ForeignKey(Gold, models.CASCADE, related_name="+")
    # A test has invented turns, and makes no entry.
    test = models.BooleanField(default=False)
    # Where the site calls the team. Without it, the team calls the site.
    url = models.CharField(max_length=500, blank=True)

    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING)
    # Why it is paused, or ended early. It is written for the team.
    reason = models.TextField(blank=True)
    created = models.DateTimeField(default=timezone.now)
    starts = models.DateTimeField(default=timezone.now)
    # The team's deadline as it was last looked up, which spares a query at every turn.
    closes = models.DateTimeField(null=True, blank=True)
    # When the turn that awaits its answer was handed out. Missing until the run has seen an input.
    asked = models.DateTimeField(null=True, blank=True)

    turns = models.PositiveIntegerField()
    answered = models.PositiveIntegerField(default=0)
    size = models.PositiveBigIntegerField(default=0)
    # Failed attempts since the last answer.
    faults = models.PositiveSmallIntegerField(default=0)
    # By cause: [how many answers had it, the first message]
    warnings = models.JSONField(default=dict, blank=True)

    class Meta:
        ordering = ["-pk"]
        indexes = [models.Index(fields=["status"])]

    def __str__(self) -> str:
        return f"{'Test' if self.test else 'Run'} {self.public_id}"

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.public_id])

    @property
    def active(self) -> bool:
        return self.status in Run.ACTIVE

    @property
    def open(self) -> bool:
        return self.status in Run.OPEN

    @property
    def state(self) -> str:
        """Its status, where one that waits for a later start is "booked"."""
        return "booked" if self.active and self.starts > timezone.now() else self.status

    @property
    def mode(self) -> str:
        if not self.url:
            return "client"
        return "websocket" if self.url.startswith("ws") else "http"


class RunAnswer(models.Model):
    """It never changes."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="answers", db_index=False)
    position = models.PositiveIntegerField()
    turn = models.TextField()
    # The prediction's facts as JSON. Empty for a turn that is not scored.
    facts = models.TextField(blank=True)
    seconds = models.FloatField()

    class Meta:
        constraints = [models.UniqueConstraint("run", "position", name="one_answer_per_turn")]

    def __str__(self) -> str:
        return f"Answer to {self.turn}"


class RunEvent(models.Model):
    """A line of a run's log."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="events")
    created = models.DateTimeField(default=timezone.now)
    message = models.TextField()
    # An exception's text, for organizers alone.
    detail = models.TextField(blank=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.message
