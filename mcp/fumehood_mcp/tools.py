"""The MCP tools. Each takes a batch of uploads, and answers with one line of JSON for each."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Annotated

from mcp.server.mcpserver import MCPServer
from pydantic import Field

from fumehood_core.kinds import EXTRACT_TOOL, RENDER_TOOL, UNPACK_TOOL
from fumehood_core.limits import Limits
from fumehood_core.plugins.catalogue import fields_of, measuring_tools
from fumehood_core.sandbox_messages import AT_DOOR, BATCH_FILES, MIB, Order, failed
from fumehood_mcp.children import Children, Outcome
from fumehood_mcp.shortcuts import answer_without_a_parser
from fumehood_mcp.store import Held, Store
from fumehood_mcp.task import Task

WAIT_SECONDS = 0.05
"""How long a batch waits for its slowest file. Later replies are collected at the door."""
INLINE_BYTES = MIB // BATCH_FILES * 2
"""Larger replies go by the door too: the gateway parses what passes through it several times."""
DEFAULT_LIMITS = Limits()

DESCRIPTIONS = {
    EXTRACT_TOOL: "Extract the text that a person would see, by page, and report any hidden text.",
    RENDER_TOOL: "Re-encode a photo, or pages of a PDF, as JPEG.",
    UNPACK_TOOL: "Unpack one level of an archive, or the attachments of a mail.",
}


def build_server(store: Store, children: Children) -> MCPServer:
    server = MCPServer("fumehood-sandbox", log_level="WARNING", subscriptions=False)
    measuring = {
        name: f"Measure {tool.kind} files: {', '.join(fields_of(name))}."
        for name, tool in measuring_tools().items()
    }
    for tool, description in (measuring | DESCRIPTIONS).items():
        server.add_tool(
            _handler(tool, store, children), tool, description=description, structured_output=False
        )
    return server


def _handler(tool: str, store: Store, children: Children) -> Callable[..., Awaitable[str]]:
    async def work(held: Held, task: Task) -> Outcome:
        if reply := answer_without_a_parser(task, held.blob):
            outcome = Outcome.of(reply)
        else:
            async with children.slots:
                await store.room_for_replies()
                outcome = await children.run(task, held.blob)
        store.finish(held, outcome)
        return outcome

    def start(order: Order, limits: Limits) -> asyncio.Task[Outcome] | None:
        held = store.get(order.handle)
        if not held or held.job:
            return None
        held.job = asyncio.create_task(work(held, Task(tool=tool, order=order, limits=limits)))
        return held.job

    def line(order: Order, job: asyncio.Task[Outcome] | None) -> str:
        if not job or job.cancelled():
            return failed("unknown_handle", "The handle is unknown, used or expired.").line().decode()
        if not job.done() or job.result().members or job.result().size > INLINE_BYTES:
            return AT_DOOR
        store.release(order.handle)
        return job.result().line.decode()

    async def call(
        files: Annotated[list[Order], Field(max_length=BATCH_FILES)], limits: Limits = DEFAULT_LIMITS
    ) -> str:
        jobs = [start(order, limits) for order in files]
        if started := [job for job in jobs if job]:
            await asyncio.wait(started, timeout=WAIT_SECONDS)
        return "\n".join(map(line, files, jobs))

    return call
