from django import template

from leaderboard.models import Board
from scoring.tasks import task_class
from scoring.tasks.presentation import Words

register = template.Library()


@register.simple_tag
def task_words(board: Board) -> Words:
    return task_class(board.current.task).words
