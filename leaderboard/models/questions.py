from django.db import models
from django.utils import timezone

from leaderboard.models.challenges import Challenge
from leaderboard.models.names import random_id_field
from leaderboard.models.teams import Team

MAX_QUESTION = 5000


class Question(models.Model):
    """What a team asked the organizers, and their answer."""

    public_id = random_id_field()
    challenge = models.ForeignKey(Challenge, models.CASCADE, related_name="team_questions")
    # A published answer stays useful after its team has gone.
    team = models.ForeignKey(Team, models.SET_NULL, null=True, related_name="questions")
    text = models.TextField()
    asked_in_public = models.BooleanField(default=False)
    created = models.DateTimeField(default=timezone.now)

    answer = models.TextField(blank=True)
    answered = models.DateTimeField(null=True, blank=True)
    answer_read = models.BooleanField(default=False)
    public = models.BooleanField(default=False)
    # The organizers' wording of it for other readers. With one, the asker is never named.
    public_text = models.TextField(blank=True)
    pinned = models.BooleanField(default=False)

    class Meta:
        ordering = ["-pinned", "-created", "-pk"]

    def __str__(self) -> str:
        return self.text
