"""A real gateway on a real Postgres, with the mock and a stand-in for every other upstream."""

import itertools
import json
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import psycopg

from fumehood.config.models import load_models
from fumehood.lab import Lab
from fumehood.settings import Settings
from fumehood_core import wiring
from fumehood_kb.keys import KeyDefinition, Rights, apply_keys, balances, hash_secret, to_nanos
from support.model import ScriptedModel
from support.postgres import migrated_database

PROVIDER_KEY = "provider-secret-key"
SANDBOX_TOKEN = "sandbox-token"
PRICE = {"input_price": 1, "output_price": 2}
USAGE = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}


def completion(text="hello", **fields):
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
    return {"id": "c", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice], **fields}


class StandIn(ThreadingHTTPServer):
    """Gives `replies` in turn. Each is (status, body, headers), or a function of the handler."""

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.replies, self.seen = [], []
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    @property
    def bodies(self):
        return [json.loads(request.body) for request in self.seen]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.body = self.rfile.read(int(self.headers["content-length"]))
        self.server.seen.append(self)
        reply = self.server.replies.pop(0) if self.server.replies else (200, completion(usage=USAGE))
        reply(self) if callable(reply) else self.answer(*reply)

    def answer(self, status, body, headers=None):
        self.send_response(status)
        for name, value in {
            "content-type": "application/json",
            "connection": "close",
            **(headers or {}),
        }.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def log_message(self, *arguments):
        pass


def closed_port(stack):
    """Ours, and refusing connections until someone listens on it."""
    held = stack.enter_context(socket.socket())
    held.bind(("127.0.0.1", 0))
    return held


def url_of(listener):
    return f"http://127.0.0.1:{listener.getsockname()[1]}"


@contextmanager
def zone(package, listener, environment):
    listener.listen(512)
    environment = {wiring.LISTEN: f"fd:{listener.fileno()}", **environment}
    process = subprocess.Popen([sys.executable, "-m", package], env=environment, pass_fds=[listener.fileno()])
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def _models(stand_in, nowhere):
    def entry(name, model, base, info=PRICE, **params):
        params = {"model": model, "api_base": base, "api_key": PROVIDER_KEY, **params}
        return {"model_name": name, "litellm_params": params, "model_info": info}

    mock, other = f"os.environ/{wiring.MOCK_URL}", f"{stand_in}/v1"
    picky = [f"picky{number}" for number in range(12)]  # what a model rejects is remembered
    return {
        "model_list": [
            entry("mock-model", "openai/mock-model", mock),
            entry("mock-embed", "openai/mock-embed", mock),
            entry("other", "openai/other", other),
            entry("free", "openai/free", other, {"input_price": 0, "output_price": 0}),
            entry("unpriced", "openai/unpriced", other, {}),
            entry("unset", "openai/unset", other, api_key="os.environ/UNSET_KEY"),
            entry("down", "openai/down", nowhere),
            entry("flaky", "openai/flaky", nowhere),
            entry("dear", "openai/dear", other, {"input_price": 100, "output_price": 200}),
            entry("openai", "openai/gpt-5-mini", other, {}),
            entry("anthropic", "anthropic/claude-haiku-4-5", stand_in, {}),
            *(entry(name, f"openai/{name}", other) for name in picky),
        ],
        "router_settings": {"fallbacks": [{"flaky": ["dear"]}]},
    }


class Key:
    def __init__(self, gateway, name):
        self.gateway, self.name, self.secret = gateway, name, f"sk-secret-of-{name}"
        self.headers = {"authorization": f"Bearer {self.secret}"}

    def chat(self, model="other", headers=None, timeout=60, **fields):
        body = {"model": model, "messages": [{"role": "user", "content": "Hi"}], "max_tokens": 100, **fields}
        headers = {**self.headers, **(headers or {})}
        return self.gateway.http.post("/v1/chat/completions", json=body, headers=headers, timeout=timeout)

    @property
    def balance(self):
        return next(each for each in balances(self.gateway.admin) if each.name == self.name)


class RunningGateway:
    def __init__(self, stack: ExitStack, folder):
        self.database = migrated_database()
        self.admin = stack.enter_context(psycopg.connect(self.database.admin_url, autocommit=True))
        self.mock = stack.enter_context(ScriptedModel())
        self.upstream = stack.enter_context(StandIn())
        self.sandbox_socket = closed_port(stack)
        config = _models(self.upstream.url, url_of(closed_port(stack)))
        self.model_names = [entry["model_name"] for entry in config["model_list"]]
        langfuse = {"BASE_URL": self.upstream.url, "PUBLIC_KEY": "pk-real", "SECRET_KEY": "sk-real"}
        settings = lab_settings(
            folder, config, **{f"LANGFUSE_{name}": value for name, value in langfuse.items()}
        )
        self.environment = {
            **load_models(settings).gateway_environment(),
            wiring.LEDGER_URL: self.database.gateway_url,
            wiring.MOCK_URL: self.mock.url.removesuffix("/v1"),
            wiring.SANDBOX_URL: url_of(self.sandbox_socket),
            wiring.SANDBOX_TOKEN: SANDBOX_TOKEN,
        }
        listener = closed_port(stack)
        self.url = url_of(listener)
        self.process = stack.enter_context(zone("fumehood_gateway", listener, self.environment))
        listener.close()  # so that a gateway that dies refuses, and does not hang the tests
        self.http = stack.enter_context(httpx.Client(base_url=self.url, timeout=120, trust_env=False))
        self.http.get("/health/liveliness")
        self._numbers = itertools.count()

    def key(self, name=None, usd=10, secret=None, **rights):
        """Makes this the only key."""
        key = Key(self, name or f"key{next(self._numbers)}")
        rights = Rights(**{"models": self.model_names, "aliases": {}, **rights})
        apply_keys(
            self.admin, [KeyDefinition(key.name, hash_secret(secret or key.secret), rights, to_nanos(usd))]
        )
        return key


def lab_settings(folder, config=None, keys=None, **values):
    for name, content in {"config.yaml": config, "agents.yaml": keys}.items():
        if content:
            (folder / "gateway").mkdir(exist_ok=True)
            (folder / "gateway" / name).write_text(json.dumps(content))
    return Settings(Lab(folder, folder), values)
