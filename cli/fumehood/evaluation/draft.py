"""Drafts expectations from records."""

import json
from pathlib import Path

from fumehood.evaluation.expectations import parse_json
from fumehood_core.errors import SetupError
from fumehood_core.folders import Folder
from fumehood_core.output import OutputFolder
from fumehood_core.text_files import read_text


def draft_expectations(output: OutputFolder, path: Path, *, unreviewed: bool) -> str:
    """Adds to the file, and changes no entry that it has. Returns what to tell the user."""
    if path.suffix.lower() != ".json":
        raise SetupError("--init writes JSON: name a .json file. For CSV, correct a copy of results.csv.")
    drafts, unchecked = {}, set()
    for record in output.records():
        if record.correction:
            drafts[record.id] = {"kind": record.kind, "result": record.correction.values}
        elif unreviewed and record.status == "ok":
            drafts[record.id] = {"kind": record.kind, "result": record.result or {}}
            unchecked.add(record.id)
    if not drafts:
        raise SetupError(
            "No record has been reviewed. Accept or correct some with `fumehood review`, "
            "or draft from every `ok` record with --init --unreviewed."
        )
    entries = parse_json(path, read_text(path)) if path.exists() else {}
    new = {item_id: draft for item_id, draft in drafts.items() if item_id not in entries}
    if new:
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        with Folder(target.parent) as folder:
            folder.write(
                target.name, json.dumps(entries | new, indent=2, ensure_ascii=False).encode() + b"\n"
            )
    message = f"Added {len(new):,} expectations to {path}, and kept the {len(entries):,} that it had."
    if count := len(unchecked & new.keys()):
        message += f" {count:,} are answers that nobody has reviewed: check them against the files."
    return message
