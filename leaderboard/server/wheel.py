"""The site's own code as a wheel, from which teams install the same `goldboard` command as the site runs."""

import base64
import csv
import hashlib
import io
from functools import cache
from importlib.metadata import distribution

from django.conf import settings

from scoring.files import File

_INSTALLED = distribution("goldboard")
_STEM = f"goldboard-{_INSTALLED.version}"
NAME = f"{_STEM}-py3-none-any.whl"
PATH = f"assets/{NAME}"

_FOLDERS = ("leaderboard", "scoring", "templates", "static")
# Anyone can download the wheel, so it takes no data or settings that were left beside the code.
_SUFFIXES = {".py", ".html", ".txt", ".md", ".tex", ".css", ".js", ".svg"}
_WHEEL = "Wheel-Version: 1.0\nGenerator: goldboard\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


@cache
def build() -> File:
    paths = (path for folder in _FOLDERS for path in sorted((settings.CODE / folder).rglob("*")))
    members = {
        path.relative_to(settings.CODE).as_posix(): path.read_bytes()
        for path in paths
        if path.suffix in _SUFFIXES
    }
    info = f"{_STEM}.dist-info"
    members[f"{info}/WHEEL"] = _WHEEL.encode()
    for name in ("METADATA", "entry_points.txt"):
        members[f"{info}/{name}"] = (_INSTALLED.read_text(name) or "").encode()
    record = io.StringIO()
    rows = [(name, _hash(data), len(data)) for name, data in members.items()]
    csv.writer(record).writerows([*rows, (f"{info}/RECORD", "", "")])
    return File.zipped(NAME, members | {f"{info}/RECORD": record.getvalue().encode()})


def _hash(data: bytes) -> str:
    return "sha256=" + base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
