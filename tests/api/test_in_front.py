"""The documented reverse proxy, and the docs page in a browser. Each is skipped where it is not installed."""

import json
import re
import shutil
import socket
import ssl
import subprocess

import httpx2
import pytest
from websockets.sync.client import connect

from fumehood.lab import templates
from support.browser import CHROMIUM, open_tab
from support.lab import free_port
from support.model import call, say, slow
from support.processes import eventually

pytestmark = pytest.mark.slow


@pytest.fixture
def nginx(server, tmp_path):
    """Runs the configuration of docs/api.md. Yields its address, and a TLS context that trusts it."""
    if not (program := shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")):
        pytest.skip("nginx is not installed")
    make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(
        [*make.split(), "-keyout", "fumehood.key", "-out", "fumehood.crt"], cwd=tmp_path, check=True
    )
    port, site = (
        free_port(),
        re.search(r"(?s)```nginx\n(.*?)```", (templates() / "docs/api.md").read_text())[1],
    )
    site = site.replace("listen 443", f"listen 127.0.0.1:{port}").replace("http://127.0.0.1:8000", server.url)
    site = re.sub("/etc/ssl/private|/etc/ssl/certs|/var/log/nginx", str(tmp_path), site)
    spools = "".join(
        f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    head = "daemon off; master_process off; pid pid; error_log stderr; events {}"
    (tmp_path / "nginx.conf").write_text(f"{head} http {{ access_log off; {spools} {site} }}")

    def listens():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen([program, "-p", tmp_path, "-c", "nginx.conf"]) as process:
        try:
            eventually(listens, 20)
            yield f"127.0.0.1:{port}", ssl.create_default_context(cafile=tmp_path / "fumehood.crt")
        finally:
            process.terminate()


def test_behind_nginx(server, lab, nginx, tmp_path):
    (address, trust), headers = nginx, {"authorization": f"Bearer {server.user().key}"}
    with httpx2.Client(base_url=f"https://{address}", verify=trust, headers=headers, timeout=100) as client:
        lab.model.on("Count", call("search", query="x"), slow(600))
        request = {"model": "assistant", "stream": True, "messages": [{"role": "user", "content": "Count."}]}
        with client.stream("POST", "/v1/chat/completions", json=request) as unfinished:
            assert "chat.completion.chunk" in next(unfinished.iter_lines())

        lab.model.on("", say("Hello."))
        with connect(f"wss://{address}/ws/chat", ssl=trust, additional_headers=headers, proxy=None) as line:
            line.send(json.dumps({"message": "Hi."}))
            assert (
                next(event for event in map(json.loads, line) if event["type"] != "text")["response"]
                == "Hello."
            )

        too_large = client.post("/upload", files={"file": ("a.bin", bytes((2 << 20) + 1))})
        assert too_large.json()["error"]["code"] == "too_large"  # past nginx's own default limit
        client.get("/search", params={"q": "quince"})
    log = tmp_path / "fumehood.log"
    eventually(lambda: "/search" in log.read_text())
    assert "quince" not in log.read_text()


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
def test_the_docs_page_renders_under_the_content_security_policy(server, tmp_path):
    with open_tab(tmp_path, reaching="127.0.0.1") as tab:
        tab.open(f"{server.url}/docs")
        tab.wait_for(".opblock")
        assert {"/chat", "/upload", "/v1/chat/completions"} < set(tab.texts(".opblock-summary-path"))
        tab.click("#operations-files-upload .opblock-summary-control")
        tab.wait_for(".try-out__btn")
        tab.click(".try-out__btn")
        tab.wait_for("#operations-files-upload input[type=file]")
        assert [entry["entry"]["text"] for entry in tab.seen("Log.entryAdded")] == []
