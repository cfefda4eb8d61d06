"""One contract for both lanes. A key with a rate limit always takes the full proxy."""

import itertools
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import httpx
import pytest
from psycopg.conninfo import conninfo_to_dict

from fumehood_core.wiring import COST_HEADER, RUN_BUDGET_HEADER, RUN_HEADER
from fumehood_kb.keys import to_nanos
from support.gateway import PROVIDER_KEY, USAGE, completion
from support.model import say
from support.processes import eventually

ONE_CALL = 20_000  # USAGE, at one and two dollars a million
SCHEMA = {"type": "object", "properties": {"total": {"type": "number"}}, "additionalProperties": False}
FORMAT = {"type": "json_schema", "json_schema": {"name": "fields", "strict": True, "schema": SCHEMA}}
LONG_ANSWER = " ".join(map(str, range(500)))
picky_models = (f"picky{number}" for number in itertools.count())


@pytest.fixture(params=[None, 1_000_000], ids=["short lane", "proxy"])
def new_key(request, gateway):
    return partial(gateway.key, rpm_limit=request.param)


def refusal(response):
    return response.status_code, response.json()["error"]["type"]


def charged(response):
    return to_nanos(float(response.headers[COST_HEADER]))


def openai_error(message, code=None):
    return {"error": {"message": message, "type": "invalid_request_error", "param": None, "code": code}}


def anthropic_error(kind, message):
    return {"type": "error", "error": {"type": kind, "message": message}}


def picture(url):
    return [{"role": "user", "content": [{"type": "image_url", "image_url": {"url": url}}]}]


def test_a_call_is_charged_what_its_header_says(gateway, new_key):
    key = new_key()
    tools = [{"type": "function", "function": {"name": "f", "strict": True, "parameters": SCHEMA}}]
    response = key.chat(tools=tools, response_format=FORMAT, temperature=0)
    assert response.json()["choices"][0]["message"]["content"] == "hello"
    assert (charged(response), key.balance.spent, key.balance.reserved) == (ONE_CALL, ONE_CALL, 0)
    sent = {"model": "other", "messages": [{"role": "user", "content": "Hi"}], "max_tokens": 100}
    assert gateway.upstream.bodies == [{**sent, "tools": tools, "response_format": FORMAT, "temperature": 0}]
    assert gateway.upstream.seen[0].headers["authorization"] == f"Bearer {PROVIDER_KEY}"


def test_a_key_reaches_its_own_models_and_aliases_only(gateway, new_key):
    key = new_key(models=["other", "unset", "unpriced"], aliases={"fast": "other"})
    assert refusal(key.chat("dear")) == (403, "model_not_allowed")
    assert "UNSET_KEY" in key.chat("unset").json()["error"]["message"]
    assert "price is unknown" in key.chat("unpriced").json()["error"]["message"]
    assert gateway.upstream.seen == []
    assert key.chat("fast").status_code == 200
    assert gateway.upstream.bodies[0]["model"] == "other"


def test_a_change_to_a_key_holds_from_the_next_call(new_key):
    key = new_key(models=["other"])
    assert key.chat().status_code == 200
    new_key(key.name, models=["dear"])
    assert [key.chat("dear").status_code, key.chat("other").status_code] == [200, 403]
    new_key(key.name, secret="rotated")
    assert refusal(key.chat("dear")) == (401, "invalid_key")


@pytest.mark.parametrize(
    "fields",
    [
        {"n": 2},
        {"num_retries": 3},
        {"extra_body": {"max_tokens": 9999}},
        {"api_base": "elsewhere"},
        {"no-log": True},
        {"max_tokens": -1},
        {"tools": [{"type": "web_search"}]},
        {"messages": picture("https://pictures.invalid/a.png")},
        {"messages": [{"role": "user", "content": [{"type": "file", "file": {"file_id": "f"}}]}]},
    ],
    ids=lambda fields: next(iter(fields)),
)
def test_a_field_that_could_outspend_the_reservation_is_refused(gateway, new_key, fields):
    assert refusal(new_key().chat(**fields)) == (400, "invalid_request")
    assert gateway.upstream.seen == []


