"""Shows a case. All that comes from a record is inert text, never markup, and no value is cut short."""

import re
from collections import defaultdict
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from fumehood.reviewing.case import Case
from fumehood.reviewing.edits import leaves
from fumehood_core.corrections import top_of, uncorrected, value_at
from fumehood_core.pipeline import spell_value
from fumehood_core.records import Evidence, Record
from fumehood_core.terminal import inert

_AROUND = 36
_LONGEST_NOTE = 400
_STATUS_STYLES = {"ok": "green", "review": "yellow", "error": "red", "skipped": "dim"}


def plain(text: str, style: str = "") -> Text:
    return Text(inert(text), style)


def spelt(value: Any) -> str:
    return "" if value is None or value == [] else spell_value(value)


def show_case(console: Console, case: Case, values: dict[str, Any], place: str = "") -> None:
    record = case.record
    status = Text(record.status, _STATUS_STYLES[record.status])
    console.print()
    console.print(Text.assemble((place, "dim"), plain(record.id, "bold"), "  ", status))
    for note in _notes(case):
        console.print(note)
    rows = list(leaves(case.root, values))
    paths = {path for path, _, _ in rows}
    doubts = defaultdict(list)
    for doubt in record.doubts:
        if doubt.field in paths:
            doubts[doubt.field].append(doubt.message.removeprefix(f"{doubt.field}: "))
        else:
            console.print(_note(f"! {doubt.message}", "yellow"))
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for heading in ("field", "value", "evidence"):
        table.add_column(heading, overflow="fold")
    shown = {path: value for path, _, value in leaves(case.root, case.values)}
    for path, spec, value in rows:
        cell = plain(spelt(value)) or Text(f"(no {spec.type})", "dim")
        if path not in shown or shown[path] != value:
            was = f"edited, was {spelt(shown.get(path)) or 'empty'}"
            table.add_row(plain(path, "cyan"), cell, _note(was, "cyan"))
            continue
        support = [_support(case, path, value), *(_note(f"! {each}", "yellow") for each in doubts[path])]
        table.add_row(
            plain(path, "yellow" if doubts[path] else ""), cell, Text("\n").join(filter(None, support))
        )
    console.print(table)


def _notes(case: Case) -> list[Text]:
    record = case.record
    source = f"{record.name or 'a member'} in {case.file}" if record.parent else str(case.file)
    notes = [plain(f"{source}, read by {record.model}", "dim")]
    if case.twins:
        more = f" and {len(case.twins) - 5:,} more" if len(case.twins) > 5 else ""
        notes.append(plain(f"The same bytes, so the same decision: {', '.join(case.twins[:5])}{more}", "dim"))
    if correction := record.correction:
        notes.append(plain(f"Reviewed by {correction.by} on {correction.at:%Y-%m-%d}", "green"))
    if record.status == "error" and record.error:
        notes.append(_note(f"! {record.error.message}", "red"))
    return notes + [
        _note(f"Hidden text, kept from the model ({hidden.reason}): {hidden.sample}", "magenta")
        for hidden in record.hidden_text[:3]
    ]


def _support(case: Case, path: str, value: Any) -> Text:
    if evidence := case.record.evidence.get(path):
        return _quoted(evidence, case.text)
    return _by_a_person(case.record, path, value)


def _by_a_person(record: Record, path: str, value: Any) -> Text:
    if top_of(path) not in record.overruled:
        return Text()
    answer = value_at(uncorrected(record).result, path)
    return (
        Text() if answer == value else _note(f"a person's; the model gave {spelt(answer) or 'none'}", "green")
    )


def _quoted(evidence: Evidence, text: str | None) -> Text:
    page = Text(f"p. {evidence.page}  " if evidence.page else "", "dim")
    quote = _note(_one_line(evidence.quote), "bold")
    if text is None or evidence.start < 0:
        return Text.assemble(page, "“", quote, "”")
    if text[evidence.start : evidence.end] != evidence.quote:
        return Text.assemble(
            page, "“", quote, "”", ("\n! the extracted text does not have this there", "red")
        )
    before = re.split(r"[\n\f]", text[max(0, evidence.start - _AROUND) : evidence.start])
    after = re.split(r"[\r\n\f]", text[evidence.end : evidence.end + _AROUND])[0]
    # A value that starts its line is often named by the line above.
    lead = before[-1] if before[-1].strip() or after.strip() else " ".join(before[-2:])
    return Text.assemble(
        page, plain(_one_line(lead).lstrip(), "dim"), "“", quote, "”", plain(_one_line(after).rstrip(), "dim")
    )


def _one_line(text: str) -> str:
    return re.sub(r"\s+", " ", text)


def _note(text: str, style: str) -> Text:
    return plain(text if len(text) <= _LONGEST_NOTE else f"{text[:_LONGEST_NOTE]}…", style)
