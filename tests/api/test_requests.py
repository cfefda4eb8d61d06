"""The routes and the gate, on one running server."""

import json
import socket

import openai
import psycopg
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from fumehood_assistant.api.responses import SECURITY_HEADERS
from fumehood_kb.users import revoke_key
from support.model import call, fail, say
from support.server import code_of

SECRET = "the-quince-is-ripe"


def events_until_the_end(socket):
    events = [json.loads(socket.recv(60))]
    while events[-1]["type"] not in ("done", "error"):
        events.append(json.loads(socket.recv(60)))
    return events


def test_a_thread_is_its_owners_alone(server, lab):
    ann = server.user()
    tenant = ann.caller.tenant
    bob, admin, foreign_admin = (
        server.user("bob", tenant=tenant),
        server.user("root", tenant=tenant, role="admin"),
        server.user("ann", role="admin"),
    )
    lab.model.on("", say("Noted."))
    thread = {"thread_id": ann.chat(SECRET)["thread_id"]}

    for other in (bob, admin, foreign_admin):
        for response in (
            other.get(f"/threads/{thread['thread_id']}"),
            other.post("/chat", json={"message": "Go on.", **thread}),
            other.post("/reset", json=thread),
            other.post("/approvals", json={"decisions": {"any": True}, **thread}),
        ):
            assert code_of(response) == (404, "thread_not_found")
    assert code_of(bob.post("/chat", json={"message": "Hi", "user": "ann"})) == (422, "invalid_request")
    listed = [
        [each["user"] for each in who.get("/threads").json()] for who in (ann, bob, admin, foreign_admin)
    ]
    assert listed == [["ann"], [], ["ann"], []]

    history = ann.chat("Again.", **thread)["history"]
    assert [said["content"] for said in history] == [SECRET, "Noted.", "Again.", "Noted."]
    ann.succeed("/reset", **thread)
    assert ann.get(f"/threads/{thread['thread_id']}").json()["history"] == []


def test_every_route_wants_a_key_and_every_response_has_the_headers(server):
    stranger = server.client("")
    del stranger.headers["authorization"]
    paths = stranger.get("/openapi.json").json()["paths"]
    responses = {(verb, path): stranger.request(verb, path) for path in paths for verb in paths[path]}
    assert len(responses) > 10
    assert {route: got.status_code for route, got in responses.items() if got.status_code != 401} == {
        ("get", "/health"): 200
    }
    preflight = stranger.options("/chat", headers={"origin": "https://example.com"})
    assert "access-control-allow-origin" not in preflight.headers
    with pytest.raises(InvalidStatus) as refused:
        stranger.socket(subprotocols=["bearer", "fh-wrong"])
    assert refused.value.response.status_code in (401, 429)
    for response in (*responses.values(), preflight, server.user().get("/nowhere"), refused.value.response):
        assert {name: response.headers[name] for name in SECURITY_HEADERS} == SECURITY_HEADERS


def test_a_key_and_a_length_are_checked_before_any_body_has_come(server):
    for key, status in ((server.user().key, b"413"), ("", b"401")):
        with socket.create_connection(("127.0.0.1", int(server.url.rpartition(":")[2])), 20) as line:
            head = f"POST /chat HTTP/1.1\r\nhost: x\r\nauthorization: Bearer {key}\r\ncontent-length: 9999999"
            line.sendall(f"{head}\r\n\r\n".encode())
            assert line.recv(100).split()[1] == status


def test_headers_are_bounded(server):
    with socket.create_connection(("127.0.0.1", int(server.url.rpartition(":")[2])), 20) as line:
        line.sendall(b"GET /health HTTP/1.1\r\nendless: " + b"a" * 70_000)
        assert line.recv(100).split()[1] == b"400"


def test_bodies_and_frames_are_bounded(server):
    ann = server.user()
    assert ann.post("/chat", content=iter([b" " * 1_000_000, b'{"message": "Hi"}'])).status_code == 200
    chunked = ann.post("/chat", content=iter([b" " * 1_100_000, b'{"message": "Hi"}']))
    assert code_of(chunked) == code_of(ann.upload("a.bin", bytes((2 << 20) + 1))) == (413, "too_large")
    with ann.socket() as line, pytest.raises(ConnectionClosed):
        line.send(" " * 1_100_000)
        line.recv(20)


def test_no_error_or_log_quotes_a_request(server, lab):
    ann = server.user()
    lab.model.on("", fail(400, message=f"I cannot answer {SECRET}."))
    responses = [
        ann.post("/chat", json={"message": [SECRET], SECRET: 1}),
        ann.post("/chat", content=f'{{"message": "{SECRET}'),
        ann.post("/chat", content=SECRET.encode() + b"\xff"),
        ann.post("/chat", content="[" * 100_000),
        ann.post("/chat", json={"message": SECRET}),
        ann.post("/search", json={"text": SECRET, "where": [{"field": "id", "op": SECRET, "value": 1}]}),
        ann.post("/upload", content=SECRET, headers={"content-type": "multipart/form-data; boundary=x"}),
        ann.post("/v1/chat/completions", json={"model": SECRET, "messages": [{"role": "user"}]}),
        ann.post("/upload", files=[("file", (SECRET, b"one")), ("file", (SECRET, b"two"))]),
        ann.get(f"/{SECRET}"),
    ]
    assert [got.status_code for got in responses] == [422, 422, 400, 400, 502, 422, 400, 404, 422, 404]
    log = (lab.settings.lab.state / "logs" / "assistant.log").read_text()
    for text in (log, *(got.json()["error"]["message"] for got in responses)):
        assert SECRET not in text and ann.key not in text