def test_concurrent_calls_wait_for_refunds_and_stop_only_when_the_money_is_gone(gateway, new_key):
    key = new_key(usd=0.0008)  # one reservation is about half of this, and one call a fortieth
    with ThreadPoolExecutor(32) as pool:
        responses = list(pool.map(lambda _: key.chat(), range(32)))
    answered = [response for response in responses if response.status_code == 200]
    assert {refusal(response) for response in responses if response not in answered} == {
        (402, "budget_exceeded")
    }
    assert len(answered) == len(gateway.upstream.seen) == 30
    assert key.balance.spent == 30 * ONE_CALL  # what is left is less than one prompt's worst case
    assert key.chat("free").status_code == 200


def test_a_run_has_a_cap_of_its_own_that_it_cannot_raise(new_key):
    key = new_key()
    run = {RUN_HEADER: key.name, RUN_BUDGET_HEADER: "0.00024"}
    assert [key.chat(headers=run).status_code for _ in range(3)] == [200, 200, 402]
    assert refusal(key.chat(headers={**run, RUN_BUDGET_HEADER: "5"})) == (402, "run_budget_exceeded")
    assert key.chat(headers={**run, RUN_BUDGET_HEADER: "nan"}).status_code == 400
    assert key.chat().status_code == 200


def test_a_cap_is_lowered_to_what_the_budget_can_pay(gateway, new_key):
    new_key().chat(max_tokens=None)
    assert [new_key(usd=0.001).chat(max_tokens=cap).status_code for cap in (None, 1024)] == [200, 200]
    assert [body["max_tokens"] for body in gateway.upstream.bodies] == [4096, 408, 408]


@pytest.mark.parametrize("stream", [False, True])
def test_an_answer_that_the_budget_cut_off_is_charged_and_refused(gateway, new_key, stream):
    key = new_key(usd=0.0005)
    gateway.mock.on("Hi", say("short"), say(LONG_ANSWER))
    whole, cut = (key.chat("mock-model", stream=stream, max_tokens=1024) for _ in range(2))
    assert (whole.status_code, "short" in whole.text, "[DONE]" in whole.text) == (200, True, stream)
    assert refusal(cut) == (402, "budget_exceeded")
    assert 200_000 < charged(cut) < key.balance.spent <= 500_000


def test_the_last_of_a_budget_goes_by_what_the_provider_counted_for_the_same_opening(new_key):
    seen, unseen = ([{"type": "function", "function": {"name": name}}] for name in ("seen", "unseen"))
    new_key().chat(tools=seen)
    key = new_key(usd=0.0005)
    assert [key.chat(tools=tools).status_code for tools in (seen, unseen)] == [200, 402]
    assert key.chat(tools=seen, messages=[{"role": "user", "content": "x" * 400}]).status_code == 402


def test_only_a_cap_that_the_budget_set_becomes_its_refusal(gateway, new_key):
    too_low = openai_error("Could not finish the message because max_tokens was reached.")
    gateway.upstream.replies += [(400, too_low)] * 2
    assert refusal(new_key(usd=0.0003).chat()) == (402, "budget_exceeded")
    assert refusal(new_key().chat()) == (400, "provider_error")
    gateway.mock.on("Hi", say(LONG_ANSWER))
    assert new_key().chat("mock-model").json()["choices"][0]["finish_reason"] == "length"


def test_a_picture_reserves_by_what_it_can_cost_and_not_by_its_bytes(new_key):
    prefix = "data:image/png;base64,"
    assert new_key(usd=0.01).chat(messages=picture(prefix + "AAAA")).status_code == 402
    assert new_key(usd=0.03).chat(messages=picture(prefix + "A" * 400_000)).status_code == 200


@pytest.mark.parametrize(
    "reply",
    [(200, completion()), (200, b"<html>"), lambda handler: None],
    ids=["no usage", "not json", "connection lost"],
)
def test_a_call_of_unknown_cost_is_charged_its_reservation(gateway, new_key, reply):
    key = new_key()
    gateway.upstream.replies.append(reply)
    assert charged(key.chat()) == key.balance.spent > 300_000
    assert len(gateway.upstream.seen) == 1


