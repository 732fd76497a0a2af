"""What `goldboard submit` and `goldboard live` refuse before they call the site."""

import pytest
from typer.testing import CliRunner

from leaderboard.cli import app


@pytest.mark.parametrize("words", [["submit", "c", "main", __file__], ["live", "c", "main", "json:dumps"]])
def test_a_field_without_its_value_is_refused(words):
    options = ["--url", "http://127.0.0.1:9", "--token", "gb_a", "--field", "Used external data"]
    done = CliRunner().invoke(app, [*words, *options])
    assert (done.exit_code, "Write a name, = and its value" in done.stderr) == (2, True)
