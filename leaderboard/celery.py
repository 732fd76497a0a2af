"""The Celery application, and the nudge that tells a worker to look at its queue."""

import logging
import os
import threading

from celery import Celery
from django.conf import settings

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "leaderboard.settings")

SWEEP_SECONDS = 2

app = Celery("goldboard", include=["leaderboard.jobs"])
app.conf.update(
    task_ignore_result=True,
    task_acks_late=True,
    task_publish_retry=False,
    broker_connection_timeout=1,
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    beat_schedule={
        "sweep": {
            "task": "sweep",
            "schedule": SWEEP_SECONDS,
            "options": {"queue": "scoring", "expires": 5 * SWEEP_SECONDS},
        }
    },
)
if settings.REDIS_URL:
    app.conf.update(
        broker_url=settings.REDIS_URL,
        broker_transport_options={"visibility_timeout": 24 * 3600, "socket_connect_timeout": 1},
        worker_prefetch_multiplier=1,
    )
else:
    _folder = settings.DATA / "broker"
    _folder.mkdir(exist_ok=True)
    app.conf.update(
        broker_url="filesystem://localhost",
        broker_transport="leaderboard.broker:Transport",
        broker_transport_options={
            "data_folder_in": str(_folder),
            "data_folder_out": str(_folder),
            "control_folder": str(_folder / "control"),
            "polling_interval": 0.05,
        },
        # This transport acknowledges only every two seconds, so any limit would hold up the next nudge.
        worker_prefetch_multiplier=0,
    )


def nudge(queue: str, seconds: int) -> None:
    """Wake a worker without waiting for the broker. If this fails, the sweep nudges again."""

    def send() -> None:
        try:
            app.send_task(
                "work", [queue], queue=queue, expires=60, soft_time_limit=seconds, time_limit=seconds + 10
            )
        except Exception as error:
            logging.getLogger(__name__).warning(
                "The broker took no nudge for %s: %s", queue, type(error).__name__
            )

    threading.Thread(target=send, daemon=False).start()
