"""The Celery application, and the message that tells a worker to look at its queue."""

import logging
import os
import ssl
import threading
from collections import defaultdict

from celery import Celery
from django.conf import settings

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "leaderboard.settings")

# Messages are all alike, so more than this many, whether under way or waiting in the broker, add nothing.
ENOUGH_MESSAGES = 16

log = logging.getLogger(__name__)

# Celery's own Django support would connect to the database anew for each message.
app = Celery("goldboard", include=["leaderboard.tasks"], fixups=[])
app.conf.update(
    task_ignore_result=True,
    task_publish_retry=False,
    broker_connection_timeout=1,
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    broker_channel_error_retry=True,
    broker_pool_limit=None,
    worker_enable_remote_control=False,
    # A worker takes no message while it runs a job. A limit would only make it wait for acknowledgements.
    worker_prefetch_multiplier=0,
)
if settings.REDIS_URL:
    app.conf.update(
        broker_url=settings.REDIS_URL,
        # kombu would accept any certificate.
        broker_use_ssl=settings.REDIS_URL.startswith("rediss:") and {"ssl_cert_reqs": ssl.CERT_REQUIRED},
        broker_transport_options={
            "visibility_timeout": 24 * 3600,
            "socket_connect_timeout": 1,
            "socket_timeout": 3,
            "socket_keepalive": True,
        },
    )
else:
    _folder = settings.DATA / "broker"
    _folder.mkdir(exist_ok=True)
    app.conf.update(
        broker_url="filesystem://localhost",
        broker_transport="leaderboard.server.broker:Transport",
        broker_transport_options={
            "data_folder_in": str(_folder),
            "data_folder_out": str(_folder),
            "polling_interval": 0.05,
        },
    )

_under_way: dict[str, threading.Semaphore] = defaultdict(lambda: threading.Semaphore(ENOUGH_MESSAGES))


def wake_worker(queue: str) -> None:
    """Wake a worker without waiting for the broker. If this fails, the sweep tries again."""
    room = _under_way[queue]

    def send() -> None:
        try:
            with app.connection_for_write() as broker:
                broker.ensure_connection(max_retries=0)
                if broker.default_channel.queue_declare(queue).message_count < ENOUGH_MESSAGES:
                    app.send_task("work", [queue], queue=queue, producer=app.amqp.Producer(broker))
        except Exception as error:
            log.warning("The broker took no message for %s: %s", queue, error)
        finally:
            room.release()

    if room.acquire(blocking=False):
        threading.Thread(target=send, daemon=False).start()


def is_broker_up() -> bool:
    try:
        with app.connection_for_write() as broker:
            broker.ensure_connection(max_retries=0).default_channel.queue_declare("scoring")
    except Exception:
        return False
    return True
