"""The back and forth of `fumehood chat`."""

import asyncio
from contextlib import aclosing

from fumehood.assisting.chatting.display import Display
from fumehood.assisting.chatting.keyboard import forget_typed_ahead, is_piped_ahead, is_typed, read_line
from fumehood_core.assistant.callers import Caller
from fumehood_core.assistant.channel import Channel, ChannelClosed
from fumehood_core.assistant.chat import (
    Approval,
    Converse,
    Decide,
    ListThreads,
    ReadThread,
    ResetThread,
    Turn,
)
from fumehood_core.errors import SetupError

_ANSWERS = {"y": True, "yes": True, "n": False, "no": False}
_TOO_EARLY = "That yes was written before these arguments were shown, so it approves nothing."
_HELP = "/reset empties this thread, /threads lists them, /quit ends. @name addresses an assistant."


class Dialogue:
    """The event loop runs only while the zone is asked something, so reading a line may block."""

    def __init__(
        self, runner: asyncio.Runner, zone: Channel, caller: Caller, thread_id: str, assistant: str | None
    ) -> None:
        self._run, self._zone, self._assistant = runner.run, zone, assistant
        self._caller, self._thread_id = caller, thread_id
        self._display = Display()
        self._waiting: list[Approval] = []
        self.failed = False
        self._look()
        self._from_before, self._is_blind = self._waiting, False

    def once(self, message: str) -> None:
        """Only a person at a terminal is asked to approve."""
        self._say(message)
        while self._waiting and is_typed() and (line := self._next_line()) is not None:
            if not self._take(line):
                return
        if self._waiting and not is_typed():
            for approval in self._waiting:
                self._display.approval(approval)

    def until_the_end(self) -> None:
        if is_typed():
            self._display.note(_HELP, dim=True)
        while (line := self._next_line()) is not None:
            try:
                if not self._take(line):
                    return
            except ChannelClosed:
                raise
            except SetupError as error:
                self._display.note(f"Error: {error}")
                self.failed = not is_typed()
                self._look()
            except KeyboardInterrupt:
                if not is_typed():
                    raise
                self._display.note("Stopped. The thread is kept.")
                self._look()

    def part(self) -> None:
        state = "waits for approval" if self._waiting else "is saved"
        if self._exists:
            self._display.note(f"The thread {state}. To go on: fumehood chat --thread {self._thread_id}")

    def _next_line(self) -> str | None:
        if not self._waiting:
            return read_line("> ")
        forget_typed_ahead()
        self._is_blind = self._waiting[0] not in self._from_before and is_piped_ahead()
        self._display.approval(self._waiting[0])
        return read_line("Run it? Type yes, no, or a new message: ")

    def _take(self, line: str) -> bool:
        """False to end."""
        word = line.strip().lower()
        if self._waiting and _ANSWERS.get(word) and self._is_blind:
            self._display.note(_TOO_EARLY)
            self.failed = True
            return False  # a later line would withdraw the call
        if self._waiting and word in _ANSWERS:
            decisions = {self._waiting[0].id: _ANSWERS[word]}
            self._follow(Decide(caller=self._caller, thread_id=self._thread_id, decisions=decisions))
        elif word == "/reset":
            if self._exists:
                self._run(self._zone.call(ResetThread(caller=self._caller, thread_id=self._thread_id)))
            self._waiting = []
            self._display.note("The thread is empty.")
        elif word == "/threads":
            self._display.threads(self._run(self._zone.call(ListThreads(caller=self._caller))))
        elif word in ("/quit", "/exit"):
            return False
        elif word.startswith("/") and word[1:].isalpha():
            self._display.note(_HELP)
        elif word:
            self._say(line)
        return True

    def _say(self, message: str) -> None:
        caller, thread_id = self._caller, self._thread_id
        self._follow(Converse(caller=caller, thread_id=thread_id, message=message, assistant=self._assistant))

    def _follow(self, request: Converse | Decide) -> None:
        async def show() -> None:
            async with aclosing(self._zone.stream(request)) as events:
                async for event in events:
                    if isinstance(event, Turn):
                        self._waiting, self._assistant = event.approvals, None
                    else:
                        self._display.event(event)

        self._waiting, self._exists = [], True
        try:
            self._run(show())
        finally:
            self._display.end_line()

    def _look(self) -> None:
        """At the thread as it is stored."""
        turn = self._run(self._zone.call(ReadThread(caller=self._caller, thread_id=self._thread_id)))
        self._exists, self._waiting = turn is not None, turn.approvals if turn else []
