"""The first program of a confined process: it enters the box, reports to its parent, and becomes `argv`."""

import json
import os
import socket
import sys

from fumehood_core.confinement import kernel
from fumehood_core.confinement.box import Box, ConfinementError
from fumehood_core.confinement.entering import enter


def main(parent: int, channel: socket.socket, argv: list[str]) -> None:
    channel.set_inheritable(False)  # it closes as `argv` starts, which tells the parent that all went well
    kernel.die_with(parent)
    with channel.makefile("rb") as orders:
        box = Box(**json.loads(orders.readline()))
    try:
        listener = enter(box, launching=True)
        socket.send_fds(channel, [b"."], [] if listener is None else [listener])
        if listener is not None:
            os.close(listener)
        os.execvp(argv[0], argv)
    except ConfinementError as error:
        channel.sendall(b"." + os.fsencode(str(error)))
    except OSError as error:
        hint = " In its box, root has no special rights: run as the files' owner." if os.getuid() == 0 else ""
        channel.sendall(os.fsencode(f"Could not start {argv[0]} in its box: {error.strerror}.{hint}"))


if __name__ == "__main__":
    main(int(sys.argv[1]), socket.socket(fileno=int(sys.argv[2])), sys.argv[3:])
