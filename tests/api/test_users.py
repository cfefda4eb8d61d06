"""`fumehood users`, and what the zone's login may do with its tables."""

import time

import psycopg
import pytest

from fumehood.assisting.session import open_host
from fumehood_assistant.api.gate import RECHECK_SECONDS
from fumehood_core import wiring
from support.lab import fresh_tenant
from support.server import code_of


def test_the_zones_login_can_only_present_a_key(lab):
    with open_host(lab.settings) as host:
        url = host.services.environment_of("assistant")[wiring.ASSISTANT_URL]
        with psycopg.connect(url, autocommit=True) as zone:
            assert zone.execute("select name from users.admit('guess')").fetchall() == [(None,)]
            for query in (
                "select key_hash from users.users",
                "insert into users.users (tenant, name, role, key_hash) values ('a', 'b', 'admin', 'c')",
                "delete from users.minutes",
            ):
                with pytest.raises(psycopg.errors.InsufficientPrivilege):
                    zone.execute(query)


@pytest.mark.slow
def test_a_request_that_was_held_open_ends_with_its_key(server, lab):
    ann = server.user()

    def slowly(revoking):
        yield b'{"message": '
        time.sleep(RECHECK_SECONDS * 2)
        if revoking:
            lab.sql("update users.users set key_hash = null where tenant = %s", ann.caller.tenant)
        yield b'"Hi."}'

    assert [ann.post("/chat", content=slowly(revoking)).status_code for revoking in (False, True)] == [
        200,
        401,
    ]


@pytest.mark.slow
def test_a_name_changes_hands_only_when_asked(server, lab):
    tenant = fresh_tenant()

    def users(*words):
        return lab.fumehood("users", *words, "--tenant", tenant.upper())

    def holder(done):
        [key] = done.stdout.splitlines()
        return server.client(key)

    first = holder(users("add", " Ann "))
    first.chat("Remember me.")
    assert first.key not in str(lab.sql("select * from users.users"))
    assert "already" in users("add", "ann").stderr

    second = holder(users("rotate", "ann"))
    assert code_of(first.get("/threads")) == (401, "invalid_api_key")
    assert len(second.get("/threads").json()) == 1

    users("remove", "ann")
    assert code_of(second.get("/threads")) == (401, "invalid_api_key")
    refused = users("add", "ann")
    assert (refused.returncode, refused.stdout, "--restore" in refused.stderr) == (2, "", True)
    assert users("remove", "ann", "--erase").returncode == 2
    assert len(holder(users("add", "ann", "--restore", "--role", "Admin")).get("/threads").json()) == 1
    assert users("list").stdout.splitlines()[1].split()[:3] == ["ann", tenant, "admin"]

    [(thread,)] = lab.sql("select key::text from chat.threads where tenant = %s", tenant)
    users("remove", "ann", "--erase", "--yes")
    assert lab.sql("select 1 from chat.checkpoints where thread_id = %s", thread) == []
    assert holder(users("add", "ann")).get("/threads").json() == []

    for words in (["operator"], ["../ann"], ["bob", "--role", "amdin"]):
        assert users("add", *words).returncode == 2
