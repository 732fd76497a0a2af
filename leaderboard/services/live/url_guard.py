"""The rule that keeps a team's URL away from the server's own network."""

import socket
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import quote, urlsplit

from django.conf import settings

from leaderboard.services.errors import UserError

Address = IPv4Address | IPv6Address

PORTS = {"http": 80, "https": 443, "ws": 80, "wss": 443}
MAX_URL = 500
# Public IPv6 addresses all lie here. That leaves out site-local ones, and those that stand for IPv4 ones.
GLOBAL_UNICAST = ip_network("2000::/3")
NAT64 = ip_network("64:ff9b::/96")
# Not public, though `is_global` says so in some versions of Python. The last two are tunnels to IPv4.
SPECIAL = [
    ip_network(name) for name in ("192.0.0.0/24", "192.88.99.0/24", "3fff::/20", "2001::/23", "2002::/16")
]


@dataclass(frozen=True)
class Endpoint:
    scheme: str
    host: str
    port: int
    target: str
    """The path and the query."""

    @classmethod
    def parse(cls, url: str) -> "Endpoint":
        shape = "Give an address such as https://tracker.example.org/answer, or one with http, ws or wss."
        url = url.strip()
        try:
            parts = urlsplit(url)
            host, port = (parts.hostname or "").encode("idna").decode(), parts.port
        except ValueError as error:
            raise UserError(shape) from error
        plain_host = host and all(char.isalnum() or char in ".-_:" for char in host)
        if parts.scheme not in PORTS or not plain_host or port == 0 or not url.isprintable():
            raise UserError(shape)
        if parts.username is not None:
            raise UserError(
                "An address cannot hold a user name or password. Put a secret in its path or query."
            )
        target = (parts.path or "/") + (parts.query and f"?{parts.query}")
        found = cls(parts.scheme, host, port or PORTS[parts.scheme], quote(target, safe="%/?=&:@!$'()*+,;~"))
        if len(found.url) > MAX_URL:
            raise UserError(f"An address may have {MAX_URL} characters.")
        return found

    @property
    def secure(self) -> bool:
        return self.scheme in ("https", "wss")

    @property
    def authority(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return host if self.port == PORTS[self.scheme] else f"{host}:{self.port}"

    @property
    def url(self) -> str:
        return f"{self.scheme}://{self.authority}{self.target}"


def is_allowed(address: Address) -> bool:
    """Whether it is a public address, or in a range that the operator has listed."""
    if isinstance(address, IPv6Address) and (address.ipv4_mapped or address in NAT64):
        address = IPv4Address(address.packed[-4:])
    if any(address in network for network in settings.LIVE_NETWORKS):
        return True
    if address.version == 6 and address not in GLOBAL_UNICAST:
        return False
    return address.is_global and not address.is_multicast and not any(address in each for each in SPECIAL)


def look_up(host: str) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


def resolve(host: str) -> list[str]:
    """The addresses to connect to, if all are allowed. Connect to these: the name may resolve anew."""
    try:
        found = list(dict.fromkeys(look_up(host)))
    except OSError:
        found = []
    # One message for both cases, so that it does not tell which names exist on the server's network.
    if not found or not all(is_allowed(ip_address(address)) for address in found):
        raise UserError(
            f"“{host}” is unknown, or is not a public address. If your system is behind a firewall, "
            "use `goldboard live` instead."
        )
    return found
