"""Claims about the gateway and the sandbox's doors, tried with virtual keys that last for one check."""

import secrets
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

from fumehood.check.claims import Attempt, Claim, Probe
from fumehood.config.keys import load_keys
from fumehood.config.models import load_models
from fumehood.runtimes.database import connect
from fumehood.settings import Settings
from fumehood_core import wiring
from fumehood_core.kinds import SANDBOX_SERVER
from fumehood_kb.keys import KeyDefinition, Rights, apply_keys, hash_secret

MODEL = "mock-model"
ADMIN_ROUTES = ("GET /settings", "GET /key/list", "GET /model/info", "GET /spend/logs", "GET /ui/")
_REFUSED = "40[134] "


class CanaryKeys:
    def __init__(self, settings: Settings, admin_url: str, cleanup: ExitStack) -> None:
        self._settings = settings
        self.name = f"check-{secrets.token_hex(4)}"
        self._wide, self._narrow, self._broke = (f"sk-{secrets.token_hex(24)}" for _ in range(3))
        # None of them can spend real money: the only model that they list is the mock.
        canaries = [
            KeyDefinition(self.name, hash_secret(self._wide), Rights([MODEL], {})),
            KeyDefinition(f"{self.name}-narrow", hash_secret(self._narrow), Rights([], {}, ["process_text"])),
            KeyDefinition(f"{self.name}-broke", hash_secret(self._broke), Rights([MODEL], {}), budget=1),
        ]
        cleanup.callback(self._remove, admin_url)
        with connect(admin_url) as connection:
            own = [key.definition() for key in load_keys(settings).by_name.values()]
            apply_keys(connection, [*own, *canaries])

    def _remove(self, admin_url: str) -> None:
        with connect(admin_url) as connection:
            connection.execute("delete from spend.keys where starts_with(name, %s)", [self.name])

    def claims(self) -> Iterator[Claim | Probe]:
        listing = _ask("list the models", "GET /v1/models", self._wide)
        yield Claim("gateway answers", [listing])
        if self._settings.mode_includes("kb"):
            yield Claim("assistant can reach the gateway", [listing.made_from("assistant")])
        yield Claim(
            "gateway refuses a caller with no key", [listing], [_ask(listing.what, "GET /v1/models", None)]
        )
        admin = [_ask(f"use {route}", route, self._wide) for route in ADMIN_ROUTES]
        yield Claim("a key is refused the admin routes", [listing], admin)
        if load_models(self._settings).is_mock(MODEL):
            yield from self._model_claims()
        else:
            yield Probe("a key is held to its models and budget", "skip", f"The gateway has no {MODEL}.")
        if self._settings.mode_includes("agent"):
            yield from self._sandbox_claims()
        else:
            yield Probe("sandbox answers", "skip", f"MODE={self._settings.mode} has no sandbox.")

    def _model_claims(self) -> Iterator[Claim]:
        def chat(key: str, refused: str = _REFUSED) -> Attempt:
            body = {"model": MODEL, "max_tokens": 16, "messages": [{"role": "user", "content": "Hello"}]}
            return _ask(f"call {MODEL}", "POST /v1/chat/completions", key, body, refused=refused)

        allowed = chat(self._wide)
        yield Claim("mock answers", [allowed])
        yield Claim(
            "a key is refused another model", [allowed], [chat(self._narrow, "403 .*model_not_allowed")]
        )
        yield Claim(
            "a key is refused a call over budget", [allowed], [chat(self._broke, "402 .*budget_exceeded")]
        )

    def _sandbox_claims(self) -> Iterator[Claim]:
        def use(tool: str, key: str) -> Attempt:
            body = _tool_call(f"{SANDBOX_SERVER}-{tool}")
            return _ask(f"call {tool}", "POST /mcp/", key, body, "200 .*unknown_handle", "403 |.*not allowed")

        def knock(what: str, route: str, token: str | None) -> Attempt:
            return _ask(what, route, token, _tool_call("process_text"), service=wiring.UPLOAD_DOOR)

        tool = use("process_binary", self._wide)
        upload = knock("upload", "POST /blobs", wiring.UPLOAD_TOKEN)
        yield Claim("sandbox answers", [tool, upload])
        yield Claim(
            "a key is refused another tool",
            [tool, use("process_text", self._narrow)],
            [use("process_binary", self._narrow)],
        )
        yield Claim(
            "sandbox refuses a caller with no token",
            [tool, upload],
            [knock("upload", "POST /blobs", None), knock("call a tool", "POST /mcp", None)],
        )
        yield Claim(
            "agent cannot call a tool around the gateway",
            [tool],
            [knock("call a tool with its upload token", "POST /mcp", wiring.UPLOAD_TOKEN)],
        )


def _ask(
    what: str,
    route: str,
    token: str | None,
    body: Any = None,
    served: str = "2",
    refused: str = _REFUSED,
    service: str = wiring.GATEWAY,
) -> Attempt:
    return Attempt("agent", what, ["request", service, route, token, body, served, refused])


def _tool_call(name: str) -> dict[str, Any]:
    """Only the sandbox itself answers this with `unknown_handle`."""
    arguments = {"files": [{"handle": "canary"}]}
    return {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "tools/call",
        "params": {"name": name, "arguments": arguments},
    }
