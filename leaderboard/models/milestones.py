from datetime import date

from django.db import models

from leaderboard.models.challenges import Challenge
from leaderboard.models.names import random_id_field
from leaderboard.models.time_zones import get_zone, time_zone_field


class Milestone(models.Model):
    """A date on a challenge's timeline that belongs to no phase, such as "Papers due"."""

    public_id = random_id_field()
    challenge = models.ForeignKey(Challenge, models.CASCADE, related_name="milestones")
    title = models.CharField(max_length=200)
    at = models.DateTimeField()
    # Then only the day of `at` in its zone counts, as for a workshop.
    all_day = models.BooleanField(default=False)
    time_zone = time_zone_field()

    class Meta:
        ordering = ["at", "pk"]

    def __str__(self) -> str:
        return self.title

    @property
    def day(self) -> date:
        return self.at.astimezone(get_zone(self.time_zone)).date()
