"""What `goldboard scorer --try` needs of the site on a built-in task."""

from leaderboard.models import Board, Entry
from leaderboard.models.jobs import ScorerToken
from leaderboard.services.errors import UserError
from leaderboard.services.gold import loading
from leaderboard.services.outside import requests
from leaderboard.services.scorers import work
from scoring.files import File


def read_items(token: ScorerToken, served: list[Board], file: File) -> File:
    """The items.jsonl of a file that has the ids and order of the organizer's gold. Nothing is stored."""
    if served[0].current.is_custom:
        raise UserError("The site does not read the entries of a custom track.")
    gold = loading.open_gold(work.hand_out_gold(token, served))
    labels = gold.original.read(file).take(gold.order).labels
    return requests.write_items(gold, Entry(follows_gold=True), labels)
