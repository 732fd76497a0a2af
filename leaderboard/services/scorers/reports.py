"""What a scorer reports of a job: its program's output, or how the program failed."""

from contextlib import suppress

import msgspec

from leaderboard.models import StoredFile
from leaderboard.models.jobs import ScorerToken
from leaderboard.scorer.protocol import CAUSES, MAX_LOG
from leaderboard.services.gold import loading
from leaderboard.services.jobs.claims import Claim, Stale
from leaderboard.services.outside import stored
from leaderboard.services.results import evaluation
from leaderboard.services.scorers.work import ScorerJob
from scoring.files import File
from scoring.formats.archives import unpack_once
from scoring.outside.metrics import SCORER, from_source
from scoring.outside.output import read_output
from scoring.outside.values import Item, Values
from scoring.problems import InputError


def _clean(log: str) -> str:
    return log[-MAX_LOG:].replace("\0", "").encode(errors="replace").decode()


def accept(token: ScorerToken, claim: Claim, output: File, log: str) -> str:
    """Returns why the output is of no use, if so."""
    work = ScorerJob.of(claim.job)
    try:
        values = read_output(unpack_once(output), from_source(work.gold.outside_metrics, SCORER))
        if not work.gold.is_custom:
            values = _under_gold_ids(values, work)
    except InputError as error:
        _fail(token, claim, error.problems[0].cause, f"{error}\n\n{log}", final=True)
        return str(error)
    file = StoredFile.write(values.file())
    with suppress(Stale), claim.finishing({"scorer": token.name, "log": _clean(log)}, claim.job.output):
        stored.save(work.entry.pk, work.gold.pk, SCORER, file)
        evaluation.resume(work.entry.pk, work.gold.pk)
    return ""


def _under_gold_ids(values: Values, work: ScorerJob) -> Values:
    """A built-in task's blocks and groups are its gold's."""
    gold = loading.open_gold(work.gold)
    ids = gold.original.items.ids
    rows = values.locate(ids) if work.entry.follows_gold else gold.order[values.locate(gold.whole.items.ids)]
    return msgspec.structs.replace(values, items=[Item(ids[row]) for row in rows.tolist()], details={})


def fail(token: ScorerToken, claim: Claim, kind: str, log: str) -> None:
    """An error may pass. A program that is too slow would only keep other entries waiting again."""
    _fail(token, claim, CAUSES[kind], log, final=kind != "error")


def _fail(token: ScorerToken, claim: Claim, cause: str, details: str, *, final: bool) -> None:
    # The team is told the first line.
    claim.fail(f"{cause}.\n\nFrom the scorer “{token}”:\n{_clean(details)}", final=final)
