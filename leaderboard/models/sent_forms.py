from django.db import models
from django.utils import timezone


class SentForm(models.Model):
    """A form that the panel has taken, and its answer, so that a second click on it does nothing more."""

    key = models.CharField(max_length=64, unique=True)
    # Where the sender was led. It is empty while the form is being worked on.
    location = models.TextField(blank=True)
    message = models.TextField(blank=True)
    created = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.key
