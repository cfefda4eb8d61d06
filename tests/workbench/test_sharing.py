"""Who may ask the host for a tool, and in what order."""

import asyncio
from types import SimpleNamespace

import pytest

from fumehood.assisting import session
from fumehood.assisting.plan import make_plan
from fumehood.config.assistants import load_roster
from fumehood_assistant.context import Context
from fumehood_assistant.tools.workbench import SYSTEM_FACTS
from fumehood_assistant.zone import Zone
from fumehood_core import wiring
from fumehood_core.assistant.callers import Caller
from fumehood_core.assistant.policies import Policies
from fumehood_core.assistant.workbench import AT_ONCE, SystemFacts

ASKS_TO_SAVE = """
import json, sys
plan = json.loads(input())
order = {"tenant": "%s", "tool": "save_file", "arguments": '{"name": "a", "content": ""}', "permitted": None}
asking = {"number": 0, "kind": "request", "name": "workbench.UseTool", "body": json.dumps(order)}
print(json.dumps(asking), flush=True)
input()
for kind, body in (("reply", "null"), ("end", "")):
    print(json.dumps({"number": plan["number"], "kind": kind, "body": body}), flush=True)
"""


@pytest.mark.slow
async def test_a_zone_that_only_searches_or_indexes_gets_no_tool(lab, monkeypatch):
    for tenant, roster in (("searching", None), ("chatting", load_roster(lab.settings))):
        monkeypatch.setattr(session, "ASSISTANT", ["python", "-c", ASKS_TO_SAVE % tenant])
        with session.open_host(lab.settings) as host:
            async with session.open_assistant(host, make_plan(lab.settings, roster)):
                pass
        assert (lab.settings.for_tenant(tenant).lab.output / "files" / "a").exists() == bool(roster)


async def test_one_callers_many_calls_do_not_all_stand_before_anothers():
    arrived, released = [], asyncio.Event()

    async def host(request):
        arrived.append(request.tenant)
        await released.wait()

    zone = Zone({wiring.GATEWAY: "", wiring.ASSISTANT_URL: ""})
    zone.plan, zone.host = SimpleNamespace(policies=Policies()), SimpleNamespace(call=host)
    contexts = [Context(zone, Caller(name="ada", tenant=tenant)) for tenant in "a" * 20 + "b"]
    work = asyncio.gather(*(SYSTEM_FACTS.run(context, SystemFacts()) for context in contexts))
    while "b" not in arrived:
        await asyncio.sleep(0)
    released.set()
    await work
    assert arrived.index("b") == AT_ONCE and len(arrived) == 21
