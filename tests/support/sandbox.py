"""A real, confined sandbox on a Unix socket, and the real client pointed straight at it."""

import hashlib
import os
import socket
import subprocess
import sys
import tempfile
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from fumehood_agent.classify import classify
from fumehood_core import wiring
from fumehood_core.content import Content
from fumehood_core.errors import ItemError
from fumehood_core.limits import Limits
from fumehood_core.sandbox import Sandbox

TOKEN = "a-token-for-tests"


class SandboxServer:
    def __init__(self, folder: Path, command=("-m", "fumehood_mcp")):
        self.address = f"unix:{folder}/sandbox"
        self.command = command
        self.listener = socket.socket(socket.AF_UNIX)
        self.listener.bind(f"{folder}/sandbox")
        self.listener.listen(1024)

    def start(self):
        descriptor = self.listener.fileno()
        environment = {wiring.LISTEN: f"fd:{descriptor}", wiring.SANDBOX_TOKEN: TOKEN}
        self.process = subprocess.Popen(
            [sys.executable, *self.command], env=environment, pass_fds=[descriptor]
        )

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()
        self.listener.close()

    @asynccontextmanager
    async def client(self, **limits):
        """With no gateway between, the token is the key, and tools have no server's name before them."""
        async with Sandbox(
            self.address, self.address, wiring.upload_token(TOKEN), Limits(**limits)
        ) as sandbox:
            post = sandbox._tools._session.post

            def post_directly(_, *, json, **options):
                json["params"]["name"] = json["params"]["name"].removeprefix("sandbox-")
                return post("/mcp", json=json, **options)

            sandbox._tools._session.post = post_directly
            yield Files(sandbox)


def content_of(file, kind=None) -> Content:
    file.seek(0)
    sha256, size = hashlib.file_digest(file, "sha256").hexdigest(), file.tell()
    descriptor = file.fileno()
    found, media_type = classify(
        os.pread(descriptor, 1 << 20, 0), size, lambda at, count: os.pread(descriptor, count, at)
    )
    return Content(descriptor, 0, size, sha256, kind or found, media_type)


class Files:
    """The client's four calls, on bytes."""

    def __init__(self, sandbox):
        self.sandbox = sandbox

    async def _on(self, data, kind, call):
        with tempfile.TemporaryFile() as file:
            file.write(data)
            return await call(content_of(file, kind))

    async def measure(self, data, kind=None):
        return await self._on(
            data, kind, lambda content: self.sandbox.measure(TOKEN, f"process_{content.kind}", content)
        )

    async def extract(self, data, kind=None, ocr=False):
        return await self._on(data, kind, lambda content: self.sandbox.extract(TOKEN, content, ocr))

    async def render(self, data, pages=None):
        return await self._on(data, None, lambda content: self.sandbox.render(TOKEN, content, pages))

    async def unpack(self, data, kind=None, members_left=10_000, bytes_left=1 << 30):
        """Gives each member's name with its bytes, or with its problem's code."""
        with tempfile.TemporaryFile() as into:
            members = await self._on(
                data,
                kind,
                lambda content: self.sandbox.unpack(TOKEN, content, into, members_left, bytes_left),
            )
            into.seek(0)
            return [
                (member.name, member.problem[0] if member.problem else into.read(member.bytes))
                for member in members
            ]


async def failure(call) -> ItemError:
    with pytest.raises(ItemError) as caught:
        await call
    return caught.value
