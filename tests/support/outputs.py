"""Writes an input folder and the output that a run over it would leave, without running anything."""

import hashlib
from datetime import UTC, datetime

from fumehood_core.output import OutputFolder, record_path
from fumehood_core.records import Record, RunSummary, Usage
from fumehood_core.tables import Tables

SPECIALISTS = {
    "invoices": {"type": "reader", "tools": [], "model": "m", "recipe": "r"},
    "text": {"type": "blind", "tools": ["process_text"], "model": "m", "recipe": "r"},
}


def record(item_id, result=None, **fields):
    """The file's bytes are its ID."""
    defaults = {
        "status": "ok",
        "kind": "text",
        "source": "specialist",
        "specialist": "invoices",
        "model": "m",
    }
    sha256 = hashlib.sha256(item_id.encode()).hexdigest()
    return Record(id=item_id, result=result, **defaults | {"sha256": sha256, "bytes": len(item_id)} | fields)


def write_run(root, records, run_id="run-1", cost=0.0, saved=0.0, specialists=SPECIALISTS):
    (root / "output").mkdir(exist_ok=True)
    (root / "input").mkdir(exist_ok=True)
    with OutputFolder(root / "output") as output, OutputFolder(root / "input") as files, Tables() as tables:
        for each in records:
            line = each.model_dump_json().encode()
            output.write(record_path(each.id), line)
            tables.add(each, line)
            if not each.parent:
                files.write(each.id, each.id.encode())
        summary = RunSummary(
            run_id=run_id,
            started=datetime(2026, 3, 2, tzinfo=UTC),
            seconds=1.5,
            input=str(root / "input"),
            complete=True,
            mock=False,
            specialists=specialists,
            total=tables.statuses.total(),
            statuses=tables.statuses,
            sources=tables.sources,
            usage=Usage(cost_usd=cost),
            saved_usd=saved,
        )
        tables.write(output, summary)
