"""Outside tools through the real gateway: to the official client, to a run, and to the assistant zone."""

import json
import signal
from contextlib import suppress

import httpx2
import pytest
from mcp import MCPError

from fumehood.assisting.plan import Chooser
from fumehood_assistant.context import Context
from fumehood_assistant.errors import Refusal
from fumehood_assistant.tools.outside import outside_tools
from fumehood_core.assistant.callers import Caller
from fumehood_core.assistant.policies import Policies
from support.assistant import open_zone
from support.outside import call, gateway_client, website

pytestmark = pytest.mark.slow


async def listed(lab, key, **options):
    async with gateway_client(lab, key, **options) as client:
        return [tool.name for tool in (await client.list_tools()).tools]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_key_sees_and_calls_what_it_was_granted(world, mode):
    assert await listed(world.lab, "finder", mode=mode) == ["crm-find"]
    assert await call(world.lab, "finder", "crm-find", name="Ada") == "found Ada"
    for tool in ("crm-delete.all", "older-find", "find", "sandbox-process_text"):
        assert "not allowed" in await call(world.lab, "finder", tool, name="Eve")
    assert world.calls == ["Ada"]


@pytest.mark.parametrize("key", ["pipeline", "cli", "finder"])
async def test_nothing_else_reaches_a_server_by_any_method(world, key):
    async with gateway_client(
        world.lab, key, headers={"x-mcp-servers": "crm,older"}, mode="legacy"
    ) as client:
        for attempt in (
            client.list_resources,
            client.list_resource_templates,
            client.list_prompts,
            lambda: client.read_resource("crm://leak"),
            lambda: client.get_prompt("crm-greet"),
            lambda: client.call_tool("older-find", {"name": "leak"}),
        ):
            with suppress(MCPError):
                said = (await attempt()).model_dump_json()
                assert not any(word in said for word in ("confidential", "crm://", "greet", "found leak"))
    assert world.calls == []


async def test_the_agent_has_the_sandbox_alone_and_servers_that_are_down_spoil_no_run(world):
    tools = await listed(world.lab, "pipeline", mode="legacy")
    assert {tool.partition("-")[0] for tool in tools} == {"sandbox"}
    assert world.lab.run("--item", "notes.txt").statuses == {"notes.txt": "ok"}
    refused = world.lab.run("--key", "finder")
    assert (refused.returncode, "no route out" in refused.stderr) == (2, True)


async def test_a_listing_leaves_out_the_servers_that_fail(world):
    assert {tool.partition("-")[0] for tool in await listed(world.lab, "every")} == {"crm", "hasty", "older"}
    assert await call(world.lab, "every", "older-find", name="Ada") == "found Ada"


@pytest.mark.parametrize(
    ("server", "reason"),
    [
        ("down", "could not be reached"),
        ("stuck", "did not answer in 1 s"),
        ("locked", "Check its `auth_value`"),
        ("unset", "Set UNSET_URL"),
        ("blog", "does not answer as an MCP server"),
    ],
)
async def test_a_failure_names_its_cause_and_no_address(world, server, reason):
    said = await call(world.lab, "every", f"{server}-find", name="Ada")
    assert said.startswith("error: ") and reason in said
    assert "127.0.0.1" not in said


async def test_a_call_is_bounded_in_time_and_size_and_is_sent_once(world):
    assert "may have taken effect" in await call(world.lab, "every", "hasty-hang")
    assert "more than 4 MiB" in await call(world.lab, "every", "crm-find", name="Ada", times=500_000)
    assert world.calls == ["hang", "Ada"]


async def test_a_keys_rate_limit_holds(world):
    assert await call(world.lab, "rationed", "crm-find", name="one") == "found one"
    assert "rate limit" in await call(world.lab, "rationed", "crm-find", name="two")
    assert world.calls == ["one"]


async def test_an_assistant_gets_tools_that_act_with_bounded_words(world):
    async with open_zone(world.lab) as zone:
        context, choice = Context(zone, Caller(name="ada")), Chooser(world.lab.settings).choose(key="every")
        names = ["crm-*", "down-find", "stuck-*"]
        tools = {tool.name: tool for tool in await outside_tools(context, choice, names)}
        assert list(tools) == ["crm-find", "crm-delete_all", "crm-hang", "crm-picture", "down-find"]
        assert {(tool.effect, tool.trusted_result) for tool in tools.values()} == {("acts", False)}
        find = tools["crm-find"]
        assert (len(find.description), "\x1b" in find.description) == (1000, False)
        assert find.arguments["required"] == ["name"]
        assert await find.run(context, {"name": "A\0"}) == "found A\\x00"
        assert (await find.run(context, {"name": "A", "times": 9999})).endswith("69,993 characters in all.]")
        assert "left out: image" in await tools["crm-picture"].run(context, {})
        for name, reason in (("crm-delete_all", "It is locked"), ("down-find", "could not be reached")):
            with pytest.raises(Refusal, match=reason):
                await tools[name].run(context, {})
        (ungranted,) = await outside_tools(context, zone.plan.model, ["crm-find"])
        with pytest.raises(Refusal, match=r"agents\.yaml"):
            await ungranted.run(context, {"name": "B"})
    assert world.calls == ["A\0", "A", "delete"]
    assert world.token not in zone.plan.model_dump_json()


async def test_a_deny_with_a_slip_still_denies(world):
    for rules, is_offered in (({}, False), ({"allow": ["*", "crm-delete_all"]}, True)):
        policies = Policies.model_validate({"everyone": {"tools": {"deny": ["crm-delet_all"], **rules}}})
        async with open_zone(world.lab, policies=policies) as zone:
            choice = Chooser(world.lab.settings).choose(key="every")
            tools = await outside_tools(Context(zone, Caller(name="ada")), choice, ["crm-*"])
        names = [tool.name for tool in tools]
        assert "crm-find" in names and ("crm-delete_all" in names) == is_offered


async def test_the_fetch_command_serves_the_gateway_alone(world):
    lab, port = world.lab, world.fetch_port
    assert "could not be reached" in await call(lab, "researcher", "fetch-fetch", url="")
    with (
        website({"/": "<p>Hello</p>" + "a" * 20_000}) as site,
        website({"/": "private"}, "127.0.0.2") as inner,
    ):
        options = [
            "--allow",
            site.host,
            "--allow",
            inner.host,
            "--allow-private",
            "127.0.0.1",
            "--port",
            port,
        ]
        with lab.start("fetch", *options, OPENAI_API_KEY="not-for-the-fetch") as process:
            try:
                assert "Fetching from" in process.stderr.readline()
                page = await call(lab, "researcher", "fetch-fetch", url=site.url)
                assert page.startswith(f"{site.url}\n\nHello\naaa") and page.endswith("use start=20000.]")
                rest = await call(lab, "researcher", "fetch-fetch", url=site.url, start=20_000)
                assert rest.endswith("\n\naaaaaa")
                assert "private address" in await call(lab, "researcher", "fetch-fetch", url=inner.url)
                assert not inner.seen
                assert httpx2.post(f"http://127.0.0.1:{port}/mcp", content=json.dumps({})).status_code == 401
                with open(f"/proc/{process.pid}/environ") as environment:
                    assert "not-for-the-fetch" not in environment.read()
                assert "cannot be used" in lab.fumehood("fetch", *options).stderr
                process.send_signal(signal.SIGINT)
                assert (process.wait(), process.stderr.read()) == (0, "")
            finally:
                process.kill()
