"""What a site's boards hold, read in a way that works in every version."""

import hashlib

from django.test import Client

from leaderboard.models import Board, User

ROW_KEYS = ("rank", "team", "metrics")


def describe():
    administrator = Client(HTTP_HOST="127.0.0.1")
    administrator.force_login(User.objects.get_or_create(email="a@example.org", is_superuser=True)[0])
    return {
        f"{board.track.slug}/{board.phase.slug}": _board(board, administrator)
        for board in Board.objects.all()
    }


def _board(board, administrator):
    address = f"/api/v1/challenges/{board.challenge.slug}/tracks/{board.track.slug}"
    query = {"phase": board.phase.slug, "entries": "all"}
    shown = Client(HTTP_HOST="127.0.0.1").get(f"{address}/leaderboard", query).json()
    inputs = administrator.get(f"{address}/files/inputs", query).content
    return {
        "metric": shown["metric"],
        "part": shown["part"],
        "rows": [{key: row[key] for key in ROW_KEYS} for row in shown["rows"]],
        "published": board.phase.published is not None,
        "items": {part: size["items"] for part, size in board.gold.sizes.items()},
        "inputs": hashlib.sha256(inputs).hexdigest(),
        "entries": {
            entry.name: {
                "status": entry.status,
                "chosen": entry.chosen,
                "official": entry.official,
                "withdrawn": entry.withdrawn is not None,
                "metrics": entry.result.metrics,
            }
            for entry in board.entries.all()
        },
    }
