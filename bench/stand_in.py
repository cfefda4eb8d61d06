"""The model that every tool calls: the mock, 300 ms a reply, in a process of its own."""

import json
import multiprocessing
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import c_long
from dataclasses import dataclass

from fumehood_core.serving import serve
from fumehood_mock.app import application
from fumehood_mock.forms import fill_form
from fumehood_mock.model import MockModel
from fumehood_mock.orders import Orders
from fumehood_mock.settings import MockSettings
from fumehood_mock.wire import Json, Said, text_of

DELAY_MS = 300
DOCETL_TOOL = "send_output"


@dataclass(frozen=True)
class StandIn:
    url: str
    pid: int
    calls: c_long


class _CountingModel(MockModel):
    def __init__(self, calls: c_long) -> None:
        super().__init__(MockSettings(delay_ms=DELAY_MS))
        self._calls = calls

    async def chat(self, request: Json) -> Said:
        self._calls.value += 1
        tools = {tool["function"]["name"]: tool["function"] for tool in request.get("tools") or []}
        if form := tools.get(DOCETL_TOOL):  # its schema comes as a tool, where the others send a format
            filled = fill_form(form["parameters"], text_of(request["messages"][-1]), Orders())
            return Said(calls=((DOCETL_TOOL, json.dumps(filled)),))
        return await super().chat(request)


@contextmanager
def running() -> Iterator[StandIn]:
    calls = multiprocessing.RawValue(c_long)
    with socket.create_server(("127.0.0.1", 0), backlog=4096) as listener:
        arguments = (application(_CountingModel(calls)), [listener])
        server = multiprocessing.get_context("fork").Process(target=serve, args=arguments, daemon=True)
        server.start()
        try:
            assert server.pid
            yield StandIn(f"http://127.0.0.1:{listener.getsockname()[1]}/v1", server.pid, calls)
        finally:
            server.kill()
            server.join()
