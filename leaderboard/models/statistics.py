from django.db import models

from leaderboard.models.gold import Board


class BoardStatistics(models.Model):
    """Intervals, p-values and rank ranges for one part of a board, by result id."""

    board = models.ForeignKey(Board, models.CASCADE, related_name="statistics")
    # The part, metric and block that all the numbers below hold for.
    basis = models.CharField(max_length=120)
    # {"7": [low, high]}
    intervals = models.JSONField(default=dict)
    # {"7-9": p}, the lower id first
    p_values = models.JSONField(default=dict)
    # {"best" or "all": {"members": [7, 9], "ranges": [[best, worst, like_leader], ...], "too_few_blocks":
    # false}}
    rankings = models.JSONField(default=dict)

    class Meta:
        verbose_name_plural = "board statistics"
        constraints = [models.UniqueConstraint("board", "basis", name="one_set_of_statistics")]

    def __str__(self) -> str:
        return self.basis
