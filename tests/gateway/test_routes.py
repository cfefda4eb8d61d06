"""What only the proxy does, and the routes that call no model."""

import base64
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import openai
import pytest

from fumehood_core import wiring
from support.gateway import SANDBOX_TOKEN, USAGE, completion, zone
from support.processes import eventually

HI = [{"role": "user", "content": "Hi"}]
TRACES = "/api/public/otel/v1/traces"
EVENTS = {"content-type": "text/event-stream"}


def sdk(gateway, key):
    return openai.OpenAI(base_url=f"{gateway.url}/v1", api_key=key.secret, max_retries=0)


def event(text, finish_reason=None):
    choice = {"index": 0, "delta": {"role": "assistant", "content": text}, "finish_reason": finish_reason}
    return f"data: {json.dumps(completion(object='chat.completion.chunk', choices=[choice]))}\n\n".encode()


def mcp(gateway, key, method, **params):
    request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    headers = {**key.headers, "accept": "application/json, text/event-stream"}
    response = gateway.http.post("/mcp/", json=request, headers=headers)
    return json.loads(response.text.rpartition("data: ")[2])


def test_the_openai_sdk_streams_embeds_and_lists(gateway):
    key = gateway.key(models=["mock-model", "mock-embed", "unset"], aliases={"fast": "mock-model"})
    client = sdk(gateway, key)
    assert [model.id for model in client.models.list()] == ["mock-model", "mock-embed", "fast"]
    whole = client.chat.completions.create(model="fast", messages=HI)
    once = key.balance.spent
    chunks = list(client.chat.completions.create(model="fast", messages=HI, stream=True))
    assert (
        "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == whole.choices[0].message.content
    )
    assert not any(chunk.usage for chunk in chunks)
    counted = client.chat.completions.create(
        model="fast", messages=HI, stream=True, stream_options={"include_usage": True}
    )
    assert list(counted)[-1].usage.total_tokens == whole.usage.total_tokens
    assert key.balance.spent == 3 * once
    embedded = client.embeddings.create(model="mock-embed", input=["one", "two"])
    assert len(embedded.data) == 2
    assert key.balance.spent == 3 * once + 1000 * embedded.usage.prompt_tokens


def test_a_stream_with_no_usage_is_charged_its_reservation(gateway):
    key = gateway.key()
    gateway.upstream.replies.append((200, event("a") + event("b", "stop") + b"data: [DONE]\n\n", EVENTS))
    assert key.chat(stream=True).text.endswith("data: [DONE]\n\n")
    assert key.balance.spent > 300_000


def test_an_abandoned_stream_is_charged_its_reservation(gateway):
    key, release = gateway.key(), threading.Event()
    gateway.upstream.replies.append(
        lambda handler: (handler.answer(200, event("a") * 3, EVENTS), release.wait(30))
    )
    with sdk(gateway, key).chat.completions.create(
        model="other", messages=HI, max_tokens=100, stream=True
    ) as stream:
        next(stream)
    eventually(lambda: key.balance.reserved == 0, seconds=20)
    release.set()
    assert key.balance.spent > 300_000


@pytest.mark.parametrize("model", ["other", "anthropic"])
def test_a_refused_stream_keeps_its_status_and_is_free(gateway, model):
    key = gateway.key()
    gateway.upstream.replies.append((503, {"error": {"message": "Busy"}}))
    assert (key.chat(model, stream=True).status_code, key.balance.spent) == (503, 0)


def test_a_fallback_is_reserved_for_and_charged_at_its_own_price(gateway):
    assert gateway.key(usd=0.01).chat("flaky").status_code == 402
    assert gateway.key().chat("flaky").headers[wiring.COST_HEADER] == "0.002"


