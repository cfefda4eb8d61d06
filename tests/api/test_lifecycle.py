"""Workers and servers that die, stop and start again."""

import json
import signal
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from support.lab import Lab
from support.model import call, say, slow
from support.processes import alive, eventually, family_of
from support.server import code_of, serving

pytestmark = pytest.mark.slow


def workers_of(server):
    return [
        child
        for child in psutil.Process(server.process.pid).children()
        if "fumehood_assistant" in child.cmdline()
    ]


def test_a_thread_and_an_approval_survive_kill_9(lab, tmp_path):
    roster = tmp_path / "assistants.yaml"
    clerk = {"type": "react", "prompt": "Help.", "tools": ["list_files", "save_file"]}
    roster.write_text(json.dumps({"entry": "clerk", "assistants": {"clerk": clerk}}))
    saving = [call("save_file", name=f"{name}.txt", content="Kept.") for name in ("no", "yes")]
    lab.model.on("", say("Hello."), call("list_files"), *saving, say("Saved."))

    with serving(lab, "--assistants", roster, "--workers", 2) as server:
        ann = server.user()
        home = lab.settings.for_tenant(ann.caller.tenant).lab
        home.input.mkdir(parents=True)
        thread = {"thread_id": ann.chat("Hi.")["thread_id"]}
        first = workers_of(server)
        assert len(first) == 2
        for worker in first:
            worker.kill()
        eventually(lambda: not alive(first))
        [waiting] = server.client(ann.key).chat("Save it.", **thread)["approvals"]
        assert waiting["arguments"] == {"name": "no.txt", "content": "Kept."}

        family = family_of(server.process.pid)
        server.process.kill()
        eventually(lambda: not alive(family))

    with serving(lab, "--assistants", roster, "--port", server.url.rpartition(":")[2]) as server:
        ann = server.client(ann.key)
        assert ann.get(f"/threads/{thread['thread_id']}").json()["approvals"] == [waiting]
        [waiting] = ann.succeed("/approvals", decisions={waiting["id"]: False}, **thread)["approvals"]
        assert not (home.output / "files").exists()
        with ann.socket() as line:
            line.send(json.dumps({"decisions": {waiting["id"]: True}, **thread}))
            turn = next(event for event in map(json.loads, line) if event["type"] in ("done", "error"))
        assert [said["content"] for said in turn["history"]] == ["Hi.", "Hello.", "Save it.", "Saved."]
        assert [path.name for path in (home.output / "files").iterdir()] == ["yes.txt"]

        taken = lab.fumehood("serve", "--port", server.url.rpartition(":")[2])
        assert (taken.returncode, "is taken" in taken.stderr) == (2, True)

        lab.model.on("Take your time", slow(1, say("Finished.")))
        with ThreadPoolExecutor() as pool:
            under_way = pool.submit(ann.chat, "Take your time.")
            eventually(lambda: "Take your time" in str(lab.model.requests[-1]))
            server.process.send_signal(signal.SIGINT)
            assert under_way.result()["response"] == "Finished."
        assert server.process.wait() == 0


def test_a_service_that_is_away_is_a_503_until_it_is_back(own_lab: Lab):
    policies = own_lab.root / "assistant" / "policies.yaml"
    policies.parent.mkdir(exist_ok=True)
    policies.write_text("{everyone: {blocked_topics: [quince]}, roles: {user: {tools: {deny: [upload]}}}}")
    with serving(own_lab) as server:
        ann = server.user()
        assert code_of(ann.upload("a.txt", b"one")) == (403, "upload_denied")
        assert ann.get("/search", params={"q": "a quince"}).status_code == 403

        with ThreadPoolExecutor(8) as pool:  # so that there are many connections to go stale
            list(pool.map(ann.chat, ["Hi."] * 8))
        own_lab.sql("alter role fumehood_assistant nologin")
        own_lab.sql("select pg_terminate_backend(pid) from pg_stat_activity where usename ~ 'assistant'")
        assert code_of(ann.post("/chat", json={"message": "Hi."})) == (503, "database_unavailable")
        assert ann.get("/health").json() == {"status": "unavailable", "away": ["database"]}
        own_lab.sql("alter role fumehood_assistant login")
        eventually(lambda: ann.get("/health").status_code == 200)
        ann.chat("Hi.")

        gateway = psutil.Process(own_lab.pids()["gateway"])
        gateway.suspend()
        eventually(lambda: ann.get("/health").json()["away"] == ["gateway"])
        gateway.kill()
        eventually(lambda: ann.get("/health").status_code == 200)
        ann.chat("Hi.")

        own_lab.settings.save({"MOCK_DELAY_MS": "1"})
        assert code_of(server.user(role="admin").upload("a.txt", b"one")) == (503, "not_processed")
        server.process.terminate()
        assert "settings have changed" in server.process.stderr.read()
