"""Where the reference data lies. It is read in place and never copied into the project."""

import json
import os
from pathlib import Path

import pytest

DATA = Path(
    os.environ.get("GOLDBOARD_REFERENCE_DATA", Path(__file__).resolve().parents[3] / "shared" / "data")
)

needs_reference_data = pytest.mark.skipif(
    not DATA.is_dir(), reason="the reference data is absent; set GOLDBOARD_REFERENCE_DATA to its folder"
)


def expected(folder):
    """The official results of one data set, or none where the data is absent."""
    path = DATA / folder / "expected.json"
    return json.loads(path.read_text()) if path.exists() else {"entries": {}, "ensembles": [], "oracle": []}
