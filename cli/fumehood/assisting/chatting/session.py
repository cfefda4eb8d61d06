"""Starts the assistant zone for a chat, and ends it."""

import asyncio
import secrets
import signal
import sys
from contextlib import AsyncExitStack

from fumehood.assisting.chatting.dialogue import Dialogue
from fumehood.assisting.indexing import freshen
from fumehood.assisting.plan import make_plan
from fumehood.assisting.session import open_assistant, open_host, operator
from fumehood.main import INTERRUPTED
from fumehood.settings import Settings
from fumehood.wording import warn_of_mock
from fumehood_core.addresses import wake
from fumehood_core.assistant.roster import Roster
from fumehood_core.errors import SetupError
from fumehood_core.strings import encodable


def chat(
    settings: Settings, roster: Roster, message: str | None, thread: str | None, assistant: str | None
) -> int:
    """Returns the exit code: 1 if a piped message failed."""
    if assistant and assistant.lower() not in map(str.lower, roster.assistants):
        raise SetupError(f"There is no assistant {assistant!r}. There are: {', '.join(roster.assistants)}.")
    plan = make_plan(settings, roster)
    thread_id = f"chat-{secrets.token_hex(5)}" if thread is None else encodable(thread)
    if any(each.model.mock for each in roster.assistants.values()):
        warn_of_mock()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(INTERRUPTED))  # Ctrl-C ends only a turn; this ends all
    with open_host(settings) as host, asyncio.Runner() as runner:
        wake(host.services.gateway_address)
        runner.run(freshen(host, settings))
        opened = AsyncExitStack()
        try:
            zone = runner.run(opened.enter_async_context(open_assistant(host, plan)))
            dialogue = Dialogue(runner, zone, operator(settings), thread_id, assistant)
            opened.callback(dialogue.part)
            if message is None:
                dialogue.until_the_end()
            else:
                dialogue.once(encodable(message))
        finally:
            runner.run(opened.aclose())
    return int(dialogue.failed)
