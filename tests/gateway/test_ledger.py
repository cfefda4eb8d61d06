import asyncio
import random

import psycopg
import pytest

from fumehood_kb.keys import KeyDefinition, Rights, apply_keys, balances, reset_spend
from fumehood_kb.ledger import Ledger, OverBudget, RunCap, StaleKey
from support.postgres import postgres  # noqa: F401

DAY = 86400


@pytest.fixture
def admin(postgres):  # noqa: F811
    with psycopg.connect(postgres.admin_url, autocommit=True) as connection:
        connection.execute("truncate spend.keys, spend.runs, spend.reservations")
        yield connection


@pytest.fixture
async def ledgers(postgres):  # noqa: F811
    """Two gateways on one database."""
    both = [Ledger(postgres.gateway_url), Ledger(postgres.gateway_url)]
    yield both
    for ledger in both:
        await ledger.close()


def define(admin, budget, secret_hash="hash"):
    return apply_keys(admin, [KeyDefinition("key", secret_hash, Rights([], {}), budget, DAY)])


def standing(admin):
    (balance,) = balances(admin)
    return balance.spent, balance.reserved


def cut_connections(admin):
    admin.execute(
        "select pg_terminate_backend(pid, 5000) from pg_stat_activity "
        "where datname = current_database() and application_name like 'gateway-%'"
    )


@pytest.mark.parametrize("seed", range(8))
async def test_any_mix_of_calls_is_exact_within_budget_and_refused_only_for_want_of_money(
    admin, ledgers, seed, monkeypatch
):
    monkeypatch.setattr("fumehood_kb.ledger.POLL_SECONDS", 0.005)
    dice = random.Random(seed)
    budget, run = dice.randrange(500, 3000), RunCap("run", dice.randrange(100, 600))
    define(admin, budget)
    key = await ledgers[0].find_key("hash")
    paid, held, refused = {None: 0, run: 0}, {None: 0, run: 0}, []

    async def call(ledger, worst, cost, cap, pause):
        try:
            reservation = await ledger.reserve(key, worst, cap)
        except OverBudget as over:
            return refused.append((over.budget, worst))
        held[cap] += worst
        try:
            assert sum(paid.values()) + sum(held.values()) <= budget
            assert paid[run] + held[run] <= run.budget
            await asyncio.sleep(pause)
        finally:
            held[cap] -= worst
            paid[cap] += cost
            await ledger.settle(reservation, cost)

    worsts = [dice.randrange(1, 200) for _ in range(80)]
    calls = [
        asyncio.create_task(
            call(
                dice.choice(ledgers),
                worst,
                dice.randrange(worst),
                dice.choice([None, run]),
                dice.random() / 200,
            )
        )
        for worst in worsts
    ]
    for leaving in dice.sample(calls, 8):
        await asyncio.sleep(dice.random() / 500)
        leaving.cancel()
    outcomes = await asyncio.gather(*calls, return_exceptions=True)
    assert not [outcome for outcome in outcomes if isinstance(outcome, Exception)]
    for ledger in ledgers:
        await ledger.close()
    assert standing(admin) == (sum(paid.values()), 0)
    left = {"key": budget - sum(paid.values()), "run": run.budget - paid[run]}
    assert refused
    assert all(worst > left[which] for which, worst in refused)


async def test_a_crashed_gateways_reservation_stays_charged_and_nobody_waits_for_it(admin, ledgers):
    define(admin, 100)
    key = await ledgers[0].find_key("hash")
    await ledgers[0].reserve(key, 80)
    assert standing(admin) == (0, 80)
    cut_connections(admin)
    assert standing(admin) == (80, 0)
    with pytest.raises(OverBudget) as refusal:
        await ledgers[1].reserve(key, 30)
    assert refusal.value.left == 20


async def test_a_restart_of_postgres_between_calls_goes_unnoticed(admin, ledgers):
    define(admin, 100)
    key = await ledgers[0].find_key("hash")
    reservation = await ledgers[0].reserve(key, 80)
    cut_connections(admin)
    await ledgers[0].settle(reservation, 5)
    await ledgers[0].settle(reservation, 5)
    cut_connections(admin)
    await ledgers[0].reserve(key, 90)
    assert standing(admin) == (5, 90)


@pytest.mark.parametrize("how", ["by the clock", "by hand"])
async def test_a_new_period_forgets_spend_and_keeps_calls_in_flight(admin, ledgers, how):
    ledger = ledgers[0]
    define(admin, 100)
    key = await ledger.find_key("hash")
    await ledger.settle(await ledger.reserve(key, 70), 70)
    in_flight = await ledger.reserve(key, 30)
    if how == "by hand":
        reset_spend(admin, "key")
    else:
        admin.execute("update spend.keys set period_start = now() - interval '49 hours'")
    await ledger.reserve(key, 70)
    await ledger.settle(in_flight, 10)
    assert standing(admin) == (10, 70)


async def test_rotating_or_revoking_a_key_keeps_its_spend(admin, ledgers):
    ledger = ledgers[0]
    assert [define(admin, 100), define(admin, 100)] == [{"key": "created"}, {}]
    key = await ledger.find_key("hash")
    await ledger.settle(await ledger.reserve(key, 70), 70)
    assert apply_keys(admin, []) == {"key": "revoked"}
    with pytest.raises(StaleKey):
        await ledger.reserve(key, 1)
    assert define(admin, 100, "new hash") == {"key": "updated"}
    assert await ledger.find_key("hash") is None
    assert standing(admin) == (70, 0)


@pytest.mark.parametrize(
    ("login", "statement"),
    [
        ("agent_url", "select * from spend.keys"),
        ("agent_url", "select spend.exchange('{}', '[]')"),
        ("gateway_url", "update spend.keys set budget = null"),
        ("gateway_url", "select spend.start_period('key', now())"),
    ],
)
def test_each_login_has_only_its_own_rights(postgres, login, statement):  # noqa: F811
    with (
        psycopg.connect(getattr(postgres, login)) as connection,
        pytest.raises(psycopg.errors.InsufficientPrivilege),
    ):
        connection.execute(statement)
