from datetime import UTC, datetime

import psycopg
import pytest

from fumehood_core.errors import SetupError
from fumehood_core.records import Answer, Correction
from fumehood_kb import upkeep
from fumehood_kb.memory import Memory, PartKey
from fumehood_kb.setup import login_url, prepare
from support.postgres import PASSWORDS, empty_database, migrated_database


@pytest.fixture
def database():
    return migrated_database()


@pytest.fixture
def admin(database):
    with psycopg.connect(database.admin_url, autocommit=True) as connection:
        yield connection


@pytest.fixture
async def memory(database):
    memory = Memory(database.agent_url, "run-1")
    yield memory
    await memory.close()


def answer(summary):
    return Answer(status="ok", summary=summary)


async def summaries(memory, sha256, *recipes):
    recalled = (await memory.recall([sha256], list(recipes)))[sha256]
    return {recipe: found.summary for recipe, found in recalled.answers.items()}


async def test_the_newest_answer_for_some_bytes_and_a_recipe_wins(memory):
    await memory.remember("aa", "r1", "text", answer("old"))
    await memory.remember("aa", "r1", "text", answer("new \0 \\N \t 'text'"))
    await memory.remember("aa", "r2", "text", answer("another recipe"))
    await memory.remember("bb", "r1", "text", answer("other bytes"))
    assert await summaries(memory, "aa", "r1", "r3") == {"r1": "new \0 \\N \t 'text'"}


async def test_a_row_that_is_no_answer_is_a_miss(memory, admin):
    admin.execute(
        "insert into memory.answers (sha256, recipe, specialist, run_id, answer) "
        "values ('aa', 'r', '', '', '[]')"
    )
    assert await summaries(memory, "aa", "r") == {}


async def test_it_reconnects_when_postgres_drops_it(memory, admin):
    await memory.remember("aa", "r", "text", answer("first"))
    assert await summaries(memory, "aa", "r") == {"r": "first"}
    admin.execute(
        "select pg_terminate_backend(pid) from pg_stat_activity "
        "where datname = current_database() and pid <> pg_backend_pid()"
    )
    await memory.remember("aa", "r", "text", answer("second"))
    assert await summaries(memory, "aa", "r") == {"r": "second"}


async def test_a_memory_that_stays_away_stops_the_run(monkeypatch, tmp_path):
    monkeypatch.setattr("fumehood_kb.link.PATIENCE_SECONDS", 0.2)
    with pytest.raises(SetupError, match="memory is not answering"):
        await Memory(f"host={tmp_path}", "run").recall(["aa"], ["r"])


async def test_forgetting_removes_answers_and_their_parts_but_no_correction(memory, admin):
    correction = Correction(values={"total": 1}, changed=["total"], by="someone", at=datetime.now(UTC))
    upkeep.save_correction(admin, "aa", correction)
    for sha256 in ("aa", "bb"):
        await memory.remember(sha256, "r", "text", answer(sha256))
        await memory.remember_part(PartKey(sha256, "r", "text"), b"\0\xff")

    assert upkeep.forget(admin, sha256="aa") == 1

    assert await summaries(memory, "aa", "r") == {}
    assert await memory.recall_part(PartKey("aa", "r", "text")) is None
    assert await memory.recall_part(PartKey("bb", "r", "text")) == b"\0\xff"
    assert (await memory.recall(["aa"], []))["aa"].correction == correction


def test_the_agent_can_only_read_and_add(database):
    forbidden = [
        "update memory.answers set answer = '{}'",
        "delete from memory.parts",
        "truncate memory.answers",
        "insert into memory.answers (id, sha256, recipe, specialist, run_id, answer) "
        "overriding system value values (999, '', '', '', '', '{}')",
        "insert into corrections.corrections (sha256, correction) values ('', '{}')",
        "create table memory.mine (x int)",
        "delete from fumehood.migrations",
    ]
    with psycopg.connect(database.agent_url, autocommit=True) as agent:
        assert agent.execute("select count(*) from memory.answers").fetchone() == (0,)
        for statement in forbidden:
            with pytest.raises(psycopg.errors.InsufficientPrivilege):
                agent.execute(statement)


def test_a_new_password_replaces_the_old():
    url = empty_database()
    login = prepare(url, PASSWORDS)["agent"]
    prepare(url, PASSWORDS | {"agent": "it's new"})
    psycopg.connect(login_url(url, login, "it's new")).close()
    with pytest.raises(psycopg.OperationalError, match="password"):
        psycopg.connect(login_url(url, login, PASSWORDS["agent"]))


def test_a_memory_from_a_newer_release_is_refused(database, admin):
    admin.execute("insert into fumehood.migrations (name) values ('999_future')")
    with pytest.raises(SetupError, match="999_future"):
        prepare(database.admin_url, PASSWORDS)
