"""Clears up after a command, even after one that was killed.

Each command starts a janitor, which waits for its standard input to close. The last to finish stops
the services that `up` did not ask to keep.
"""

import fcntl
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fumehood.lab import Lab
from fumehood.runtimes.compose.docker import docker, remove_containers
from fumehood.runtimes.compose.mounts import SCRATCH
from fumehood.runtimes.compose.project import Project


@contextmanager
def janitor(project: Project, prefix: str) -> Iterator[None]:
    """Containers whose names start with `prefix` are removed too."""
    with project.turn(), (project.lab.state_folder("logs") / "supervisor.log").open("ab") as log:
        in_use = os.open(project.lab.state_folder("compose", "in-use"), os.O_RDONLY)
        fcntl.flock(in_use, fcntl.LOCK_SH)
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(project.lab.root), prefix, str(in_use)],
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            pass_fds=[in_use],
            start_new_session=True,
        )
        os.close(in_use)
    with process:
        yield


def main(root: Path, prefix: str, in_use: int) -> None:
    sys.stdin.read()
    project = Project(Lab(root, root))
    remove_containers(*docker("ps", "--all", "--quiet", f"--filter=name={prefix}").split())
    with project.turn():
        try:
            fcntl.flock(in_use, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            pass  # another command is using them
        else:
            shutil.rmtree(project.lab.state / SCRATCH, ignore_errors=True)
            project.stop(but=project.kept.services)
        finally:
            os.close(in_use)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]))
