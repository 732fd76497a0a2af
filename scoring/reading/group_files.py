"""An archive as a file per group, such as eng.csv and deu.csv, and the group that each name stands for."""

import re
from collections.abc import Mapping, Sequence
from itertools import takewhile
from pathlib import PurePosixPath

from scoring.files import File
from scoring.findings import input_error, quote
from scoring.formats.archives import base_name, unpack

COMPANION = re.compile(r"seq\.in|seq\.out|label|dialogues_\d+\.json|schema\.json|log\.json")
"""Files that are read together with the others of their folder."""
NO_GROUP = re.compile(
    r"(train(ing)?|dev|val(id(ation)?)?|test|gold|labels?|classes|ontology|inputs?|texts?|source|src|target"
    r"|ref(erence)?s?|qrels|queries|part|shard)?[-_.]?\d*|train\W.*"
)
"""A folder of these holds something other than groups."""
LOCALE_OR_WORD = re.compile(r"[a-z]{2,3}[-_][A-Z][A-Za-z]{1,3}(?![^\W_])|[^\W_]+")
WORD = re.compile(r"[^\W_]+")


def split_files(members: Sequence[File]) -> list[File]:
    """Those that could each be a group. Files that are read together become a zip, named by their folder.

    The sessions of DSTC4 and DSTC5 have a folder each, so their group is the folder above.
    """
    if not any(COMPANION.fullmatch(base_name(member)) for member in members):
        return list(members)
    paths = [PurePosixPath(member.name) for member in members]
    sessions = {path.parent for path in paths if path.name.lower() == "log.json"}
    if len({session.parent for session in sessions}) == 1:
        return []
    folders: dict[PurePosixPath, dict[str, bytes]] = {}
    for path, member in zip(paths, members, strict=True):
        if path.parent in sessions or not sessions:
            folder = path.parent.parent if sessions else path.parent
            folders.setdefault(folder, {})[str(path.relative_to(folder))] = member.data
    return [File.zipped(f"{folder}.zip", files) for folder, files in folders.items()]


def name_gold_files(files: Sequence[File]) -> dict[str, File]:
    """By group, in order. It is empty where the files are not groups, so that the task reads them."""
    if len(files) < 2:
        return {}
    names = _distinguishing_parts([file.name for file in files])
    if len(set(names)) < len(names) or any(NO_GROUP.fullmatch(name.lower()) for name in names):
        return {}
    return dict(sorted(zip(names, files, strict=True)))


def name_entry_files(archive: str, files: Sequence[File], groups: Sequence[str]) -> dict[str, File]:
    """By group. Every file must name one, since a file that was passed over would lose its score unseen."""
    named: dict[str, File] = {}
    for file, part in zip(files, _distinguishing_parts([file.name for file in files]), strict=True):
        found = find_groups(part, groups) or find_groups(_stem(file.name), groups)
        found = found or find_groups(PurePosixPath(file.name).suffix, groups)
        if len(found) != 1:
            cause = f"has a file whose name tells {'several groups' if found else 'no group'}"
            listed = ", ".join(map(quote, groups[:8])) + "…" * (len(groups) > 8)
            hint = f"Name each file after one of {listed}, and leave other files out."
            raise input_error(archive, cause, hint, file.name)
        if found[0] in named:
            cause = f"has several files for the group {quote(found[0])}"
            raise input_error(archive, cause, "Keep one.", named[found[0]].name, file.name)
        named[found[0]] = file
    return named


def zip_groups(stem: str, files: Mapping[str, File]) -> File:
    """A zip becomes a folder, since unpacking does not keep the name of an inner archive."""
    members: dict[str, bytes] = {}
    for group, file in files.items():
        if (suffix := PurePosixPath(file.name).suffix) == ".zip":
            members |= {f"{group}/{member.name}": member.data for member in unpack(file)}
        else:
            members[group + suffix] = file.data
    return File.zipped(f"{stem}.zip", members)


def find_groups(name: str, groups: Sequence[str]) -> list[str]:
    """Those that the name has as whole words. "pt" gives way to "pt-BR"."""
    words = _words(name)
    found = {group: own for group in groups if (own := _words(group)) in words}
    return [
        group
        for group, own in found.items()
        if not any(own != other and own in other for other in found.values())
    ]


def _words(name: str) -> str:
    return f" {' '.join(WORD.findall(name.casefold()))} "


def _stem(path: str) -> str:
    return path.removesuffix(PurePosixPath(path).suffix)


def _count_shared(words: Sequence[Sequence[str]]) -> int:
    """How many words all start with."""
    return len(list(takewhile(lambda column: len(set(column)) == 1, zip(*words, strict=False))))


def _distinguishing_parts(paths: Sequence[str]) -> list[str]:
    """Each path without the words that all start or end with: "eng" of track_a/pred_eng.csv."""
    stems = list(map(_stem, paths))
    found = [list(LOCALE_OR_WORD.finditer(stem)) for stem in stems]
    words = [[word[0] for word in own] for own in found]
    first, last = _count_shared(words), _count_shared([own[::-1] for own in words])
    kept = [own[first : len(own) - last] or own[-1:] for own in found]
    parts = [
        stem[own[0].start() : own[-1].end()] if own else "" for stem, own in zip(stems, kept, strict=True)
    ]
    # eng/eng_test.csv names its group twice.
    folders = [part.partition("/")[0] for part in parts]
    return folders if len(set(folders)) == len(folders) else [part.replace("/", "-") for part in parts]
