from django.db import connection, models
from django.urls import reverse
from django.utils import timezone

from leaderboard.models.accounts import User
from leaderboard.models.names import slug_field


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

        In SQLite, every transaction already waits for the one before.
        """
        if connection.vendor != "sqlite":
            Challenge.objects.select_for_update(no_key=True).filter(pk=self.pk).values_list("pk").get()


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
