"""Gathers text for the index, beside a run or on its own. See `fumehood_core.texts`."""

from contextlib import AsyncExitStack

from fumehood_agent.chain import Chain
from fumehood_agent.events import Ticker
from fumehood_agent.failures import caught
from fumehood_agent.items import Item, problem_of
from fumehood_agent.parsing import Parsing
from fumehood_agent.services import Services
from fumehood_core.errors import ItemError
from fumehood_core.folders import Folder
from fumehood_core.kinds import KINDS_WITH_MEMBERS
from fumehood_core.output import JSONL
from fumehood_core.plugins.catalogue import kinds_with_text
from fumehood_core.records import Problem, Record
from fumehood_core.texts import HELD, NEEDS_OCR, NO_TEXT, TEXTS, Text

_NO_TEXT = Problem(code=NO_TEXT, message="There is no text in this.")
_NEEDS_OCR = Problem(code=NEEDS_OCR, message="Some or all of this is a picture, and OCR is not installed.")


class Gathering:
    def __init__(self, path: str, key: str, closing: AsyncExitStack) -> None:
        self._key = key
        with Folder(path) as folder:
            self._held = set((folder.read(HELD) or b"").decode().split())
            self._records = closing.enter_context(folder.create(JSONL))
            self._texts = closing.enter_context(folder.create(TEXTS))
        self._taken: set[str] = set()

    def wants(self, item: Item) -> bool:
        return item.kind in kinds_with_text() and item.sha256 not in self._held

    async def take(self, parsing: Parsing) -> Problem | None:
        """Returns the reason if text is missing."""
        item = parsing.item
        try:
            with caught():
                pages = (await parsing.extracted(self._key)).pages
        except ItemError as error:
            return problem_of(error)
        if item.sha256 not in self._taken:
            self._taken.add(item.sha256)
            text = Text(sha256=item.sha256, kind=item.kind, pages=pages)
            self._texts.write(text.model_dump_json().encode() + b"\n")
        if any(page.origin == "unread" for page in pages):
            return _NEEDS_OCR
        if not any(page.text.strip() for page in pages):
            return _NO_TEXT
        self._held.add(item.sha256)
        return None

    def note(self, item: Item, lack: Problem | None = None) -> None:
        if item.kind not in (*kinds_with_text(), *KINDS_WITH_MEMBERS):
            lack = _NO_TEXT
        self.note_record(item.record("skipped", error=lack))

    def note_record(self, record: Record) -> None:
        self._records.write(record.line() + b"\n")


class TextOnly:
    """What becomes of the items where the plan has no specialists."""

    def __init__(self, services: Services, gathering: Gathering, ticker: Ticker) -> None:
        self._services, self._gathering, self._ticker = services, gathering, ticker

    def was_listed_before(self, item_id: str) -> bool:
        return False

    def conclude(self, record: Record) -> None:
        self._gathering.note_record(record)
        self._ticker.count()

    def conclude_at_once(self, item: Item, chain: Chain) -> bool:
        if self._gathering.wants(item):
            return False
        self._gathering.note(item)
        self._ticker.count()
        return True

    def put_off(self, item: Item, reason: Problem) -> None:
        self.conclude(item.record("skipped", error=reason))

    async def work(self, item: Item, chain: Chain) -> None:
        self._gathering.note(item, await self._gathering.take(Parsing(item, self._services)))
        self._ticker.count()
