import re
from pathlib import Path

PROJECT = Path(__file__).parent.parent
SECTIONS = (PROJECT / "docs/architecture.md").read_text().split("\n## ")


def list_paths():
    for section in SECTIONS:
        base = re.search(r"paths are under `(.+?)`", section)
        for name in re.findall(r"`(\w[\w/]*(?:/|\.py|\.toml|\.txt))`", section):
            inside = PROJECT / (base[1] if base else "") / name
            yield inside if inside.exists() else PROJECT / name


def test_every_path_that_the_architecture_names_exists():
    assert [path for path in list_paths() if not path.exists()] == []


def test_the_architecture_names_every_package_of_the_library_and_every_feature_of_the_site():
    bases = (PROJECT / "scoring", PROJECT / "leaderboard/services")
    packages = {path.parent for base in bases for path in base.glob("*/__init__.py")}
    assert packages - set(list_paths()) == set()
