"""Small simulated gold with a file per language, and entries for it."""

import random

from scoring.files import File
from tests.support import factories

LANGUAGES = ("deu", "eng", "hau")
SIZE = 60


def label(number):
    return "abc"[number % 3]


def packed(errors, size=SIZE, seed=0):
    """A file for each language of `errors`, which gives its share of wrong labels. Ids repeat across them."""
    files = {}
    for language, share in errors.items():
        wrong = set(random.Random(f"{seed}{language}").sample(range(size), round(share * size)))
        rows = [f"s{n},{language} says {n},{label(n + (n in wrong))}" for n in range(size)]
        files[f"{language}.csv"] = "\n".join(["id,text,label", *rows]).encode()
    return File.zipped("run.zip", files).data


def every(share, languages=LANGUAGES):
    return packed(dict.fromkeys(languages, share))


def challenge(phase=None, tracks=("main",), languages=LANGUAGES, **keys):
    track = {"task": "classification", "rank_by": "accuracy:mean"}
    return factories.challenge(
        files={"gold.zip": every(0, languages)},
        tracks=[track | {"slug": slug, "title": slug.title()} for slug in tracks],
        phase={"gold": dict.fromkeys(tracks, "gold.zip")} | (phase or {}),
        **keys,
    )
