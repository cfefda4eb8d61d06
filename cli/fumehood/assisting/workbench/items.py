"""The files of a tenant's input that a tool may be given."""

import os
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO, Self

from fumehood.cleaning import never_input
from fumehood.config.pipeline import load_pipeline, pipeline_path
from fumehood.running.last_request import last_flags
from fumehood.settings import Settings
from fumehood_core.errors import SetupError
from fumehood_core.folders import Folder
from fumehood_core.ids import id_of, path_of
from fumehood_core.pipeline import exclusion_test

_HISTORY = re.compile(r"HEAD|config|packed-refs|shallow|(refs|reftable|objects/(pack|[0-9a-f]{2}))/.+")


class Items:
    """Leaves out links, the pipeline's `exclude` list, and whatever is the lab's own or another tenant's."""

    def __init__(self, settings: Settings, top: Path | None = None, output: Path | None = None) -> None:
        lab = settings.lab
        top, output = (top or lab.input).resolve(), output or lab.output
        pipeline = pipeline_path(lab, last_flags(lab, output).get("pipeline"))
        self._exclude = [pattern.rstrip("/") for pattern in load_pipeline(pipeline).exclude]
        self._is_excluded = exclusion_test(self._exclude)
        self._ours = {
            id_of(os.fsencode(path.relative_to(top)))
            for path in map(Path.resolve, (output, lab.output, *never_input(lab)))
            if path.is_relative_to(top)
        }
        self._listed = lru_cache(16)(self._entries)
        try:
            self._folder = Folder(top)
        except OSError as error:
            raise SetupError(
                f"There are no input files: their folder is missing ({error.strerror})."
            ) from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._folder.__exit__()

    def below(self, typed: str) -> Iterator[str]:
        """The ID of this file, or those of the files below this folder, in order. Nothing if it is absent."""
        waiting = [found] if (found := self._find(typed)) else []
        while waiting:
            item_id, is_folder = waiting.pop()
            if is_folder:
                waiting += sorted(self._entries(item_id).items(), reverse=True)
            else:
                yield item_id

    def history(self, repository: str) -> Iterator[str]:
        """The data in a folder's .git, which is otherwise left out. No hook, and no pointer elsewhere."""
        if found := self._find(repository):
            top = path_of(f"{found[0]}/.git".lstrip("/"))
            for path in self._folder.files(top):
                if _HISTORY.fullmatch(path.removeprefix(f"{top}/")):
                    yield id_of(os.fsencode(path))

    def hidden_in(self, repository: str) -> list[str]:
        """What is left out, as git's patterns from that folder."""
        prefix = "".join(f"{name}/" for name in _names(repository))
        patterns = [pattern.removeprefix(prefix) for pattern in (*self._exclude, *sorted(self._ours))]
        return [form.format(each) for each in patterns for form in ("{}", "{}/*", "*/{}", "*/{}/*")]

    def open(self, item_id: str) -> BinaryIO | None:
        """Only for an ID that `below` or `history` gave."""
        return self._folder.open(path_of(item_id))

    def _find(self, typed: str) -> tuple[str, bool] | None:
        """Goes by the listings, lest another spelling, such as `.ENV` on a Mac, open what is left out."""
        item_id, is_folder = "", True
        for name in _names(typed):
            entries = self._listed(item_id) if is_folder else {}
            if (item_id := f"{item_id}/{name}".lstrip("/")) not in entries:
                return None
            is_folder = entries[item_id]
        return None if typed.startswith("/") else (item_id, is_folder)

    def _entries(self, folder: str) -> dict[str, bool]:
        prefix, found = f"{folder}/" if folder else "", {}
        for name, is_folder in self._folder.entries(path_of(folder)):
            item_id = prefix + id_of(os.fsencode(name))
            if not (item_id in self._ours or self._is_excluded(name) or self._is_excluded(item_id)):
                found[item_id] = is_folder
        return found


def _names(typed: str) -> list[str]:
    return [name for name in typed.split("/") if name not in ("", ".")]
