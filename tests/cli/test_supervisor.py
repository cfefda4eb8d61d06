"""The real supervisor, over a small program that stands in for the gateway."""

import os
import shutil
import signal
import socket
import stat

import pytest

from fumehood.lab import find_lab
from fumehood.runtimes.local.control import base_environment, join, join_if_running, python
from fumehood.runtimes.local.service import Spec
from fumehood_core.errors import SetupError
from support.lab import free_port
from support.processes import alive, eventually, family_of

GREETER = """
import os, socket, sys
if not os.fork():
    os.setsid()
    os.read(os.pipe()[0], 1)
listener = socket.socket(fileno=int(os.environ["FUMEHOOD_LISTEN"].split(",")[-1][3:]))
while True:
    listener.accept()[0].sendall(sys.argv[1].encode())
"""


def gateway(word="hello", program=GREETER):
    argv = python("-Sc", program, word)
    return {"gateway": Spec(argv=argv, env=base_environment(), stop_signal=15, data_folder="", version="")}


def greeting(control):
    with socket.socket(socket.AF_UNIX) as caller:
        caller.connect(f"{control.status.folder}/gateway")
        return caller.recv(100).decode()


@pytest.fixture
def place(tmp_path):
    return find_lab(tmp_path / ("a long name, " * 12))


@pytest.fixture
def control(place):
    control = join(place)
    yield control
    if again := join_if_running(place):
        again.ask("unpin")
        again.leave()
    control.leave()


def test_a_service_starts_at_the_first_call_and_again_after_a_kill(control):
    control.configure(gateway())
    assert control.status.pids == {"gateway": None}
    assert stat.S_IMODE(os.stat(control.status.folder).st_mode) == 0o700
    for _ in range(3):
        assert greeting(control) == "hello"
        family = family_of(control.ask("status").pids["gateway"])
        assert len(family) == 2
        family[0].kill()
        eventually(lambda: not alive(family))  # noqa: B023


def test_the_last_to_leave_ends_everything(control, place):
    control.configure(gateway())
    other = join(place)
    greeting(control)
    family = family_of(control.status.pid)
    control.leave()
    assert greeting(other) == "hello"
    other.leave()
    assert alive(family) == []
    assert not os.path.exists(control.status.folder)


def test_a_change_waits_for_the_commands_that_rely_on_the_service(control, place):
    other = join(place)
    other.configure(gateway("old"))
    assert control.ask("configure", specs=gateway("new")).busy
    assert not control.ask("status").busy
    assert greeting(control) == "old"
    other.leave()
    control.configure(gateway("new"))
    assert greeting(control) == "new"


def test_a_service_that_cannot_start_hangs_up_and_says_why(control):
    control.configure(gateway(program="raise SystemExit('no such model')"))
    assert greeting(control) == ""
    with pytest.raises(SetupError, match="gateway service could not start:\nno such model"):
        control.raise_failure()
    control.configure(gateway())
    assert greeting(control) == "hello"


def test_a_pinned_lab_outlives_its_command_but_not_its_folder(control, place):
    port = free_port()
    with socket.create_server(("127.0.0.1", port)), pytest.raises(SetupError, match="GATEWAY_PORT"):
        control.configure(gateway(), port)
    control.configure(gateway(), port)
    control.leave()
    with socket.create_connection(("127.0.0.1", port)) as caller:
        assert caller.recv(100) == b"hello"
    family = family_of(control.status.pid)
    shutil.rmtree(place.root)
    os.kill(control.status.pid, signal.SIGCHLD)  # it would notice by itself within seconds
    eventually(lambda: not alive(family))


def test_services_die_with_a_killed_supervisor(control):
    control.configure(gateway(program=GREETER.replace("not os.fork()", "False")))
    greeting(control)
    family = family_of(control.status.pid)
    family[0].kill()
    eventually(lambda: not alive(family))
    shutil.rmtree(control.status.folder)
    with pytest.raises(SetupError, match="ended unexpectedly"):
        control.ask("status")


def test_a_command_without_the_shells_certificates_shares_the_gateway(control, place):
    def with_certificates(folder):
        spec = gateway()["gateway"]
        return {"gateway": spec | {"env": spec["env"] | {"SSL_CERT_DIR": folder}}}

    control.configure(with_certificates("/one"))
    other = join(place)
    try:
        wanted = (with_certificates("/two"), gateway("bye"), gateway())
        assert [bool(other.ask("configure", specs=specs).busy) for specs in wanted] == [True, True, False]
        assert greeting(other) == "hello"
    finally:
        other.leave()
