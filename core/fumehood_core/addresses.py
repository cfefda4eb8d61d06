"""Reaches a service at its address from `wiring`."""

import socket
from contextlib import suppress

import aiohttp


def socket_path(address: str) -> str | None:
    return address.removeprefix("unix:") if address.startswith("unix:") else None


def base_url(address: str) -> str:
    return "http://localhost" if socket_path(address) else address


def open_session(address: str) -> aiohttp.ClientSession:
    """Callers bound their own concurrency and time."""
    path = socket_path(address)
    connector = aiohttp.UnixConnector(path, limit=0) if path else aiohttp.TCPConnector(limit=0)
    return aiohttp.ClientSession(base_url(address), connector=connector, timeout=aiohttp.ClientTimeout())


def wake(address: str) -> None:
    """A local service starts at its first connection, and can do so while its caller gets ready."""
    if path := socket_path(address):
        with suppress(OSError), socket.socket(socket.AF_UNIX) as knock:
            knock.connect(path)
