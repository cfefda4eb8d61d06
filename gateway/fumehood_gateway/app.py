"""The gateway's front door: every route that it has, and the key check before each."""

import asyncio
import base64
import contextlib
import os
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import aiohttp
from pydantic import TypeAdapter
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import Receive, Scope, Send

from fumehood_core import wiring
from fumehood_core.outside import servers_of
from fumehood_gateway import bodies
from fumehood_gateway.calls import Calls
from fumehood_gateway.catalog import Catalog
from fumehood_gateway.config import Config
from fumehood_gateway.proxy import Proxy
from fumehood_gateway.refusals import Refusal
from fumehood_gateway.short_lane import ShortLane, open_session
from fumehood_kb.keys import NANOS_PER_USD, hash_secret
from fumehood_kb.ledger import Ledger, LedgerUnavailable, StaleKey, VirtualKey

if TYPE_CHECKING:
    from fumehood_gateway.outside_lane import OutsideLane

CALL_MIB = 64
TRACE_MIB = 8

Route = Callable[[Request, Send], Awaitable[Response | None]]
"""Returns None if it has answered by itself."""


class Gateway:
    def __init__(self, config: Config) -> None:
        os.environ.update(config.environment_variables)
        self._config = config
        self._catalog = Catalog(config)
        self._ledger = Ledger(config.ledger_url)
        self._known_keys: dict[str, VirtualKey] = {}
        self._outside: OutsideLane | None = None
        self._routes: dict[tuple[str, str], Route] = {
            ("POST", "/chat/completions"): partial(self._call_model, bodies.CHAT),
            ("POST", "/embeddings"): partial(self._call_model, bodies.EMBEDDING),
            ("GET", "/models"): self._list_models,
            ("POST", "/mcp"): self._call_tools,
            ("DELETE", "/mcp"): self._call_tools,
            ("GET", "/mcp"): self._no_event_stream,
            ("GET", "/fumehood/key"): self._describe_key,
            ("POST", wiring.TRACES_ROUTE): self._forward_traces,
            ("GET", "/health/liveliness"): self._health,
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._live(receive, send)
        elif scope["type"] == "http":
            with contextlib.suppress(ClientDisconnect):
                if response := await self._answer(Request(scope, receive), send):
                    await response(scope, receive, send)

    async def _live(self, receive: Receive, send: Send) -> None:
        await receive()
        async with open_session() as self._session:
            self._proxy = Proxy(self._config, self._catalog)
            self._calls = Calls(
                self._catalog, self._ledger, self._proxy, ShortLane(self._session, self._proxy)
            )
            self._proxy_task = asyncio.create_task(self._proxy.run())
            await send({"type": "lifespan.startup.complete"})
            await receive()
            await self._ledger.close()
        await send({"type": "lifespan.shutdown.complete"})

    async def _answer(self, request: Request, send: Send) -> Response | None:
        path = request.scope["path"].removeprefix("/v1").removesuffix("/")
        try:
            if not (route := self._routes.get((request.method, path))):
                raise Refusal(404, "not_found", "The gateway has no such route.")
            return await route(request, send)
        except Refusal as refusal:
            return refusal.response()
        except LedgerUnavailable as error:
            message = f"The spend database is down, so nothing is spent: {error}"
            return Refusal(503, "ledger_unavailable", message, {"retry-after": "1"}).response()

    async def _find_key(self, request: Request) -> VirtualKey:
        secret_hash = _hash_of_secret(request)
        self._known_keys.pop(secret_hash, None)
        if not (key := await self._ledger.find_key(secret_hash)):
            message = "This is not one of the gateway's virtual keys. `fumehood keys` says where they are."
            raise Refusal(401, "invalid_key", message)
        self._known_keys[secret_hash] = key
        return key

    async def _call_model(self, shape: TypeAdapter[Any], request: Request, send: Send) -> None:
        # Remembering a key is safe here, because the ledger grants nothing to a stale one.
        key = self._known_keys.get(_hash_of_secret(request)) or await self._find_key(request)
        body = bodies.parse(shape, await _read(request, CALL_MIB))
        while True:
            try:
                call = await self._calls.admit(key, request, body)
                break
            except (StaleKey, Refusal) as error:
                tried, key = key, await self._find_key(request)
                if isinstance(error, Refusal) and key == tried:
                    raise
        await self._calls.make(call, request, send)

    async def _call_tools(self, request: Request, send: Send) -> None:
        key = await self._find_key(request)
        if servers_of(key.rights.tools or ()):
            await (await self._outside_lane()).answer(key, request, send)
        else:
            self._proxy.worker_sandboxes.address_in(request.headers)  # refuses a forged one
            await self._proxy.call(key, "/mcp", request.scope, request.receive, send)

    async def _outside_lane(self) -> "OutsideLane":
        await self._proxy.loaded()  # its thread imports the MCP SDK too, and two could deadlock
        from fumehood_gateway.outside_lane import OutsideLane

        self._outside = self._outside or OutsideLane(self._config.mcp_servers)
        return self._outside

    async def _no_event_stream(self, request: Request, send: Send) -> Response:
        return Response(status_code=405, headers={"allow": "POST, DELETE"})

    async def _list_models(self, request: Request, send: Send) -> Response:
        names = self._catalog.open_to((await self._find_key(request)).rights)
        models = [{"id": name, "object": "model", "created": 0, "owned_by": "fumehood"} for name in names]
        return JSONResponse({"object": "list", "data": models})

    async def _describe_key(self, request: Request, send: Send) -> Response:
        key = await self._find_key(request)
        balance = await self._ledger.balance(key)
        amounts = {"max_budget": balance.budget, "spent": balance.spent, "remaining": balance.left}
        prices = {
            name: {
                "input_cost_per_token": model.deployments[0].input_price,
                "output_cost_per_token": model.deployments[0].output_price,
            }
            for name, model in self._catalog.open_to(key.rights).items()
        }
        usd = {name: nanos and nanos / NANOS_PER_USD for name, nanos in amounts.items()}
        resets_at = balance.resets_at and balance.resets_at.isoformat()
        return JSONResponse({"name": key.name, **usd, "resets_at": resets_at, "models": prices})

    async def _forward_traces(self, request: Request, send: Send) -> Response:
        """Write-only: of Langfuse's answer, the caller gets the status and nothing else."""
        await self._find_key(request)
        if not self._config.langfuse_url:
            raise Refusal(404, "not_found", "Traces go nowhere, because LANGFUSE_BASE_URL is not set.")
        passed_on = ("content-type", "content-encoding", "x-langfuse-ingestion-version")
        headers = {name: request.headers[name] for name in passed_on if name in request.headers}
        login = base64.b64encode(":".join(self._config.langfuse_keys).encode()).decode()
        try:
            async with self._session.post(
                self._config.langfuse_url.rstrip("/") + wiring.TRACES_ROUTE,
                data=await _read(request, TRACE_MIB),
                headers={**headers, "authorization": f"Basic {login}"},
                timeout=aiohttp.ClientTimeout(total=10),
                allow_redirects=False,
            ) as response:
                return Response(status_code=502 if 300 <= response.status < 400 else response.status)
        except (aiohttp.ClientError, TimeoutError):
            return Response(status_code=502)

    async def _health(self, request: Request, send: Send) -> Response:
        return JSONResponse("I'm alive!")


def _hash_of_secret(request: Request) -> str:
    """The secret is a bearer token or, as the Langfuse SDK sends it, the password of a Basic login."""
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "basic":
        with contextlib.suppress(ValueError):
            secret = base64.b64decode(secret).decode().partition(":")[2]
    return hash_secret(secret.strip())


async def _read(request: Request, most_mib: int) -> bytes:
    body = bytearray()
    async for piece in request.stream():
        body += piece
        if len(body) > most_mib << 20:
            raise Refusal(413, "request_too_large", f"A request to this route may be {most_mib} MiB at most.")
    return bytes(body)
