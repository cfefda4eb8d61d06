"""The official client drives the real command, started in a folder that is not the lab."""

import base64
import json
import os
import signal
import uuid
from contextlib import asynccontextmanager
from dataclasses import replace

import pytest
from mcp import Client, StdioServerParameters

from fumehood_core.ids import record_path
from fumehood_core.output import JSONL, OutputFolder
from fumehood_core.records import Record
from support.lab import FUMEHOOD, Lab, clean_environment

SECRET = "the-labs-own-secret"


class Tools:
    def __init__(self, client):
        self.client = client

    async def parts(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert not result.is_error, result.content
        return [
            each.text if each.type == "text" else base64.b64decode(each.resource.blob)
            for each in result.content
        ]

    async def json(self, tool, **arguments):
        return json.loads((await self.parts(tool, **arguments))[0])

    async def refusal(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error, result.content
        return result.content[0].text


@asynccontextmanager
async def served(lab, *arguments, mode="auto", **variables):
    arguments = [*FUMEHOOD[1:], "mcp", "--lab", str(lab.root), *map(str, arguments)]
    command = StdioServerParameters(
        command=FUMEHOOD[0], args=arguments, env=clean_environment(**variables), cwd="/"
    )
    async with Client(command, mode=mode) as client:
        yield Tools(client)


@pytest.fixture
def bare(tmp_path):
    """A lab with no services, which only search needs."""
    lab = Lab(tmp_path / "lab", tmp_path / "lab" / "input" / "items", tmp_path / "lab" / "output")
    lab.input.mkdir(parents=True)
    (lab.root / ".env").write_text(f"OPENAI_API_KEY={SECRET}\n")
    return lab


async def test_inputs_are_listed_and_read_in_bounded_parts(bare):
    long, noise = "a" + "é" * 30_000, bytes(range(256)) * 1100
    bare.add(
        {"a.txt": "\ufeffone\r\n\x1b[2J", "b/long.txt": long, "b/noise.bin": noise, os.fsdecode(b"c\xff"): ""}
    )
    async with served(bare) as tools:
        assert "untrusted" in tools.client.instructions
        hints = {
            tool.name: tool.annotations.read_only_hint for tool in (await tools.client.list_tools()).tools
        }
        assert [name for name, only_reads in hints.items() if not only_reads] == ["write_output"]
        assert await tools.json("list_inputs", limit=2) == {"ids": ["a.txt", "b/long.txt"], "next_start": 2}
        assert await tools.json("list_inputs", start=2) == {
            "ids": ["b/noise.bin", "c\\xff"],
            "next_start": None,
        }
        assert (await tools.json("list_inputs", folder="b/"))["ids"] == ["b/long.txt", "b/noise.bin"]
        assert await tools.parts("read_input", id="a.txt") == ["one\r\n\\x1b[2J"]
        assert await tools.parts("read_input", id="c\\xff") == [""]
        first, note = await tools.parts("read_input", id="b/long.txt")
        assert "start=49999" in note
        assert first + (await tools.parts("read_input", id="b/long.txt", start=49_999))[0] == long
        first, note, _ = await tools.parts("read_input", id="b/noise.bin")
        assert "start=262144" in note
        assert (
            first + (await tools.parts("read_input", id="b/noise.bin", start=262_144, raw=True))[0] == noise
        )
        assert "fumehood run" in await tools.refusal("list_records")
        assert "fumehood index" in await tools.refusal("search", query="one")


async def test_no_id_leaves_its_folder_even_where_the_input_holds_the_lab(bare, tmp_path):
    (tmp_path / "beyond.txt").write_text(SECRET)
    (bare.root / "link.txt").symlink_to(tmp_path / "beyond.txt")
    (bare.root / "up").symlink_to(tmp_path)
    os.mkfifo(bare.root / "pipe")
    replace(bare, input=bare.root).add(
        {"own.txt": "mine", ".fumehood/a": SECRET, "tenants/b/input/a": SECRET}
    )
    ways_out = [
        "../beyond.txt",
        "input/../../beyond.txt",
        str(tmp_path / "beyond.txt"),
        "own.txt\0",
        "/own.txt",
    ]
    hidden = [
        ".env",
        "./.env",
        "input/../.env",
        ".fumehood/a",
        "tenants/b/input/a",
        "link.txt",
        "up/beyond.txt",
    ]
    async with served(bare, bare.root, mode="legacy") as tools:
        assert await tools.parts("write_output", id="notes/a.md", content="é") == ["Saved files/notes/a.md."]
        assert (await tools.json("list_inputs"))["ids"] == ["own.txt"]
        assert (await tools.json("list_inputs", folder=".."))["ids"] == []
        assert await tools.parts("read_input", id="own.txt") == ["mine"]
        for item_id in (*ways_out, *hidden, "pipe", "input"):
            assert "No input has this ID" in await tools.refusal("read_input", id=item_id, raw=True)
            assert "No record has this ID" in await tools.refusal("read_record", id=item_id)
        for file_id in (*ways_out, "../results.csv"):
            assert "cannot name a file" in await tools.refusal("write_output", id=file_id, content="x")
        assert "exists" in await tools.refusal("write_output", id="notes/a.md", content="new")
        assert "not valid base64" in await tools.refusal(
            "write_output", id="b", content="a!", encoding="base64"
        )
        await tools.parts(
            "write_output", id="notes/a.md", content="AA\nE=", encoding="base64", overwrite=True
        )
    assert {path.name: path.read_bytes() for path in bare.output.rglob("*.*")} == {"a.md": b"\0\1"}
    assert (tmp_path / "beyond.txt").read_text() == SECRET


async def test_records_are_filtered_and_read_and_a_read_only_server_cannot_write(bare):
    records = [
        Record(id="a.pdf", kind="pdf", status="ok", result={"vendor": "Acme\U000e0041", "total": 5.0}),
        Record(
            id="b.txt", kind="text", status="review", result={"rows": [{"vendor": "x"}, {"vendor": "Hooli"}]}
        ),
    ]
    bare.output.mkdir()
    with OutputFolder(bare.output) as output:
        output.write(JSONL, b"".join(record.line() + b"\n" for record in records))
        output.write(record_path("a.pdf"), records[0].line())
    async with served(bare, "--read-only") as tools:
        for where, ids in (
            ({}, ["a.pdf", "b.txt"]),
            ({"vendor": " hooli", "status": "review"}, ["b.txt"]),
            ({"total": "5.00"}, ["a.pdf"]),
            ({"total": 5, "kind": "text"}, []),
        ):
            assert [each["id"] for each in (await tools.json("list_records", where=where))["records"]] == ids
        assert "vendor" in await tools.refusal("list_records", where={"seller": "Acme"})
        (written,) = await tools.parts("read_record", id="a.pdf")
        assert (Record.model_validate_json(written), written.isascii()) == (records[0], True)
        assert "Unknown tool" in await tools.refusal("write_output", id="a", content="a")


@pytest.mark.slow
async def test_the_last_runs_documents_are_read_and_searched(lab):
    tenant = {"FUMEHOOD_TENANT": f"t{uuid.uuid4().hex}"}
    lab.add(
        {name: (lab.root / "input" / "items" / name).read_bytes() for name in ("manual.pdf", "bundle.zip")}
    )
    assert lab.run("--index", "--model", "mock-model", **tenant).returncode == 0
    async with served(lab, **tenant) as tools:
        (text,) = await tools.parts("read_input", id="manual.pdf")
        assert not text.startswith("%PDF")
        hits = await tools.json("search", query=text[:80], where=["kind=pdf"])
        assert {hit["id"] for hit in hits} == {"manual.pdf"}
        assert "not a condition" in await tools.refusal("search", query="a", where=["pdf"])
        lab.add({"new.txt": "The zeppelin lands at noon."})
        lab.run("--extract", "title", "--keep-text", "--model", "mock-model", **tenant)
        assert (await tools.json("search", query="zeppelin"))[0]["id"] == "new.txt"
        assert (await tools.parts("read_input", id="bundle.zip/1"))[0]
        lab.add({"manual.pdf": b"%PDF\xff"})
        assert (await tools.parts("read_input", id="manual.pdf"))[0] == b"%PDF\xff"


@pytest.mark.slow
def test_it_ends_on_a_signal_and_prints_only_protocol(bare):
    with bare.start("mcp", "--lab", bare.root) as process:
        try:
            print(json.dumps({"jsonrpc": "2.0", "id": 1, "method": "ping"}), file=process.stdin, flush=True)
            assert json.loads(process.stdout.readline())["id"] == 1
            process.send_signal(signal.SIGTERM)
            assert (process.wait(20), process.stdout.read()) == (130, "")
        finally:
            process.kill()
    assert "--lab DIR" in bare.fumehood("mcp", XDG_STATE_HOME=bare.root / "state").stderr
