"""`fumehood chat`, with the zone in its box."""

import json
import os
import pty
import signal
import subprocess
import uuid

import pytest

from fumehood.assisting.chatting.display import exactly
from support.chat import texts
from support.lab import FUMEHOOD, clean_environment
from support.model import call, hang, say
from support.processes import eventually, family_of

SAVER = {"assistants": {"main": {"prompt": "Help.", "tools": ["list_files", "save_file"]}}}


@pytest.fixture
def chat(lab, tmp_path):
    """The command's first arguments, for a new thread."""
    (tmp_path / "assistants.yaml").write_text(json.dumps(SAVER))
    return ["chat", "--assistants", str(tmp_path / "assistants.yaml"), "--thread", uuid.uuid4().hex]


@pytest.fixture
def saved(lab):
    """A file that the model wants to save, once it has seen the names of the inputs."""
    path = lab.root / "output" / "files" / f"{uuid.uuid4().hex}.txt"
    lab.model.on("", call("list_files"), call("save_file", name=path.name, content="a\u200bb"), say("Saved."))
    return path


def test_arguments_are_shown_whole_with_nothing_hidden():
    arguments = {"to\x1b[2K": "é 日本\u202e\u200b\xa0\ufe0f\U000e0041\u3164\x9b\r\n\\n", "body": "x" * 50_000}
    shown = exactly(arguments)
    assert json.loads(shown) == arguments and "é 日本" in shown
    assert shown.replace("é 日本", "").isascii() and "\x1b" not in shown


@pytest.mark.slow
def test_the_shipped_assistant_takes_piped_lines_with_nothing_indexed(lab):
    lab.model.on("", call("search", query="total"), say("Index first.\x1b[2J"), say("Hello."))
    done = lab.fumehood(
        "chat", input="\ufeffTotal?\r\n\n@nobody hi\n/reset\nHi\n/threads\n/quit\nUnsaid\n", TENANT="fresh"
    )
    answers, thread = done.stdout.splitlines(), done.stderr.split()[-1]
    assert answers[:2] == ["Index first.\\x1b[2J", "Hello."] and thread in answers[2]
    assert done.returncode == 1 and "There are: assistant" in done.stderr
    assert "fumehood index" in texts(lab.model.requests[1], "tool")[0]
    assert [texts(request, "user") for request in lab.model.requests] == [["Total?"], ["Total?"], ["Hi"]]


@pytest.mark.slow
def test_an_approval_waits_past_the_end_of_input_for_another_process(lab, chat, saved):
    first = lab.fumehood(*chat, input="Save it\n")
    assert '"content": "a\\u200bb"' in first.stderr and "waits for approval" in first.stderr
    assert first.returncode == 0 and not saved.exists()
    assert lab.fumehood(*chat, input="Yes\n").stdout == "Saved.\n"
    assert saved.read_text() == "a\u200bb"


@pytest.mark.slow
def test_a_yes_that_was_piped_before_the_arguments_were_shown_approves_nothing(lab, chat, saved):
    early = lab.fumehood(*chat, input="Save it\nyes\nThanks\n")
    assert early.returncode == 1 and "waits for approval" in early.stderr and not saved.exists()
    lab.model.on("", call("save_file", name=saved.name, content="seen"), say("Saved."))
    with lab.start(*chat) as process:
        print("Again", file=process.stdin, flush=True)
        assert any('"content": "seen"' in line for line in process.stderr)
        assert process.communicate("yes\n")[0] == "Saved.\n" and saved.read_text() == "seen"


@pytest.mark.slow
def test_a_thread_survives_kill_9_in_the_middle_of_a_turn(lab, chat):
    lab.model.on("", say("Hello, Ada."), call("list_files"), hang(), say("Still here."))
    with lab.start(*chat) as process:
        print("I am Ada\nList them", file=process.stdin, flush=True)
        eventually(lambda: len(lab.model.requests) == 3)
        (zone,) = (child for child in family_of(process.pid) if "fumehood_assistant" in child.cmdline())
        zone.kill()
        process.kill()
    assert lab.fumehood(*chat, "Well?").stdout == "Still here.\n"
    assert texts(lab.model.requests[-1], "user") == ["I am Ada", "List them", "Well?"]


@pytest.mark.slow
def test_at_a_terminal_ctrl_c_stops_a_turn_and_nothing_typed_ahead_approves(lab, chat, saved):
    lab.model.on(lambda request: texts(request)[-1] == "Hang", hang())
    keyboard, terminal = pty.openpty()

    def read_until(sign):
        shown = b""
        while sign not in shown:
            shown += os.read(keyboard, 4096)

    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    with subprocess.Popen([*FUMEHOOD, *chat], cwd=lab.root, env=clean_environment(), **streams) as process:
        os.close(terminal)
        try:
            read_until(b"> ")
            os.write(keyboard, b"Hang\n")
            eventually(lambda: lab.model.requests)
            process.send_signal(signal.SIGINT)
            read_until(b"> ")
            os.write(keyboard, b"Save it\nyes\n")
            read_until(b"Run it?")
            os.write(keyboard, b"no\n")
            read_until(b"Saved.")
            os.write(keyboard, b"/quit\n")
            assert process.wait() == 0
        finally:
            process.kill()
            os.close(keyboard)
    assert not saved.exists() and "declined" in texts(lab.model.requests[-1], "tool")[-1]