def test_a_message_as_people_send_it(server):
    body = '\ufeff{"message": "caf\u00e9 \\u0000 \\ud83d", "thread_id": ""}'.encode()
    form = {"content-type": "application/x-www-form-urlencoded"}
    assert (
        server.user().post("/chat", content=body, headers=form).json()["history"][0]["content"] == "café   ?"
    )


def test_rates_are_counted_for_each_user_and_for_wrong_keys(server, lab):
    ann, bob, guesser = server.user(), server.user(), server.client("fh-wrong")
    lab.sql("truncate users.minutes")
    assert ann.get("/v1/models").status_code == 200
    lab.sql("update users.minutes set requests = 299")
    assert ann.get("/v1/models").status_code == 200
    refused = ann.get("/v1/models")
    assert code_of(refused) == (429, "rate_limited") and 0 < int(refused.headers["retry-after"]) <= 60
    assert [guesser.get("/v1/models").status_code for _ in range(31)] == [401] * 30 + [429]
    assert bob.get("/v1/models").status_code == 200
    lab.sql("update users.minutes set began = now() - interval '61 s'")
    assert (ann.get("/v1/models").status_code, guesser.get("/v1/models").status_code) == (200, 401)


def test_a_socket_streams_outlives_an_error_and_closes_with_its_key(server, lab):
    ann = server.user()
    lab.model.on("", say("One two three."))
    with ann.socket(subprotocols=["bearer", ann.key]) as line:
        assert line.subprotocol == "bearer"
        line.send(SECRET)
        assert events_until_the_end(line)[0]["error"]["code"] == "invalid_request"
        line.send(json.dumps({"message": "Count."}))
        *pieces, turn = events_until_the_end(line)
        assert "".join(piece["text"] for piece in pieces) == turn["response"] == "One two three."
        with psycopg.connect(lab.admin_url) as connection:
            revoke_key(connection, ann.caller)
        with pytest.raises(ConnectionClosed, match="revoked"):
            line.recv(20)
    assert code_of(ann.get("/threads")) == (401, "invalid_api_key")


def test_the_openai_client_drives_it(server, lab):
    lab.model.on("", say("One two three."))
    messages = [
        {"role": "developer", "content": "Be brief."},
        {"role": "assistant", "content": None},
        {"role": "user", "name": "x", "content": [{"type": "text", "text": "Count."}, {"type": "image_url"}]},
    ]
    with server.user().openai() as client:
        request = {"model": client.models.list().data[0].id, "messages": messages, "temperature": 0.2}
        whole = client.chat.completions.create(**request, extra_body={"chat_id": 1})
        assert whole.choices[0].message.content == "One two three."
        assert "Be brief." in str(lab.model.requests[-1]) and "Count." in str(lab.model.requests[-1])
        with client.chat.completions.stream(**request, stream_options={"include_usage": True}) as stream:
            streamed = stream.get_final_completion()
        assert streamed.choices[0].message.content == "One two three."
        assert streamed.usage.total_tokens == whole.usage.total_tokens > 0
        with pytest.raises(openai.NotFoundError, match="no such assistant"):
            client.chat.completions.create(model="nobody", messages=messages, stream=True)
        with pytest.raises(openai.BadRequestError):
            client.chat.completions.create(model=request["model"], messages=messages[:1], stream=True)
        lab.model.on("", call("search", query="x"), fail(400))
        begun = client.chat.completions.create(**request, stream=True)
        with pytest.raises(openai.APIError):
            list(begun)
        with pytest.raises(openai.AuthenticationError):
            client.with_options(api_key="fh-wrong").models.list()


def test_memories_are_listed_and_erased_by_their_owner(server, lab):
    ann, bob = server.user(), server.user()
    for text in ("one", "two"):
        lab.sql(
            "insert into recollections.memories (tenant, username, form, text, digest, untrusted)"
            " values (%s, 'ann', 'episodic', %s, %s, false)",
            *(ann.caller.tenant, text, text.encode()),
        )
    first, _ = (memory["id"] for memory in ann.get("/memories").json())
    assert code_of(bob.delete(f"/memories/{first}")) == (404, "no_such_memory")
    assert code_of(ann.delete("/memories", params={"id": first})) == (422, "invalid_request")
    erased = [who.delete(path).json() for who, path in ((bob, "/memories"), (ann, f"/memories/{first}"))]
    assert [*erased, ann.delete("/memories").json()] == [{"erased": 0}, {"erased": 1}, {"erased": 1}]