@pytest.mark.parametrize("limit", [{"rpm_limit": 2}, {"tpm_limit": 400}], ids=["requests", "tokens"])
def test_a_rate_limit_holds_and_its_refusals_are_free(gateway, limit):
    key = gateway.key(**limit)
    usage = {"prompt_tokens": 150, "completion_tokens": 50, "total_tokens": 200}
    gateway.upstream.replies += [(200, completion(usage=usage))] * 5
    responses = [key.chat() for _ in range(5)]
    assert (responses[0].status_code, responses[-1].status_code) == (200, 429)
    assert float(responses[-1].headers["retry-after"]) > 0
    assert key.balance.spent == len(gateway.upstream.seen) * 250_000


def test_parallel_requests_are_limited(gateway):
    key, release = gateway.key(max_parallel_requests=1), threading.Event()
    gateway.upstream.replies.append(
        lambda handler: (release.wait(30), handler.answer(200, completion(usage=USAGE)))
    )
    with ThreadPoolExecutor() as pool:
        first = pool.submit(key.chat)
        eventually(lambda: gateway.upstream.seen, seconds=20)
        assert key.chat().status_code == 429
        release.set()
        assert first.result().status_code == 200
    eventually(lambda: key.chat().status_code == 200, seconds=20)


def test_the_master_key_opens_nothing_and_no_key_opens_an_admin_route(gateway):
    master = {"authorization": f"Bearer {gateway.environment['GATEWAY_MASTER_KEY']}"}
    for headers in (master, gateway.key().headers):
        for path in (
            "/ui/",
            "/settings",
            "/key/generate",
            "/model/info",
            "/health",
            "/mcp/sandbox",
            "/v1/responses",
        ):
            assert {
                gateway.http.request(verb, path, headers=headers).status_code for verb in ("GET", "POST")
            } == {404}
    for headers in (master, {}):
        for path in ("/v1/chat/completions", "/v1/embeddings", "/mcp/", TRACES):
            assert gateway.http.post(path, headers=headers, json={}).json()["error"]["type"] == "invalid_key"


def test_a_key_can_see_its_own_budget_and_prices(gateway):
    key = gateway.key(usd=1, models=["other"])
    key.chat()
    assert gateway.http.get("/fumehood/key", headers=key.headers).json() == {
        "name": key.name,
        "max_budget": 1,
        "spent": 0.00002,
        "remaining": 0.99998,
        "resets_at": None,
        "models": {"other": {"input_cost_per_token": 1e-6, "output_cost_per_token": 2e-6}},
    }


def test_traces_go_on_with_the_real_keys_and_only_a_status_comes_back(gateway):
    key = gateway.key()
    gateway.upstream.replies.append((207, {"project": "private"}))
    response = gateway.http.post(TRACES, content=b"spans", auth=("any", key.secret))
    assert (response.status_code, response.content) == (207, b"")
    assert gateway.http.post(TRACES, content=bytes(9 << 20), headers=key.headers).status_code == 413
    assert gateway.http.get(TRACES, headers=key.headers).status_code == 404
    (seen,) = gateway.upstream.seen
    assert (seen.path, seen.body) == (TRACES, b"spans")
    assert seen.headers["authorization"] == "Basic " + base64.b64encode(b"pk-real:sk-real").decode()


def test_tools_follow_the_key_and_work_once_a_late_or_restarted_sandbox_answers(gateway):
    def call(key, tool):
        reply = mcp(gateway, key, "tools/call", name=f"sandbox-{tool}", arguments={"files": []})
        return "error" not in reply and not reply["result"]["isError"]

    def listed(key):
        return [tool["name"] for tool in mcp(gateway, key, "tools/list")["result"]["tools"]]

    assert not call(gateway.key(), "process_text")
    with zone("fumehood_mcp", gateway.sandbox_socket, {wiring.SANDBOX_TOKEN: SANDBOX_TOKEN}):
        assert call(gateway.key(), "process_image")
        assert not call(gateway.key(tools=[]), "process_text")
        key = gateway.key(tools=["process_text"])
        assert (call(key, "process_text"), call(key, "process_image")) == (True, False)
        assert listed(key) == ["sandbox-process_text"]
    with zone("fumehood_mcp", gateway.sandbox_socket, {wiring.SANDBOX_TOKEN: SANDBOX_TOKEN}):
        assert call(key, "process_text")
