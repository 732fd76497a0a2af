import os
import subprocess
import sys

import pytest

KERNEL = """
import os
from scoring.ensembles.oracle.jit import kernel, ones
from scoring.progress import in_threads

@kernel
def count(word):
    return ones(word)

assert in_threads(count, [7, 8]) == [3, 1]
if os.fork() == 0:
    os._exit(0 if in_threads(count, [255]) == [8] else 1)
assert os.wait()[1] == 0
"""


@pytest.mark.skipif(sys.platform != "linux", reason="XDG_CACHE_HOME is Linux's")
@pytest.mark.parametrize(
    ("settings", "cached_in"),
    [
        ({"XDG_CACHE_HOME": "user"}, {"user"}),
        ({"XDG_CACHE_HOME": "user", "NUMBA_CACHE_DIR": "chosen"}, {"chosen"}),
        ({"XDG_CACHE_HOME": "code.py/unwritable"}, set()),
    ],
)
def test_kernels_survive_a_fork_and_are_never_cached_beside_the_code(tmp_path, settings, cached_in):
    (tmp_path / "code.py").write_text(KERNEL)
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    environment |= {name: str(tmp_path / value) for name, value in settings.items()}
    subprocess.run([sys.executable, "-P", tmp_path / "code.py"], env=environment, check=True)
    assert {path.relative_to(tmp_path).parts[0] for path in tmp_path.rglob("*.nbc")} == cached_in


def test_votes_and_tests_import_neither_numba_nor_scipy_stats():
    code = "import sys, scoring; scoring.ensemble, scoring.compare; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "scoring.ensembles.vote" in modules.split()
    assert not {"numba", "scipy.stats", "pandas", "django"} & set(modules.split())
