"""Gathers the faults of a configuration, so that all are told at once."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fumehood.config.yaml_file import Location, place_of
from fumehood_core.errors import SetupError


class Faults(list[str]):
    @contextmanager
    def noted(self, path: Path | None = None, location: Location = ()) -> Iterator[None]:
        try:
            yield
        except SetupError as error:
            self.append(f"{place_of(path, location)}: {error}" if path else str(error))

    def raise_any(self) -> None:
        if self:
            raise SetupError("\n".join(self))
