"""Runs the pipeline on uploads, as the tenant's last run ran it."""

import threading
from collections.abc import Collection, Mapping
from pathlib import Path

from fumehood.assisting.indexing.notes import read_note
from fumehood.locks import is_locked
from fumehood.running.agent import run_agent
from fumehood.running.last_request import last_flags
from fumehood.running.plan import make_plan
from fumehood.running.request import Request, find_folders
from fumehood.settings import Settings
from fumehood_core.errors import SetupError
from fumehood_core.output import OutputFolder
from fumehood_core.plan import Assignment
from fumehood_core.records import Record, SpecialistUsed

LOOK_SECONDS = 0.2


class WouldReplace(SetupError):
    """A run for an upload would spoil the tables that are there."""


def request_for(settings: Settings, item_ids: Collection[str] = ()) -> Request:
    """Refuses unless this run would carry on the last."""
    lab = settings.lab
    if lab.is_implicit:
        raise WouldReplace("Uploads need a lab. Make one with `fumehood init DIR`, and serve from there.")
    for folder in (lab.input, lab.output):
        folder.mkdir(parents=True, exist_ok=True)
    with OutputFolder(lab.output) as output:
        request = Request(lab.input, lab.output, items=sorted(item_ids), **last_flags(lab, lab.output))
        last, note = output.summary(), read_note(settings)
    folders = find_folders(lab, request)
    fix = (
        f"Uploads go to {lab.input}. Run and index that into {lab.output}, or give the users another tenant."
    )
    if last and Path(last.input) != folders.input:
        raise WouldReplace(f"{lab.output} holds the tables of {last.input}. {fix}")
    if note and (indexed := note.folders(lab)) != folders:
        raise WouldReplace(f"The index is of {indexed.input} and {indexed.output}. {fix}")
    planned = make_plan(settings, request, folders).assignments
    if last and _recipes(planned) != _recipes(last.specialists):
        raise WouldReplace(
            f"The pipeline, its model or the parsers have changed since the last run on {lab.input}. "
            "Run it again as you want uploads processed."
        )
    return request


def _recipes(specialists: Mapping[str, Assignment | SpecialistUsed]) -> dict[str, tuple[str, str]]:
    return {name: (each.model, each.recipe) for name, each in specialists.items()}


def process(settings: Settings, item_ids: Collection[str], stopping: threading.Event) -> dict[str, Record]:
    """An item that the pipeline excludes has no record."""
    interrupted = False

    def stop_if_told(event: object) -> None:
        nonlocal interrupted
        if stopping.is_set() and not interrupted:
            interrupted = True
            raise KeyboardInterrupt  # the run then keeps its finished work

    while is_locked(settings.lab.output):  # that run is the one to carry on
        if stopping.wait(LOOK_SECONDS):
            raise SetupError("The server is stopping.")
    with run_agent(settings, request_for(settings, item_ids), stop_if_told) as outcome:
        if not (outcome.done and outcome.done.summary.complete):
            raise SetupError(outcome.stopped or "The run was interrupted.")
        with OutputFolder(outcome.output) as output:
            return {item_id: record for item_id in item_ids if (record := output.record(item_id))}
