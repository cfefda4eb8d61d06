"""Reads the policies and the assistants again when their files change."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Generic, TypeVar

from fumehood.assisting.plan import make_plan
from fumehood.assisting.serving.notices import tell
from fumehood.config.assistants import ASSISTANTS_FILE, load_roster
from fumehood.config.policies import load_policies
from fumehood.settings import Settings
from fumehood_core.assistant.policies import POLICIES_FILE
from fumehood_core.errors import SetupError

Loaded = TypeVar("Loaded")

LOOK_SECONDS = 0.5


class Rules:
    """A fault in one file holds up no change to the other."""

    def __init__(self, settings: Settings, assistants: Path | None) -> None:
        root = settings.lab.root
        self._policies = _Watched(root / POLICIES_FILE, lambda: load_policies(settings))
        self._roster = _Watched(
            assistants or root / ASSISTANTS_FILE, lambda: load_roster(settings, assistants)
        )
        self.plan = make_plan(settings, self._roster.value)

    async def look(self) -> None:
        if any([await self._policies.has_changed(), await self._roster.has_changed()]):
            changed = {"policies": self._policies.value, "roster": self._roster.value}
            self.plan = self.plan.model_copy(update=changed)


class _Watched(Generic[Loaded]):
    def __init__(self, path: Path, load: Callable[[], Loaded]) -> None:
        self._path, self._load = path, load
        self._loaded = self._seen = self._content()
        self.value = load()

    async def has_changed(self) -> bool:
        """It waits for two looks that agree: half of a policy may be valid, and allow more."""
        before, self._seen = self._seen, self._content()
        if self._seen != before or self._seen == self._loaded:
            return False
        self._loaded = self._seen
        try:
            if self._seen is None:  # the built-in one would take its place
                raise SetupError(f"{self._path} is gone, or cannot be read.")
            self.value = await asyncio.to_thread(self._load)
        except SetupError as error:
            tell(f"{error}\nThe server goes on with what {self._path.name} said before.")
            return False
        tell(f"{self._path.name} has changed, and holds from now on.")
        return True

    def _content(self) -> bytes | None:
        with suppress(OSError):
            return self._path.read_bytes()
        return None
