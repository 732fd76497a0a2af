"""A scoring script counts as changed when a module beside it that it imports has changed."""

import shutil

import pytest

from leaderboard.scorer.programs import Command

FILES = {
    "score.py": "import sys, metric\ndef main():\n    from tools.text import clean\nprint 'Python 2'\n",
    "metric.py": "from weights import WEIGHT\nimport score\n",
    "weights.py": "WEIGHT = 1\n",
    "tools/text.py": "",
    "tools/log.txt": "",
    "notes.py": "",
}


def describe(folder):
    return Command(["sh", str(folder / "score.py")]).describe()


@pytest.mark.parametrize("name", FILES)
def test_only_the_script_and_what_it_imports_count(name, tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    (first / "tools").mkdir(parents=True)
    for each, text in FILES.items():
        (first / each).write_text(text)
    shutil.copytree(first, second)
    assert describe(second) == describe(first)

    (second / name).write_text(f"{FILES[name]}# changed\n")
    assert (describe(second) == describe(first)) == (name in ("tools/log.txt", "notes.py"))
