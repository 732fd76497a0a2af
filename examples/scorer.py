"""A scoring program for `goldboard scorer`: the character error rate of transcripts.

The gold and each entry are one text file, with an id, a tab and a transcript on each line. Try it with:

    goldboard scorer --try entry.tsv --ref gold.tsv -- python examples/scorer.py
"""

import csv
import sys
from pathlib import Path

from rapidfuzz.distance import Levenshtein


def read(folder: Path) -> dict[str, str]:
    files = [path for path in folder.rglob("*") if path.is_file()]
    if len(files) != 1:
        raise ValueError("Send exactly one file.")
    lines = [line for line in files[0].read_text(encoding="utf-8-sig").split("\n") if line.strip()]
    texts = dict(line.partition("\t")[::2] for line in lines)
    if len(texts) < len(lines):
        raise ValueError("Give each id only once.")
    return texts


def score(input_folder: Path, output_folder: Path) -> None:
    gold = read(input_folder / "ref")
    try:
        entry = read(input_folder / "res")
        if missing := gold.keys() - entry.keys():
            raise ValueError(f"{len(missing)} transcripts are missing, such as {min(missing)}.")
    except ValueError as error:
        (output_folder / "refused.txt").write_text(str(error), encoding="utf-8")
        return
    with (output_folder / "items.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "metric", "value", "weight"])
        for name, text in gold.items():
            # The site divides all errors by all characters.
            writer.writerow([name, "error", Levenshtein.distance(text, entry[name]), len(text)])


if __name__ == "__main__":
    score(Path(sys.argv[1]), Path(sys.argv[2]))
