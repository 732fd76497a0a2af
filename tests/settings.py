"""The site's settings, over a data folder that lasts for one test run."""

import atexit
import gc
import os
import shutil
import sys
import tempfile

# pytest loads this module first, so what makes the whole run quicker is here too.
# The collector would walk through all that is imported again and again.
gc.set_threshold(100_000)
atexit.register(gc.freeze)
# Each of the many processes that tests start would compile the project anew, where a container says so.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
# The threads of numerical libraries spin while they wait, on cores that other tests need.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

os.environ["GOLDBOARD_DATA"] = tempfile.mkdtemp(prefix="goldboard-test-")
atexit.register(shutil.rmtree, os.environ["GOLDBOARD_DATA"], ignore_errors=True)
if os.environ.get("REDIS_URL"):  # Each of pytest's processes empties its cache, so each needs its own.
    _number = os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw")
    os.environ["REDIS_URL"] = f"{os.environ['REDIS_URL'].rpartition('/')[0]}/{_number}"

from leaderboard.settings import *  # noqa: E402, F403

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):  # noqa: F405
    # In memory, as for Django's own backend. pytest-django appends its worker's name.
    DATABASES["default"]["TEST"] = {"NAME": "file:test?mode=memory&cache=shared&worker="}  # noqa: F405
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Or each new test client would list every static file.
WHITENOISE_AUTOREFRESH = True
