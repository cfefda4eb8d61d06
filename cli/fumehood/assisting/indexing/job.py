"""One update of a tenant's index: the agent gathers text, then the assistant zone embeds it."""

import asyncio
import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from fumehood.assisting.indexing.notes import (
    Note,
    notes_folder,
    read_note,
    save_note,
    stamp_of_input,
    stamp_of_output,
)
from fumehood.assisting.indexing.records import current_records, declared_types
from fumehood.assisting.plan import make_plan
from fumehood.assisting.session import Host, open_assistant, operator
from fumehood.cleaning import delete
from fumehood.running.agent import agent_job
from fumehood.running.events import follow
from fumehood.running.last_folders import portable
from fumehood.running.request import Folders
from fumehood.runtimes.base import Mount
from fumehood.settings import Settings
from fumehood_core.assistant.searching import PASSAGES_VERSION, Tally, Update
from fumehood_core.errors import SetupError
from fumehood_core.folders import Folder
from fumehood_core.output import JSONL, OutputFolder
from fumehood_core.plan import Notice, Plan, Progress
from fumehood_core.plugins.entries import plugin_entries
from fumehood_core.plugins.versions import with_plugins
from fumehood_core.records import Problem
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

    def __init__(self, settings: Settings, folders: Folders, plan: Plan, *, rebuild: bool = False) -> None:
        self._settings, self._folders, self._plan, self._rebuild = settings, folders, plan, rebuild
        self._zone_plan = make_plan(settings)
        self._texts = notes_folder(settings.lab) / "texts"
        parsers = with_plugins(plan.parser_recipe, plugin_entries())
        self._note = Note(
            input=portable(settings.lab, folders.input),
            output=portable(settings.lab, folders.output),
            not_input=plan.not_input,
            input_stamp=stamp_of_input(folders.input, plan.not_input),
            output_stamp="",
            recipe=hashlib.sha256(f"{PASSAGES_VERSION} {parsers}".encode()).hexdigest()[:16],
            embedding=self._zone_plan.embedding.identity,
        )

    @contextmanager
    def gathering(self) -> Iterator[Mount]:
        """The folder for the agent. It holds text, so it lasts no longer than the update."""
        delete(self._texts)  # left by an update that was killed
        self._texts.mkdir()
        try:
            before, now = read_note(self._settings), self._note
            is_sound = before and before.finished and not self._rebuild
            if is_sound and before and (before.recipe, before.embedding) == (now.recipe, now.embedding):
                (self._texts / HELD).write_bytes((self._texts.parent / HELD).read_bytes())
            yield Mount("texts", self._texts, writable=True)
        finally:
            delete(self._texts)

    async def gather(self, host: Host, texts: Mount, show: Listener) -> None:
        mounts, output = [Mount("input", self._folders.input), texts], self._folders.output
        plan = self._plan.model_copy(update={"refresh": self._rebuild})
        with agent_job(self._settings, host.services, mounts, lambda: plan, output) as (agent, outcome):
            await asyncio.to_thread(follow, agent, outcome, show)
        if not outcome.gathered:
            raise SetupError(outcome.stopped or "The agent was stopped. Run `fumehood index` again.")

    async def embed(self, host: Host, show: Listener) -> Indexed:
        lab, output, texts = self._settings.lab, self._folders.output, Mount("texts", self._texts)
        note = self._note.model_copy(update={"output_stamp": stamp_of_output(output)})
        items, lacking, whole = await asyncio.to_thread(self._join_records)
        request = Update(
            caller=operator(self._settings),
            texts=host.services.path_inside(texts),
            recipe=note.recipe,
            declared=declared_types(output),
            rebuild=self._rebuild,
        )
        before = read_note(self._settings) or note  # its model stays until the new one has answered
        save_note(lab, note.model_copy(update={"embedding": before.embedding}))
        async with open_assistant(host, self._zone_plan, indexing=True, mounts=[texts]) as zone:
            async for tally in zone.stream(request):
                show(tally)
        with Folder(self._texts.parent) as folder:
            folder.write(HELD, "\n".join(whole).encode())
        save_note(lab, note.model_copy(update={"finished": True}))
        return Indexed(self._folders, items, lacking, tally, self._zone_plan.embedding.mock)

    def _join_records(self) -> tuple[int, dict[str, Problem], set[str]]:
        """Returns the number of items, those that lack text, and the hashes of the others."""
        with OutputFolder(self._texts) as folder:
            listed = list(folder.records())
            with folder.replacing(JSONL) as file:
                file.writelines(each.line() + b"\n" for each in current_records(listed, self._folders.output))
        lacking = {item.id: item.error for item in listed if item.error}
        return len(listed), lacking, {item.sha256 for item in listed if item.sha256 and not item.error}
