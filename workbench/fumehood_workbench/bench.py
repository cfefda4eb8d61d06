"""What a tool has to work with."""

from pathlib import Path
from typing import NamedTuple

from fumehood_core.assistant.work_orders import COPIES, PRODUCT, Limits
from fumehood_core.ids import path_of


class Refusal(Exception):
    """The message goes back to the model."""


class Bench(NamedTuple):
    folder: Path
    limits: Limits
    runs_programs: bool

    @property
    def copies(self) -> Path:
        return self.folder / COPIES

    @property
    def product(self) -> Path:
        return self.folder / PRODUCT

    def file(self, item_id: str) -> Path:
        path = self.copies / path_of(item_id)
        if not path.is_file():
            raise Refusal(f"{item_id!r} is a folder. Name one file; list_files shows them.")
        return path

    def files(self) -> list[Path]:
        """Every copy, by its path from the current folder."""
        return sorted(path.relative_to(self.copies) for path in self.copies.rglob("*") if path.is_file())
