"""`fumehood run --index`: the run's own agent gathers the text, so nothing is hashed or unpacked twice."""

import asyncio
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager

from fumehood.assisting.indexing.display import IndexDisplay, report
from fumehood.assisting.indexing.job import IndexJob
from fumehood.assisting.indexing.notes import notes_folder
from fumehood.assisting.indexing.updating import WAITING, update_index
from fumehood.assisting.plan import make_plan
from fumehood.assisting.session import Host, require_memory
from fumehood.locks import locked
from fumehood.running.events import Outcome
from fumehood.running.request import Folders
from fumehood.runtimes.base import Mount
from fumehood.settings import Settings
from fumehood_core.plan import Plan


class BesideARun:
    def __init__(self, settings: Settings) -> None:
        require_memory(settings)
        make_plan(settings)  # refuses an embedding model that is not set up, before the run pays
        self._settings = settings
        self._job: IndexJob | None = None

    @contextmanager
    def gathering(self, folders: Folders, plan: Plan) -> Iterator[list[Mount]]:
        if plan.items or plan.limit is not None:  # this run passes over some files, so `finish` gathers
            yield []
            return
        with locked(notes_folder(self._settings.lab), lambda: print(WAITING, file=sys.stderr)):
            self._job = IndexJob(self._settings, folders, plan)
            with self._job.gathering() as texts:
                yield [texts]

    def finish(self, outcome: Outcome) -> None:
        if not (outcome.done and outcome.done.summary.complete):
            print("The run stopped early, so the index is as it was.", file=sys.stderr)
            return
        settings, host = self._settings, Host(self._settings, outcome.services)
        with closing(IndexDisplay()) as display:
            if self._job:
                indexed = asyncio.run(self._job.embed(host, display.show))
            else:
                indexed = asyncio.run(update_index(host, settings, show=display.show))
        report(indexed)
