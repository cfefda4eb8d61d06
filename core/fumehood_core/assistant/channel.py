"""Requests in both directions between the host and the assistant zone, a line of JSON at a time.

A request's area is the last part of its module's name. Each side lists the areas that it serves, and loads
an area's `HANDLERS` at its first request. The host validates all that the zone sends.
"""

import asyncio
import functools
import importlib
import inspect
import itertools
import traceback
from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing, suppress
from typing import IO, Any, Generic, Literal, TypeVar

from pydantic import TypeAdapter

from fumehood_core.errors import SetupError
from fumehood_core.shapes import Closed

Reply = TypeVar("Reply")

LONGEST_LINE_BYTES = 128 << 20


class Request(Closed, Generic[Reply]):
    """Its handler takes the side's own state and the request. It returns one reply, or yields several."""


class ChannelClosed(SetupError):
    """The other side has gone, or has said something that is not a message."""


class _Message(Closed):
    number: int
    kind: Literal["request", "cancel", "reply", "end", "error"]
    name: str = ""
    body: str = ""


class Channel:
    def __init__(self, areas: Mapping[str, str], state: object) -> None:
        self._areas, self._state = areas, state
        self._numbers = itertools.count()
        self._asked: dict[int, asyncio.Queue[_Message | None]] = {}
        self._answering: dict[int, asyncio.Task[None]] = {}
        self.closed = asyncio.Event()

    async def open(self, reading: IO[bytes], writing: IO[bytes]) -> None:
        loop, reader = asyncio.get_running_loop(), asyncio.StreamReader(LONGEST_LINE_BYTES)
        self._inlet, _ = await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(reader), reading)
        outlet = await loop.connect_write_pipe(asyncio.streams.FlowControlMixin, writing)
        self._writer = asyncio.StreamWriter(*outlet, None, loop)
        self._listening = asyncio.create_task(self._listen(reader))

    async def close(self, patience: float = 0) -> None:
        """The other side sees the end of its input, and has `patience` seconds to finish."""
        self._writer.close()
        await asyncio.wait([self._listening], timeout=patience)
        self._inlet.close()
        await asyncio.wait([self._listening, *self._answering.values()])

    async def call(self, request: Request[Reply]) -> Reply:
        return [reply async for reply in self.stream(request)][-1]

    async def stream(self, request: Request[Reply]) -> AsyncGenerator[Reply, None]:
        """Leaving early cancels the other side's work."""
        number, shape = next(self._numbers), type(request)
        inbox = self._asked[number] = asyncio.Queue()
        try:
            if self.closed.is_set():
                inbox.put_nowait(None)
            await self._send(number, "request", request.model_dump_json(), _name_of(shape))
            while (message := await inbox.get()) and message.kind == "reply":
                yield _replies_to(shape).validate_json(message.body)
            if not message:
                raise ChannelClosed("The assistant ended early. `fumehood logs assistant` may say why.")
            if message.kind == "error":
                raise SetupError(message.body)
        finally:
            del self._asked[number]
            await self._send(number, "cancel")

    async def _send(self, number: int, kind: Any, body: str = "", name: str = "") -> None:
        if not self._writer.is_closing():
            message = _Message(number=number, kind=kind, name=name, body=body)
            self._writer.write(message.model_dump_json().encode() + b"\n")
            with suppress(ConnectionError):  # the listener notices
                await self._writer.drain()

    async def _listen(self, reader: asyncio.StreamReader) -> None:
        with suppress(ValueError):
            while line := await reader.readline():
                self._receive(_Message.model_validate_json(line))
        self.closed.set()
        for inbox in self._asked.values():
            inbox.put_nowait(None)
        for task in self._answering.values():
            task.cancel()

    def _receive(self, message: _Message) -> None:
        number = message.number
        if message.kind == "request":
            self._answering[number] = asyncio.create_task(self._answer(message))
            self._answering[number].add_done_callback(lambda _: self._answering.pop(number, None))
        elif message.kind == "cancel":
            if task := self._answering.get(number):
                task.cancel()
        elif number in self._asked:
            self._asked[number].put_nowait(message)

    async def _answer(self, message: _Message) -> None:
        try:
            handlers = importlib.import_module(self._areas[message.name.partition(".")[0]]).HANDLERS
            shape = {_name_of(shape): shape for shape in handlers}[message.name]
            work = handlers[shape](self._state, shape.model_validate_json(message.body))
            async with aclosing(work if inspect.isasyncgen(work) else _just(work)) as replies:
                async for reply in replies:
                    await self._send(message.number, "reply", _replies_to(shape).dump_json(reply).decode())
        except SetupError as error:
            await self._send(message.number, "error", str(error))
        except Exception as error:
            await self._send(message.number, "error", report_fault(error))
        else:
            await self._send(message.number, "end")


def report_fault(error: BaseException) -> str:
    """Logs where it happened, and leaves out its message, which may quote what someone wrote."""
    traceback.print_tb(error.__traceback__)
    return f"A fault in fumehood ({type(error).__name__}). `fumehood logs assistant` shows where."


async def _just(work: Any) -> AsyncGenerator[Any, None]:
    yield await work


def _name_of(shape: type) -> str:
    return f"{shape.__module__.rpartition('.')[2]}.{shape.__name__}"


@functools.cache
def _replies_to(shape: type[Request[Any]]) -> TypeAdapter[Any]:
    declared = (getattr(base, "__pydantic_generic_metadata__", {}).get("args") for base in shape.__mro__)
    return TypeAdapter(next(filter(None, declared))[0])
