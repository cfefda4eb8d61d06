"""`fumehood check` looks at the containers of a running `serve` and `fetch` too."""

import signal
from contextlib import ExitStack

import pytest

from fumehood.check.compose import ComposeSite
from fumehood.runtimes.compose.services import ComposeServices
from fumehood_core.assistant.serving import INSIDE_PORT
from support.containers import ContainerLab
from support.lab import free_port
from support.outside import extend
from support.processes import eventually

pytestmark = [pytest.mark.docker, pytest.mark.timeout(1200)]


def test_a_weakened_fetch_is_named_and_a_sound_relay_passes(tmp_path):
    lab = ContainerLab.make(tmp_path / "lab")
    lab.edit("profiles: [fetch]", "profiles: [fetch]\n    read_only: false")
    extend(lab, "config.yaml", "mcp_servers", {"fetch": {"url": "os.environ/FETCH_URL"}})
    with ExitStack() as cleanup:
        cleanup.callback(lab.erase)
        serving, checking = (ComposeServices(lab.settings, cleanup) for _ in range(2))
        serving.publish(free_port(), INSIDE_PORT, [serving.new_name()])
        fetch = cleanup.enter_context(lab.start("fetch", "--allow", "127.0.0.1:8000"))
        cleanup.callback(fetch.wait)
        cleanup.callback(fetch.send_signal, signal.SIGINT)
        assert any("Fetching from" in line for line in fetch.stderr)
        eventually(
            lambda: lab.project.listed("ps", shape="{{.ID}}", label="com.docker.compose.service=fetch")
        )
        probes = [tuple(vars(probe).values()) for probe in ComposeSite(checking, cleanup).inspect()]
    assert ("entrance's container is locked down", "ok") in [probe[:2] for probe in probes]
    assert [probe for probe in probes if probe[1] != "ok"] == [
        ("fetch's container is locked down", "fail", "Its root is writable.")
    ]
