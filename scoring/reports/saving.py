"""Writing a report to a folder or zip. It replaces an earlier report there, and nothing else."""

import hashlib
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from scoring.files import File
from scoring.findings import input_error

CHECKSUMS = "SHA256SUMS"
"""Lists what was written, so that the next run can tell those files from any that were edited or added."""
HINT = "Give another place, or move that file away."


def check_destination(out: str | PathLike[str]) -> None:
    """Refuse early what `save` is sure to refuse."""
    with _explained(Path(out)):
        _replaceable(Path(out), ["index.html", "report.tex"])


def save(files: Mapping[str, bytes], out: str | PathLike[str]) -> None:
    path = Path(out)
    sums = "".join(f"{_digest(data)}  {name}\n" for name, data in sorted(files.items()))
    files = {**files, CHECKSUMS: sums.encode()}
    with _explained(path):
        # An earlier report's files go, because they may hold text or entries that this one must not.
        for old in _replaceable(path, list(files)):
            old.unlink()
        targets = {path / name: data for name, data in files.items()}
        for target, data in ({path: File.zipped("", files).data} if _is_zip(path) else targets).items():
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(data)


def _replaceable(path: Path, names: list[str]) -> list[Path]:
    """The files of an earlier report. Raises if writing `names` would destroy any other."""
    if not path.exists():
        return []
    if _is_zip(path) or not path.is_dir():
        if _is_zip(path) and zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                if {CHECKSUMS, "report.tex"} <= set(archive.namelist()):
                    return []
        raise input_error(str(path), "is there already, and is not a report", HINT)
    checksums = path / CHECKSUMS
    lines = checksums.read_text(errors="replace").splitlines() if checksums.exists() else []
    listed = {name: digest for digest, _, name in (line.partition("  ") for line in lines)}
    ours = []
    if "report.tex" in listed:
        inside = [name for name in listed if (path / name).resolve().is_relative_to(path.resolve())]
        intact = [n for n in inside if (path / n).is_file() and _digest((path / n).read_bytes()) == listed[n]]
        ours = [*intact, CHECKSUMS]
    for name in names:
        if (path / name).exists() and name not in ours:
            raise input_error(str(path / name), "would be overwritten, but is not as a report left it", HINT)
    return [path / name for name in ours]


def _is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip"


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise input_error(str(path), f"cannot be written: {error.strerror}", "Check the path.") from error
