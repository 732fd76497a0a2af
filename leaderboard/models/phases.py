from datetime import datetime
from typing import TYPE_CHECKING, Any

from django.db import models
from django.utils import timezone

from leaderboard.models.challenges import Challenge
from leaderboard.models.names import slug_field
from leaderboard.models.time_zones import time_zone_field

if TYPE_CHECKING:
    from leaderboard.models.teams import Team

    Teams = models.ManyToManyField[Team, Any]

DEFAULT_DAILY = 5


class Phase(models.Model):
    class Kind(models.TextChoices):
        DEVELOPMENT = "development", "Development"
        TEST = "test", "Test"
        POST = "post-challenge", "Post-challenge"

    class Scores(models.TextChoices):
        HIDDEN = "hidden", "Hidden until results are published"
        TEAM = "team", "Each team sees its own"
        PUBLIC = "public", "Public"

    challenge = models.ForeignKey(Challenge, models.CASCADE, related_name="phases")
    slug = slug_field()
    title = models.CharField(max_length=200)
    kind = models.CharField(max_length=20, choices=Kind, default=Kind.TEST)
    opens = models.DateTimeField()
    closes = models.DateTimeField(null=True, blank=True)
    # The zone in which the organizer stated the dates.
    time_zone = time_zone_field()
    max_entries = models.PositiveIntegerField(null=True, blank=True)
    max_daily = models.PositiveIntegerField(null=True, blank=True, default=DEFAULT_DAILY)
    shared_quota = models.BooleanField(default=False)
    scores = models.CharField(max_length=10, choices=Scores, default=Scores.HIDDEN)
    private_share = models.FloatField(default=0)
    # How many of a team's entries count in the official result; null for all.
    final_entries = models.PositiveSmallIntegerField(null=True, blank=True)
    # Publishing was asked for, and waits for entries that have no result yet.
    publishing = models.BooleanField(default=False)
    published = models.DateTimeField(null=True, blank=True)
    # It is never cleared: teams that have seen the results cannot forget them.
    first_published = models.DateTimeField(null=True, blank=True)
    # When its results were last retracted. It stays closed from then on, until an organizer reopens it.
    retracted = models.DateTimeField(null=True, blank=True)
    # Those that had no system paper when publishing was asked for, if the organizer left such teams unranked.
    unranked_teams: "Teams" = models.ManyToManyField("Team", related_name="unranked_in", blank=True)
    reminded_teams: "Teams" = models.ManyToManyField("Team", related_name="reminded_of", blank=True)

    class Meta:
        ordering = ["opens", "pk"]
        constraints = [models.UniqueConstraint("challenge", "slug", name="one_phase_per_slug")]

    def __str__(self) -> str:
        return self.title

    @property
    def final(self) -> bool:
        return self.publishing or self.published is not None

    @property
    def awaits_results(self) -> bool:
        """Whether it has an official result to come, until which its items stay secret."""
        return not self.published and self.kind != Phase.Kind.POST

    @property
    def has_fixed_choices(self) -> bool:
        """Whether teams can no longer choose or withdraw entries."""
        return self.final or self.first_published is not None

    @property
    def deadline(self) -> datetime | None:
        """When it stops taking entries from teams without an extension."""
        return min(filter(None, [self.closes, self.retracted]), default=None)

    def is_open(self, at: datetime | None = None) -> bool:
        at = at or timezone.now()
        return not self.final and self.opens <= at and (self.deadline is None or at <= self.deadline)

    @property
    def state(self) -> str:
        if self.published:
            return "published"
        if self.is_open():
            return "open"
        return "upcoming" if timezone.now() < self.opens and not self.retracted else "closed"
