from typing import Self

from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone

from leaderboard.models.accounts import User
from leaderboard.models.challenges import Challenge
from leaderboard.models.names import random_id_field
from leaderboard.models.phases import Phase
from leaderboard.models.tracks import Track

MAX_LINK = 500


class TeamQuerySet(models.QuerySet["Team"]):
    def without_baselines(self) -> Self:
        """A row that has no members and holds nothing but baselines is no team to those who count them."""
        holders = Team.objects.filter(members=None, entries__baseline=True).exclude(entries__baseline=False)
        return self.exclude(pk__in=holders)


class Team(models.Model):
    class Status(models.TextChoices):
        PENDING = "pending", "Waiting for approval"
        APPROVED = "approved", "Approved"
        DECLINED = "declined", "Declined"
        DISQUALIFIED = "disqualified", "Disqualified"

    public_id = random_id_field()
    challenge = models.ForeignKey(Challenge, models.CASCADE, related_name="teams")
    name = models.CharField(max_length=80)
    # Stands for the name on anonymous boards. It is drawn at random, and 0 is kept for baselines.
    number = models.PositiveIntegerField()
    revealed = models.BooleanField(default=False)
    status = models.CharField(max_length=15, choices=Status, default=Status.PENDING)
    reason = models.CharField(max_length=500, blank=True)
    answers = models.JSONField(default=dict, blank=True)
    # The text of the rules as a member last accepted them.
    accepted_rules = models.TextField(blank=True)
    invitation = random_id_field()
    paper_url = models.URLField(max_length=MAX_LINK, blank=True)
    code_url = models.URLField(max_length=MAX_LINK, blank=True)
    created = models.DateTimeField(default=timezone.now)

    objects = TeamQuerySet.as_manager()

    class Meta:
        ordering = [Lower("name")]
        constraints = [
            models.UniqueConstraint("challenge", "name", name="one_team_per_name"),
            models.UniqueConstraint("challenge", "number", name="one_team_per_number"),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def approved(self) -> bool:
        return self.status == Team.Status.APPROVED

    def has_accepted(self, rules: str) -> bool:
        """Without members nobody could accept. Whoever made its token on the server answers for it."""
        if not rules or self.accepted_rules == rules:
            return True
        return not self.members.exists() and self.tokens.exists()


class Member(models.Model):
    team = models.ForeignKey(Team, models.CASCADE, related_name="members")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    # Repeats the team's challenge, so that the database can hold each person to one team in it.
    challenge = models.ForeignKey(Challenge, models.CASCADE, related_name="+")
    accepted = models.DateTimeField("accepted the rules", default=timezone.now)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint("challenge", "user", name="one_team_per_person")]

    def __str__(self) -> str:
        return self.user.email


class Token(models.Model):
    """A team's key to the API. Only its hash is stored."""

    public_id = random_id_field()
    team = models.ForeignKey(Team, models.CASCADE, related_name="tokens")
    user = models.ForeignKey(User, models.CASCADE, null=True, blank=True, related_name="+")
    name = models.CharField(max_length=80)
    sha256 = models.CharField(max_length=64, unique=True, editable=False)
    # Its first characters, by which its owner can tell it from the others.
    prefix = models.CharField(max_length=10, blank=True, editable=False)
    last_used = models.DateTimeField(null=True, blank=True, editable=False)
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name


class Grant(models.Model):
    """More entries or more time for one team, in one track or, without a track, in all."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="grants")
    phase = models.ForeignKey(Phase, models.CASCADE, related_name="grants")
    track = models.ForeignKey(Track, models.CASCADE, null=True, blank=True, related_name="+")
    entries = models.PositiveSmallIntegerField(default=0)
    closes = models.DateTimeField(null=True, blank=True)
    created = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Grant to {self.team}"
