from ipaddress import ip_network

import pytest


@pytest.fixture(autouse=True)
def _loopback_is_listed(settings):
    settings.LIVE_NETWORKS = [ip_network("127.0.0.1/32")]
    settings.LIVE_SECONDS = 10
