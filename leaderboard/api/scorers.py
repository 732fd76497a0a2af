"""What `goldboard scorer` calls. Only a scorer's token counts here, and it counts nowhere else."""

from typing import Literal

import msgspec
from django.http import HttpRequest, HttpResponse
from ninja import File, Form, Router, UploadedFile
from ninja.security import HttpBearer

from leaderboard.api.challenges import TRACK
from leaderboard.http import download, json, uploaded
from leaderboard.models.jobs import ScorerToken
from leaderboard.scorer.protocol import Asking
from leaderboard.services.errors import UserError
from leaderboard.services.jobs.claims import Claim
from leaderboard.services.outside import versions
from leaderboard.services.scorers import reports, tokens, trials, work

ATTEMPT = "/jobs/{job}/{int:attempt}"


class ScorerKey(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> ScorerToken | None:
        return tokens.find(token.strip())


router = Router(tags=["Organizers' scorers"], auth=ScorerKey())


def _token(request: HttpRequest) -> ScorerToken:
    return request.auth  # type: ignore[attr-defined]


def _claim(request: HttpRequest, job: str, attempt: int) -> Claim:
    return work.find_claim(_token(request), job, attempt)


@router.get(TRACK, summary="The metrics that the program must give")
def metrics(request: HttpRequest, challenge: str, track: str, phase: str | None = None) -> HttpResponse:
    served = work.list_boards(_token(request), challenge, track, phase)
    gold = served[0].current
    name = None if versions.is_off_site(gold) else gold.file.name
    return json({"metrics": work.list_metrics(served[0]), "gold": name, "is_custom": gold.is_custom})


@router.get(f"{TRACK}/gold", summary="The gold, for trying a program")
def gold(request: HttpRequest, challenge: str, track: str, phase: str | None = None) -> HttpResponse:
    token = _token(request)
    return download(work.hand_out_gold(token, work.list_boards(token, challenge, track, phase)).file.read())


@router.post(f"{TRACK}/items", summary="A file as a built-in task reads it, for trying a program")
def items(
    request: HttpRequest, challenge: str, track: str, file: File[UploadedFile], phase: str | None = None
) -> HttpResponse:
    token = _token(request)
    served = work.list_boards(token, challenge, track, phase)
    return download(trials.read_items(token, served, uploaded(file)))


@router.post(f"{TRACK}/jobs", summary="Take a job")
def take(request: HttpRequest, challenge: str, track: str, phase: str | None = None) -> HttpResponse:
    served = work.list_boards(_token(request), challenge, track, phase)
    try:
        asking = msgspec.json.decode(request.body, type=Asking)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise UserError(f"This is not what `goldboard scorer` sends: {error}") from error
    return json(work.offer(_token(request), served, asking, request.META["REMOTE_ADDR"]))


@router.get(f"{ATTEMPT}/files/{{key}}", summary="The job's entry, gold or items")
def file(request: HttpRequest, job: str, attempt: int, key: str) -> HttpResponse:
    return download(work.read_file(_token(request), _claim(request, job, attempt), key))


@router.post(f"{ATTEMPT}/lease", summary="Keep the job")
def renew(request: HttpRequest, job: str, attempt: int) -> HttpResponse:
    """409: it has passed to another scorer."""
    work.renew(_token(request), _claim(request, job, attempt), request.META["REMOTE_ADDR"])
    return json({})


@router.delete(f"{ATTEMPT}/lease", summary="Give the job back")
def release(request: HttpRequest, job: str, attempt: int) -> HttpResponse:
    _claim(request, job, attempt).release()
    return json({})


@router.post(f"{ATTEMPT}/output", summary="Send the program's output folder, as output.zip")
def output(
    request: HttpRequest, job: str, attempt: int, file: File[UploadedFile], log: Form[str] = ""
) -> HttpResponse:
    claim = _claim(request, job, attempt)
    return json({"error": reports.accept(_token(request), claim, uploaded(file), log)})


@router.post(f"{ATTEMPT}/failure", summary="Say that the program failed")
def failure(
    request: HttpRequest,
    job: str,
    attempt: int,
    kind: Form[Literal["error", "time", "size", "unpacking"]],
    log: Form[str] = "",
) -> HttpResponse:
    reports.fail(_token(request), _claim(request, job, attempt), kind, log)
    return json({})
