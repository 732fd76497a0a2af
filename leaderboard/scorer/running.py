"""One run of a scoring program on one entry, in a folder of its own."""

import os
import shutil
import signal
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from leaderboard.scorer.programs import Program, digest_path, digest_words
from leaderboard.scorer.protocol import MAX_LOG, OUTPUT_FILES
from scoring.files import MAX_BYTES, File
from scoring.outside.folders import list_files

LOOK_SECONDS = 0.2


@dataclass(frozen=True)
class ProgramResult:
    log: str
    failure: str = ""
    """Empty, or a key of `protocol.CAUSES`."""
    files: list[File] = field(default_factory=list)


@dataclass(frozen=True)
class Runner:
    program: Program
    seconds: float
    ref: Path | None = None
    """Gold on this machine, in place of the site's."""

    def identify(self) -> str:
        return digest_words([*self.program.describe(), digest_path(self.ref) if self.ref else ""])

    def run(self, files: Mapping[str, File], is_wanted: Callable[[], bool] = lambda: True) -> ProgramResult:
        """`files` has "entry", and may have "gold" and "items"."""
        with tempfile.TemporaryDirectory(prefix="goldboard-", ignore_cleanup_errors=True) as name:
            folder = Path(name)
            (folder / "output").mkdir()
            self._fill(folder / "input", files)
            with (folder / "log").open("w+b") as log:
                failure = self._execute(folder, log, is_wanted)
                log.seek(max(log.seek(0, os.SEEK_END) - MAX_LOG, 0))
                text = log.read().decode(errors="replace")
            return _collect(folder / "output", failure, text)

    def _fill(self, folder: Path, files: Mapping[str, File]) -> None:
        _write(folder / "res", list_files(files["entry"]))
        _write(folder, [files["items"]] if "items" in files else [])
        # A copy, so that no run can change the gold of the next.
        if self.ref and self.ref.is_dir():
            shutil.copytree(self.ref, folder / "ref", copy_function=shutil.copyfile)
        else:
            gold = File.read(self.ref) if self.ref else files.get("gold")
            _write(folder / "ref", list_files(gold) if gold else [])

    def _execute(self, folder: Path, log: IO[bytes], is_wanted: Callable[[], bool]) -> str:
        process = subprocess.Popen(
            self.program.prepare(folder),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            env={name: value for name, value in os.environ.items() if not name.startswith("GOLDBOARD_")},
            start_new_session=True,
        )
        # Unlike `wait` with a time-out, which polls, a thread sees the end at once.
        waiter = threading.Thread(target=process.wait, daemon=True)
        waiter.start()
        try:
            left = self.seconds
            while waiter.is_alive() and left > 0 and is_wanted():
                waiter.join(min(left, LOOK_SECONDS))
                left -= LOOK_SECONDS
                if os.fstat(log.fileno()).st_size > MAX_BYTES:
                    return "size"
            if waiter.is_alive():
                return "time"
            if process.returncode:
                os.write(log.fileno(), f"\nIt ended with the status {process.returncode}.".encode())
            return "error" if process.returncode else ""
        finally:
            if waiter.is_alive():
                self.program.stop(folder)
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            waiter.join()


def _write(folder: Path, files: Iterable[File]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for file in files:
        path = folder / file.name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(file.data)


def _collect(folder: Path, failure: str, log: str) -> ProgramResult:
    """A link could lead out of a sandbox, to any file of this machine."""
    paths = [path for name in OUTPUT_FILES if (path := folder / name).is_file() and not path.is_symlink()]
    if failure == "error" and folder / "refused.txt" in paths:
        failure = ""  # Many programs say why, and then exit with an error.
    if failure or sum(path.stat().st_size for path in paths) > MAX_BYTES:
        return ProgramResult(log, failure or "size")
    return ProgramResult(log, files=[File(path.name, path.read_bytes()) for path in paths])
