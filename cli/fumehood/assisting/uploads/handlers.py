"""Answers the zone's `Store` and `Process`. Uploads that arrive during a run share the next one."""

import asyncio
import threading
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

from fumehood.assisting.indexing import update_index
from fumehood.assisting.serving.notices import tell
from fumehood.assisting.session import Host
from fumehood.assisting.uploads.running import WouldReplace, process, request_for
from fumehood.assisting.uploads.storing import QUOTA_MIB, OverQuota, store
from fumehood.config.policies import load_policies
from fumehood.running.request import Request
from fumehood.runtimes.database import connect
from fumehood.runtimes.zones import gateway_environment, mock_environment
from fumehood.settings import Settings
from fumehood_core.assistant.callers import Caller
from fumehood_core.assistant.uploading import UPLOAD, Declined, Process, Receipt, Store
from fumehood_core.errors import SetupError
from fumehood_kb.users import holder_of

SEE_LOG = "The server's output tells its operator why."
NOT_ALLOWED = Declined(status=403, code="upload_denied", message="This upload is not allowed.")
WOULD_REPLACE = Declined(
    status=409,
    code="tables_in_use",
    message=f"A run for this upload would replace the tables of another folder or pipeline. {SEE_LOG}",
)
FAILED = Declined(
    status=503, code="not_processed", message=f"The file was not processed. Send it again later. {SEE_LOG}"
)
OVER_QUOTA = Declined(
    status=413, code="over_quota", message="Your uploads would pass their quota. Ask the operator for room."
)
EXCLUDED = Declined(
    status=422, code="excluded", message="The pipeline's `exclude` leaves this name out. Use another."
)
_DECLINED: dict[type, Declined] = {WouldReplace: WOULD_REPLACE, OverQuota: OVER_QUOTA}


@dataclass
class Batch:
    item_ids: set[str] = field(default_factory=set)
    receipts: "asyncio.Task[dict[str, Receipt]] | None" = None


class Desk:
    def __init__(self, host: Host, upload_mib: int, quota_mib: int) -> None:
        self._host, self._most_bytes, self._quota_mib = host, upload_mib << 20, quota_mib
        self._services = _told_to_services(host.settings)
        self._stored: list[tuple[Caller, str]] = []
        self._waiting: dict[str, Batch] = {}
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self.stopping = threading.Event()

    async def store(self, caller: Caller, request: Store) -> str | Declined:
        settings = self._host.settings.for_tenant(caller.tenant)
        if len(request.data) > self._most_bytes or not load_policies(settings).of(caller).allows_tool(UPLOAD):
            return NOT_ALLOWED
        await asyncio.to_thread(request_for, settings)  # a refusal then leaves no file behind
        item_id = await asyncio.to_thread(
            store, settings.lab.input, caller.name, request.name, request.data, self._quota_mib
        )
        self._stored.append((caller, item_id))
        return item_id

    async def process(self, caller: Caller, request: Process) -> Receipt | Declined:
        if (caller, request.item_id) not in self._stored:
            return NOT_ALLOWED
        self._stored.remove((caller, request.item_id))
        batch = self._waiting.setdefault(caller.tenant, Batch())
        batch.item_ids.add(request.item_id)
        batch.receipts = batch.receipts or asyncio.create_task(self._run(caller.tenant))
        return (await asyncio.shield(batch.receipts)).get(request.item_id, EXCLUDED)

    async def _run(self, tenant: str) -> dict[str, Receipt]:
        async with self._turns[tenant]:
            item_ids, settings = self._waiting.pop(tenant).item_ids, self._host.settings.for_tenant(tenant)
            if _told_to_services(settings) != self._services:  # the run would wait for this server to end
                raise SetupError("The gateway's settings have changed. Start `fumehood serve` again.")
            records = await asyncio.to_thread(process, settings, item_ids, self.stopping)
            indexed = True
            try:
                await update_index(self._host, settings, Request(settings.lab.input, settings.lab.output))
            except SetupError as error:
                indexed = False
                tell(f"An upload for the tenant {tenant} was not indexed. {error}")
        shown = set(Receipt.model_fields)
        return {
            item_id: Receipt(**record.model_dump(include=shown), indexed=indexed)
            for item_id, record in records.items()
        }


def _told_to_services(settings: Settings) -> dict[str, str]:
    return gateway_environment(settings, mock="", sandbox="", ledger_url="") | mock_environment(settings)


_desks: dict[Host, Desk] = {}


@asynccontextmanager
async def taking_uploads(host: Host, upload_mib: int, quota_mib: int = QUOTA_MIB) -> AsyncIterator[None]:
    """At any other time, the host refuses them."""
    desk = _desks[host] = Desk(host, upload_mib, quota_mib)
    try:
        yield
    finally:
        desk.stopping.set()
        del _desks[host]


def _for_the_keys_holder(step: Callable[[Desk, Caller, Any], Awaitable[Any]]) -> Any:
    async def handle(host: Host, request: Store | Process) -> Any:
        try:
            if (desk := _desks.get(host)) and (caller := await asyncio.to_thread(_holder, host, request.key)):
                return await step(desk, caller, request)
        except (SetupError, OSError) as error:
            tell(f"An upload failed. {error}")
            return _DECLINED.get(type(error), FAILED)
        return NOT_ALLOWED

    return handle


def _holder(host: Host, key: str) -> Caller | None:
    with connect(host.services.admin_url) as connection:
        return holder_of(connection, key)


HANDLERS = {Store: _for_the_keys_holder(Desk.store), Process: _for_the_keys_holder(Desk.process)}
