"""The output of a job that may be far larger than a worker's memory."""

import hashlib
import tempfile
from collections.abc import Callable
from typing import IO, Any

from django.core import files
from django.core.files.storage import default_storage
from django.db import transaction

from leaderboard.models import Job, StoredFile
from leaderboard.server import storage_lock
from leaderboard.services.jobs.claims import Claim


def keep_latest(claim: Claim, name: str, write: Callable[[IO[bytes]], Any]) -> None:
    """Finish the job with the file that `write` fills, and the result that it returns. Older files go."""
    with tempfile.TemporaryFile() as draft:
        result = write(draft)
        size = draft.tell()
        draft.seek(0)
        output = StoredFile(name=name, sha256=hashlib.file_digest(draft, "sha256").hexdigest(), size=size)
        with storage_lock.shared():
            default_storage.save(output.key, files.File(draft))
    with transaction.atomic():
        output.save()
        claim.finish(result, output)
    job = claim.job
    for older in Job.objects.filter(kind=job.kind, key=job.key, pk__lt=job.pk).select_related("output"):
        if earlier := older.output:
            Job.objects.filter(pk=older.pk).update(output=None)
            earlier.delete()
