"""Serves an ASGI application where the runtime says."""

import os
import socket
from typing import Any

import uvicorn

from fumehood_core import wiring


def listening_sockets() -> list[socket.socket]:
    """Call this before confinement: a confined server may not open a socket."""
    sockets = []
    for place in os.environ[wiring.LISTEN].split(","):
        host, _, number = place.rpartition(":")
        if host == "fd":
            sockets.append(socket.socket(fileno=int(number)))
        else:
            sockets.append(socket.create_server((host, int(number)), backlog=2048))
    return sockets


def serve(app: Any, sockets: list[socket.socket]) -> None:
    config = uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,
        server_header=False,
        proxy_headers=False,
        timeout_keep_alive=75,  # longer than the clients', so that it is they who close
        timeout_graceful_shutdown=1,
    )
    uvicorn.Server(config).run(sockets=sockets)