def test_a_caller_that_leaves_is_charged_its_reservation(gateway, new_key):
    key, release = new_key(), threading.Event()
    gateway.upstream.replies.append(lambda handler: release.wait(30))
    with pytest.raises(httpx.ReadTimeout):
        key.chat(timeout=0.3)
    eventually(lambda: key.balance.reserved == 0, seconds=20)
    release.set()
    assert key.balance.spent > 300_000


TOO_LONG = "This model's maximum context length is 128000 tokens. However, your messages resulted in 130000."


@pytest.mark.parametrize(
    ("model", "status", "body", "expected"),
    [
        ("other", 401, openai_error(f"Incorrect API key provided: {PROVIDER_KEY}"), (401, "provider_auth")),
        (
            "other",
            404,
            openai_error("The model `x` does not exist", "model_not_found"),
            (404, "model_not_found"),
        ),
        ("other", 400, openai_error(TOO_LONG, "context_length_exceeded"), (400, "context_window_exceeded")),
        ("other", 400, openai_error("Invalid image."), (400, "provider_error")),
        ("other", 429, openai_error("Rate limit reached"), (429, "rate_limited")),
        ("other", 429, openai_error("Request too large for gpt-4o"), (400, "context_window_exceeded")),
        ("other", 400, openai_error("Incorrect API key provided: xa***"), (401, "provider_auth")),
        ("other", 400, openai_error("Cannot read 'Incorrect API key'"), (400, "provider_error")),
        ("other", 400, openai_error("x/y is not a valid model ID"), (404, "model_not_found")),
        ("other", 402, openai_error("Insufficient Balance"), (402, "insufficient_quota")),
        ("other", 500, openai_error("The server had an error"), (500, "provider_error")),
        ("other", 503, b"<html>Service Unavailable</html>", (503, "provider_error")),
        (
            "anthropic",
            401,
            anthropic_error("authentication_error", "invalid x-api-key"),
            (401, "provider_auth"),
        ),
        ("anthropic", 404, anthropic_error("not_found_error", "model: x"), (404, "model_not_found")),
        ("anthropic", 429, anthropic_error("rate_limit_error", "Slow down"), (429, "rate_limited")),
        ("anthropic", 529, anthropic_error("overloaded_error", "Overloaded"), (529, "provider_error")),
        (
            "anthropic",
            400,
            anthropic_error("invalid_request_error", "prompt is too long: 200001 tokens > 200000 maximum"),
            (400, "context_window_exceeded"),
        ),
        ("other", 404, {"error": "model 'llama3.2' not found"}, (404, "model_not_found")),
    ],
    ids=lambda value: value if isinstance(value, str | int) else "",
)
def test_a_providers_refusal_is_named_free_and_not_retried(gateway, new_key, model, status, body, expected):
    key = new_key()
    gateway.upstream.replies.append((status, body, {"retry-after": "7"}))
    response = key.chat(model)
    assert refusal(response) == expected
    assert expected[1] == "context_window_exceeded" or response.headers["retry-after"] == "7"
    assert PROVIDER_KEY not in response.text
    assert (len(gateway.upstream.seen), key.balance.spent) == (1, 0)


@pytest.mark.parametrize(("counted", "status"), [(4096, 400), (32770, 400), (4000, 200)])
def test_a_prompt_that_ollama_cut_short_is_not_an_answer(gateway, new_key, counted, status):
    usage = {"prompt_tokens": counted, "completion_tokens": 5, "total_tokens": counted + 5}
    gateway.upstream.replies.append((200, completion(usage=usage, system_fingerprint="fp_ollama")))
    assert new_key().chat("free").status_code == status


def test_a_provider_that_is_down_costs_nothing(new_key):
    key = new_key()
    assert refusal(key.chat("down")) == (502, "provider_unreachable")
    assert key.balance.spent == 0


