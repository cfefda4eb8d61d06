"""Brings a loopback port to workers that can open none."""

import errno
import socket
from dataclasses import dataclass
from typing import Any

from fumehood.runtimes.base import Services
from fumehood.runtimes.compose.services import ComposeServices
from fumehood_core.assistant.serving import INSIDE_PORT
from fumehood_core.errors import SetupError


@dataclass(frozen=True)
class Post:
    """Where one worker listens, and the options of its job."""

    listen: str
    options: dict[str, Any]


def claim(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port), backlog=2048)
    except OSError as error:
        cause = "is taken" if error.errno == errno.EADDRINUSE else "is not for this user"
        raise SetupError(f"Port {port} {cause}. Choose another with --port.") from error


def share(listener: socket.socket, services: Services, workers: int) -> list[Post]:
    if not isinstance(services, ComposeServices):
        return [Post(f"fd:{listener.fileno()}", {"pass_fds": [listener.fileno()]})] * workers
    port, names = listener.getsockname()[1], [services.new_name() for _ in range(workers)]
    listener.close()
    services.publish(port, INSIDE_PORT, names)
    return [Post(f"0.0.0.0:{INSIDE_PORT}", {"name": name}) for name in names]
