"""Turns an archive's members and a mail's attachments into items. Their IDs are numbers, never names."""

import asyncio
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial
from typing import BinaryIO, cast

from pydantic import TypeAdapter

from fumehood_agent.items import Fingerprint, Item, Place, fingerprint, problem_of
from fumehood_agent.parsing import Parsing
from fumehood_agent.services import Services
from fumehood_core.errors import ItemError
from fumehood_core.kinds import UNPACK_TOOL
from fumehood_core.parsed import Member
from fumehood_core.records import Problem, Record

Entry = tuple[str, int, Fingerprint | Problem]
"""A member's name, its size, and what it is or why that is not known."""

_ENTRIES = TypeAdapter(list[Entry], config={"defer_build": True})


@dataclass(slots=True)
class Allowance:
    """What one file may still unpack to, at all levels together."""

    members: int
    size: int


class Container:
    """The list of members is remembered. Their bytes are unpacked only if one of them needs work."""

    def __init__(self, item: Item, services: Services, allowance: Allowance) -> None:
        self._item = item
        self._services = services
        self._allowance = allowance
        self._most = (allowance.members, allowance.size)
        self._spool: BinaryIO | None = None
        self._unpacked: asyncio.Task[list[Member]] | None = None

    async def members(self) -> list[Item | Record]:
        name = "members:{}:{}".format(*self._most)
        entries = _ENTRIES.validate_json(await Parsing(self._item, self._services).once(name, self._list))
        members: list[Item | Record] = []
        parent, offset = self._item.id, 0
        for number, (member_name, size, found) in enumerate(entries, 1):
            member_id = f"{parent}/{number}"
            if isinstance(found, Problem):
                members.append(
                    Record(id=member_id, parent=parent, name=member_name, status="error", error=found)
                )
            else:
                members.append(Item(member_id, found, partial(self._locate, offset), parent, member_name))
            offset += size
        self._allowance.members -= len(entries)
        self._allowance.size -= offset
        return members

    def close(self) -> None:
        if self._unpacked:
            self._unpacked.cancel()
        if self._spool:
            self._spool.close()

    async def _list(self) -> bytes:
        entries: list[Entry] = []
        offset = 0
        for member in await self._unpack_once():
            entries.append((member.name, member.bytes, await self._identify(member, offset)))
            offset += member.bytes
        return _ENTRIES.dump_json(entries)

    async def _identify(self, member: Member, offset: int) -> Fingerprint | Problem:
        if member.problem:
            return Problem(code=member.problem[0], message=member.problem[1])
        try:
            async with self._locate(offset) as place:
                return await fingerprint(*place, member.bytes, self._services.plan.limits)
        except ItemError as error:
            return problem_of(error)

    @asynccontextmanager
    async def _locate(self, offset: int) -> AsyncIterator[Place]:
        await self._unpack_once()
        assert self._spool
        yield self._spool.fileno(), offset

    async def _unpack_once(self) -> list[Member]:
        self._unpacked = self._unpacked or asyncio.create_task(self._unpack())
        return await asyncio.shield(self._unpacked)

    async def _unpack(self) -> list[Member]:
        services = self._services
        spool = self._spool = cast(BinaryIO, tempfile.TemporaryFile())  # noqa: SIM115 (closed in `close`)
        with services.tracer.span(UNPACK_TOOL, "tool", item=self._item.id):
            async with self._item.content() as content:
                members = await services.sandbox.unpack(services.plan.key, content, spool, *self._most)
        spool.flush()
        return members
