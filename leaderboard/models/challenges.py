from datetime import datetime

from django.db import models
from django.urls import reverse
from django.utils import timezone

from leaderboard.models.accounts import User
from leaderboard.models.files import StoredFile
from leaderboard.models.names import slug_field

DEFAULT_DAILY = 5


class Challenge(models.Model):
    class Registration(models.TextChoices):
        APPROVAL = "approval", "By approval"
        OPEN = "open", "Open to anyone"
        CLOSED = "closed", "Closed"

    slug = slug_field(unique=True)
    title = models.CharField(max_length=200)
    summary = models.CharField(max_length=300, blank=True)
    description = models.TextField(blank=True)
    rules = models.TextField("rules and data licence", blank=True)
    draft = models.BooleanField(default=True)
    anonymous = models.BooleanField(default=False)
    registration = models.CharField(max_length=10, choices=Registration, default=Registration.APPROVAL)
    max_team_size = models.PositiveSmallIntegerField(null=True, blank=True)
    # What a team is asked at registration: ["Affiliation", ...]
    questions = models.JSONField(default=list, blank=True)
    # What each entry must state, with the allowed answers: {"Used external data": ["no", "yes"]}
    entry_fields = models.JSONField(default=dict, blank=True)
    organizers = models.ManyToManyField(User, related_name="organized", blank=True)
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-created"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("challenge", args=[self.slug])

    def lock(self) -> None:
        """Make transactions that touch this challenge's quotas or results take turns.

        SQLite ignores this, but there every transaction already waits for the one before.
        """
        Challenge.objects.select_for_update(no_key=True).filter(pk=self.pk).values_list("pk").get()


class ScoringOptions(models.Model):
    """What scores depend on, besides gold and entry. A gold version keeps its own copy of the track's."""

    ontology = models.ForeignKey(StoredFile, models.PROTECT, null=True, blank=True, related_name="+")
    train = models.ForeignKey(StoredFile, models.PROTECT, null=True, blank=True, related_name="+")
    dictionaries = models.ForeignKey(StoredFile, models.PROTECT, null=True, blank=True, related_name="+")
    role = models.CharField(max_length=10, blank=True, choices={"guide": "Guide", "tourist": "Tourist"})
    gold_columns = models.JSONField(default=dict, blank=True)
    entry_columns = models.JSONField(default=dict, blank=True)
    partial = models.BooleanField(default=False)

    class Meta:
        abstract = True


class Track(ScoringOptions):
    challenge = models.ForeignKey(Challenge, models.CASCADE, related_name="tracks")
    slug = slug_field()
    title = models.CharField(max_length=200)
    description = models.TextField(blank=True)
    task = models.CharField(max_length=50)
    rank_by = models.CharField(max_length=50)
    block = models.CharField(max_length=50, blank=True)
    dev = models.ForeignKey(StoredFile, models.PROTECT, null=True, blank=True, related_name="+")
    live = models.BooleanField(default=False)
    retired = models.BooleanField(default=False)
    # The organizer has accepted that this track's inputs give away what another track scores.
    reveals_accepted = models.BooleanField(default=False)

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
    # The zone in which the organizer stated the dates, in minutes east of UTC. Anywhere on Earth is -720.
    utc_offset = models.SmallIntegerField(default=0)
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

    class Meta:
        ordering = ["opens", "pk"]
        constraints = [models.UniqueConstraint("challenge", "slug", name="one_phase_per_slug")]

    def __str__(self) -> str:
        return self.title

    @property
    def final(self) -> bool:
        return self.publishing or self.published is not None

    def is_open(self, at: datetime | None = None) -> bool:
        at = at or timezone.now()
        return not self.final and self.opens <= at and (self.closes is None or at <= self.closes)

    @property
    def state(self) -> str:
        if self.published:
            return "published"
        if self.is_open():
            return "open"
        return "upcoming" if timezone.now() < self.opens else "closed"


class Page(models.Model):
    challenge = models.ForeignKey(Challenge, models.CASCADE, related_name="pages")
    slug = slug_field()
    title = models.CharField(max_length=200)
    text = models.TextField()

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint("challenge", "slug", name="one_page_per_slug")]

    def __str__(self) -> str:
        return self.title


class Announcement(models.Model):
    challenge = models.ForeignKey(Challenge, models.CASCADE, related_name="announcements")
    title = models.CharField(max_length=200)
    text = models.TextField()
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-created"]

    def __str__(self) -> str:
        return self.title


class AuditRecord(models.Model):
    """Something that an organizer did. Without a user, it was done on the server's command line."""

    challenge = models.ForeignKey(Challenge, models.CASCADE, related_name="audit")
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    action = models.TextField()
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.action
