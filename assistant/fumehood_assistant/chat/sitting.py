"""One stretch of a turn: from a message or a decision, to the answer or the next wait."""

from collections.abc import Callable
from dataclasses import dataclass

from fumehood_assistant import guard
from fumehood_assistant.chat.threads import Thread, roster_of
from fumehood_assistant.context import Context
from fumehood_assistant.memory.store import recall
from fumehood_assistant.tools.registry import find_tools
from fumehood_assistant.tools.tool import Tool
from fumehood_core.assistant.chat import Event, Step, StepKind, Text
from fumehood_core.assistant.roster import Assistant
from fumehood_core.strings import storable

LONGEST_DETAIL = 300

Emit = Callable[[Event], None]


@dataclass(eq=False, repr=False)
class Sitting:
    """The graphs' runtime context. None of it is checkpointed."""

    context: Context
    thread: Thread | None
    emit: Emit
    system: str | None = None
    """A client's addition to the prompt."""

    def __post_init__(self) -> None:
        self.assistants = roster_of(self.context).assistants
        self._filter = guard.AnswerFilter(self.context, lambda: self.untrusted)
        self._said: list[str] = []
        self._tools: dict[str, dict[str, Tool]] = {}
        self._memories: dict[str, list[str]] = {}

    @property
    def untrusted(self) -> bool:
        """Without a thread, the client supplies the history, and anything may have been pasted into it."""
        return self.thread is None or self.thread.untrusted

    async def mark(self, source: str) -> None:
        """Comes before any model sees content from `source`."""
        if self.thread and not self.thread.untrusted:
            await self.thread.mark()
            await guard.audit(self.context, "thread_marked", source=source)

    async def tools(self, assistant: Assistant) -> dict[str, Tool]:
        """Those that the caller's policy allows."""
        if assistant.name not in self._tools:
            found = await find_tools(self.context, assistant.model, assistant.tools)
            allows = self.context.policy.allows_tool
            self._tools[assistant.name] = {tool.name: tool for tool in found if allows(tool.name)}
        return self._tools[assistant.name]

    async def memories(self, assistant: Assistant, question: str) -> list[str]:
        if assistant.memory and assistant.name not in self._memories:
            texts = []
            for memory in await recall(self.context, question, assistant.memory):
                texts.append(await self.let_in(memory.text, "memory") if memory.untrusted else memory.text)
            self._memories[assistant.name] = texts
        return self._memories.get(assistant.name, [])

    async def let_in(self, untrusted_text: str, source: str) -> str:
        await self.mark(source)
        return await guard.incoming(self.context, untrusted_text, source)

    def show(self, assistant: str, kind: StepKind, detail: str) -> None:
        redacted = " ".join(guard.outgoing(self.context, storable(detail)).split())
        short = redacted if len(redacted) <= LONGEST_DETAIL else f"{redacted[:LONGEST_DETAIL]}…"
        safe = guard.screened(self.context, short, untrusted=self.untrusted)
        self.emit(Step(assistant=assistant, kind=kind, detail=safe))

    def say(self, piece: str) -> None:
        self._pass_on(self._filter.feed(storable(piece)))

    def finish(self) -> str:
        """All that was said, exactly as it was streamed."""
        self._pass_on(self._filter.finish())
        return "".join(self._said)

    def _pass_on(self, clean: str) -> None:
        if clean:
            self._said.append(clean)
            self.emit(Text(text=clean))
