"""Install the project as a user would, outside the checkout, and run the demo from there.

With no argument it installs the wheel. An argument is anything that pip takes, such as a git URL.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support import sites

PROJECT = Path(__file__).resolve().parents[1]


def install(scratch, target):
    if target is None:
        subprocess.run([sys.executable, "-m", "build", "--wheel", "--outdir", scratch, PROJECT], check=True)
        (target,) = scratch.glob("*.whl")
    subprocess.run([sys.executable, "-m", "venv", scratch / "env"], check=True)
    pip = [
        scratch / "env/bin/pip",
        "install",
        "--quiet",
        "--no-compile",
        "--constraint",
        PROJECT / "requirements.txt",
    ]
    subprocess.run([*pip, target], check=True)
    return str(scratch / "env/bin/goldboard")


def check_demo(site):
    site.start("demo")
    board = "challenges/city-tour/tracks/main/leaderboard"
    rows = sites.eventually(lambda: site.get(board)["rows"])
    page = site.http.get(f"/entries/{rows[0]['id']}/").raise_for_status().text
    assets = re.findall(r'"(/(?:static|assets)/[^"]+)"', page)
    assert any("plotly" in asset for asset in assets)
    for asset in assets:
        site.http.get(asset).raise_for_status()


def main(target=None):
    with tempfile.TemporaryDirectory() as folder:
        sites.GOLDBOARD = install(Path(folder), target)
        with sites.Site(Path(folder) / "data") as site:
            check_demo(site)
    print("The installed project serves the demo.")


if __name__ == "__main__":
    main(*sys.argv[1:])
