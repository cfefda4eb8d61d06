"""Sends a model call through the proxy, and watches the reply for what it used."""

from contextvars import ContextVar

from pydantic_core import from_json, to_json
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.types import Message, Send

from fumehood_gateway.bodies import Body
from fumehood_gateway.proxy import Proxy
from fumehood_gateway.refusals import Refusal, from_exception, from_provider
from fumehood_gateway.replies import Reply, usage_in, whole_reply
from fumehood_kb.ledger import VirtualKey

FAILURES: ContextVar[list[Exception]] = ContextVar("failures")
_STREAM_HEADERS = [(b"content-type", b"text/event-stream; charset=utf-8"), (b"cache-control", b"no-cache")]


async def send_through(proxy: Proxy, key: VirtualKey, request: Request, body: Body, relay: Send) -> Reply:
    """A stream goes to `relay` as it comes, all but its end."""
    listener = _Listener(relay, show_usage=body.get("stream_options", {}).get("include_usage", False))
    if body.get("stream"):
        body = {**body, "stream_options": {"include_usage": True}}
    unread: list[Message] = [{"type": "http.request", "body": to_json(body)}]

    async def receive() -> Message:
        return unread.pop() if unread else await request.receive()

    failures: list[Exception] = []
    FAILURES.set(failures)
    path = "/v1/chat/completions" if "messages" in body else "/v1/embeddings"
    await proxy.call(key, path, request.scope, receive, listener.hear)

    answered_by = listener.headers.get("x-litellm-model-id")
    if listener.streaming:
        return Reply(listener.held, listener.usage, answered_by)
    if listener.status == 200:
        return whole_reply(listener.held, answered_by)
    if listener.status == 499:
        raise Refusal(499, "abandoned", "The caller left.", maybe_billed=True)
    as_told = from_provider(listener.status, listener.held.decode(errors="replace"), listener.headers)
    refusal = from_exception(failures[0]) if failures else as_told
    refusal.headers = as_told.headers | refusal.headers  # a key's own rate limit has a Retry-After too
    raise refusal


class _Listener:
    def __init__(self, relay: Send, *, show_usage: bool) -> None:
        self._relay = relay
        self._show_usage = show_usage
        self.status = 499
        self.headers = Headers()
        self.streaming = False
        self.held = b""
        self.usage: Body | None = None

    async def hear(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            self.status, self.headers = message["status"], Headers(raw=message["headers"])
            self.streaming = self.status == 200 and "event-stream" in self.headers.get("content-type", "")
            if self.streaming:
                await self._relay({**message, "headers": _STREAM_HEADERS})
            return
        self.held += message.get("body", b"")
        # The end is held back until the call is settled: a caller who has seen it may stop the gateway.
        while self.streaming and b"\n\n" in self.held and not self.held.startswith(b"data: [DONE]"):
            event, _, self.held = self.held.partition(b"\n\n")
            if self._is_for_the_caller(event):
                await self._relay({"type": "http.response.body", "body": event + b"\n\n", "more_body": True})

    def _is_for_the_caller(self, event: bytes) -> bool:
        if not event.startswith(b"data: {") or b'"usage"' not in event:
            return True
        chunk = from_json(event.removeprefix(b"data: "))
        self.usage = usage_in(chunk) or self.usage
        says_more = any(
            choice.get("finish_reason") or any(choice.get("delta", {}).values())
            for choice in chunk.get("choices", [])
        )
        return self._show_usage or says_more or "error" in chunk
