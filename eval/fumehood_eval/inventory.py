"""What the last run listed, and whether a record describes the input as it is now."""

import unicodedata
from functools import cached_property

from fumehood_core.output import OutputFolder
from fumehood_core.records import Record
from fumehood_core.rows import results_of


class Inventory:
    def __init__(self, output: OutputFolder, input_hashes: dict[str, str]) -> None:
        self._input_hashes = input_hashes
        self.listed: dict[str, tuple[str | None, str | None]] = {}
        """The hash and the parent of each item in results.jsonl."""
        self.field_names: dict[str, object] = {}
        for record in output.records():
            self.listed[record.id] = record.sha256, record.parent
            self.field_names |= dict.fromkeys(results_of(record)[0][1])

    def why_missing(self, item_id: str) -> str:
        meant = self._ids_by_plain_form.get(_plain(item_id), item_id)
        hint = f"Did you mean `{meant}`?" if meant != item_id else "Check the ID, or run again."
        return f"The output has no record of it. {hint}"

    def why_stale(self, record: Record) -> str | None:
        item_id, sha256, parent = record.id, record.sha256, record.parent
        if sha256 is None and record.status in ("error", "skipped"):  # never read, so it claims no bytes
            return None
        if parent and self.listed.get(item_id) != (sha256, parent):
            return "The record is left from other bytes: the last run did not unpack this. Run again."
        # A member is as fresh as the file that it came out of.
        while parent and len(parent) < len(item_id):
            item_id = parent
            sha256, parent = self.listed.get(item_id, (None, None))
        if item_id not in self._input_hashes:
            return f"The record is left over: `{item_id}` is not a readable file in the input. Run again."
        if self._input_hashes[item_id] != sha256:
            return f"The record is left from other bytes: `{item_id}` has changed. Run again."
        return None

    @cached_property
    def _ids_by_plain_form(self) -> dict[str, str]:
        return {_plain(item_id): item_id for item_id in self.listed}


def _plain(item_id: str) -> str:
    """Its last name, whatever the system, the letter case or the form of its accents."""
    return unicodedata.normalize("NFC", item_id).casefold().replace("\\", "/").rpartition("/")[2].strip()
