"""The site's settings, over a data folder that lasts for one test run."""

import atexit
import os
import shutil
import tempfile

os.environ["GOLDBOARD_DATA"] = tempfile.mkdtemp(prefix="goldboard-test-")
atexit.register(shutil.rmtree, os.environ["GOLDBOARD_DATA"], ignore_errors=True)
if os.environ.get("REDIS_URL"):  # Each of pytest's processes empties its cache, so each needs its own.
    _number = os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw")
    os.environ["REDIS_URL"] = f"{os.environ['REDIS_URL'].rpartition('/')[0]}/{_number}"

from leaderboard.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
