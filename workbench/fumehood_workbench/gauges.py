"""Measures what no resource limit bounds: all of a call's processes together, and all of its files."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from fumehood_core.assistant.work_orders import MIB, Limits

_RESIDENT_PAGES = 21  # in /proc/PID/stat, after the name
_OTHERS_MAY_WRITE = 8
"""Times a call's own limit. Only the disk's free space shows a deleted file, and others use that too."""


def threads_on_machine() -> int:
    return int(Path("/proc/loadavg").read_text().split()[3].partition("/")[2])


def limit_passed_by(group: int, limits: Limits) -> str | None:
    threads = pages = 0
    for pid in map(int, filter(str.isdecimal, os.listdir("/proc"))):
        with suppress(ProcessLookupError, FileNotFoundError):
            if pid != group and os.getpgid(pid) == group:
                more_threads, more_pages = _use_of(pid)
                threads, pages = threads + more_threads, pages + more_pages
        if threads > limits.processes:
            return f"{limits.processes} processes and threads"
    if pages * os.sysconf("SC_PAGE_SIZE") > limits.memory_mib * MIB:
        return f"{limits.memory_mib} MiB of memory"
    return None


def _use_of(pid: int) -> tuple[int, int]:
    """A process whose first thread has ended shows its memory only in the others."""
    threads = os.listdir(f"/proc/{pid}/task")
    for thread in threads:
        fields = Path(f"/proc/{pid}/task/{thread}/stat").read_bytes().rpartition(b")")[2].split()
        if pages := int(fields[_RESIDENT_PAGES]):
            return len(threads), pages
    return len(threads), 0


class Disk:
    def __init__(self, folder: Path, limits: Limits) -> None:
        self._folder, self._limits = folder, limits
        self._least_free = shutil.disk_usage(folder).free - _OTHERS_MAY_WRITE * limits.disk_mib * MIB

    def limit_passed(self) -> str | None:
        limits = self._limits
        try:
            files, size = self._measure()
            is_filling = shutil.disk_usage(self._folder).free < self._least_free
        except OSError as error:
            return f"what can be measured on disk ({error.strerror})"
        if files > limits.files:
            return f"{limits.files:,} files"
        return f"{limits.disk_mib} MiB on disk" if is_filling or size > limits.disk_mib * MIB else None

    def _measure(self) -> tuple[int, int]:
        files = size = 0
        waiting = [str(self._folder)]
        while waiting and files <= self._limits.files:
            with suppress(FileNotFoundError, NotADirectoryError), os.scandir(waiting.pop()) as entries:
                for entry in entries:
                    with suppress(FileNotFoundError):
                        files, size = files + 1, size + entry.stat(follow_symlinks=False).st_size
                    if entry.is_dir(follow_symlinks=False):
                        waiting.append(entry.path)
        return files, size
