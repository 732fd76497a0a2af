from django.db import models
from django.urls import reverse
from django.utils import timezone

from leaderboard.models.challenges import Challenge
from leaderboard.models.names import random_id_field


class OrganizerInvitation(models.Model):
    """A link that makes one person an organizer.

    An address would prove nothing: anyone can sign up with it.
    """

    secret = random_id_field()
    challenge = models.ForeignKey(Challenge, models.CASCADE, related_name="invitations")
    name = models.CharField(max_length=80)
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("panel-invitation", args=[self.secret])
