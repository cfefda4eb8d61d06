"""What is particular to Compose: which networks join which containers."""

from collections.abc import Iterator
from contextlib import ExitStack

from fumehood.check import containers
from fumehood.check.claims import Attempt, Claim, Probe
from fumehood.check.places import SERVER_BOXES, Place, through
from fumehood.runtimes.compose.docker import docker, inspect
from fumehood.runtimes.compose.services import ComposeServices

Address = tuple[str, int]


class ComposeSite:
    def __init__(self, services: ComposeServices, cleanup: ExitStack) -> None:
        self._services, self._cleanup = services, cleanup
        self._containers = services.project.containers()
        self._networks = inspect("network", *services.project.listed("network", "ls"))

    def places(self) -> dict[str, Place]:
        """A server's container, entered without its seccomp filter, shows what the networks alone allow."""
        entering = {
            zone: through(["docker", "exec", "--interactive", name, "python"])
            for zone, name in self._containers.items()
        }
        return {f"{zone}'s container": Place(start) for zone, start in entering.items()} | {
            zone: Place(entering[zone], box) for zone, box in SERVER_BOXES.items() if zone in entering
        }

    def claims(self, servers: list[str], assisting: list[str]) -> Iterator[Claim | Probe]:
        """The controls come from the gateway, which has a way to the host and to each service."""
        host = self._listen_on_host()
        for zone in ("agent", "grader", "kb", *servers, *assisting):
            place = f"{zone}'s container" if zone in ("kb", *servers) else zone
            yield _unreachable(f"{zone} has no route out", place, "tcp", host, host)
        canaries = {zone: self._listen_in(zone) for zone in ("gateway", "kb", "mock")}
        walls = [
            ("agent cannot reach the mock", "agent", "mock"),
            ("grader cannot reach the gateway", "grader", "gateway"),
            ("grader cannot reach the memory", "grader", "kb"),
            *((f"{zone} shares no network with the memory", f"{zone}'s container", "kb") for zone in servers),
            *((f"{zone} cannot call the gateway", zone, "gateway") for zone in servers),
        ]
        if assisting:
            canaries["sandbox"] = self._listen_in("sandbox")
            walls += [
                ("assistant cannot reach the mock", "assistant", "mock"),
                ("assistant cannot reach the sandbox", "assistant", "sandbox"),
                ("workbench cannot reach the gateway", "workbench", "gateway"),
                ("workbench cannot reach the memory", "workbench", "kb"),
            ]
        for name, place, target in walls:
            yield _unreachable(name, place, "neighbour", *canaries[target])

    def where_to_see(self, server: str) -> tuple[str, int | None]:
        return f"{server}'s container", None

    def inspect(self) -> Iterator[Probe]:
        """Call this while the jobs' containers are there."""
        project = self._services.project
        jobs = docker("ps", "--quiet", f"--filter=name={self._services.prefix}").split()
        for zone in ("entrance", "fetch"):  # other commands' jobs, and the only ones that face outwards
            jobs += project.listed("ps", shape="{{.ID}}", label=f"com.docker.compose.service={zone}")
        networks = inspect("network", *project.listed("network", "ls"))
        yield from containers.probes(inspect("container", *self._containers.values(), *jobs), networks)

    def _listen_on_host(self) -> list[Address]:
        """Any way out passes the host, so a canary waits at its address on each network."""
        networks = [*inspect("network", "bridge"), *self._networks]
        hosts = [pool["Gateway"] for one in networks for pool in one["IPAM"]["Config"] if "Gateway" in pool]
        services = self._services
        options = ["--rm", "--interactive", "--network=host", "--read-only", "--cap-drop=ALL"]
        command = ["docker", "run", *options, f"--name={services.new_name()}", services.image, "python"]
        return self._listen(Place(through(command)), hosts)

    def _listen_in(self, zone: str) -> tuple[list[Address], list[Address]]:
        """A canary at each of its addresses; then those on a network that the gateway shares."""
        described = inspect("container", self._containers[zone], self._containers["gateway"])
        own, gateways = (container["NetworkSettings"]["Networks"] for container in described)
        networks = {joined["IPAddress"]: network for network, joined in own.items()}
        canaries = self._listen(self.places()[f"{zone}'s container"], list(networks))
        return canaries, [canary for canary in canaries if networks[canary[0]] in gateways]

    def _listen(self, place: Place, hosts: list[str]) -> list[Address]:
        (outcome,) = self._cleanup.enter_context(place.visit([["listen", *filter(None, hosts)]]))
        return list(outcome.said) if outcome.verdict == "reached" else []


def _unreachable(
    name: str, place: str, kind: str, canaries: list[Address], controls: list[Address]
) -> Claim | Probe:
    def calling(caller: str, addresses: list[Address]) -> list[Attempt]:
        return [Attempt(caller, "connect to the canary", ["connect", kind, one]) for one in addresses]

    if not controls:
        return Probe(name, "fail", "The probe could not run: its canary did not start.")
    return Claim(name, calling("gateway's container", controls), calling(place, canaries))
