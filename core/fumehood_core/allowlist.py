"""Where the web fetch may go, as the user has named it."""

import re
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network
from typing import Self

from yarl import URL

from fumehood_core.errors import SetupError

PORT = 4100
WEB_PORTS = (80, 443)
_NAME = re.compile(r"([a-z0-9_-]{1,63}\.)*(?!0x[0-9a-f]*\Z)[a-z0-9_-]*[a-z][a-z0-9_-]*")


def host_of(url: URL) -> str | None:
    """None for an address in one of the old spellings that resolvers still take: `0x7f.1`, `2130706433`."""
    host = (url.raw_host or "").removesuffix(".")
    with suppress(ValueError):
        return None if "%" in host else str(ip_address(host))
    return host if len(host) < 254 and _NAME.fullmatch(host) else None


@dataclass(frozen=True)
class Site:
    host: str
    port: int | None
    subdomains: bool

    def holds(self, host: str, port: int | None) -> bool:
        named = host.endswith(f".{self.host}") if self.subdomains else host == self.host
        return named and port in ([self.port] if self.port else WEB_PORTS)

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return "*." * self.subdomains + host + (f":{self.port}" if self.port else "")


@dataclass(frozen=True)
class Allowlist:
    sites: tuple[Site, ...]
    private: tuple[IPv4Network | IPv6Network, ...]
    """Addresses that are not public, and that an allowed host may have all the same."""

    @classmethod
    def parse(cls, sites: str, private: str = "") -> Self:
        """Each is a list, with commas or spaces between its entries."""
        return cls(tuple(map(_site, _entries(sites))), tuple(map(_network, _entries(private))))


def _entries(typed: str) -> list[str]:
    return typed.replace(",", " ").split()


def _site(typed: str) -> Site:
    bare = re.sub(r"(?i)^https?://", "", typed).removesuffix("/")
    with suppress(ValueError):
        url = URL(f"//{bare.removeprefix('*.')}")
        if (host := host_of(url)) and not re.search(r"[/@?#]", bare) and url.explicit_port != 0:
            return Site(host, url.explicit_port, bare.startswith("*."))
    raise SetupError(
        f"{typed!r} is not a host. Write one such as example.com, *.example.com or example.com:8443, "
        "with no path."
    )


def _network(typed: str) -> IPv4Network | IPv6Network:
    try:
        return ip_network(typed)
    except ValueError as error:
        raise SetupError(
            f"{typed!r} is not an address. Write one such as 10.0.0.5 or 10.0.8.0/24."
        ) from error
