"""The HTTP face of the mock. It is bare ASGI, because benchmarks share their cores with it."""

import json
from collections.abc import Awaitable, Callable, Iterable

from fumehood_mock.embeddings import embeddings
from fumehood_mock.model import MockModel
from fumehood_mock.wire import Json, Refusal, completion, stream_events

Receive = Callable[[], Awaitable[Json]]
Send = Callable[[Json], Awaitable[None]]

MODELS = {
    "object": "list",
    "data": [
        {"id": name, "object": "model", "created": 1, "owned_by": "fumehood"}
        for name in ("mock-model", "mock-embed")
    ],
}


def application(model: MockModel) -> Callable[[Json, Receive, Send], Awaitable[None]]:
    async def app(scope: Json, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return
        try:
            reply = await _route(model, scope["method"], scope["path"], await _body(receive))
        except Refusal as refusal:
            await _send_json(send, refusal.status, refusal.body, refusal.retry_after)
        else:
            await (_send_json(send, 200, reply) if isinstance(reply, dict) else _send_events(send, reply))

    return app


async def _route(model: MockModel, method: str, path: str, body: bytes) -> Json | Iterable[bytes]:
    try:
        match method, path:
            case "POST", "/v1/chat/completions":
                request = json.loads(body)
                await model.admit(request)
                whole = completion(request, await model.chat(request))
                return stream_events(request, whole) if request.get("stream") else whole
            case "POST", "/v1/embeddings":
                request = json.loads(body)
                await model.admit(request)
                return embeddings(request)
            case "GET", "/v1/models":
                return MODELS
            case "GET", "/health":
                return {"status": "ok"}
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise Refusal(400, f"The mock cannot read this request: {error!r}") from error
    raise Refusal(404, f"The mock does not serve {method} {path}.")


async def _body(receive: Receive) -> bytes:
    pieces = []
    while True:
        message = await receive()
        pieces.append(message.get("body", b""))
        if not message.get("more_body"):
            return b"".join(pieces)


async def _send_json(send: Send, status: int, value: Json, retry_after: float | None = None) -> None:
    body = json.dumps(value).encode()
    headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
    if retry_after is not None:
        headers.append((b"retry-after", b"%g" % retry_after))
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": body})


async def _send_events(send: Send, events: Iterable[bytes]) -> None:
    headers = [(b"content-type", b"text/event-stream")]
    await send({"type": "http.response.start", "status": 200, "headers": headers})
    for event in events:
        await send({"type": "http.response.body", "body": event, "more_body": True})
    await send({"type": "http.response.body", "body": b""})
