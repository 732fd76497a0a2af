"""A scoring program for DSTC9 Track 1's detection and selection, as per-item values."""

import csv
import json
import sys
from pathlib import Path

METRICS = ("prec", "rec", "f1", "mrr@5", "r@1", "r@5")


def get_weight(gold, turn):
    return (gold["target"] + turn["target"]) / 2


def _score_turn(gold, turn):
    both, weight, rank = gold["target"] and turn["target"], get_weight(gold, turn), None
    if both:
        keys = ("domain", "entity_id", "doc_id")
        wanted, found = ([[each[key] for key in keys] for each in side["knowledge"]] for side in (gold, turn))
        rank = next((place for place, each in enumerate(found[:5], 1) if each in wanted), None)
    yield "prec", int(both), int(turn["target"])
    yield "rec", int(both), int(gold["target"])
    yield "f1", int(both), weight
    yield "mrr@5", 1 / rank if rank else 0, weight
    yield "r@1", int(rank == 1), weight
    yield "r@5", int(bool(rank)), weight


def main(source, target):
    gold, entry = (json.loads(next((source / name).iterdir()).read_bytes()) for name in ("ref", "res"))
    if len(entry) != len(gold):
        (target / "refused.txt").write_text(f"Give {len(gold)} turns.")
        return
    with (target / "items.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "metric", "value", "weight"])
        for number, pair in enumerate(zip(gold, entry, strict=True)):
            if get_weight(*pair):  # So each entry has its own items.
                writer.writerows([number, *row] for row in _score_turn(*pair))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
