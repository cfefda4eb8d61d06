"""Only the indexing process may make hard links, and none of them reaches a file that it may not write."""

import subprocess
import sys

import pytest

from fumehood.lab import Lab
from fumehood.runtimes.base import Mount
from fumehood.runtimes.local.boxes import box_of
from fumehood_core.confinement import landlock

LINKING = """
import contextlib, os, sys
from fumehood_core.confinement import Box, code_paths, confine_self, landlock
landlock.abi = lambda: int(sys.argv[1])
confine_self(Box(read=[*code_paths(), "read"], write=["write"], may_link=sys.argv[2] == "True"))
opened = os.open("read/file", os.O_RDONLY)
sources = ["write/file", "read/file", "other/file", "write/link", f"/proc/self/fd/{opened}"]
for number, source in enumerate(sources):
    for folder in ("write", "read", "other"):
        with contextlib.suppress(OSError):
            os.link(source, f"{folder}/{number}", src_dir_fd=os.open(".", os.O_PATH), follow_symlinks=True)
            print(source, folder)
"""


@pytest.mark.parametrize("may_link", [True, False])
@pytest.mark.parametrize("abi", sorted({1, min(2, landlock.abi()), landlock.abi()}))
def test_a_link_stays_within_what_is_writable(tmp_path, abi, may_link):
    for folder in ("write", "read", "other"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "file").touch()
    (tmp_path / "write" / "link").symlink_to(tmp_path / "other" / "file")
    argv = [sys.executable, "-c", LINKING, str(abi), str(may_link)]
    assert subprocess.check_output(argv, cwd=tmp_path, text=True) == (
        "write/file write\n" if may_link else ""
    )


def test_only_the_box_that_writes_the_index_may_link(tmp_path):
    def may_link(zone, name, writable):
        return box_of(zone, Lab(tmp_path, tmp_path), [Mount(name, tmp_path / name, writable)]).may_link

    assert may_link("assistant", "index", True)
    assert not may_link("assistant", "index", False)
    assert not may_link("assistant", "scratch", True)
    assert not may_link("agent", "texts", True)
