"""Decides where a request may go: by its URL, and again by each address that it would connect to."""

from ipaddress import ip_address, ip_network

from yarl import URL

from fumehood_core.allowlist import Allowlist, host_of

LONGEST_URL = 2000

# Written out, because `is_global` differs between releases of Python.
_NEVER = (
    "0.0.0.0/8",
    "169.254.0.0/16",  # link-local, where clouds serve a machine's credentials
    "100.100.100.200",  # the same, on Alibaba Cloud
    "168.63.129.16",  # Azure's host
    "fd00:ec2::/32",  # AWS, over IPv6
    "fe80::/10",
    "224.0.0.0/3",  # multicast, reserved and broadcast
    "::ffff:0:0/96",  # IPv4 in disguise
)
_PRIVATE = (
    "10.0.0.0/8",
    "100.64.0.0/10",
    "127.0.0.0/8",
    "172.16.0.0/12",
    "192.0.0.0/24",
    "192.0.2.0/24",
    "192.88.99.0/24",
    "192.168.0.0/16",
    "198.18.0.0/15",
    "198.51.100.0/24",
    "203.0.113.0/24",
    # All of IPv6 but 2000::/3, so loopback, unique local addresses and NAT64 too.
    "::/3",
    "4000::/2",
    "8000::/1",
    "2001::/23",  # Teredo is here
    "2001:db8::/32",
    "2002::/16",  # 6to4
    "3fff::/20",
)


class NotFetched(Exception):
    """Its message is for the model."""


def checked_url(typed: str, allowlist: Allowlist, base: URL | None = None) -> URL:
    """What is requested is the URL that this returns, so no second parser can read another host in it."""
    if len(typed) > LONGEST_URL:
        raise NotFetched(f"A URL may have {LONGEST_URL} characters at most.")
    try:
        url = base.join(URL(typed.strip())) if base else URL(typed.strip())
        host, port = host_of(url), url.port
    except ValueError as error:
        raise NotFetched("That is not a URL.") from error
    if url.scheme not in ("http", "https"):
        raise NotFetched("Only a URL that starts with http:// or https:// is fetched.")
    if "@" in url.raw_authority:
        raise NotFetched("A URL with a user name or password is not fetched.")
    if not host:
        raise NotFetched("The URL's host is neither a name nor an address in its usual spelling.")
    if not any(site.holds(host, port) for site in allowlist.sites):
        allowed = ", ".join(map(str, allowlist.sites)) or "nothing"
        raise NotFetched(f"{url.host_port_subcomponent} is not on the allowlist, which has: {allowed}.")
    return url.with_fragment(None)


def may_connect(address: str, allowlist: Allowlist) -> bool:
    found = ip_address(address)
    if any(found in ip_network(network) for network in _NEVER):
        return False
    is_private = any(found in ip_network(network) for network in _PRIVATE)
    return not is_private or any(found in network for network in allowlist.private)
