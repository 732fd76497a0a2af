"""The site's settings, over a data folder that lasts for one test run."""

import atexit
import os
import shutil
import tempfile

os.environ["GOLDBOARD_DATA"] = tempfile.mkdtemp(prefix="goldboard-test-")
atexit.register(shutil.rmtree, os.environ["GOLDBOARD_DATA"], ignore_errors=True)

from leaderboard.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
