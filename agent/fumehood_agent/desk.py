"""All that one specialist can reach while it works on one item, and the bill that it runs up."""

from typing import Any

from fumehood_agent.parsing import Parsing
from fumehood_agent.reader.desk import Reply
from fumehood_agent.services import Services
from fumehood_core.kinds import Kind
from fumehood_core.parsed import Picture
from fumehood_core.pipeline import Blind
from fumehood_core.plan import Assignment
from fumehood_core.records import NO_USAGE, Turn, Usage
from fumehood_core.replies import Completion
from fumehood_kb.memory import PartKey


class Desk:
    def __init__(self, assignment: Assignment, parsing: Parsing, services: Services) -> None:
        self.assignment = assignment
        self.parsing = parsing
        self.limits = services.plan.limits
        self.usage = NO_USAGE
        self.transcript: list[Turn] = []
        """Kept here, so that a failed item still shows what was said."""
        self._services = services

    @property
    def kind(self) -> Kind:
        return self.parsing.item.kind

    async def complete(self, request: dict[str, Any]) -> Completion:
        services, model = self._services, self.assignment.model
        with services.tracer.span(model, "generation", model=model, shared=True) as span:
            spent = NO_USAGE

            def charge(usage: Usage) -> None:
                nonlocal spent
                spent += usage
                self.usage += usage
                services.spent += usage
                span.attributes |= spent.model_dump() | {"shared": False}

            completion = await services.models.complete(self.assignment, request, charge)
            if services.plan.trace_prompts or isinstance(self.assignment.specialist, Blind):
                span.attributes["input"] = [_without_pictures(message) for message in request["messages"]]
                span.attributes["output"] = completion.text or [name for name, _ in completion.tool_calls]
            return completion

    async def ask(self, messages: list[dict[str, Any]], response_format: dict[str, Any]) -> Reply:
        completion = await self.complete({"response_format": response_format, "messages": messages})
        # Only the size, because a reply may repeat the file's text.
        self.transcript.append(Turn(role="assistant", content=f"[{len(completion.text):,} characters]"))
        return Reply(completion.text, completion.cut_off)

    async def pictures(self, pages: list[int] | None) -> list[Picture]:
        return await self.parsing.pictures(self.assignment.key, pages)

    async def recall_part(self, name: str) -> bytes | None:
        return await self._services.memory.recall_part(
            self._key(name), this_run_only=self._services.plan.refresh
        )

    async def remember_part(self, name: str, value: bytes) -> None:
        await self._services.memory.remember_part(self._key(name), value, self.assignment.name)

    def _key(self, name: str) -> PartKey:
        return PartKey(self.parsing.item.sha256, self.assignment.recipe, name)


def _without_pictures(message: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(message.get("content"), list):
        return message
    return message | {"content": "\n".join(part.get("text", "[picture]") for part in message["content"])}
