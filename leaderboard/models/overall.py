from typing import TYPE_CHECKING, Any

from django.db import models
from django.urls import reverse

from leaderboard.models.challenges import Challenge
from leaderboard.models.names import slug_field
from leaderboard.models.tracks import Track

if TYPE_CHECKING:
    Tracks = models.ManyToManyField[Track, Any]


class OverallRanking(models.Model):
    """Combines each team's counting entry on several tracks, in every phase that has them all."""

    class By(models.TextChoices):
        MEAN = "mean", "The mean of the tracks' ranking metrics"
        RANK = "rank", "The mean of the ranks in the tracks"

    challenge = models.ForeignKey(Challenge, models.CASCADE, related_name="overall_rankings")
    slug = slug_field()
    title = models.CharField(max_length=200)
    by = models.CharField(max_length=10, choices=By, default=By.MEAN)
    tracks: "Tracks" = models.ManyToManyField(Track, through="OverallTrack", related_name="overall_rankings")

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint("challenge", "slug", name="one_overall_ranking_per_slug")]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("overall", args=[self.challenge.slug, self.slug])


class OverallTrack(models.Model):
    ranking = models.ForeignKey(OverallRanking, models.CASCADE, related_name="terms")
    track = models.ForeignKey(Track, models.CASCADE, related_name="+")
    weight = models.FloatField(default=1)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint("ranking", "track", name="one_weight_per_track")]

    def __str__(self) -> str:
        return f"{self.track} × {self.weight:g}"
