"""LiteLLM's proxy, in this process. Only requests that the gateway has checked reach it."""

import asyncio
import gc
import hashlib
import importlib
import os
import threading
import traceback
from concurrent.futures import Future
from typing import Any
from unittest import mock

from starlette.types import ASGIApp, Receive, Scope, Send

from fumehood_core import wiring
from fumehood_gateway.catalog import Catalog
from fumehood_gateway.config import Config
from fumehood_gateway.worker_sandboxes import WorkerSandboxes
from fumehood_kb.ledger import VirtualKey

TIMEOUT_SECONDS = 600
KEY_IN_SCOPE = "fumehood.key"
SANDBOX = "sandbox"
_ROUTES = ("/v1/chat/completions", "/v1/embeddings")
# LiteLLM takes orders from many headers; these are all that MCP needs.
_HEADERS = {
    b"accept",
    b"content-type",
    b"mcp-session-id",
    b"mcp-protocol-version",
    b"mcp-method",
    b"mcp-name",
    wiring.SANDBOX_PASS_HEADER.encode(),
}


class Proxy:
    """It takes seconds to import, so that happens in a thread while the short lane already answers."""

    def __init__(self, config: Config, catalog: Catalog) -> None:
        self._settings = _settings(config, catalog)
        self.worker_sandboxes = WorkerSandboxes(config.master_key)
        self._ready: asyncio.Future[ASGIApp] = asyncio.get_running_loop().create_future()
        self._state: dict[str, Any] = {}

    async def run(self) -> None:
        try:
            server = await asyncio.wrap_future(_import_in_background())
            self.worker_sandboxes.attach()
            # Handed over in memory, because the settings hold provider keys.
            server.proxy_config._get_config_from_file = mock.AsyncMock(return_value=self._settings)
            server.proxy_config.is_yaml = lambda config_file_path: True
            os.environ["CONFIG_FILE_PATH"] = __file__
            async with server.app.router.lifespan_context(server.app) as state:
                self._state = dict(state or {})
                gc.freeze()
                gc.enable()
                self._ready.set_result(server.app)
                await asyncio.Future()
        except (Exception, SystemExit):
            traceback.print_exc()
            os._exit(1)  # half a gateway would leave callers waiting for ever

    async def loaded(self) -> ASGIApp:
        return await asyncio.shield(self._ready)

    async def call(self, key: VirtualKey, path: str, scope: Scope, receive: Receive, send: Send) -> None:
        headers = [(name, value) for name, value in scope["headers"] if name in _HEADERS]
        if path in _ROUTES:
            headers = [(b"content-type", b"application/json")]
        stand_in = f"Bearer sk-{hashlib.sha256(key.name.encode()).hexdigest()}"  # it never sees a secret
        headers += [(b"host", b"localhost"), (b"authorization", stand_in.encode())]
        app = await self.loaded()
        checked = {"path": path, "raw_path": path.encode(), "query_string": b"", "headers": headers}
        await app({**scope, **checked, "state": dict(self._state), KEY_IN_SCOPE: key}, receive, send)


def _import_in_background() -> "Future[Any]":
    """In a daemon thread, so that a gateway that is told to stop does not finish loading first."""
    imported: Future[Any] = Future()

    def load() -> None:
        try:
            imported.set_result(_import_proxy())
        except BaseException as error:
            imported.set_exception(error)

    imported.set_running_or_notify_cancel()
    threading.Thread(target=load, daemon=True).start()
    return imported


def _import_proxy() -> Any:
    """Its hundreds of other routes, the administrator's among them, are never built."""
    from fastapi import APIRouter

    add_route = APIRouter.add_api_route

    def add_if_used(router: APIRouter, path: str, *arguments: Any, **options: Any) -> None:
        if path in _ROUTES or path == "/mcp":
            add_route(router, path, *arguments, **options)

    with mock.patch.object(APIRouter, "add_api_route", add_if_used):
        server = importlib.import_module("litellm.proxy.proxy_server")
    importlib.import_module("litellm.proxy._experimental.mcp_server.server")
    return server


def _settings(config: Config, catalog: Catalog) -> dict[str, Any]:
    sandbox = {
        "url": f"{config.sandbox_url}/mcp",
        "transport": "http",
        "auth_type": "bearer_token",
        "auth_value": config.sandbox_token,
    }
    return {
        "model_list": catalog.entries,
        "mcp_servers": {SANDBOX: sandbox} if config.sandbox_url else {},
        "router_settings": {
            "fallbacks": [{name: others} for name, others in catalog.fallbacks.items() if others],
            "max_fallbacks": 1,  # a fallback's own fallbacks are not in the reservation
            "num_retries": 0,
            "disable_cooldowns": True,
            "timeout": TIMEOUT_SECONDS,
        },
        "general_settings": {
            # It opens nothing, but LiteLLM will not start without one that looks strong.
            "master_key": f"sk-{hashlib.sha256(config.master_key.encode()).hexdigest()}",
            "custom_auth": "fumehood_gateway.hooks.authenticate",
            "custom_auth_run_common_checks": True,  # without this and its twin below, limits are ignored
            "disable_spend_logs": True,
            "cancel_on_disconnect": True,
        },
        "litellm_settings": {
            "enable_post_custom_auth_checks": True,
            "callbacks": ["fumehood_gateway.hooks.failure_catcher"],
            "drop_params": True,
            "disable_hf_tokenizer_download": True,
            "disable_token_counter": True,  # or it would guess the usage that a stream left out
        },
    }
