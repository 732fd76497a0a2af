"""Large files that are written beside their place and then moved there, so that none is ever half there."""

import fcntl
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

PREFIX, SUFFIX = ".goldboard-", ".draft"


@contextmanager
def opened(folder: Path) -> Iterator[IO[bytes]]:
    """A new draft, which is deleted unless `keep` moves it. Those of killed commands are deleted first."""
    for path in folder.glob(f"{PREFIX}*{SUFFIX}"):
        with suppress(OSError), path.open("r+b") as other:
            fcntl.flock(other, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if path.stat().st_size:  # An empty one may be just about to be locked.
                path.unlink()
    with tempfile.NamedTemporaryFile(prefix=PREFIX, suffix=SUFFIX, dir=folder, delete=False) as draft:
        try:
            fcntl.flock(draft, fcntl.LOCK_EX)
            yield draft
        finally:
            Path(draft.name).unlink(missing_ok=True)


def keep(draft: IO[bytes], target: Path) -> None:
    draft.flush()
    os.fsync(draft)
    os.replace(draft.name, target)
