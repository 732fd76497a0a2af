"""A file of any kind as the folder that a scoring program gets."""

import hashlib
from pathlib import PurePosixPath, PureWindowsPath

from scoring.files import File
from scoring.findings import input_error, quote
from scoring.formats.archives import unpack_once

MAX_NAME_BYTES = 255
MAX_PATH_BYTES = 700


def list_files(file: File) -> list[File]:
    """An archive's files, or any other file itself, under paths that are safe to write below a folder."""
    members = unpack_once(file)
    if not members:
        raise input_error(file.name, "is an archive with no files in it", "Pack it again.")
    for member in members:
        if not _is_safe(member.name):
            cause = "has a file whose path leads out of its folder, or cannot be stored"
            raise input_error(file.name, cause, "Pack plain files with plain names.", quote(member.name))
    # Some file systems ignore letter case, and every scorer must see the same files.
    paths = [PurePosixPath(member.name.casefold()) for member in members]
    taken = {folder for path in paths for folder in path.parents}
    for member, path in zip(members, paths, strict=True):
        if path in taken:
            raise input_error(file.name, "has two files of one name", "Keep one.", quote(member.name))
        taken.add(path)
    return members


def _is_safe(name: str) -> bool:
    path = PureWindowsPath(name)  # It knows both kinds of slash, and drives.
    if not name.isprintable() or path.anchor or ".." in path.parts or not 0 < len(path.parts) <= 30:
        return False
    return len(name.encode()) <= MAX_PATH_BYTES and max(len(p.encode()) for p in path.parts) <= MAX_NAME_BYTES


def digest_contents(file: File) -> str:
    """The same however its files are named and packed."""
    return hashlib.sha256("".join(sorted(member.sha256 for member in list_files(file))).encode()).hexdigest()
