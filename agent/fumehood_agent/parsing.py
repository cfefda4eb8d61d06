"""One item's trips to the sandbox. Text and thumbnails are remembered, so a new prompt repeats no OCR."""

import json
from collections.abc import Awaitable, Callable

from fumehood_agent.items import Item
from fumehood_agent.services import Services
from fumehood_core.errors import ItemError
from fumehood_core.kinds import EXTRACT_TOOL, RENDER_TOOL
from fumehood_core.parsed import Extracted, Measured, Picture
from fumehood_core.plugins.catalogue import readers_of
from fumehood_core.plugins.versions import with_plugins
from fumehood_kb.memory import PartKey

_FAILED = b"!"


class Parsing:
    def __init__(self, item: Item, services: Services) -> None:
        self.item = item
        self.thumbnail: bytes | None = None
        self._services = services
        self._extracted: Extracted | None = None

    async def measure(self, key: str, tool: str) -> Measured:
        with self._services.tracer.span(tool, "tool"):
            async with self.item.content() as content:
                measured = await self._services.sandbox.measure(key, tool, content)
        await self._keep_thumbnail(measured.thumbnail)
        return measured

    async def pictures(self, key: str, pages: list[int] | None) -> list[Picture]:
        with self._services.tracer.span(RENDER_TOOL, "tool"):
            async with self.item.content() as content:
                return await self._services.sandbox.render(key, content, pages)

    async def extracted(self, key: str) -> Extracted:
        async def extract() -> bytes:
            with self._services.tracer.span(EXTRACT_TOOL, "tool"):
                async with self.item.content() as content:
                    extracted = await self._services.sandbox.extract(key, content, self._services.plan.ocr)
            await self._keep_thumbnail(extracted.thumbnail)
            return extracted.model_dump_json(exclude={"thumbnail"}).encode()

        if self._extracted is None:
            self._extracted = Extracted.model_validate_json(await self.once("text", extract))
        return self._extracted

    async def recall_thumbnail(self) -> bytes | None:
        return self.thumbnail or await self._services.memory.recall_part(self._key("thumbnail"))

    async def once(self, name: str, make: Callable[[], Awaitable[bytes]]) -> bytes:
        """Recalls the JSON that `make` gave for these bytes, or the lasting error that it raised."""
        memory, key = self._services.memory, self._key(name)
        if (kept := await memory.recall_part(key, this_run_only=self._services.plan.refresh)) is None:
            try:
                kept = await make()
            except ItemError as error:
                if not error.lasting:
                    raise
                kept = _FAILED + json.dumps([error.code, error.message]).encode()
            await memory.remember_part(key, kept)
        if kept.startswith(_FAILED):
            raise ItemError(*json.loads(kept.removeprefix(_FAILED)), lasting=True)
        return kept

    async def _keep_thumbnail(self, thumbnail: bytes | None) -> None:
        if thumbnail and not self.thumbnail:
            self.thumbnail = thumbnail
            await self._services.memory.remember_part(self._key("thumbnail"), thumbnail)

    def _key(self, name: str) -> PartKey:
        recipe = with_plugins(self._services.plan.parser_recipe, readers_of(self.item.kind))
        return PartKey(self.item.sha256, recipe, name)
