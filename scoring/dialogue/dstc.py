"""The layout of DSTC4 and DSTC5: a folder per session, with its log and its labels."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote as escape

import msgspec

from scoring.files import File
from scoring.findings import Cause, Findings, Place, input_error, quote
from scoring.formats.archives import base_name, unpack
from scoring.formats.json import read_json, to_json
from scoring.items import Column, Items

LAYOUT = "Give a folder or zip with one folder per session, each holding log.json and label.json."
REPEATED = Cause("a session or utterance is there twice", "Keep one of them.", fatal=True)
UNLABELLED = Cause("log.json and label.json list different utterances", "Give both the same.", fatal=True)
UNKNOWN_BIO = Cause("target_bio is not B, I or O", "Fix it in log.json.", fatal=True)
HEADLESS = Cause("a segment starts with I", "It is read as B. Mark each segment's first turn with B.")


@dataclass(frozen=True)
class Utterance:
    session: str
    index: int
    speaker: str
    transcript: str
    topic: str
    bio: str
    """B at a segment's first turn, I inside it, O outside any."""
    segment: str
    """Named after its first turn. A run of O turns is a segment too. Empty if the log marks none."""
    log: Mapping[str, Any]
    label: Mapping[str, Any]
    """Its record in label.json; empty when only inputs are read."""

    @property
    def place(self) -> str:
        return f"session {self.session}, utterance {self.index}"

    def public(self) -> dict[str, Any]:
        """The fields of the log that a tracker may see."""
        segment = {"segment_info": {"topic": self.topic, "target_bio": self.bio}} if self.segment else {}
        return {"utter_index": self.index, "speaker": self.speaker, "transcript": self.transcript, **segment}


class _Segment(msgspec.Struct):
    topic: str | None = None
    target_bio: str = "O"


class _Turn(msgspec.Struct):
    utter_index: int
    speaker: str = ""
    transcript: str | None = None
    segment_info: _Segment | None = None


class _Log(msgspec.Struct):
    session_id: int | str
    utterances: list[_Turn]


def read_sessions(file: File, findings: Findings, labelled: bool = True) -> list[Utterance]:
    """Every utterance, by session number and then as logged."""
    files = {(PurePosixPath(member.name).parent, base_name(member)): member for member in unpack(file)}
    sessions: dict[str, list[Utterance]] = {}
    for (folder, name), member in files.items():
        if name != "log.json":
            continue
        if labelled and (folder, "label.json") not in files:
            raise input_error(file.name, f"has no label.json beside {quote(member.name)}", LAYOUT)
        session, utterances = _read_session(
            member, files[folder, "label.json"] if labelled else None, findings
        )
        if session in sessions:
            findings.add(REPEATED, f"session {session}")
        sessions[session] = utterances
    if not sessions:
        raise input_error(file.name, "holds no log.json", LAYOUT)
    findings.finish()
    return [utterance for name in sorted(sessions, key=lambda s: (len(s), s)) for utterance in sessions[name]]


def _read_session(log_file: File, label_file: File | None, findings: Findings) -> tuple[str, list[Utterance]]:
    log, records = _read_log(log_file)
    session = session_name(log.session_id)
    indices = {turn.utter_index for turn in log.utterances}
    if len(indices) < len(log.utterances):
        findings.add(REPEATED, log_file.name)
    labels = {}
    if label_file:
        label_log, label_records = _read_log(label_file)
        labels = {turn.utter_index: r for turn, r in zip(label_log.utterances, label_records, strict=True)}
        if len(labels) < len(label_records):
            findings.add(REPEATED, label_file.name)
        if session_name(label_log.session_id) != session:
            findings.add(UNLABELLED, f"{label_file.name} names another session")
        findings.add_rows(
            UNLABELLED, sorted(indices ^ set(labels)), lambda i: f"session {session}, utterance {i}"
        )

    utterances, segment, previous = [], "", ""
    for turn, record in zip(log.utterances, records, strict=True):
        info, index = turn.segment_info or _Segment(), turn.utter_index
        bio = info.target_bio.strip().upper()
        if bio not in ("B", "I", "O"):
            findings.add(UNKNOWN_BIO, f"session {session}, utterance {index}: {quote(bio)}")
        if bio == "I" and previous not in ("B", "I"):
            findings.add(HEADLESS, f"session {session}, utterance {index}")
            bio = "B"
        if turn.segment_info and (bio == "B" or (bio == "O" and previous != "O")):
            segment = f"{session}:{index}"
        previous = bio
        said = (turn.speaker, turn.transcript or "", info.topic or "", bio, segment)
        utterances.append(Utterance(session, index, *said, record, labels.get(index, {})))
    return session, utterances


def _read_log(file: File) -> tuple[_Log, list[dict[str, Any]]]:
    hint = 'It should be {"session_id": 1, "utterances": [{"utter_index": 0, ...}]}.'
    return read_json(file, _Log, hint), read_json(file)["utterances"]


def session_name(given: int | str) -> str:
    """5, "5" and "005" are one session."""
    name = str(given).strip()
    return (name.lstrip("0") or "0") if name.isdecimal() else name


def session_items(
    utterances: Sequence[Utterance],
    scored: Sequence[Utterance],
    public: Callable[[Utterance], Mapping[str, Any]] = Utterance.public,
) -> Items:
    """The `scored` utterances as items, with all the others as context."""
    context: dict[str, dict[str, Mapping[str, Any]]] = {}
    for utterance in utterances:
        context.setdefault(utterance.session, {})[str(utterance.index)] = public(utterance)
    attributes = {
        name: Column.of(map(attrgetter(name), scored)) for name in ("session", "segment", "topic", "speaker")
    }
    attributes = {name: column for name, column in attributes.items() if any(column.values)}
    attributes["turn"] = Column.of(str(utterance.index) for utterance in scored)
    return Items(
        [f"{utterance.session}:{utterance.index}" for utterance in scored],
        [context[utterance.session][str(utterance.index)] for utterance in scored],
        attributes,
        [utterance.transcript for utterance in scored],
        context,
    )


def item_place(items: Items) -> Place:
    return lambda row: (
        f"session {items.attributes['session'][row]}, utterance {items.attributes['turn'][row]}"
    )


def write_inputs(items: Items) -> File:
    """A zip of session folders, each with a log.json of the public fields alone."""
    logs = {
        f"{escape(session, safe='').replace('.', '%2E').zfill(3)}/log.json": to_json(
            {"session_id": session_id(session), "utterances": list(items.context[session].values())}
        ).encode()
        for session in items.attributes["session"].values
    }
    return File.zipped("inputs.zip", logs)


def session_id(session: str) -> int | str:
    return int(session) if session.isascii() and session.isdecimal() and len(session) < 16 else session
