"""The tables of an overview paper. Each is one function of a `Study`, and `CATALOGUE` lists them."""

from scoring.analyses.analysis import Analysis, Needs, Reads
from scoring.analyses.catalogue import CATALOGUE, analyses_of, analysis_named
from scoring.analyses.parameters import Parameter
from scoring.analyses.result import Result
from scoring.analyses.study import Study, System
from scoring.analyses.tables import table_of
from scoring.analyses.tracks import OVERVIEWS

__all__ = [
    "CATALOGUE",
    "OVERVIEWS",
    "Analysis",
    "Needs",
    "Parameter",
    "Reads",
    "Result",
    "Study",
    "System",
    "analyses_of",
    "analysis_named",
    "table_of",
]
