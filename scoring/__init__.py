"""Score and analyse the entries of a shared task.

test_set = scoring.load("intent", "gold.txt", ontology="ontology.json")
scoring.score(test_set, ["run1.txt", "run2.txt"]).table()
"""

from importlib import import_module
from typing import Any

# Each name's module is imported on first use, so that scoring a file never waits for Plotly or numba.
_EXPORTS = {
    "File": "scoring.files",
    "InputError": "scoring.problems",
    "TestSet": "scoring.testset",
    "load": "scoring.scores",
    "score": "scoring.scores",
    "check": "scoring.scores",
    "propose_tasks": "scoring.tasks.proposal",
    "compare": "scoring.statistics.compare",
    "ensemble": "scoring.ensembles.api",
    "oracle": "scoring.ensembles.api",
    "top_k": "scoring.ensembles.api",
    "baseline": "scoring.baselines.entry",
    "study": "scoring.analyses.loading",
    "analyse": "scoring.analyses.loading",
    "report": "scoring.reports",
}

__all__ = list(_EXPORTS)


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module 'scoring' has no attribute {name!r}")
    return getattr(import_module(_EXPORTS[name]), name)


def __dir__() -> list[str]:
    return __all__
