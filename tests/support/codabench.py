"""Small bundles in the formats of Codabench and CodaLab, for a task of guessing colours."""

import yaml

from scoring.files import File

PROGRAM = b"""
import json
from pathlib import Path
truth, guess = (Path("/app/input", name).read_text().split() for name in ("ref/truth.txt", "res/guess.txt"))
wrong = sum(a != b for a, b in zip(truth, guess))
Path("/app/output/scores.json").write_text(json.dumps({"errors": wrong, "right": 1 - wrong / len(truth)}))
"""
FILES = {
    "terms.md": b"Be *fair*.",
    "about.html": b"<h1>Colours</h1><p>Guess <b>well</b>.</p><script>alert(1)</script>",
    "dev/truth.txt": b"red green blue red",
    "final/truth.txt": b"teal teal ochre pink",
    "inputs/secret.txt": b"inputmark",
    "public/train.txt": b"red red",
    "later/test.txt": b"four things",
    "program/score.py": PROGRAM,
    "program/metadata.yaml": b"command: python3 score.py",
}
TASK = {"index": 0, "name": "Dev", "reference_data": "dev/", "scoring_program": "program/"}
FINAL_TASK = TASK | {"index": 1, "name": "Final", "reference_data": "final"}
DEV = {"name": "Practice", "start": "1-2-2020", "end": "2020-06-01 12:00:00+02:00", "tasks": [0]}
FINAL = {"name": "Final", "start": "2020-06-02", "tasks": [1]}
COLUMNS = [
    {"index": 0, "key": "errors", "title": "Errors", "sorting": "asc", "precision": 0},
    {"index": 1, "key": "right", "title": "Right"},
]


def codabench(files=None, board=None, **changes):
    settings = {
        "version": 2,
        "title": "Guess the Colour",
        "description": "Four colours.",
        "image": "logo.png",
        "terms": "terms.md",
        "pages": [{"title": "About", "file": "about.html"}],
        "tasks": [TASK, FINAL_TASK],
        "phases": [DEV | {"public_data": "public"}, FINAL | {"max_submissions": 3}],
        "leaderboards": [{"title": "Results", "key": "main", "columns": COLUMNS} | (board or {})],
    }
    return FILES | {"competition.yaml": yaml.safe_dump(settings | changes).encode()} | (files or {})


def codalab():
    """As CodaLab has them, its data and programs are zips."""
    text = """
title: Old Colours
has_registration: False
anonymous_leaderboard: True
end_date: 2021-01-01
html: {terms: terms.md, how_to: about.html}
phases:
  2: {phasenumber: 2, label: Test, start_date: 2020-06-01, reference_data: final.zip,
      scoring_program: program.zip, leaderboard_management_mode: hide_results, max_submissions_per_day: 2}
  1: {phasenumber: 1, label: Trial, start_date: 2020-01-01, reference_data: 0f3a-77,
      scoring_program: program.zip, is_scoring_only: False}
leaderboard:
  leaderboards: {Results: &BOARD {label: Results, rank: 1}}
  columns:
    right: {leaderboard: *BOARD, label: Right, rank: 3, numeric_format: 2}
    errors: {leaderboard: *BOARD, label: Errors, rank: 2, sort: asc}
    mean: {leaderboard: *BOARD, label: Mean, rank: 1, computed: {operation: Avg, fields: "right, errors"}}
"""
    files = {name: FILES[name] for name in ("terms.md", "about.html")} | {"competition.yaml": text.encode()}
    for folder in ("final", "program"):
        inside = {name.split("/")[1]: data for name, data in FILES.items() if name.startswith(f"{folder}/")}
        files[f"{folder}.zip"] = File.zipped("", inside).data
    return files


def pack(files, path):
    path.write_bytes(File.zipped(path.name, files).data)
    return path
