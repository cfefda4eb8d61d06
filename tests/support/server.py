"""A real `fumehood serve`, and clients with keys of their own."""

from contextlib import ExitStack, contextmanager

import httpx2
import openai
import psycopg
from websockets.sync.client import connect

from fumehood_core.assistant.callers import Caller
from fumehood_kb.users import issue_key
from support.lab import fresh_tenant


class User(httpx2.Client):
    def __init__(self, url, key, caller=None):
        super().__init__(
            base_url=url, headers={"authorization": f"Bearer {key}"}, timeout=200, trust_env=False
        )
        self.url, self.key, self.caller = url, key, caller

    def succeed(self, path, **body):
        response = self.post(path, json=body)
        assert response.status_code == 200, response.text
        return response.json()

    def chat(self, message, **more):
        return self.succeed("/chat", message=message, **more)

    def upload(self, name, content):
        return self.post("/upload", files={"file": (name, content)})

    def found(self, words):
        return [hit["id"] for hit in self.succeed("/search", text=words)]

    def socket(self, **options):
        options = options or {"additional_headers": {"authorization": f"Bearer {self.key}"}}
        return connect(f"ws{self.url.removeprefix('http')}/ws/chat", proxy=None, **options)

    def openai(self):
        return openai.OpenAI(base_url=f"{self.url}/v1", api_key=self.key, max_retries=0)


class Server(ExitStack):
    def __init__(self, lab, process):
        super().__init__()
        self.lab, self.process = lab, process
        self.url = process.stdout.readline().strip()
        assert self.url, process.stderr.read()

    def client(self, key, caller=None):
        user = User(self.url, key, caller)
        self.callback(user.close)
        return user

    def user(self, name="ann", *, tenant=None, role="user"):
        """Of a fresh tenant, unless one is given."""
        caller = Caller(name=name, tenant=tenant or fresh_tenant(), role=role)
        with psycopg.connect(self.lab.admin_url) as connection:
            return self.client(issue_key(connection, caller), caller)


@contextmanager
def serving(lab, *flags, **variables):
    with lab.start("serve", "--port", 0, *flags, **variables) as process:
        try:
            with Server(lab, process) as server:
                yield server
        finally:
            process.terminate()


def code_of(response):
    return response.status_code, response.json()["error"]["code"]
