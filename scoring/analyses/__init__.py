"""The tables of an overview paper. Each is one function of a `Study`, and `CATALOGUE` lists them."""

from scoring.analyses.analysis import Analysis, Parameter, Result
from scoring.analyses.catalogue import CATALOGUE, OVERVIEWS, analysis_named
from scoring.analyses.study import Study, System

__all__ = ["CATALOGUE", "OVERVIEWS", "Analysis", "Parameter", "Result", "Study", "System", "analysis_named"]
