"""Writes the page. Data enters it only as JSON or base64, never as markup."""

import base64
import gzip
import hashlib
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import IO, Any

from pydantic import ValidationError
from pydantic_core import to_json

from fumehood.outputs import past_runs, previous_run
from fumehood.report.changes import Changes
from fumehood.report.exhibits import Exhibits
from fumehood.report.listing import Listing
from fumehood.report.surroundings import Recall
from fumehood_core.errors import SetupError
from fumehood_core.evaluation import VERDICT, Verdict
from fumehood_core.folders import Folder
from fumehood_core.output import OutputFolder

PAGE = "index.html"

_SCRIPTS = ("dom.js", "data.js", "overview.js", "table.js", "fields.js", "detail.js", "main.js")
_DATA_GOES_HERE = "<!-- data -->"
_BLOCK_ITEMS = 200
_LISTED_CHANGES = 200


def write_report(output: OutputFolder, report: Path, recall: Recall = lambda _: None) -> Path:
    report.mkdir(parents=True, exist_ok=True)
    if not (summary := output.summary()):
        raise SetupError(
            f"There is no run in {output.path}. Run `fumehood run` first, or name it with --output."
        )
    opening, closing = _frame().split(_DATA_GOES_HERE)
    with Folder(report) as folder, folder.replacing(PAGE) as page:
        saved = _read_verdict(folder)
        graded = saved and (saved.run_id, saved.records_digest)
        verdict = saved if graded and graded == (summary.run_id, output.records_digest()) else None
        listing, changes, exhibits = (
            Listing(),
            Changes(output, previous_run(output)),
            Exhibits(output, recall),
        )
        page.write(opening.encode())
        _write_items(page, output, verdict, listing, changes, exhibits)
        with _Blocks(page, "exhibits") as blocks:
            for number, exhibit in exhibits.gathered():
                blocks.add(number, exhibit)
        overview = {
            "run": summary,
            "history": past_runs(output),
            "evaluation": _evaluation(verdict) if verdict else None,
            "evaluationIsOld": bool(saved and not verdict),
            "changes": changes.totals(_LISTED_CHANGES),
            "blockItems": _BLOCK_ITEMS,
            "seconds": exhibits.seconds,
            "rows": listing.rows,
        }
        # Without "<", nothing in the JSON can end its element.
        _write_data(page, "overview", "application/json", _json(overview).replace(b"<", rb"\u003c"))
        page.write(closing.encode())
    return report / PAGE


def _write_items(
    page: IO[bytes],
    output: OutputFolder,
    verdict: Verdict | None,
    listing: Listing,
    changes: Changes,
    exhibits: Exhibits,
) -> None:
    graded = {item.id: item for item in verdict.items} if verdict else {}
    with _Blocks(page, "items") as blocks:
        for number, record in enumerate(output.records()):
            grade, change = graded.get(record.id), changes.of(record)
            listing.add(record, grade, change)
            exhibits.consider(number, record, is_wrong=bool(grade and not grade.passed))
            blocks.add(number, {"record": record, "grade": grade, "change": change})


class _Blocks:
    """Details go in compressed blocks, which the page opens only when one of their items is shown."""

    def __init__(self, page: IO[bytes], name: str) -> None:
        self._page, self._name = page, name
        self._block = 0
        self._entries: dict[int, Any] = {}

    def __enter__(self) -> "_Blocks":
        return self

    def __exit__(self, *_: object) -> None:
        self._flush()

    def add(self, number: int, entry: Any) -> None:
        """In order of `number`."""
        if number // _BLOCK_ITEMS != self._block:
            self._flush()
            self._block = number // _BLOCK_ITEMS
        self._entries[number] = entry

    def _flush(self) -> None:
        if self._entries:
            packed = base64.b64encode(gzip.compress(_json(self._entries), 4, mtime=0))
            _write_data(self._page, f"{self._name}-{self._block}", "application/gzip", packed)
            self._entries = {}


def _write_data(page: IO[bytes], name: str, media_type: str, data: bytes) -> None:
    page.writelines((f'<script type="{media_type}" id="data-{name}">'.encode(), data, b"</script>\n"))


def _json(value: Any) -> bytes:
    return to_json(value, inf_nan_mode="null")


def _frame() -> str:
    assets = files(__package__) / "assets"
    style = (assets / "report.css").read_text("utf-8")
    script = "\n".join((assets / name).read_text("utf-8") for name in _SCRIPTS)
    frame = Template((assets / "page.html").read_text("utf-8"))
    return frame.substitute(style=style, script=script, style_hash=_hash(style), script_hash=_hash(script))


def _hash(source: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}"


def _read_verdict(report: Folder) -> Verdict | None:
    if not (written := report.read(VERDICT, most=1 << 30)):
        return None
    try:
        return Verdict.model_validate_json(written)
    except ValidationError as error:
        raise SetupError(
            f"{report.path / VERDICT} is damaged. Run `fumehood eval` again, or delete it."
        ) from error


def _evaluation(verdict: Verdict) -> dict[str, Any]:
    """Each item's own checks travel with its record."""
    missing = [
        {"id": item.id, "note": check.note}
        for item in verdict.items
        for check in item.failures
        if check.name == "record"
    ]
    comparison = verdict.comparison
    return verdict.model_dump(include={"passed", "problems", "accuracy", "corrected", "fields"}) | {
        "total": len(verdict.items),
        "asExpected": sum(item.passed for item in verdict.items),
        "unscored": len(verdict.unscored),
        "missing": _first_of(missing),
        "comparison": comparison
        and comparison.model_dump(exclude={"better", "worse", "not_compared"})
        | {"better": _first_of(comparison.better), "worse": _first_of(comparison.worse)},
    }


def _first_of(entries: list[Any]) -> dict[str, Any]:
    return {"count": len(entries), "first": entries[:_LISTED_CHANGES]}
