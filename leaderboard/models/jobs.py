from typing import Self

from django.db import models
from django.utils import timezone

from leaderboard.models.challenges import Challenge
from leaderboard.models.files import StoredFile
from leaderboard.models.names import random_id_field
from leaderboard.models.tracks import Track


class JobQuerySet(models.QuerySet["Job"]):
    def pending(self) -> Self:
        return self.filter(state__in=Job.PENDING)

    def due(self) -> Self:
        return self.filter(state=Job.State.WAITING, due__lte=timezone.now())

    def cancel(self) -> None:
        """A worker that is running one of them notices when it next renews its lease."""
        self.pending().update(state=Job.State.CANCELLED, finished=timezone.now())


class Job(models.Model):
    """Work for a worker. This row is the record; a Celery message only tells a worker to look."""

    class State(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    PENDING = (State.WAITING, State.RUNNING)

    public_id = random_id_field()
    challenge = models.ForeignKey(Challenge, models.CASCADE, null=True, blank=True, related_name="jobs")
    # Whose turn at the workers it takes. Without a team, it is the challenge's.
    team = models.ForeignKey("Team", models.SET_NULL, null=True, blank=True, related_name="+")
    kind = models.CharField(max_length=30)
    queue = models.CharField(max_length=20)
    # Names the work. No two waiting jobs of one kind share a key.
    key = models.CharField(max_length=200)
    arguments = models.JSONField(default=dict)

    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    attempt = models.PositiveSmallIntegerField(default=0)
    # Waiting jobs start in the order of these two, and then by age.
    priority = models.PositiveSmallIntegerField(default=0)
    turn = models.PositiveBigIntegerField(default=0)
    due = models.DateTimeField(default=timezone.now)
    lease = models.DateTimeField(null=True, blank=True)
    progress = models.FloatField(default=0)
    created = models.DateTimeField(default=timezone.now)
    finished = models.DateTimeField(null=True, blank=True)

    result = models.JSONField(null=True, blank=True)
    output = models.ForeignKey(StoredFile, models.PROTECT, null=True, blank=True, related_name="+")
    # A traceback, for organizers alone.
    error = models.TextField(blank=True)

    objects = JobQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["state", "queue", "priority", "turn", "id"]),
            models.Index(fields=["kind", "key"]),
        ]

    def __str__(self) -> str:
        return f"{self.kind} {self.key}"

    @property
    def pending(self) -> bool:
        return self.state in Job.PENDING

    @property
    def is_stopped(self) -> bool:
        """Whether it ended without being done."""
        return self.state in (Job.State.FAILED, Job.State.CANCELLED)


class ScorerToken(models.Model):
    """The key of an organizer's scorer, to one challenge's entries and gold. Only its hash is stored."""

    public_id = random_id_field()
    challenge = models.ForeignKey(Challenge, models.CASCADE, related_name="scorer_tokens")
    name = models.CharField(max_length=80)
    sha256 = models.CharField(max_length=64, unique=True, editable=False)
    created = models.DateTimeField(default=timezone.now)
    revoked = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name


class ScorerCall(models.Model):
    """When a token last asked for a track's work, and from where."""

    token = models.ForeignKey(ScorerToken, models.CASCADE, related_name="calls")
    track = models.ForeignKey(Track, models.CASCADE, related_name="scorer_calls")
    address = models.CharField(max_length=50)
    last = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-last"]
        constraints = [models.UniqueConstraint("token", "track", name="one_call_per_token_and_track")]

    def __str__(self) -> str:
        return f"{self.token} for {self.track}"
