from django.db import models

from leaderboard.models.challenges import Challenge
from leaderboard.models.files import StoredFile
from leaderboard.models.names import slug_field

FORMAT = 2


class ScoringOptions(models.Model):
    """What scores depend on, besides gold and entry. A gold version keeps its own copy of the track's."""

    ontology = models.ForeignKey(StoredFile, models.PROTECT, null=True, blank=True, related_name="+")
    train = models.ForeignKey(StoredFile, models.PROTECT, null=True, blank=True, related_name="+")
    dictionaries = models.ForeignKey(StoredFile, models.PROTECT, null=True, blank=True, related_name="+")
    gold_columns = models.JSONField(default=dict, blank=True)
    entry_columns = models.JSONField(default=dict, blank=True)
    partial = models.BooleanField(default=False)
    # The task's own settings, by name.
    options = models.JSONField(default=dict, blank=True)
    # Whether teams get the list of the gold's classes, so that a format check may quote it.
    public_classes = models.BooleanField(default=True)
    # More metrics, whose values come from the organizer's scorer or from raters: `scoring.outside.metrics`.
    outside_metrics = models.JSONField(default=list, blank=True)
    # The rules by which the library reads the gold. Stored gold keeps those that it was first read by.
    format = models.PositiveSmallIntegerField(default=FORMAT)

    class Meta:
        abstract = True


class Track(ScoringOptions):
    class Inputs(models.TextChoices):
        SITE = "site", "From this site, which makes a file of them"
        PUBLISHED = "published", "From my own files, which have the gold's ids or its order"

    challenge = models.ForeignKey(Challenge, models.CASCADE, related_name="tracks")
    slug = slug_field()
    title = models.CharField(max_length=200)
    description = models.TextField(blank=True)
    task = models.CharField(max_length=50)
    rank_by = models.CharField(max_length=50)
    # The names of the metrics that its boards show beside the ranking one. Empty for all.
    shown_metrics = models.JSONField(default=list, blank=True)
    block = models.CharField(max_length=50, blank=True)
    dev = models.ForeignKey(StoredFile, models.PROTECT, null=True, blank=True, related_name="+")
    inputs = models.CharField(max_length=10, choices=Inputs, default=Inputs.SITE)
    live = models.BooleanField(default=False)
    retired = models.BooleanField(default=False)
    # The organizer has accepted that this track's inputs give away answers, its own or another track's.
    reveals_accepted = models.BooleanField(default=False)
    # The hashes of downloads that look like test labels, and that an organizer has said are none.
    confirmed_files = models.JSONField(default=list, blank=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint("challenge", "slug", name="one_track_per_slug")]

    def __str__(self) -> str:
        return self.title


class Download(models.Model):
    """A further file for a track's teams."""

    track = models.ForeignKey(Track, models.CASCADE, related_name="downloads")
    file = models.ForeignKey(StoredFile, models.PROTECT, related_name="+")

    def __str__(self) -> str:
        return self.file.name
