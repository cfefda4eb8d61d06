"""Answers the assistant zone's calls of the built-in tools."""

import asyncio
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

from fumehood.assisting.indexing.notes import read_note
from fumehood.assisting.session import Host
from fumehood.assisting.workbench.items import Items
from fumehood.assisting.workbench.jobs import Outcome, run_tool, throwaway_folder
from fumehood.assisting.workbench.lending import Lender
from fumehood.assisting.written import write_output
from fumehood.running.request import Folders
from fumehood_core.assistant.work_orders import COPIES, MIB, PRODUCT, Limits, Order
from fumehood_core.assistant.workbench import (
    AT_ONCE,
    CALLS,
    Call,
    GitHistory,
    ListFiles,
    Python,
    SaveFile,
    Shell,
    UseTool,
)
from fumehood_core.errors import SetupError
from fumehood_core.folders import Folder
from fumehood_core.terminal import inert

LIMITS = Limits()

_THREADS = ThreadPoolExecutor(AT_ONCE, "workbench")


async def use_tool(host: Host, request: UseTool) -> str:
    cancelled = threading.Event()
    work = _THREADS.submit(Errand(host, request, cancelled).carry_out)
    try:
        return await asyncio.wrap_future(work)
    except asyncio.CancelledError:
        cancelled.set()
        with suppress(Exception):  # the services must outlive the box
            await asyncio.wrap_future(work)
        raise


class Errand:
    def __init__(self, host: Host, request: UseTool, cancelled: threading.Event) -> None:
        self._request, self._settings = request, host.settings.for_tenant(request.tenant)
        self._host, self._cancelled = host, cancelled

    def carry_out(self) -> str:
        call = CALLS[self._request.tool].model_validate_json(self._request.arguments)
        if isinstance(call, SaveFile):
            return self._save(call)
        if isinstance(call, ListFiles):  # it opens nothing, so there is nothing to put in a box
            with self._lender() as lender:
                return lender.listing(call)
        with throwaway_folder(self._settings.lab) as folder:
            outcome = self._run(call, folder)
        if isinstance(call, Shell | Python):
            ending = f"\n[Exit code {outcome.exit_code}.]" if outcome.exit_code else ""
            return (_words(outcome) + ending).strip("\n") or "[It printed nothing.]"
        return _words(_unless_failed(outcome)) or "[Nothing to show.]"

    def _save(self, call: SaveFile) -> str:
        data = self._make(call.recipe) if call.recipe else (call.content or "").encode()
        if self._cancelled.is_set():
            raise SetupError("The call was cancelled, and nothing was saved.")
        path = write_output(self._settings.lab.output, call.name, data, overwrite=call.overwrite)
        return f"Saved {len(data):,} bytes as {path} in the output folder."

    def _make(self, recipe: Call) -> bytes:
        with throwaway_folder(self._settings.lab) as folder:
            _unless_failed(self._run(recipe, folder, quiet=True))
            with Folder(folder) as made:
                if (data := made.read(PRODUCT, LIMITS.file_mib * MIB)) is None:
                    raise SetupError(f"This call of {recipe.tool} makes no file to save.")
        return data

    def _run(self, call: Call, folder: Path, quiet: bool = False) -> Outcome:
        arguments = call.model_dump()
        if call.named() or isinstance(call, GitHistory):
            with self._lender() as lender:
                lender.lend(call, folder / COPIES)
                if isinstance(call, GitHistory):
                    arguments["hidden"] = lender.items.hidden_in(call.repository)
        return run_tool(self._host, folder, Order(call.tool, arguments, LIMITS, quiet), self._cancelled)

    @contextmanager
    def _lender(self) -> Iterator[Lender]:
        lab, note = self._settings.lab, read_note(self._settings)
        folders = note.folders(lab) if note else Folders(lab.input, lab.output)
        try:
            with Items(self._settings, folders.input, folders.output) as items:
                yield Lender(items, self._request.permitted, LIMITS)
        except OSError as error:
            raise SetupError(f"The items cannot be read or copied: {error.strerror}.") from error


def _unless_failed(outcome: Outcome) -> Outcome:
    if outcome.exit_code:
        silent = f"The tool ended with code {outcome.exit_code}. `fumehood logs workbench` may say why."
        raise SetupError(_words(outcome) or silent)
    return outcome


def _words(outcome: Outcome) -> str:
    text = outcome.untrusted_output.decode(errors="replace").replace("\r\n", "\n")
    cut = f"\n[Stopped at the limit of {LIMITS.output_bytes:,} bytes of output.]"
    return inert(text, keep="\n\t").rstrip("\n") + (cut if outcome.exit_code is None else "")


HANDLERS = {UseTool: use_tool}
