"""How the supervisor is to run the gateway, the sandbox and the mock."""

import signal
from collections.abc import Mapping

from fumehood.runtimes import zones
from fumehood.runtimes.local.control import base_environment, python
from fumehood.runtimes.local.service import ROUTE_OUT, Spec
from fumehood.settings import Settings
from fumehood_core.parser_version import parsers_installed


def server_specs(settings: Settings, urls: Mapping[str, str], ledger_url: str) -> dict[str, Spec | None]:
    told = zones.gateway_environment(
        settings, mock=urls["mock"], sandbox=urls["sandbox"], ledger_url=ledger_url
    )
    sandbox = _spec(["fumehood_mcp"], zones.sandbox_environment(settings), version=parsers_installed())
    return {
        # The gateway alone has something to finish: its ledger.
        "gateway": _spec(["fumehood_gateway"], told | _route_out(settings), stop_signal=signal.SIGTERM),
        "sandbox": sandbox if settings.mode_includes("agent") else None,
        "mock": _spec(
            ["fumehood_core.confinement.boxed_server", "fumehood_mock"], zones.mock_environment(settings)
        ),
    }


def _spec(
    module: list[str], told: dict[str, str], stop_signal: int = signal.SIGKILL, version: str = ""
) -> Spec:
    return Spec(
        argv=python("-m", *module),
        env=base_environment() | told,
        stop_signal=stop_signal,
        data_folder="",
        version=version,
    )


def _route_out(settings: Settings) -> dict[str, str]:
    """The proxy and the certificates by which this machine reaches a provider."""
    route = {name: value for name in ROUTE_OUT if (value := settings.get(name) or settings.get(name.lower()))}
    if route:
        route["NO_PROXY"] = ",".join(filter(None, [route.get("NO_PROXY"), "127.0.0.1,localhost"]))
    return route
