import asyncio
import dataclasses
import tempfile
import tracemalloc

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from fumehood_core import wiring
from fumehood_core.addresses import open_session, socket_path
from fumehood_core.limits import Limits
from fumehood_core.plugins.catalogue import sandbox_tools
from fumehood_core.sandbox import Sandbox, client
from fumehood_core.sandbox_messages import SIZES_HEADER
from support.sandbox import TOKEN, content_of, failure

DOOR_TOKEN = wiring.upload_token(TOKEN)


async def ask(server, method, path, token, headers=None, **options):
    headers = {"authorization": f"Bearer {token}", **(headers or {})}
    async with (
        open_session(server.address) as session,
        session.request(method, path, headers=headers, **options) as reply,
    ):
        await reply.read()
        return reply


async def test_each_token_opens_only_its_own_route(server):
    assert (await ask(server, "GET", "/health", "")).status == 200
    for path, token in (("/mcp", DOOR_TOKEN), ("/mcp", "ü"), ("/blobs", TOKEN), ("/blobs", "")):
        assert (await ask(server, "POST", path, token, data=b"{}")).status == 401


@pytest.mark.parametrize(("sizes", "status"), [("1,x", 400), ("-1", 400), ("2,9", 400), ("9" * 15, 413)])
async def test_the_door_refuses_wrong_sizes(server, sizes, status):
    assert (
        await ask(server, "POST", "/blobs", DOOR_TOKEN, {SIZES_HEADER: sizes}, data=b"abc")
    ).status == status


async def test_the_sdks_client_lists_and_calls_the_tools_and_a_handle_works_once(server):
    handle = (await (await ask(server, "POST", "/blobs", DOOR_TOKEN, data=b"abc")).json(content_type=None))[
        "handle"
    ]
    assert (await ask(server, "GET", f"/blobs/{handle}", DOOR_TOKEN)).status == 404
    transport = httpx2.AsyncHTTPTransport(uds=socket_path(server.address))
    async with (
        httpx2.AsyncClient(transport=transport, headers={"authorization": f"Bearer {TOKEN}"}) as http,
        Client(streamable_http_client("http://localhost/mcp", http_client=http)) as mcp,
    ):
        assert [tool.name for tool in (await mcp.list_tools()).tools] == list(sandbox_tools())
        result = await mcp.call_tool("process_text", {"files": [{"handle": handle}] * 2})
    first, second = result.content[0].text.split("\n")
    assert '"characters":3' in first
    assert "unknown_handle" in second


async def test_concurrent_calls_share_a_few_tool_calls(files):
    calls, call = [], files.sandbox._tools.call
    files.sandbox._tools.call = lambda *arguments: calls.append(1) or call(*arguments)
    texts = [f"Invoice {number}" for number in range(500)]
    assert [
        each.text for each in await asyncio.gather(*(files.extract(text.encode()) for text in texts))
    ] == texts
    assert len(calls) <= 20


async def test_a_200_mb_file_is_never_held_whole(files):
    with tempfile.TemporaryFile() as file:
        file.truncate(200_000_000)
        content = content_of(file)
        tracemalloc.start()
        measured = await files.sandbox.measure(TOKEN, "process_binary", content)
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    assert measured.result == {"algorithm": "sha256", "hash": content.sha256, "bytes": 200_000_000}
    assert peak < 20_000_000


@pytest.mark.parametrize("now", [b"edited", b"sh"])
async def test_a_file_that_changed_fails_alone(files, now):
    with tempfile.TemporaryFile(buffering=0) as file:
        file.write(b"before")
        content = content_of(file)
        file.truncate(file.seek(0))
        file.write(now)
        error, other = await asyncio.gather(
            failure(files.sandbox.extract(TOKEN, content, False)), files.extract(b"other")
        )
    assert (error.code, error.lasting, other.text) == ("file_changed", False, "other")


async def test_a_file_past_the_limit_is_not_sent_and_an_outage_ends_in_an_error(tmp_path, monkeypatch):
    monkeypatch.setattr(client, "PATIENCE_SECONDS", 0.05)
    nowhere = f"unix:{tmp_path}/absent"
    with tempfile.TemporaryFile() as file:
        content = content_of(file)
        async with Sandbox(nowhere, nowhere, DOOR_TOKEN, Limits()) as sandbox:
            huge = await failure(sandbox.extract(TOKEN, dataclasses.replace(content, size=1 << 30), False))
            outage = await failure(sandbox.extract(TOKEN, content, False))
    assert "limits.file_mib (512)" in huge.message
    assert (outage.code, outage.lasting) == ("sandbox_unavailable", False)
