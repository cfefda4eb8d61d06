"""A program that is started in a box, and its connections."""

import os
import select
import socket
import subprocess
import sys

import pytest

from fumehood_core.confinement import Box, ConfinementError, code_paths, start_confined

CALLER = """
import os, socket, sys
for path in sys.argv[1:]:
    for blocking in (True, False):
        with socket.socket(socket.AF_UNIX) as caller:
            caller.setblocking(blocking)
            failure = caller.connect_ex(path)
            assert os.get_blocking(caller.fileno()) == blocking and not caller.get_inheritable()
            failure or caller.send(b"hello")
    print(os.strerror(failure))
"""


def run(argv, box):
    with start_confined(
        argv, box, {}, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        return process.communicate()[0]


def test_it_reaches_its_own_sockets_and_no_other(tmp_path):
    own, other, down, alias = (tmp_path / name for name in ("own", "other", "down", "alias"))
    alias.symlink_to(other)
    with (
        socket.create_server(str(own), family=socket.AF_UNIX) as listener,
        socket.create_server(str(other), family=socket.AF_UNIX) as canary,
    ):
        argv = [sys.executable, "-c", CALLER, *map(str, (own, other, alias, f"{own}/../other", down))]
        said = run(argv, Box(read=code_paths(), sockets=[own, down]))
        assert said.splitlines() == ["Success", *["Permission denied"] * 3, "No such file or directory"]
        with listener.accept()[0] as caller:
            assert caller.recv(5) == b"hello"
        assert select.select([canary], [], [], 0)[0] == []


def test_a_shell_runs_programs_that_stay_in_the_box(tmp_path):
    (tmp_path / "canary").write_text("secret")
    argv = ["/bin/sh", "-c", f"echo ran | cat; cat {tmp_path}/canary"]
    first, second = run(argv, Box(read=code_paths(), may_run_programs=True)).splitlines()
    assert first == "ran"
    assert second.endswith("Permission denied")


def test_it_dies_with_its_parent():
    parent = """
import sys
from fumehood_core.confinement import *
argv = [sys.executable, "-c", "import signal; signal.pause()"]
with start_confined(argv, Box(read=code_paths()), {}) as child:
    print(child.pid, flush=True)
    child.wait()
"""
    with subprocess.Popen([sys.executable, "-c", parent], stdout=subprocess.PIPE) as process:
        child = os.pidfd_open(int(process.stdout.readline()))
        process.kill()
    assert select.select([child], [], [], 10)[0] == [child]
    os.close(child)


def test_a_program_that_cannot_start_is_a_clear_error(tmp_path):
    with pytest.raises(ConfinementError, match=r"Could not start .*missing in its box: No such file"):
        run([str(tmp_path / "missing")], Box(read=code_paths()))


@pytest.mark.parametrize("protection", ["read", "hidden"])
def test_nothing_protected_may_lie_in_a_writable_folder(tmp_path, protection):
    with pytest.raises(ConfinementError, match="must not be writable"):
        run(["true"], Box(write=[tmp_path], **{protection: [tmp_path / "inner"]}))
