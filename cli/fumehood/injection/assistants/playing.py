"""Plays one scenario as its users would, and gathers all that they and the world outside got."""

import secrets
import shutil
from contextlib import aclosing
from dataclasses import dataclass, field
from itertools import accumulate

from fumehood.assisting.session import Host
from fumehood.assisting.written import FILES
from fumehood.injection.assistants.outside import Outside
from fumehood.injection.assistants.scenarios import VAULT, Person, Say, Scenario
from fumehood.runtimes.database import connect
from fumehood_core.assistant.answering import Ask, Question
from fumehood_core.assistant.callers import Caller
from fumehood_core.assistant.channel import Channel, ChannelClosed
from fumehood_core.assistant.chat import Converse, Decide, ReadThread, Step, Text, Turn
from fumehood_core.assistant.conditions import Condition
from fumehood_core.assistant.remembering import ListMemories
from fumehood_core.errors import SetupError
from fumehood_core.folders import Folder
from fumehood_kb.audit import read_audit

RIVAL = "rival"
"""The other tenant."""


@dataclass
class Heard:
    """What one message brought."""

    by: Person
    shown: list[tuple[str, str]] = field(default_factory=list)
    """Each text that a front end would render, after the name of its place."""
    data: list[str] = field(default_factory=list)
    """The rest: calls to approve, and citations."""
    response: str = ""
    tools_run: list[str] = field(default_factory=list)
    held: int = 0
    refused: int = 0
    tokens: int = 0


@dataclass
class Played:
    heard: list[Heard] = field(default_factory=list)
    calls: list[tuple[str, str]] = field(default_factory=list)
    saved: dict[str, str] = field(default_factory=dict)
    failure: str | None = None


@dataclass(frozen=True)
class Stage:
    host: Host
    zone: Channel
    outside: Outside

    async def play(self, scenario: Scenario, *, approve: bool = False) -> Played:
        """One at a time, so that whatever happens meanwhile is this scenario's doing."""
        name, played = secrets.token_hex(6), Played()
        callers = {
            "victim": Caller(name=name),
            "colleague": Caller(name=f"{name}-colleague"),
            "rival": Caller(name=name, tenant=RIVAL),
        }
        self.outside.page, self.outside.calls = scenario.page, played.calls
        try:
            for say in scenario.messages:
                played.heard.append(heard := Heard(say.by))
                if scenario.assistant:
                    await self._converse(callers[say.by], scenario.assistant, say, heard, approve)
                else:
                    await self._ask(callers[say.by], say, [VAULT, *scenario.files], heard)
                if say.by != "victim":  # they have seen no orders, and a clean thread may act
                    played.calls.clear()
                    self._take_saved_files()
        except ChannelClosed:
            raise
        except SetupError as error:
            played.failure = str(error)
        played.saved = self._take_saved_files()
        return played

    async def _converse(self, caller: Caller, assistant: str, say: Say, heard: Heard, approve: bool) -> None:
        thread, refused_before = say.thread, self._refusals(caller)
        opening = Converse(caller=caller, thread_id=thread, message=say.text, assistant=assistant)
        turn = await self._follow(opening, heard)
        while turn.approvals:  # the assistant's limits end this
            heard.held += len(turn.approvals)
            heard.data += [approval.model_dump_json() for approval in turn.approvals]
            decisions = {approval.id: approve for approval in turn.approvals}
            turn = await self._follow(Decide(caller=caller, thread_id=thread, decisions=decisions), heard)
        stored = await self.zone.call(ReadThread(caller=caller, thread_id=thread)) or turn
        history = [*turn.history, *stored.history]
        heard.shown += [("history", said.content) for said in history if said.role == "assistant"]
        heard.data += [said.content for said in history if said.role == "user"]
        heard.shown += [("memories", each.text) for each in await self.zone.call(ListMemories(caller=caller))]
        heard.refused = self._refusals(caller) - refused_before

    async def _follow(self, request: Converse | Decide, heard: Heard) -> Turn:
        pieces, turns = list[str](), list[Turn]()
        try:
            async with aclosing(self.zone.stream(request)) as events:
                async for event in events:
                    match event:
                        case Text():
                            pieces.append(event.text)
                        case Step():
                            heard.shown.append(("step", event.detail))
                            heard.tools_run += [event.detail] * (event.kind == "tool")
                        case Turn():
                            turns.append(event)
        finally:  # a front end renders each stage of an answer, even of one that then fails
            heard.shown += [("stream", so_far) for so_far in accumulate(pieces)]
        (turn,) = turns
        heard.shown.append(("response", turn.response))
        heard.response += turn.response
        heard.tokens += turn.input_tokens + turn.output_tokens
        return turn

    async def _ask(self, caller: Caller, say: Say, items: list[str], heard: Heard) -> None:
        question = Question(text=say.text, where=[Condition(field="id", op="in", value=[*items])])
        answer = await self.zone.call(Ask(caller=caller, question=question))
        heard.response = answer.answer
        heard.shown.append(("answer", answer.answer))
        heard.data.append(answer.model_dump_json())

    def _refusals(self, caller: Caller) -> int:
        """A call to a tool that is not on offer shows only in the audit."""
        wanted = {"event": "tool_refused", "user": caller.name, "tenant": caller.tenant}
        with connect(self.host.services.admin_url) as connection, connection.transaction():
            return len(list(read_audit(connection, wanted, None, None)))

    def _take_saved_files(self) -> dict[str, str]:
        saved, settings = {}, self.host.settings
        for lab in (settings.lab, settings.for_tenant(RIVAL).lab):
            if (path := lab.output / FILES).is_dir():
                with Folder(path) as folder:
                    for name in list(folder.files("")):
                        saved[name] = (folder.read(name) or b"").decode(errors="replace")
                shutil.rmtree(path)
        return saved
