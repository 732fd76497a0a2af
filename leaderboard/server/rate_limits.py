"""How many changes one sender, and one address, may ask for in a minute."""

import hashlib
import time
from ipaddress import ip_address, ip_network

from django.conf import settings
from django.core.cache import cache
from django.http import HttpRequest

# A university or a conference may put many teams behind one address.
SENDERS_PER_ADDRESS = 5


def _minute() -> int:
    return int(time.time() // 60)


def count(sender: str) -> int:
    """This request's number in the current minute. No two requests get the same."""
    # Two counters take turns, each expiring while the other counts, so that a folder does not fill with them.
    key = f"rate/{_minute() % 2}/{hashlib.sha256(sender.encode()).hexdigest()}"
    try:
        return 1 if cache.add(key, 1, 60) else cache.incr(key)
    except ValueError:  # The shared cache went away between the two.
        return 1


def is_too_fast(request: HttpRequest) -> bool:
    """Reading is not limited, so that a whole room can follow a board."""
    if request.method in ("GET", "HEAD", "OPTIONS"):
        return False
    # A live run answers as fast as it can, and each of its turns takes only one answer.
    if request.path.startswith("/api/v1/runs/") and request.path.endswith("/answers"):
        return False
    # An organizer's scorer works as fast as it can too. Without its token, nothing there is changed.
    if request.path.startswith("/api/v1/scorer/"):
        return False
    address = ip_address(request.META["REMOTE_ADDR"])
    # One IPv6 connection commonly has a /64 to choose from.
    network = ip_network((address, min(64, address.max_prefixlen)), strict=False)
    sender = request.headers.get("Authorization") or request.COOKIES.get(settings.SESSION_COOKIE_NAME)
    return (
        count(f"address {network}") > SENDERS_PER_ADDRESS * settings.POSTS_PER_MINUTE
        or count(f"sender {sender or network}") > settings.POSTS_PER_MINUTE
    )
