"""One update of a tenant's index: the agent gathers text, then the assistant zone embeds it."""

import asyncio
import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from fumehood.assisting.indexing.notes import (
    Note,
    index_folder,
    notes_folder,
    read_note,
    save_note,
    stamp_of,
    stamp_of_output,
)
from fumehood.assisting.indexing.records import current_records, declared_types
from fumehood.assisting.plan import make_plan
from fumehood.assisting.session import Host, open_assistant, operator
from fumehood.cleaning import delete
from fumehood.running.agent import agent_job
from fumehood.running.events import follow
from fumehood.running.last_request import portable
from fumehood.running.request import Folders
from fumehood.runtimes.base import Mount
from fumehood.settings import Settings
from fumehood_core.assistant.searching import PASSAGES_VERSION, Tally, Update
from fumehood_core.errors import SetupError
from fumehood_core.fields import FieldType
from fumehood_core.folders import Folder
from fumehood_core.output import JSONL, OutputFolder
from fumehood_core.plan import Notice, Plan, Progress
from fumehood_core.plugins.entries import plugin_entries
from fumehood_core.plugins.versions import with_plugins
from fumehood_core.records import Problem, Record
from fumehood_core.texts import HELD

Listener = Callable[[Progress | Notice | Tally], None]


@dataclass(frozen=True)
class Indexed:
    folders: Folders
    items: int
    lacking: dict[str, Problem]
    """By ID: why some or all of an item's text is missing."""
    tally: Tally
    mock: bool


class IndexJob:
    """Whoever makes one holds the lock on the tenant's notes."""

    def __init__(
        self,
        settings: Settings,
        folders: Folders,
        plan: Plan,
        *,
        pipeline: str | None = None,
        rebuild: bool = False,
    ) -> None:
        self._settings, self._folders, self._plan, self._rebuild = settings, folders, plan, rebuild
        self._zone_plan = make_plan(settings)
        self._texts = notes_folder(settings.lab) / "texts"
        parsers = with_plugins(plan.parser_recipe, plugin_entries())
        self._note = Note(
            input=portable(settings.lab, folders.input),
            output=portable(settings.lab, folders.output),
            pipeline=pipeline,
            not_input=plan.not_input,
            input_stamp=stamp_of(folders.input, plan.not_input),
            output_stamp="",
            recipe=hashlib.sha256(f"{PASSAGES_VERSION} {parsers}".encode()).hexdigest()[:16],
            embedding=self._zone_plan.embedding.identity,
        )
        self._sound = None if rebuild else self._last_if_sound()

    def _last_if_sound(self) -> Note | None:
        """The last update's note, if its index can be built upon without a look inside."""
        before, now = read_note(self._settings), self._note
        if not before or (before.recipe, before.embedding) != (now.recipe, now.embedding):
            return None
        return before if before.index_stamp == stamp_of(index_folder(self._settings.lab)) else None

    @contextmanager
    def gathering(self) -> Iterator[Mount]:
        """The folder for the agent. It holds text, so it lasts no longer than the update."""
        delete(self._texts)  # left by an update that was killed
        self._texts.mkdir()
        try:
            if self._sound:
                (self._texts / HELD).write_bytes((self._texts.parent / HELD).read_bytes())
            yield Mount("texts", self._texts, writable=True)
        finally:
            delete(self._texts)

    async def gather(self, host: Host, texts: Mount, show: Listener) -> None:
        mounts, output = [Mount("input", self._folders.input), texts], self._folders.output
        with agent_job(self._settings, host.services, mounts, lambda: self._plan, output) as (agent, outcome):
            await asyncio.to_thread(follow, agent, outcome, show)
        if not outcome.gathered:
            raise SetupError(outcome.stopped or "The agent was stopped. Run `fumehood index` again.")

    async def embed(self, host: Host, show: Listener) -> Indexed:
        lab, output = self._settings.lab, self._folders.output
        output_stamp, declared = stamp_of_output(output), declared_types(output)
        listed, contents = await asyncio.to_thread(self._join_records, declared)
        note = self._note.model_copy(update={"output_stamp": output_stamp, "contents": contents})
        if self._sound and self._sound.contents == contents:
            tally = Tally(passages=self._sound.passages)
        else:
            before = read_note(self._settings) or note  # its model stays until the new one has answered
            save_note(lab, note.model_copy(update={"embedding": before.embedding}))
            tally = await self._update(host, declared, show)
        with Folder(self._texts.parent) as folder:
            whole = {item.sha256 for item in listed if item.sha256 and not item.error}
            folder.write(HELD, "\n".join(whole).encode())
        ending = {"finished": True, "index_stamp": stamp_of(index_folder(lab)), "passages": tally.passages}
        save_note(lab, note.model_copy(update=ending))
        lacking = {item.id: item.error for item in listed if item.error}
        return Indexed(self._folders, len(listed), lacking, tally, self._zone_plan.embedding.mock)

    def _join_records(self, declared: dict[str, FieldType]) -> tuple[list[Record], str]:
        """Returns the items as the agent listed them, and a digest of all that the index is made from."""
        with OutputFolder(self._texts) as folder, folder.replacing(JSONL) as file:
            listed = list(folder.records())
            lacks = sorted((item.id, item.error.code) for item in listed if item.error)
            digest = hashlib.sha256(repr((declared, lacks)).encode())
            for record in current_records(listed, self._folders.output):
                file.write(line := record.line() + b"\n")
                digest.update(line)
        return listed, digest.hexdigest()

    async def _update(self, host: Host, declared: dict[str, FieldType], show: Listener) -> Tally:
        texts, tally = Mount("texts", self._texts), Tally()
        request = Update(
            caller=operator(self._settings),
            texts=host.services.path_inside(texts),
            recipe=self._note.recipe,
            declared=declared,
            rebuild=self._rebuild,
        )
        async with open_assistant(host, self._zone_plan, indexing=True, mounts=[texts]) as zone:
            async for tally in zone.stream(request):
                show(tally)
        return tally
