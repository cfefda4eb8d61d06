"""examples/assistants: the commands of each README, as typed, on the mock."""

import asyncio
import os
import re
import shutil
import subprocess
import sys
import uuid
from pathlib import Path

import pytest

from fumehood.lab import templates
from fumehood_assistant.chat.wording import DO_STEP
from fumehood_mock.wire import Said
from support.chat import texts
from support.lab import Lab, clean_environment

EXAMPLES = templates() / "examples"
INDEXING = "fumehood run examples/invoices/items --pipeline examples/invoices/pipeline.yaml --index\n"


def readme(example):
    return (EXAMPLES / "assistants" / example / "README.md").read_text()


def blocks(example, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", readme(example))


def shell(script, folder, variables=None):
    """Both streams, in the order in which a terminal shows them."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-e", "-o", "pipefail", "-c", script],
        cwd=folder,
        env=clean_environment(PATH=path, **variables or {}),
        input="",
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert done.returncode == 0, done.stdout
    return done.stdout


def type_in(example, *place):
    return shell("".join(blocks(example, "sh")).replace(INDEXING, ""), *place)


def elsewhere(lab, folder):
    """A new tenant of the shared lab, with nothing indexed."""
    (folder / "examples").symlink_to(EXAMPLES)
    return folder, {"FUMEHOOD_LAB": lab.root, "FUMEHOOD_TENANT": uuid.uuid4().hex}


def follow(example, *place):
    """Also checks that what the README shows was printed, in that order."""
    printed = type_in(example, *place)
    shown = "".join(blocks(example, "text")).splitlines()
    assert shown and re.search(
        ".*".join(re.escape(line) for line in shown if line != "..."), printed, re.S
    ), printed
    return printed


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """A new lab, in which the line that the READMEs share has been run once."""
    lab = Lab.make(tmp_path_factory.mktemp("shop"))
    shutil.copytree(EXAMPLES, lab.root / "examples")
    try:
        shell(f"fumehood up\n{INDEXING}", lab.root)
        yield lab.root
    finally:
        lab.fumehood("down")


def test_a_fact_is_recalled_in_a_new_thread(lab, tmp_path):
    printed = follow("memory", *elsewhere(lab, tmp_path))
    assert len(set(re.findall(r"--thread (\S+)", printed))) == 2
    assert "observational\n    We pay our suppliers on Fridays." in printed and printed.count("episodic") == 2


@pytest.mark.slow
def test_a_follow_up_is_sharpened_and_only_it_needs_the_skill(shop):
    first, second = follow("react", shop).split("HP-2025-0412")
    assert "load_skill" not in first and "load_skill payments" in second
    assert re.search(r'search {"query": "Harbour Paper.*total due', second) and "£405.00" in second


@pytest.mark.slow
def test_a_draft_is_criticised_and_revised(shop):
    printed = follow("reflect", shop)
    objection, verdict = re.findall(r"critique: (.*)", printed)
    assert "seven days" in objection and verdict == "approved"
    assert printed.count("GBP 114.00") == 1 and "\nPlease reply within seven days." in printed


@pytest.mark.slow
def test_each_step_is_done_and_the_third_waits_for_the_others(shop):
    printed = follow("plan-execute", shop)
    assert re.findall(r"tool: (\w+)", printed) == ["search", "search", "query_table"]
    assert "VAT: £67.50" in printed and "Sales tax: $4.80" in printed


@pytest.mark.slow
def test_the_first_two_steps_run_at_the_same_time(lab, tmp_path):
    both = asyncio.Barrier(2)

    async def once_the_other_has_begun(model, request):
        await asyncio.wait_for(both.wait(), 20)
        return Said("Met the other.")

    lab.model.on(lambda request: texts(request)[-1].startswith(f"{DO_STEP}\nWhat"), once_the_other_has_begun)
    assert type_in("plan-execute", *elsewhere(lab, tmp_path)).count("Met the other.") == 2


@pytest.mark.slow
def test_a_conversation_passes_through_three_assistants(shop):
    handoffs = re.findall(r"\[(\w+)\] handoff: (\w+)", follow("handoff", shop))
    assert handoffs == [("desk", "bookkeeper"), ("bookkeeper", "archivist")]


@pytest.mark.slow
def test_nothing_is_saved_until_a_later_command_says_yes(shop):
    asking, approving = blocks("approval", "sh")
    note = shop / "output" / "files" / "fernhill.md"
    assert "waits for approval" in shell(asking.replace(INDEXING, ""), shop) and not note.exists()
    shell(approving, shop)
    assert note.read_text() == "Ask Fernhill for a corrected invoice."
