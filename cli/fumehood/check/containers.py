"""Compares the running containers and networks with what each zone may have."""

from collections.abc import Iterable, Iterator
from typing import Any

from fumehood.check.claims import Probe

Described = dict[str, Any]

MOUNTS = {
    "agent": {"/input": "bind", "/output": "bind", "/scratch": "volume"},
    "grader": {"/output": "bind"},
    "assistant": {"/index": "bind", "/scratch": "volume"},
    "workbench": {"/work": "bind", "/tmp": "tmpfs"},
    "entrance": {},
    "fetch": {},
    "worker": {"/input": "bind", "/tmp": "tmpfs"},
    "gateway": {"/tmp": "tmpfs"},
    "sandbox": {},
    "mock": {},
    "kb": {"/data": "volume", "/tmp": "tmpfs"},
}
NO_HEALTH_CHECK = ("agent", "grader", "worker", "assistant", "workbench", "entrance", "fetch")
AT_THE_EDGE = ("gateway", "entrance", "langfuse-web")


def probes(containers: list[Described], networks: list[Described]) -> Iterator[Probe]:
    zones = {
        zone: container
        for container in containers
        if (zone := container["Config"]["Labels"].get("com.docker.compose.service"))
    }
    for zone in MOUNTS:
        if zone in zones:
            fine = "Not root, read-only, no capabilities, limited, and with only its own mounts."
            yield _probe(f"{zone}'s container is locked down", _faults(zone, zones[zone]), fine)
    closed = {network["Name"] for network in networks if network["Internal"]} | {"none"}
    yield _probe(
        "only the gateway and Langfuse's page touch the edge",
        (
            f"{zone} is on {network}, which is not internal"
            for zone, container in zones.items()
            for network in container["NetworkSettings"]["Networks"]
            if zone not in (*AT_THE_EDGE, "fetch") and network not in closed
        ),
        "So may the API's relay and the web fetch. Every other container is on internal networks alone.",
    )
    yield _probe(
        "ports are published on loopback alone",
        (
            f"{zone} publishes {port} on {binding['HostIp'] or 'every address'}"
            for zone, container in zones.items()
            for port, bindings in (container["HostConfig"]["PortBindings"] or {}).items()
            for binding in bindings
            if zone not in AT_THE_EDGE or binding["HostIp"] not in ("127.0.0.1", "::1")
        ),
        "Only the gateway, the API's relay and Langfuse's page publish one.",
    )


def _faults(zone: str, container: Described) -> Iterator[str]:
    config, host = container["Config"], container["HostConfig"]
    options = [option.replace("=", ":") for option in host["SecurityOpt"] or ()]
    faults = {
        "it runs as root": config["User"].partition(":")[0] in ("", "0", "root"),
        "its root is writable": not host["ReadonlyRootfs"],
        "it has capabilities": host["Privileged"] or host["CapAdd"] or "ALL" not in (host["CapDrop"] or ()),
        "it may gain privileges": not {"no-new-privileges", "no-new-privileges:true"}.intersection(options),
        "it is unconfined": any(option.endswith(":unconfined") for option in options),
        "it has no memory limit": not host["Memory"],
        "it has no PID limit": (host["PidsLimit"] or 0) <= 0,
        "it shares the host's namespaces": "host" in (host["PidMode"], host["IpcMode"], host["NetworkMode"]),
        "it has a network": zone == "workbench" and host["NetworkMode"] != "none",
        "it has the host's devices": host["Devices"],
        "it has no health check": zone not in NO_HEALTH_CHECK and "Health" not in container["State"],
    }
    yield from (fault for fault, found in faults.items() if found)
    mounts = {mount["Destination"]: mount["Type"] for mount in container["Mounts"]}
    mounts |= dict.fromkeys(host.get("Tmpfs") or (), "tmpfs")
    for target, kind in mounts.items():
        if MOUNTS[zone].get(target) != kind:
            yield f"it has a mount at {target}"


def _probe(name: str, faults: Iterable[str], fine: str) -> Probe:
    found = "; ".join(faults)
    return Probe(name, "fail", f"{found[0].upper()}{found[1:]}.") if found else Probe(name, "ok", fine)
