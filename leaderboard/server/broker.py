"""kombu's filesystem transport, made safe for several processes of which any may be killed."""

import os
import time
import uuid
from contextlib import suppress
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import filesystem
from kombu.utils.json import dumps, loads


class Channel(filesystem.Channel):
    # Messages go straight to a queue. For fanout, kombu keeps a table that a reader can find half written.
    supports_fanout = False

    def _put(self, queue: str, payload: dict[str, Any], **_: Any) -> None:  # type: ignore[override]
        # kombu writes in place, and a worker that picks up the file while it is still empty stops.
        draft = Path(self.data_folder_out) / f"{time.time_ns()}_{uuid.uuid4()}"
        draft.write_text(dumps(payload))
        draft.rename(draft.with_suffix(f".{queue}.msg"))

    def _get(self, queue: str, timeout: float | None = None) -> dict[str, Any]:
        # kombu copies a message to the temporary folder, where two workers can take it from each other.
        for name in sorted(os.listdir(self.data_folder_in)):
            if name.endswith(f".{queue}.msg"):
                # Another worker may be quicker, and a power cut may have left the file empty.
                with suppress(FileNotFoundError, ValueError):
                    path = Path(self.data_folder_in, name)
                    text = path.read_bytes()
                    path.unlink()
                    return loads(text)
        raise Empty


class Transport(filesystem.Transport):
    Channel = Channel
