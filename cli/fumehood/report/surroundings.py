"""The words on either side of each quote. A bare “6” does not show why it was taken for the total."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

import click

from fumehood.reviewing.store import remembered_text
from fumehood.runtimes import open_runtime
from fumehood.runtimes.database import connect
from fumehood.settings import Settings
from fumehood_core.errors import SetupError
from fumehood_core.records import Evidence
from fumehood_core.terminal import inert

Recall = Callable[[str], str | None]
"""The extracted text of the bytes with this hash."""

_AROUND = 40


def surroundings(evidence: dict[str, Evidence], text: str) -> dict[str, tuple[str, str]]:
    return {
        path: (text[max(0, found.start - _AROUND) : found.start], text[found.end : found.end + _AROUND])
        for path, found in evidence.items()
        if text[found.start : found.end] == found.quote
    }


@contextmanager
def recalling(settings: Settings) -> Iterator[Recall]:
    """Opens the memory only when first asked. A report can do without it."""
    with ExitStack() as stack:

        @cache
        def memory() -> Any:
            if not (settings.mode_includes("kb") and (settings.lab.state.exists() or settings.get("KB_URL"))):
                return None
            try:
                services = stack.enter_context(open_runtime(settings).services())
                return stack.enter_context(connect(services.admin_url))
            except SetupError as error:
                click.echo(inert(f"Quotes are shown without the words around them: {error}"), err=True)
                return None

        yield lambda sha256: remembered_text(memory(), sha256) if memory() else None
