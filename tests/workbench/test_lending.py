"""Which files a call is given, and what it can keep."""

import os
from dataclasses import replace

import pytest

from fumehood.assisting.workbench.items import Items
from fumehood.assisting.written import write_output
from fumehood_assistant.context import Context
from fumehood_assistant.errors import Refusal
from fumehood_assistant.tools import workbench
from fumehood_core.assistant.policies import Policies
from fumehood_core.errors import SetupError
from support.assistant import open_zone
from support.indexed import indexed


async def test_no_id_leaves_the_input_or_the_tenant(tools):
    tools.add({"a.txt": "1", "d/b.txt": "22", "d/.env": "hush", os.fsdecode(b"\xff"): ""})
    tools.add({"theirs.txt": "333"}, tenant="acme")
    tools.lab.env_file.write_text("K=hush")
    (tools.lab.input / "link").symlink_to(tools.lab.env_file)
    (tools.lab.input / "up").symlink_to(tools.lab.root)
    os.mkfifo(tools.lab.input / "pipe")
    assert await tools.use("list_files") == "\\xff\t0 bytes\na.txt\t1 bytes\nd/b.txt\t2 bytes"
    assert await tools.use("list_files", pattern="B.*") == "d/b.txt\t2 bytes"
    assert await tools.use("list_files", tenant="acme") == "theirs.txt\t3 bytes"
    others = (
        "../../.env",
        "d/../a.txt",
        str(tools.lab.env_file),
        "/a.txt",
        "link",
        "up/.env",
        "pipe",
        "d/.env",
    )
    for item in (*others, "theirs.txt", "a.txt/1", "a\0"):
        assert "There is no file" in await tools.refusal("read_file", item=item)
    assert "cannot name a tenant" in await tools.refusal("list_files", tenant="../..")


def test_an_input_that_holds_the_lab_lends_none_of_its_secrets(tools):
    lab = tools.lab
    tools.add({"a.txt": "1"})
    tools.add({"theirs.txt": "2"}, tenant="acme")
    (lab.root / "agent").mkdir()
    (lab.root / "agent/pipeline.yaml").write_text(
        "{exclude: [agent], specialists: {s: {type: blind, kinds: [text], tools: [process_text], prompt: p}}}"
    )
    write_output(lab.output, "saved.txt", b"3")
    for secret in (lab.env_file, lab.state_folder() / "secret"):
        secret.write_text("K=hush")
    with Items(tools.host.settings, lab.root.parent) as items:
        assert list(items.below(".")) == ["lab/input/items/a.txt"]
        assert list(items.below("lab/.env")) == []


async def test_a_long_list_comes_in_pages(tools):
    tools.add({f"{number:03}": "" for number in range(201)})
    assert (await tools.use("list_files")).endswith("199\t0 bytes\n[There are more. Go on with skip=200.]")
    assert await tools.use("list_files", skip=200) == "200\t0 bytes"


@pytest.mark.parametrize("limits", [{"copied_files": 2}, {"copied_mib": 1}])
async def test_too_much_is_refused(tools, limit, limits):
    limit(**limits)
    tools.add(dict.fromkeys("abc", bytes(400_000)))
    assert "Name fewer items" in await tools.refusal("shell", command="true", items=["."])
    assert tools.leftovers() == []


@pytest.mark.parametrize(
    "name", ["../run.json", "/tmp/a", "a/../../b", "", "a/", "a\n", "a\0", "a\ud800", "..\\a", ".GIT/config"]
)
def test_a_saved_name_cannot_leave_its_folder(tmp_path, name):
    with pytest.raises(SetupError, match="cannot"):
        write_output(tmp_path / "output", name, b"x")
    assert list(tmp_path.iterdir()) == []


def test_nothing_is_overwritten_unasked_or_through_a_link(tmp_path):
    output, elsewhere = tmp_path / "output", tmp_path / "elsewhere"
    assert write_output(output, "d/a", b"one") == write_output(output, "d/a", b"one") == "files/d/a"
    for name, cause in (
        ("d/a", "exists"),
        ("d", "a folder has"),
        ("d/a/b", "a file stands"),
        ("n" * 300, "long"),
    ):
        with pytest.raises(SetupError, match=cause):
            write_output(output, name, b"on")
    assert (output / "files/d/a").read_bytes() == b"one"
    write_output(output, "d/a", b"two", overwrite=True)
    assert (output / "files/d/a").read_bytes() == b"two"
    elsewhere.mkdir()
    (output / "files/link").symlink_to(elsewhere)
    write_output(output, "link/a", b"x")
    assert list(elsewhere.iterdir()) == []


@pytest.mark.slow
def test_a_run_neither_deletes_a_saved_file_nor_reads_it(lab):
    lab = replace(lab, output=lab.input / "output")
    lab.add({"a.txt": "one"})
    write_output(lab.output, "note.txt", b"kept")
    assert lab.run().statuses == {"a.txt": "ok"}
    assert (lab.output / "files/note.txt").read_bytes() == b"kept"


def test_only_saving_acts():
    tools = [tool for tool in vars(workbench).values() if isinstance(tool, workbench.Tool)]
    assert len(tools) == 12
    assert [tool.name for tool in tools if tool.effect == "acts"] == ["save_file"]
    assert [tool.name for tool in tools if tool.trusted_result] == ["system_facts"]


async def test_a_policy_bounds_the_tools_as_it_bounds_search(lab):
    async def use(tool, **arguments):
        return await tool.run(context, tool.arguments(**arguments))

    async def refusal(tool, **arguments):
        with pytest.raises(Refusal) as refused:
            await use(tool, **arguments)
        return str(refused.value)

    def rule(**rules):
        zone.plan = zone.plan.model_copy(update={"policies": Policies.model_validate({"everyone": rules})})
        return Context(zone, context.caller)

    texts = {"open": "one", "shut": "two", "shared": "three"}
    teams = {"open": {"team": "a"}, "shut": {"team": "b"}, "shared": {"rows": [{"team": "a"}, {"team": "b"}]}}
    async with open_zone(lab) as zone:
        context = await indexed(zone, texts, teams)
        folder = lab.settings.for_tenant(context.caller.tenant).lab.input
        folder.mkdir(parents=True)
        for name, text in (texts | {"unindexed": "new"}).items():
            (folder / name).write_text(repr(text))  # the bytes whose hash that index holds
        assert len((await use(workbench.LIST_FILES)).splitlines()) == 4

        context = rule(filters=[{"field": "team", "value": "a"}], tools={"deny": ["archive"]})
        assert await use(workbench.LIST_FILES) == "open\t5 bytes"
        assert await use(workbench.SHELL, command="cat *", items=["."]) == "'one'"
        assert "There is no file" in await refusal(workbench.READ_FILE, item="shut")
        edit = {"item": "shut", "old": "two", "new": "2"}
        assert "There is no file" in await refusal(workbench.SAVE_FILE, name="a", edit_file=edit)
        assert "filters" in await refusal(workbench.GIT_HISTORY)
        zipping = {"action": "create", "items": ["open"]}
        assert "not allow archive" in await refusal(workbench.SAVE_FILE, name="a", archive=zipping)
        (folder / "open").write_text("now team b's")
        assert "has changed" in await refusal(workbench.READ_FILE, item="open")

        context = rule(filters=[{"field": "no_such_column", "value": "a"}])
        await refusal(workbench.LIST_FILES)
