"""Decides whether the index needs an update, and of which folders."""

import asyncio
import sys
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from fumehood.assisting.indexing.notes import (
    Note,
    notes_folder,
    read_note,
    stamp_of,
    stamp_of_output,
)
from fumehood.assisting.plan import make_plan as make_zone_plan
from fumehood.assisting.session import Host
from fumehood.lab import Lab
from fumehood.locks import is_locked, locked, refuse_to_wait
from fumehood.running.last_request import last_flags, last_folders, portable
from fumehood.running.plan import make_plan
from fumehood.running.request import Folders, Request, find_folders
from fumehood.settings import Settings
from fumehood_core.errors import SetupError
from fumehood_core.terminal import inert

if TYPE_CHECKING:
    from fumehood.assisting.indexing.job import Indexed, Listener

WAITING = "Waiting for another update of the index."

_failed: dict[Lab, tuple[Folders, str]] = {}
"""A server looks every few seconds. It tries again once there is something new."""


async def update_index(
    host: Host,
    settings: Settings,
    request: Request | None = None,
    *,
    rebuild: bool = False,
    show: "Listener" = lambda event: None,
) -> "Indexed":
    """Of `request`, the folders and the pipeline count. What it leaves out is as in the last run."""
    from fumehood.assisting.indexing.job import IndexJob

    request = request or Request()
    folders = folders_to_index(settings, request)
    named = _named_pipeline(settings, request, folders)
    pipeline = (
        settings.lab.root / named if named else last_flags(settings.lab, folders.output).get("pipeline")
    )
    plan = make_plan(settings, Request(pipeline=pipeline), folders, text_only=True)
    async with _turn(settings.lab):
        job = await asyncio.to_thread(IndexJob, settings, folders, plan, pipeline=named, rebuild=rebuild)
        with job.gathering() as texts:
            await job.gather(host, texts, show)
            return await job.embed(host, show)


async def freshen(host: Host, settings: Settings, *, quick: bool = False) -> None:
    """Updates an index that is stale. If `quick`, only a run or a review makes it so, and no file alone."""
    lab = settings.lab
    if not (note := read_note(settings)) or is_locked(notes_folder(lab)):
        return
    folders = _followed(lab, note)
    state = folders, stamp_of_output(folders.output)
    if quick and _failed.get(lab) == state:
        return
    try:
        if state == (note.folders(lab), note.output_stamp) and (quick or _input_is_as_noted(lab, note)):
            return
        if make_zone_plan(settings).embedding.identity != note.embedding:  # only `index` may repay it all
            raise SetupError("It was made with another embedding model. Run `fumehood index`.")
        print(inert(f"Updating the index of {folders.input}."), file=sys.stderr, flush=True)
        await update_index(host, settings, Request(folders.input, folders.output))
    except (SetupError, OSError) as error:
        _failed[lab] = state
        print(inert(f"The index is out of date. {error}"), file=sys.stderr, flush=True)


def folders_to_index(settings: Settings, request: Request) -> Folders:
    lab, last = settings.lab, last_folders(settings.lab)
    if request.input is None and not last and lab.is_implicit:
        raise SetupError("Name a folder to index: fumehood index DIR.")
    source = last.input if last and request.input is None else request.input
    folders = find_folders(lab, Request(source, request.output))
    return last if last and request.output is None and last.input == folders.input else folders


def _named_pipeline(settings: Settings, request: Request, folders: Folders) -> str | None:
    """What its exclusions kept out must not come in with the next update."""
    if request.pipeline:
        return portable(settings.lab, Path(request.pipeline).resolve())
    note = read_note(settings)
    return note.pipeline if note and note.folders(settings.lab).input == folders.input else None


def _followed(lab: Lab, note: Note) -> Folders:
    """A run into the index's output brings its input along. A run elsewhere leaves the index alone."""
    own, last = note.folders(lab), last_folders(lab)
    has_run = last and last.output == own.output and stamp_of_output(own.output) != note.output_stamp
    return last if last and has_run else own


def _input_is_as_noted(lab: Lab, note: Note) -> bool:
    source = note.folders(lab).input
    return note.finished and source.is_dir() and stamp_of(source, note.not_input) == note.input_stamp


@asynccontextmanager
async def _turn(lab: Lab) -> AsyncIterator[None]:
    """A thread that waited for the lock could not be cancelled."""
    if is_locked(notes_folder(lab)):
        print(WAITING, file=sys.stderr, flush=True)
    with ExitStack() as held:
        while True:
            with suppress(BlockingIOError):
                held.enter_context(locked(notes_folder(lab), refuse_to_wait))
                break
            await asyncio.sleep(0.1)
        yield
