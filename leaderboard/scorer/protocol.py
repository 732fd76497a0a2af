"""What a scorer and the site say to each other."""

from typing import Annotated

from msgspec import Meta, Struct

OUTPUT_FILES = ("scores.json", "scores.txt", "items.csv", "refused.txt")
MAX_LOG = 20_000
"""How much of the end of a program's printed output is kept."""
CAUSES = {
    "error": "The scoring program ended with an error",
    "time": "The scoring program ran out of time",
    "size": "The scoring program wrote too much",
    "unpacking": "The scorer could not unpack the files",
}


class Asking(Struct):
    program: Annotated[str, Meta(pattern=r"\A[0-9a-f]{64}\Z")]
    """A hash of the program, and of any gold that the scorer keeps."""
    is_new: bool = False
    """Whether the scorer has just started, or its program has changed."""
    has_ref: bool = False
    waits: bool = False
    """Whether the site may hold back its answer until there is work."""


class Assignment(Struct):
    id: str
    attempt: int
    entry: str
    files: dict[str, tuple[str, str]]
    """The name and hash of "entry", and of "gold" and "items" if there are such."""
    renew_seconds: float


class Offer(Struct):
    job: Assignment | None
    is_pending: bool
    """Whether there is work that is not finished, here or on the site."""
    has_waited: bool = False
    notices: list[str] = []
