"""A tenant's index as a reader sees it. Another process may be updating it meanwhile."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import pyarrow as pa

from fumehood_assistant.context import Context
from fumehood_assistant.errors import Refusal
from fumehood_assistant.search.layout import FAULTS, FORMAT, ROWS, State, damaged, folder_of, read_state
from fumehood_assistant.zone import Zone
from fumehood_core.assistant.searching import NO_INDEX

if TYPE_CHECKING:
    from fumehood_assistant.search.places import Places

Found = TypeVar("Found")
TENANTS_KEPT = 16
PAUSES = (0, 0.05, 0.1, 0.2, 0.3, 0.4)


class Snapshot:
    def __init__(self, folder: Path, state: State) -> None:
        self.state = state
        self._generation = folder / state.generation
        self._opening = asyncio.Lock()
        self._places: Places | None = None

    @cached_property
    def rows(self) -> pa.Table:
        with pa.OSFile(str(self._generation / ROWS)) as file:
            rows = pa.ipc.open_file(file).read_all()
        rows.validate(full=True)
        return rows

    async def places(self) -> "Places":
        from fumehood_assistant.search.places import Places  # the rows alone need no LanceDB

        async with self._opening:
            self._places = self._places or await Places.open(self._generation, self.rows)
        return self._places


async def reading(context: Context, read: Callable[[Snapshot], Awaitable[Found]]) -> Found:
    """An update deletes the files of earlier versions at once, so a read that fails is tried afresh."""
    folder, snapshots = folder_of(context), await context.zone.part(_snapshots)
    for pause in PAUSES:
        await asyncio.sleep(pause)
        snapshot = snapshots.pop(folder, None)
        if not (state := read_state(folder)):
            raise Refusal(409, "no_index", NO_INDEX)
        if state.format != FORMAT:
            raise Refusal(409, "index_outdated", "Another release made the index. Run `fumehood index`.")
        snapshots[folder] = snapshot = (
            snapshot if snapshot and snapshot.state == state else Snapshot(folder, state)
        )
        if len(snapshots) > TENANTS_KEPT:
            del snapshots[next(iter(snapshots))]
        try:
            return await read(snapshot)
        except FAULTS as error:
            snapshots.pop(folder, None)
            fault = error
    raise damaged() from fault


async def _snapshots(zone: Zone) -> dict[Path, Snapshot]:
    return {}
