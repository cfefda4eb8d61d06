"""Runs the server in the package that is named, in a box that holds nothing but code and its sockets."""

import os
import runpy
import sys

from fumehood_core import wiring
from fumehood_core.confinement import Box, ConfinementError, code_paths, confine_self
from fumehood_core.serving import listening_sockets


def server_box(package: str) -> Box:
    return Box(read=code_paths(package))


def main(package: str) -> None:
    os.environ[wiring.LISTEN] = ",".join(f"fd:{listener.detach()}" for listener in listening_sockets())
    try:
        confine_self(server_box(package))
    except ConfinementError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    runpy.run_module(package, run_name="__main__")


if __name__ == "__main__":
    main(sys.argv[1])
