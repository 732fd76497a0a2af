"""The jobs. They import `files` on use, so that an idle site holds neither pandas nor Plotly."""

from collections.abc import Mapping

import msgspec

from leaderboard.services.analyses import jobs, output
from leaderboard.services.analyses.spec import AnalysisSpec
from leaderboard.services.jobs.claims import Claim
from leaderboard.services.jobs.handlers import handles
from leaderboard.services.jobs.kinds import AnalysisJob, BuildReport, RunAnalysis, RunLongAnalysis


@handles(RunAnalysis, RunLongAnalysis)
def analyse(claim: Claim, job: AnalysisJob) -> None:
    from leaderboard.services.analyses.files import write_analysis

    spec = msgspec.convert(job.order, AnalysisSpec)
    _finish(claim, f"{spec.name}.zip", write_analysis(spec, claim.progress))


@handles(BuildReport)
def report(claim: Claim, job: AnalysisJob) -> None:
    from leaderboard.services.analyses.files import write_report

    spec = msgspec.convert(job.order, AnalysisSpec)
    _finish(claim, spec.given["file"][0], write_report(spec, claim.progress))


def _finish(claim: Claim, name: str, files: Mapping[str, bytes]) -> None:
    with claim.finishing(output=output.keep(claim.job, name, files)):
        jobs.forget_old(claim.job)
