from django.db import models

from leaderboard.models.gold import Board
from leaderboard.models.overall import OverallRanking
from leaderboard.models.phases import Phase


class Statistics(models.Model):
    """Intervals, p-values and rank ranges, by result id."""

    # The part, metric, block, method and group that all the numbers below hold for.
    basis = models.CharField(max_length=160)
    # {"7": [low, high]}
    intervals = models.JSONField(default=dict)
    # {"7-9": p}, the lower id first
    p_values = models.JSONField(default=dict)
    # By view: {"members": [7, 9], "ranges": [[best, worst, like_leader], ...], "too_few_blocks": false}
    rankings = models.JSONField(default=dict)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.basis


class BoardStatistics(Statistics):
    board = models.ForeignKey(Board, models.CASCADE, related_name="statistics")

    class Meta:
        verbose_name_plural = "board statistics"
        constraints = [models.UniqueConstraint("board", "basis", name="one_set_of_statistics")]


class OverallStatistics(Statistics):
    ranking = models.ForeignKey(OverallRanking, models.CASCADE, related_name="statistics")
    phase = models.ForeignKey(Phase, models.CASCADE, related_name="+")

    class Meta:
        verbose_name_plural = "overall statistics"
        constraints = [
            models.UniqueConstraint("ranking", "phase", "basis", name="one_set_per_overall_ranking")
        ]
