"""Shows an update of the index: progress on standard error, and the lines that close it."""

import sys
import time
from collections import defaultdict

import click

from fumehood.assisting.indexing.asking import MOCK_EMBEDDING
from fumehood.assisting.indexing.job import Indexed
from fumehood.running.progress import Display
from fumehood.wording import count, table
from fumehood_core.assistant.searching import Tally
from fumehood_core.plan import Notice, Progress
from fumehood_core.strings import first_few
from fumehood_core.terminal import inert
from fumehood_core.texts import NEEDS_OCR, NO_TEXT

EVERY_SECONDS = 3
NAMED = 3

_REASONS = {NO_TEXT: "with no text", NEEDS_OCR: "with scans or pictures, which need OCR (docs/formats.md)"}


class IndexDisplay:
    def __init__(self) -> None:
        self._files = Display()
        self._said_at: float | None = None

    def show(self, event: Progress | Notice | Tally) -> None:
        if not isinstance(event, Tally):
            self._files.show(event)
            return
        self.close()
        self._said_at = self._said_at or time.monotonic()
        if event.embedded and time.monotonic() - self._said_at > EVERY_SECONDS:
            print(f"Embedded {count(event.embedded, 'passage')}.", file=sys.stderr, flush=True)
            self._said_at = time.monotonic()

    def close(self) -> None:
        self._files.close()


def report(indexed: Indexed) -> None:
    tally, by_code = indexed.tally, defaultdict(list)
    for item_id, problem in sorted(indexed.lacking.items()):
        by_code[problem.code].append(item_id)
    lines = table(
        {
            "Index": f"{count(indexed.items, 'item')} of {indexed.folders.input}",
            "Passages": f"{tally.passages:,}: {tally.embedded:,} embedded, {tally.removed:,} removed",
            "Model": tally.replaced_model
            and f"changed (it was {tally.replaced_model}), so all were embedded",
        }
    )
    for code, ids in sorted(by_code.items()):
        reason = _REASONS.get(code) or f"for {code} ({indexed.lacking[ids[0]].message})"
        lines += table({"Not read": f"{len(ids):,} {reason}: {first_few(ids, NAMED)}"})
    for line in lines:
        click.echo(inert(line))
    if indexed.mock:
        click.secho(MOCK_EMBEDDING, err=True, fg="yellow")
