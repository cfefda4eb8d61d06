"""A process that confines itself, on this kernel and as on older ones."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from fumehood_core.confinement import landlock

ATTEMPTS = Path(__file__).with_name("attempts.py")


@pytest.fixture
def attempt(tmp_path):
    for name in ("input/file", "input/lab/.env", "input/lab/state/file", "output/file", "secret"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("canary")
    for link in ("input/link", "input/lab/link"):
        (tmp_path / link).symlink_to(tmp_path / "secret")
    terminal = os.openpty()
    # The canary is as unprivileged as the box, so that the lack of a capability is not what refuses.
    waiting = "from fumehood_core.confinement.kernel import *; drop_privileges(); os.execlp('cat', 'cat')"
    with (
        socket.create_server(str(tmp_path / "stream"), family=socket.AF_UNIX),
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as datagrams,
        subprocess.Popen(
            [sys.executable, "-c", waiting], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        ) as canary,
    ):
        datagrams.bind(str(tmp_path / "datagrams"))
        canary.stdin.write(b".")
        canary.stdin.flush()
        canary.stdout.read(1)

        def run(*abi):
            argv = [sys.executable, ATTEMPTS, *map(str, (tmp_path, canary.pid, terminal[1], *abi))]
            return json.loads(subprocess.check_output(argv, pass_fds=terminal))

        yield run
    for descriptor in terminal:
        os.close(descriptor)


def python(code, **environment):
    preamble = "from fumehood_core.confinement import *\nfrom fumehood_core.confinement import landlock\n"
    argv = [sys.executable, "-c", preamble + code]
    return subprocess.run(argv, capture_output=True, text=True, env=os.environ | environment)


def test_outside_a_box_every_attempt_works(attempt):
    worked = attempt()
    assert [name for name, works in (worked["needed"] | worked["forbidden"]).items() if not works] == []


@pytest.mark.parametrize("abi", sorted({1, min(3, landlock.abi()), landlock.abi()}))
def test_inside_a_box_only_what_is_needed_works(attempt, abi, tmp_path):
    worked = attempt(abi)
    assert [name for name, works in worked["needed"].items() if not works] == []
    assert [name for name, works in (worked["forbidden"] | worked["rare"]).items() if works] == []
    assert (tmp_path / "secret").read_text() == (tmp_path / "input" / "file").read_text() == "canary"


def test_a_parent_can_kill_its_child_and_the_child_cannot_signal_back():
    done = python("""
import os, signal
landlock.abi = lambda: 1
paths = code_paths()
confine_self(Box(read=paths, may_fork=True))
reading, writing = os.pipe()
if not (child := os.fork()):
    confine_self(Box(read=paths))
    prove_confinement()
    try:
        os.kill(os.getppid(), 0)
        os.write(writing, b"signalled")
    except PermissionError:
        os.write(writing, b"refused")
    signal.pause()
print(os.read(reading, 20).decode())
os.kill(child, signal.SIGKILL)
print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
""")
    assert done.stdout.split() == ["refused", "-9"], done.stderr


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("prove_confinement()", "could still open a network socket"),
        ("landlock.abi = lambda: 0; confine_self(Box())", "RUNTIME=compose"),
        (
            "import threading, time; threading.Thread(target=time.sleep, args=[9], daemon=True).start()\n"
            "confine_self(Box())",
            "already has threads",
        ),
    ],
)
def test_a_box_that_would_not_hold_is_refused(code, message):
    assert message in python(code).stderr.splitlines()[-1]


def test_in_a_container_seccomp_alone_will_do():
    code = "landlock.abi = lambda: 0; confine_self(Box()); prove_confinement(); print('held')"
    assert python(code, FUMEHOOD_IN_CONTAINER="1").stdout == "held\n"
