"""Files with one dialogue state per turn: a list of states, records with ids, or states by dialogue."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, TypeGuard

import msgspec

from scoring.dialogue.schema_guided import RECORD, Record
from scoring.dialogue.state_fields import STATE_STARTS, find_rivals, find_state_fields
from scoring.dialogue.states import BAD_STATE
from scoring.dialogue.turn_layouts import KEY_NAMES, SHAPE, first_record, read_record, read_rows
from scoring.files import File
from scoring.findings import Place, input_error, quote
from scoring.formats.archives import single
from scoring.formats.headings import meaning
from scoring.formats.json import excerpt, parse_json
from scoring.formats.text import decode
from scoring.problems import EXAMPLES, AmbiguousColumn, Candidate, InputError

SAMPLE = 50
PUBLIC_NAMES = (
    *("speaker", "system", "system_utterance", "system_transcript"),
    *("user", "user_utterance", "utterance", "transcript", "text"),
)
"""The fields of a record that a tracker may see, if they are text."""

_KEY = msgspec.json.Decoder(str | int, strict=False)


@dataclass(frozen=True)
class Turns:
    file: str
    size: int
    place: Place
    keys: Mapping[str, list[str]]
    """Each turn's id, session, turn and group, as far as the file gives them."""
    records: Sequence[Record] = ()
    """Empty where the file has bare states."""
    bare: Sequence[bytes] = ()

    def states(self, named: Mapping[str, str], side: str) -> tuple[Sequence[bytes], str]:
        """Each turn's state as JSON, and the field that it was read from, if any."""
        if not self.records:
            return self.bare, ""
        names = [named["state"]] if "state" in named else find_state_fields(self.records[0], side)
        if len(names) == 1 and side == "entry" and "state" not in named:
            names += find_rivals(
                names[0], self.records[:SAMPLE], [*PUBLIC_NAMES, *chain(*KEY_NAMES.values())]
            )
        found = [[_field(record, name) for record in self.records] for name in names]
        hint = f'Keep one field called "state", or choose one as the {side} column for state.'
        if not found or (first := found[0][0]) is None:
            objects = [name for name, raw in self.records[0].items() if bytes(raw).startswith(b"{")]
            raise self._ask("has records without a state that is a JSON object", hint, objects)
        name, states = names[0], found[0]
        if any(others != states for others in found):
            cause = f"has several fields that could hold the state: {', '.join(map(quote, names[:8]))}"
            raise self._ask(cause, hint, names)
        if not first.startswith(STATE_STARTS):
            cause = f"has a state in {quote(name)} that is not a JSON object"
            raise input_error(self.file, cause, BAD_STATE.hint, self.place(0))
        if None in states:
            place = self.place(states.index(None))
            raise input_error(
                self.file, f"has a record without {quote(name)}", "Give {} for no slots.", place
            )
        return [state or b"" for state in states], name

    def _ask(self, cause: str, hint: str, names: Sequence[str]) -> InputError:
        candidates = tuple(
            Candidate(name, tuple(excerpt(_field(r, name) or b"")[:80] for r in self.records[:EXAMPLES]))
            for name in names[:SAMPLE]
        )
        return InputError(AmbiguousColumn(self.file, cause, hint, role="state", candidates=candidates))

    def plain_fields(self) -> dict[str, list[str]]:
        """The fields that hold text or a number, each as text."""
        first = self.records[0] if self.records else {}
        return {
            name: [self._as_text(bytes(record.get(name, b""))) for record in self.records]
            for name in islice(first, SAMPLE)
            if not _is_nested(first[name])
        }

    def _as_text(self, raw: bytes) -> str:
        return parse_json(self.file, raw.decode()) if _is_text(raw) else raw.decode()

    def public(self, named: Mapping[str, str]) -> list[dict[str, Any]]:
        fields = {name: name for name in PUBLIC_NAMES} | ({"text": named["text"]} if "text" in named else {})
        present = set().union(*self.records)
        fields = {name: path for name, path in fields.items() if {path, path.partition(".")[0]} & present}
        found = ({name: _field(record, path) for name, path in fields.items()} for record in self.records)
        texts: list[dict[str, Any]] = [
            {name: self._as_text(raw) for name, raw in own.items() if _is_text(raw)} for own in found
        ]
        return texts or [{} for _ in range(self.size)]


def read_turns(file: File, named: Mapping[str, str]) -> Turns:
    for role in named:
        if role not in (*KEY_NAMES, "group", "text", "state"):
            raise input_error(
                "", f"There is no column {quote(role)}", "Name one of id, session, turn, group, text, state."
            )
    rows, place, keys = read_rows(file.name, decode(single(file)))
    if not rows:
        raise input_error(file.name, "has no turns", SHAPE)
    first = first_record(file.name, rows, place)
    usual = {meaning(n).plain: n for n in first if not _is_nested(first[n]) and not meaning(n).side}
    fields = {
        role: named.get(role) or next((usual[name] for name in names if name in usual), "")
        for role, names in KEY_NAMES.items()
    }
    has_text = any(_is_text(_field(first, name)) for name in PUBLIC_NAMES)
    if not (any(fields.values()) or has_text or "state" in named or find_state_fields(first, "entry")):
        return Turns(file.name, len(rows), place, keys, bare=list(map(bytes, rows)))
    records = [read_record(file.name, raw, place, row) for row, raw in enumerate(rows)]
    for role, path in (*fields.items(), ("group", named.get("group"))):
        if path:
            keys[role] = [_key(file.name, record, path, place, row) for row, record in enumerate(records)]
    return Turns(file.name, len(rows), place, keys, records)


def _field(record: Record, path: str) -> bytes | None:
    """A field's JSON, by its name or by a dotted path."""
    if path in record:
        return bytes(record[path])
    head, _, rest = path.partition(".")
    try:
        return _field(RECORD.decode(record[head]), rest) if head in record else None
    except ValueError:
        return None


def _key(name: str, record: Record, path: str, place: Place, row: int) -> str:
    try:
        key = str(_KEY.decode(_field(record, path) or b"null")).strip()
    except ValueError:
        key = ""
    if not key:
        hint = "Give it on every record, as text or a whole number."
        raise input_error(name, f"has a record without a usable {quote(path)}", hint, place(row))
    return key


def _is_nested(value: msgspec.Raw) -> bool:
    return bytes(value).startswith((b"{", b"["))


def _is_text(raw: bytes | None) -> TypeGuard[bytes]:
    return raw is not None and raw.startswith(b'"')
