"""examples/outside-tools, with its own grants, through the real gateway, against stand-ins."""

import email
import email.policy
import json
import os
import pwd
import shutil
import socketserver
import subprocess
from urllib.parse import parse_qs, urlsplit

import psycopg
import pytest
from psycopg.conninfo import make_conninfo

from support.outside import Pages, call, program, serving, website
from support.postgres import empty_database

pytestmark = pytest.mark.slow


@pytest.fixture
def example(world):
    def start(name, **variables):
        variables[f"{name.upper()}_TOKEN"] = world.token
        return program(world.examples / f"{name}.py", world.listeners[name], **variables)

    return start


async def test_web_search(world, example):
    found = {"results": [{"title": "Fume hood", "url": "https://a.example/", "content": "A cupboard."}]}
    with website({"/search": json.dumps(found)}) as searxng, example("web", SEARXNG_URL=searxng.url):
        said = await call(world.lab, "researcher", "web-search", query="a&format=csv")
        assert "not allowed" in await call(world.lab, "on_call", "web-search", query="a")
    assert said == "Fume hood\nhttps://a.example/\nA cupboard."
    assert [parse_qs(urlsplit(each.path).query) for each in searxng.seen] == [
        {"q": ["a&format=csv"], "format": ["json"]}
    ]


async def test_containers(world, example, tmp_path):
    def listing(request):
        filters = json.loads(parse_qs(urlsplit(request.path).query)["filters"][0])
        assert filters == {"label": ["team=shop"]}
        request.answer(
            200, {}, json.dumps([{"Id": "c1", "Names": ["/web"], "Image": "nginx", "Status": "Up"}])
        )

    path, pages = str(tmp_path / "s"), {"/containers/json": listing, "/containers/c1/restart": (204, {}, "")}
    with (
        serving(socketserver.ThreadingUnixStreamServer(path, Pages), pages) as engine,
        example("containers", CONTAINERS_SOCKET=path, CONTAINERS_LABEL="team=shop"),
    ):
        assert await call(world.lab, "on_call", "containers-status") == "web: nginx, Up"
        assert "not one of" in await call(world.lab, "on_call", "containers-restart", name="../db")
        assert await call(world.lab, "on_call", "containers-restart", name="web") == "Restarted web."
    assert [each.path for each in engine.seen if each.command == "POST"] == ["/containers/c1/restart"]


async def test_database(world, example):
    async def ask(sql):
        return await call(world.lab, "researcher", "database-query", sql=sql)

    url = empty_database()
    with psycopg.connect(url) as admin:
        admin.execute("""
            create table orders as select generate_series(1, 200) as n; create table salaries (n int);
            create role shop login password 'shop'; grant all on orders to shop;
            create function wipe() returns int language sql as 'delete from orders returning 1'
        """)
    with example("database", DATABASE_URL=url) as as_superuser:
        assert as_superuser.wait() == 1
    with example("database", DATABASE_URL=make_conninfo(url, user="shop", password="shop")):
        assert "permission denied" in await ask("select * from salaries")
        for writing in ("delete from orders", "select 1; commit; delete from orders", "select wipe()"):
            assert (await ask(writing)).startswith("error: ")
        assert await ask("select count(*) from orders where 'a' like '%';") == '{"count": 200}'
        assert (await ask("select * from orders")).endswith('{"n": 100}\n[Only the first 100 rows.]')


class Smtp(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for line in self.rfile:
            self.server.seen.append(line.strip().lower())
            if line.lower().startswith(b"data"):
                self.wfile.write(b"354 go on\r\n")
                self.server.message = b"".join(iter(self.rfile.readline, b".\r\n"))
            self.wfile.write(b"221 bye\r\n" if line.lower().startswith(b"quit") else b"250 ok\r\n")


async def test_mail(world, example):
    async def send(to):
        return await call(
            world.lab, "on_call", "mail-send", to=to, subject="Hi\nBcc: e@a.example", text="Café"
        )

    with serving(socketserver.ThreadingTCPServer(("127.0.0.1", 0), Smtp)) as smtp:
        server = {"SMTP_HOST": "127.0.0.1", "SMTP_PORT": smtp.server_address[1]}
        with example("mail", **server, MAIL_FROM="lab@a.example", MAIL_TO="ops@a.example"):
            assert "not on the list" in await send("ops@a.example, e@a.example")
            assert await send(" Ops@a.example") == "Sent to ops@a.example."
    assert [line for line in smtp.seen if line.startswith(b"rcpt")] == [b"rcpt to:<ops@a.example>"]
    message = email.message_from_bytes(smtp.message, policy=email.policy.default)
    assert (message["bcc"], message.get_content().strip()) == (None, "Café")


class Sshd(socketserver.BaseRequestHandler):
    def handle(self):
        subprocess.run(self.server.command, stdin=self.request, stdout=self.request)


@pytest.mark.skipif(not shutil.which("sshd"), reason="sshd is not on the PATH")
async def test_ssh(world, example, tmp_path):
    for name in ("host", "user"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / name], check=True)
    options = [f"AuthorizedKeysFile={tmp_path}/user.pub", "StrictModes=no"]
    command = [
        shutil.which("sshd"),
        "-ie",
        "-f/dev/null",
        f"-h{tmp_path}/host",
        *(f"-o{each}" for each in options),
    ]
    if (tried := subprocess.run([*command, "-t"], capture_output=True, text=True)).returncode:
        pytest.skip(f"sshd cannot start: {tried.stderr}")
    with serving(socketserver.ThreadingTCPServer(("127.0.0.1", 0), Sshd)) as sshd:
        sshd.command, port, known = command, sshd.server_address[1], tmp_path / "known"
        known.touch()
        target = f"ssh://{pwd.getpwuid(os.getuid()).pw_name}@127.0.0.1:{port}"
        with example("ssh", SSH_TARGET=target, SSH_KEY_FILE=tmp_path / "user", SSH_KNOWN_HOSTS=known):
            assert "verification failed" in await call(world.lab, "on_call", "ssh-report", about="system")
            known.write_text(f"[127.0.0.1]:{port} {(tmp_path / 'host.pub').read_text()}")
            assert (await call(world.lab, "on_call", "ssh-report", about="system")).startswith("Linux")
            assert (await call(world.lab, "on_call", "ssh-report", about="id")).startswith("error: ")
