"""Turns a job's mounts into compose.yaml's variables, and settles which user the job is."""

import fcntl
import os
import shutil
import stat
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from fumehood.lab import Lab
from fumehood.runtimes.base import Mount, Zone
from fumehood.runtimes.local.boxes import box_of
from fumehood_core.errors import SetupError

ZONE_USER = 10001
"""Stands in for root: no container of ours runs as root."""

SCRATCH = "compose/scratch"
_NAMES = ("input", "output", "index", "work")
"""The mounts that compose.yaml declares. Any other is an option of the one job that has it."""


def path_inside(mount: Mount) -> str:
    return f"/{mount.name}"


@contextmanager
def mounted(zone: Zone, lab: Lab, mounts: Sequence[Mount]) -> Iterator[tuple[dict[str, str], list[str]]]:
    """Yields variables, and options for `docker compose run`."""
    box = box_of(zone, lab, mounts)
    box.refuse_overlaps()
    hidden = [path.resolve() for path in box.hidden if path.exists()]
    options = [f"--volume={inside}" for mount in mounts for inside in _to_cover(mount, hidden)]
    is_root = os.getuid() == 0
    variables = {"FUMEHOOD_USER": f"{ZONE_USER}:{ZONE_USER}" if is_root else f"{os.getuid()}:{os.getgid()}"}
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=lab.state_folder(SCRATCH))))
        paths = {name: scratch / name for name in _NAMES}  # what the job was not given is an empty folder
        for path in paths.values():
            path.mkdir()
        for mount in mounts:
            paths[mount.name] = path = mount.path.resolve()
            variables[f"FUMEHOOD_{mount.name.upper()}_READ_ONLY"] = str(not mount.writable).lower()
            if is_root and mount.name == "index":
                stack.enter_context(_shared(path, lab.state_folder("compose", "index-in-use")))
            elif is_root and (mount.writable or path.is_relative_to(lab.state.resolve())):
                if mount.name != "work":  # which is deleted next, and may be nested too deep to walk
                    stack.callback(_change_owner, path, ZONE_USER, 0)
                _change_owner(path, 0, ZONE_USER)
            elif is_root and not _readable_by_all(path):
                paths[mount.name] = _lend_copy(path, scratch / mount.name / "copy")
        options += [_volume(mount, paths[mount.name]) for mount in mounts if mount.name not in _NAMES]
        yield variables | {f"FUMEHOOD_{name.upper()}": str(paths[name]) for name in _NAMES}, options


def _volume(mount: Mount, path: Path) -> str:
    if ":" in str(path):
        raise SetupError(f"Docker cannot mount {path} for this job, as it has a colon. Move the lab.")
    return f"--volume={path}:{path_inside(mount)}:{'rw' if mount.writable else 'ro'}"


@contextmanager
def _shared(top: Path, in_use: Path) -> Iterator[None]:
    """A server must see what a later job writes, so it gets no copy. The last job hands the folder back."""
    lock = os.open(in_use, os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_SH)
        _change_owner(top, 0, ZONE_USER)
        yield
    finally:
        with suppress(BlockingIOError):
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            _change_owner(top, ZONE_USER, 0)
        os.close(lock)


def _to_cover(mount: Mount, hidden: list[Path]) -> Iterator[str]:
    """An empty volume can cover a folder. A cover on a file comes off when an editor replaces the file."""
    top = mount.path.resolve()
    for secret in (path for path in hidden if path.is_relative_to(top)):
        if secret == top or not secret.is_dir() or ":" in str(secret.relative_to(top)):
            raise SetupError(
                f"{mount.path} holds {secret}, which a container must not see. "
                f"Choose a folder that holds only the {mount.name}, or use RUNTIME=local."
            )
        yield f"{path_inside(mount)}/{secret.relative_to(top)}"


def _tree(top: Path) -> Iterator[tuple[str, int | None, os.stat_result]]:
    """Each entry's name, its folder's descriptor and its status. No link is followed."""
    yield str(top), None, top.lstat()
    for _, folders, files, descriptor in os.fwalk(top):
        for name in (*folders, *files):
            with suppress(FileNotFoundError):  # another job is at work in it
                yield name, descriptor, os.lstat(name, dir_fd=descriptor)


def _change_owner(top: Path, old: int, new: int) -> None:
    for name, folder, status in _tree(top):
        if status.st_uid == old:
            group = new if status.st_gid == old else -1
            os.chown(name, new, group, dir_fd=folder, follow_symlinks=False)


def _readable_by_all(top: Path) -> bool:
    for _, _, status in _tree(top):
        needed = stat.S_IROTH | (stat.S_IXOTH if stat.S_ISDIR(status.st_mode) else 0)
        if status.st_mode & needed != needed:
            return False
    return True


def _lend_copy(top: Path, copy: Path) -> Path:
    """Root's private files are copied into the lab's state, so that none has its permissions loosened."""

    def copy_file(source: str, target: str) -> None:
        if os.path.isfile(source):
            shutil.copyfile(source, target)
            os.utime(target, (os.path.getmtime(source),) * 2)  # --watch goes by it
        else:
            os.mkfifo(target)  # stands for any special file, which the agent lists and never opens

    shutil.copytree(top, copy, symlinks=True, copy_function=copy_file)
    for name, folder, _ in _tree(copy):
        os.chown(name, ZONE_USER, ZONE_USER, dir_fd=folder, follow_symlinks=False)
    return copy
