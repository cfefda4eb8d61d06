"""An index of given texts and fields, with no agent and no sandbox.

context = await indexed(zone, {"a.txt": "one page", "b.pdf": ["page 1", "page 2"]}, {"a.txt": {"total": 5}})
"""

import hashlib
import re
import tempfile
from pathlib import Path

from fumehood_assistant.context import Context
from fumehood_assistant.search.building import update
from fumehood_core.assistant.callers import Caller
from fumehood_core.assistant.searching import Update
from fumehood_core.output import JSONL
from fumehood_core.parsed import Page
from fumehood_core.records import Record
from fumehood_core.texts import TEXTS, Text
from support.lab import fresh_tenant


async def indexed(zone, texts, fields=None, *, caller=None, **options):
    """Returns the caller's context: by default, a user of a fresh tenant. A list of pages makes a PDF."""
    context = Context(zone, caller or Caller(name="reader", tenant=fresh_tenant()))
    await update_with(context, texts, fields, **options)
    return context


async def update_with(context, texts, fields=None, *, recipe="test", **options):
    """Returns the last tally. A field with a value such as 2025-04-19 is a date."""
    fields, records, gathered, first = fields or {}, [], [], {}
    for item_id, given in sorted(texts.items()):
        sha256 = hashlib.sha256(repr(given).encode()).hexdigest()
        kind, pages = ("text", [(None, given)]) if isinstance(given, str) else ("pdf", enumerate(given, 1))
        gathered.append(Text(sha256=sha256, kind=kind, pages=[Page(number=n, text=t) for n, t in pages]))
        identity = {"id": item_id, "sha256": sha256, "kind": kind, "duplicate_of": first.get(sha256)}
        records.append(Record(**identity, status="ok", result=fields.get(item_id)))
        first.setdefault(sha256, item_id)
    values = [
        pair for result in fields.values() for row in result.get("rows", [result]) for pair in row.items()
    ]
    dates = {name: "date" for name, value in values if re.fullmatch(r"\d{4}-\d\d-\d\d", str(value))}
    with tempfile.TemporaryDirectory() as folder:
        for name, lines in ((JSONL, records), (TEXTS, gathered)):
            Path(folder, name).write_text("".join(f"{line.model_dump_json()}\n" for line in lines))
        request = Update(caller=context.caller, texts=folder, recipe=recipe, declared=dates, **options)
        return [tally async for tally in update(context, request)][-1]
