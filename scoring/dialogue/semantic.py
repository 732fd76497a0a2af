"""DSTC4's semantic tags: `to <LOC CAT="HOTEL">the lodge</LOC>`.

A tag is the fact ("tag", start, end, name, attributes), where offsets count composed characters but spaces.
A word break that is neither the transcript's nor a tag's edge is the fact ("space", offset).
"""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import accumulate

import msgspec

from scoring.findings import Cause, Remark
from scoring.formats.json import excerpt
from scoring.formats.text import composed
from scoring.generation.words import has_chinese
from scoring.items import EMPTY, Fact, Label

MAX_CHARACTERS = 20_000

NO_TAGS = "Those utterances get no tags."
BAD_TAGGED = Cause(
    "a semantic_tagged is not text", 'Write it as "to <LOC CAT=\\"HOTEL\\">the lodge</LOC>".', fatal=True
)
TOO_LONG = Cause(f"a semantic_tagged has more than {MAX_CHARACTERS:,} characters", "Shorten it.", fatal=True)
BROKEN = Cause("tags are unclosed, nested or malformed", f"Close each tag before the next. {NO_TAGS}")
OTHER_TEXT = Cause(
    "tagged text is not the utterance's transcript",
    f"Add tags and spaces, and change nothing else. {NO_TAGS}",
)
UNKNOWN_TAG = Cause("tags are not in the ontology", "They are scored as they are.")
UNKNOWN_DETAIL = Cause("attributes of tags are not in the ontology", "They are scored as they are.")

_TEXT = msgspec.json.Decoder(str | list[str] | None)
_MARK = re.compile(r"(</?[^\W\d][^<>]*>)")
_ATTRIBUTE = r"""\s*([\w.:-]++)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'/]++))"""
_OPENING = re.compile(rf"<([\w.:-]++)((?:{_ATTRIBUTE})*+)\s*>")


def read_tagged(raw: bytes, remarks: list[Remark]) -> str:
    """The text in the JSON of one `semantic_tagged`. Gold gives a list of sentences."""
    try:
        text = _TEXT.decode(raw) or ""
    except (ValueError, RecursionError):
        remarks.append(Remark(BAD_TAGGED, excerpt(raw)))
        return ""
    text = text if isinstance(text, str) else " ".join(text)
    if len(text) > MAX_CHARACTERS:
        remarks.append(Remark(TOO_LONG, text))
        return ""
    return text


def word_starts(text: str) -> Iterator[int]:
    """The offset of each word, and then the text's end. In Chinese text each character is a word."""
    words = composed(text).split()
    return accumulate(map(len, "".join(words) if has_chinese(text) else words), initial=0)


def read_tags(tagged: str, transcript: str, remarks: list[Remark]) -> Label:
    if tagged == transcript or not tagged.strip():
        return EMPTY
    tagged, transcript = composed(tagged), composed(transcript)
    letters = "".join(transcript.split())
    facts: list[Fact] = []
    words: list[str] = []
    opened: tuple[str, str] | None = None
    start = at = 0
    edges = {0, len(letters)}
    for number, piece in enumerate(_MARK.split(tagged)):
        squeezed = "".join(piece.split())
        # A transcript may hold what looks like a tag, such as <laugh>.
        if number % 2 == 0 or letters.startswith(squeezed, at):
            words.append(piece)
            at += len(squeezed)
            continue
        words.append(" ")
        if opened and squeezed.upper() == f"</{opened[0]}>":
            if at > start:
                facts.append(("tag", str(start), str(at), *opened))
                edges.update((start, at))
            opened = None
        elif not opened and (opened := _opening(piece)):
            start = at
        else:
            return _no_tags(BROKEN, tagged, remarks)
    if opened:
        return _no_tags(BROKEN, tagged, remarks)
    plain = "".join(words)
    if plain.split() != transcript.split():
        if "".join(plain.split()) != letters:
            return _no_tags(OTHER_TEXT, tagged, remarks)
        spaces = set(word_starts(plain)).difference(word_starts(transcript), edges)
        facts += [("space", str(offset)) for offset in spaces]
    return frozenset(facts)


def tagged_phrases(tagged: str) -> str:
    """The tags with the words inside them, and none of the words around."""
    pieces = _MARK.split(tagged)
    return " ".join(
        opening + words + closing
        for opening, words, closing in zip(pieces[1::2], pieces[2::2], pieces[3::2], strict=False)
        if (tag := _opening(opening)) and "".join(closing.split()).upper() == f"</{tag[0]}>"
    )


def remove_tags(tagged: str) -> str:
    return _MARK.sub(" ", tagged)


def is_all_tagged(tagged: str) -> bool:
    """Whether no word stands outside a tag."""
    return not "".join(_MARK.split(tagged)[::4]).strip()


def tag_remarks(name: str, attributes: str, known: Mapping[str, Mapping[str, list[str]]]) -> list[Remark]:
    """What the ontology lacks of one tag."""
    tags = {tag.upper(): details for tag, details in known.items()}
    if name not in tags:
        return [Remark(UNKNOWN_TAG, name, tags)] if tags else []
    allowed = {f"{key.upper()}={value}" for key, values in tags[name].items() for value in values}
    given = (f"{key}={value}" for key, value in _attributes(attributes).items())
    return [Remark(UNKNOWN_DETAIL, detail, allowed) for detail in given if detail not in allowed]


@lru_cache(maxsize=4096)
def _opening(mark: str) -> tuple[str, str] | None:
    """An opening tag's name, and its attributes in one spelling: sorted, and without those that are NONE."""
    match = _OPENING.fullmatch(mark)
    if match is None:
        return None
    attributes = sorted(_attributes(match[2]).items())
    return match[1].upper(), " ".join(f'{key}="{value}"' for key, value in attributes if value != "NONE")


def _attributes(text: str) -> dict[str, str]:
    return {key.upper(): "".join(value) for key, *value in re.findall(_ATTRIBUTE, text)}


def _no_tags(cause: Cause, tagged: str, remarks: list[Remark]) -> Label:
    remarks.append(Remark(cause, tagged))
    return EMPTY