def test_anthropic_is_translated_and_priced_by_litellm(gateway, new_key):
    message = {"id": "m", "type": "message", "role": "assistant", "model": "claude-haiku-4-5"}
    usage = {"input_tokens": 10, "cache_read_input_tokens": 100, "output_tokens": 5}
    content = [{"type": "text", "text": "hello"}]
    gateway.upstream.replies.append(
        (200, {**message, "content": content, "stop_reason": "end_turn", "usage": usage})
    )
    response = new_key().chat("anthropic")
    assert response.json()["choices"][0]["message"]["content"] == "hello"
    assert response.json()["usage"]["prompt_tokens"] == 110
    assert charged(response) == 10 * 1000 + 100 * 100 + 5 * 5000
    assert gateway.upstream.seen[0].path == "/v1/messages"


def test_a_known_reasoning_model_gets_only_what_it_accepts(gateway, new_key):
    assert charged(new_key().chat("openai", temperature=0)) == 10 * 250 + 5 * 2000
    assert gateway.upstream.bodies[0].keys() == {"model", "messages", "max_completion_tokens"}


def test_parameters_that_a_model_rejects_are_learnt(gateway, new_key):
    key, model = new_key(), next(picky_models)
    complaints = [
        "Unsupported parameter: 'max_tokens' is not supported with this model. "
        "Use 'max_completion_tokens' instead.",
        "Unsupported value: 'temperature' does not support 0 with this model. "
        "Only the default (1) value is supported.",
        "Invalid parameter: 'response_format' of type 'json_schema' is not supported with this model.",
        "Invalid parameter: 'response_format' of type 'json_object' is not supported with this model.",
    ]
    gateway.upstream.replies += [(400, openai_error(complaint)) for complaint in complaints]
    assert [charged(key.chat(model, temperature=0, response_format=FORMAT)) for _ in range(2)] == [
        ONE_CALL
    ] * 2
    *_, loose, accepted, again = gateway.upstream.bodies
    assert loose["response_format"] == {"type": "json_object"}
    assert accepted == again
    assert accepted.keys() == {"model", "messages", "max_completion_tokens"}
    assert json.dumps(SCHEMA) in accepted["messages"][0]["content"]


def test_one_callers_bad_value_teaches_nothing(gateway, new_key):
    key, model = new_key(), next(picky_models)
    gateway.upstream.replies.append(
        (400, openai_error("Invalid 'temperature': decimal above maximum value."))
    )
    assert [key.chat(model, temperature=value).status_code for value in (9, 0)] == [400, 200]
    assert gateway.upstream.bodies[1]["temperature"] == 0


def test_nothing_is_spent_while_the_ledger_is_down_and_nothing_is_lost(gateway, new_key):
    key, login = new_key(), conninfo_to_dict(gateway.database.gateway_url)["user"]

    def go_down_mid_call(handler):
        gateway.admin.execute(f"alter role {login} nologin")
        gateway.admin.execute(
            "select pg_terminate_backend(pid, 5000) from pg_stat_activity where usename = %s", [login]
        )
        handler.answer(200, completion(usage=USAGE))

    gateway.upstream.replies.append(go_down_mid_call)
    try:
        assert key.chat().status_code == 200
        assert refusal(key.chat()) == (503, "ledger_unavailable")
    finally:
        gateway.admin.execute(f"alter role {login} login")
    assert len(gateway.upstream.seen) == 1
    eventually(lambda: (key.balance.spent, key.balance.reserved) == (ONE_CALL, 0), seconds=20)
    assert key.chat().status_code == 200


def test_an_embedding_is_charged_by_its_tokens(gateway, new_key):
    key = new_key(models=["mock-embed"])
    body = {"model": "mock-embed", "input": ["one", "two"], "encoding_format": "float"}
    response = gateway.http.post("/v1/embeddings", json=body, headers=key.headers)
    assert [row["index"] for row in response.json()["data"]] == [0, 1]
    assert charged(response) == key.balance.spent == 1000 * response.json()["usage"]["prompt_tokens"] > 0
