"""Servers outside the lab, each on a loopback port of the test, and a client for the gateway."""

import socket
import subprocess
import sys
import threading
from contextlib import asynccontextmanager, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx2
import uvicorn
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from ruamel.yaml import YAML

from fumehood.config.keys import load_keys
from fumehood_core import wiring
from support.lab import clean_environment


class Pages(BaseHTTPRequestHandler):
    """`server.pages` has a body, or (status, headers, body), or a function of the handler, for each path."""

    def do_GET(self):
        self.server.seen.append(self)
        page = self.server.pages.get(self.path.partition("?")[0], (404, {}, b""))
        if callable(page):
            page(self)
        else:
            self.answer(*(page if isinstance(page, tuple) else (200, {}, page)))

    do_POST = do_GET

    def answer(self, status, headers, body):
        self.send_response(status)
        for name, value in {"content-type": "text/html", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode() if isinstance(body, str) else body)

    def log_message(self, *arguments):
        pass


@contextmanager
def serving(server, pages=None):
    server.pages, server.seen, server.daemon_threads = pages or {}, [], True
    server.handle_error = lambda *_: None  # a client that has seen enough hangs up
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    with server:
        try:
            yield server
        finally:
            server.shutdown()


def website(pages=None, address="127.0.0.1"):
    server = ThreadingHTTPServer((address, 0), Pages)
    server.host = f"{address}:{server.server_port}"
    server.url = f"http://{server.host}"
    return serving(server, pages)


@contextmanager
def asgi(app):
    """Yields its URL."""
    server = uvicorn.Server(uvicorn.Config(app, log_level="critical", timeout_graceful_shutdown=1, ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def program(script, listener, **variables):
    listener.listen()
    environment = clean_environment(**variables, **{wiring.LISTEN: f"fd:{listener.fileno()}"})
    with subprocess.Popen([sys.executable, script], env=environment, pass_fds=[listener.fileno()]) as process:
        try:
            yield process
        finally:
            process.kill()


def extend(lab, file, section, entries):
    path, yaml = lab.root / "gateway" / file, YAML()
    document = yaml.load(path)
    document.setdefault(section, {}).update(entries)
    yaml.dump(document, path)


@asynccontextmanager
async def gateway_client(lab, key, headers=None, **options):
    headers = {"authorization": f"Bearer {load_keys(lab.settings)[key].secret}", **(headers or {})}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=120) as http,
        Client(streamable_http_client(f"{lab.gateway_url}/mcp/", http_client=http), **options) as client,
    ):
        yield client


async def call(lab, key, tool, **arguments):
    """Through the gateway, with the official client. A failure's text starts with `error: `."""
    async with gateway_client(lab, key, validate_tool_results=False) as client:
        result = await client.call_tool(tool, arguments)
    return "error: " * result.is_error + result.content[0].text
