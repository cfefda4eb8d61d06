"""Labs that a test weakens, kills or breaks."""

import json
import time

import pytest

pytestmark = [pytest.mark.docker, pytest.mark.timeout(1800)]  # the first test may build the image

# What to replace in compose.yaml, with what, and the probe that must then fail.
WEAKENINGS = [
    ("    internal: true\n", "", "only the gateway and Langfuse's page touch the edge"),
    ('inhibit_ipv4: "true"', 'inhibit_ipv4: "false"', "agent has no route out"),
    ("target: /input, read_only: true", "target: /input", "agent cannot change the input"),
    ("      TMPDIR: /scratch\n", "      TMPDIR: /scratch\n      K: MASTER\n", "agent has no master key"),
    (
        "      - { type: volume,",
        "      - ./eval:/mnt:ro\n      - { type: volume,",
        "agent cannot read the expectations",
    ),
    (
        "[agent-sandbox, gateway-sandbox]",
        "[agent-sandbox, gateway-sandbox, agent-kb]",
        "sandbox shares no network with the memory",
    ),
    ("fumehood_core.confinement.boxed_server, ", "", "the running mock is in its box"),
    ("    user: postgres\n", "    user: postgres\n    cap_add: [NET_RAW]\n", "kb's container is locked down"),
    ("${FUMEHOOD_INDEX_READ_ONLY:-true}", "false", "assistant cannot change the index"),
    (
        "/work }\n    network_mode: none",
        "/work }\n    networks: [agent-kb]",
        "workbench's container is locked down",
    ),
]


def test_check_names_each_weakening(own_containers):
    lab = own_containers
    for old, new, _ in WEAKENINGS:
        lab.edit(old, new.replace("MASTER", lab.settings.secret("GATEWAY_MASTER_KEY", "sk-")))
    done = lab.fumehood("check", "--json")
    assert done.returncode == 1, done.stderr
    failed = {probe["name"] for probe in json.loads(done.stdout)["probes"] if probe["status"] == "fail"}
    follow = {
        "agent's container is locked down",
        *(f"{z} has no route out" for z in ("kb", "sandbox", "mock", "assistant")),
    }
    assert failed == {name for _, _, name in WEAKENINGS} | follow
    assert lab.project.containers() == {}


def test_a_killed_command_leaves_no_container(own_containers):
    lab = own_containers
    with lab.start("shell", "-c", "echo started; sleep 600", MODE="gateway") as shell:
        assert shell.stdout.readline() == "started\n"
        shell.kill()
    deadline = time.monotonic() + 120
    while (left := lab.project.listed("network", "ls")) and time.monotonic() < deadline:
        time.sleep(1)
    assert left == lab.project.listed("ps", "--all", shape="{{.Names}}") == []


def test_the_lab_comes_up_when_langfuse_cannot(own_containers):
    lab = own_containers
    # Whatever the machine, nothing is pulled.
    lab.edit("      profiles: [full]\n", "      profiles: [full]\n      pull_policy: never\n")
    lab.edit("image: langfuse/langfuse:4", "image: fumehood-no-such-image")
    done = lab.fumehood("up", MODE="full")
    assert done.returncode == 0, done.stderr
    assert "Going on without Langfuse" in done.stderr
    assert lab.settings.get("LANGFUSE_BASE_URL") is None
    assert lab.project.containers().keys() == {"gateway", "mock", "kb", "sandbox"}


def test_langfuses_profile_is_valid_and_has_no_empty_secret(own_containers):
    from fumehood.runtimes.compose import langfuse

    lab = own_containers
    told = langfuse.variables(lab.settings)
    services = json.loads(lab.project.compose(told, "--profile=full", "config", "--format=json"))["services"]
    assert {name for name in services if name.startswith("langfuse")} == set(langfuse.SERVICES)
    for name in langfuse.SERVICES:
        assert all(services[name].get("environment", {}).values())
    assert len(services["langfuse-web"]["environment"]["ENCRYPTION_KEY"]) == 64
    published = {name: port["host_ip"] for name, one in services.items() for port in one.get("ports", [])}
    assert published == {"gateway": "127.0.0.1", "langfuse-web": "127.0.0.1"}


def test_a_service_that_cannot_start_says_why(own_containers):
    done = own_containers.fumehood("up", MODE="gateway", MOCK_DELAY_MS="soon")
    assert done.returncode == 2
    assert "MOCK_DELAY_MS" in done.stderr
    assert own_containers.project.containers() == {}
