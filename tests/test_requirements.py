import tomllib
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

PROJECT = Path(__file__).resolve().parents[1]


def test_requirements_pin_what_the_project_declares():
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]
    lines = (PROJECT / "requirements.txt").read_text().splitlines()
    pins = dict(line.split("==") for line in lines if not line.startswith("#"))
    for declared in map(
        Requirement, project["dependencies"] + project["optional-dependencies"]["production"]
    ):
        assert pins[canonicalize_name(declared.name)] in declared.specifier
