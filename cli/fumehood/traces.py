"""Saved traces, as trees for the terminal."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from fumehood.running.request import Folders
from fumehood.wording import tokens, usd
from fumehood_core.errors import SetupError
from fumehood_core.output import OutputFolder
from fumehood_core.records import Record
from fumehood_core.spans import Span, read_spans

_NOT_SAVED = "Spans are saved only with MODE=full."
_SHOWN = ("kind", "status", "item", "items")
_TIMES_COLUMN = 44


def run_lines(output: OutputFolder) -> Iterator[str]:
    if not (summary := output.summary()):
        raise SetupError(f"No run has finished in {output.path}. Run `fumehood run` first.")
    if not (spans := _saved(output, summary.trace_id)):
        raise SetupError(f"The last run left no trace. {_NOT_SAVED}")
    yield f"Run {summary.run_id}, trace {summary.trace_id}"
    yield from tree_lines(spans, prompts=False)


def item_lines(output: OutputFolder, typed: str, *, prompts: bool) -> Iterator[str]:
    record = _find(output, typed)
    yield f"{record.id}: {record.status}" + (f". {record.error.message}" if record.error else "")
    if spans := _saved(output, record.trace_id):
        traced = next((span.attributes.get("id") for span in spans if not span.parent_id), None)
        if traced not in (None, record.id):
            yield f"It has the same bytes as {traced}, and shares that item's trace."
        elif record.source == "memory":
            yield "Its answer was remembered. This is the trace of the run that paid for it."
        yield f"Trace {record.trace_id}"
        yield from tree_lines(spans, prompts=prompts)
    elif record.specialist:
        why = f"Its trace, {record.trace_id}, was saved in another output folder, or deleted."
        raise SetupError(
            f"{why if record.trace_id else f'It was answered without a trace. {_NOT_SAVED}'} "
            f"To make a new one: fumehood run --refresh --item ID"
        )
    else:
        yield "No specialist worked on it, so it has no trace."


def tree_lines(spans: list[Span], *, prompts: bool) -> Iterator[str]:
    """A span whose parent was never saved, as after a kill, stands at the top."""
    by_id = {span.span_id: span for span in spans}
    children: defaultdict[str | None, list[Span]] = defaultdict(list)
    for span in by_id.values():
        children[span.parent_id if span.parent_id in by_id else None].append(span)
    ahead = [(span, "", "") for span in reversed(children[None])]
    while ahead:
        span, branch, indent = ahead.pop()
        times = f"{span.start - spans[0].start:+7.3f} s {(span.end - span.start) * 1000:7,.0f} ms"
        yield f"{branch + span.name:<{_TIMES_COLUMN}} {times}  {', '.join(_facts(span))}".rstrip()
        if prompts:
            yield from (f"{indent}   {line}" for line in _conversation(span))
        for number, child in enumerate(reversed(children[span.span_id])):
            ahead.append(
                (child, indent + ("├─ " if number else "└─ "), indent + ("│  " if number else "   "))
            )


def _facts(span: Span) -> Iterator[str]:
    known = span.attributes
    if span.type in ("agent", "tool"):
        yield "specialist" if span.type == "agent" else "tool"
    yield from (f"{name} {known[name]}" for name in _SHOWN if name in known)
    match known:
        case {"input_tokens": int(sent), "output_tokens": int(received), "cost_usd": float(cost) | int(cost)}:
            yield f"{tokens(sent, received)}, {usd(cost)}"
        case {"shared": True} if not span.error:
            yield "shared with another item, which paid"
    if span.error:
        yield f"failed: {span.error}"


def _conversation(span: Span) -> Iterator[str]:
    if span.type != "generation" or span.error:
        return
    if not isinstance(messages := span.attributes.get("input"), list):
        yield "(not saved: a reader's prompt holds the file's text, so it needs TRACE_PROMPTS=true)"
        return
    for message in [*messages, {"role": "reply", "content": span.attributes.get("output")}]:
        match message:
            case {"role": role, "content": content} if content:
                yield from (f"{role}> {line}" for line in str(content).splitlines())


def _saved(output: OutputFolder, trace_id: str | None) -> list[Span]:
    return read_spans(output, [trace_id]).get(trace_id, []) if trace_id else []


def _find(output: OutputFolder, typed: str) -> Record:
    summary = output.summary()
    item_id = Folders(Path(summary.input), output.path).item_id(typed) if summary else typed
    if not (record := output.record(item_id)):
        raise SetupError(f"{output.path} has no item {typed!r}. The IDs are in its results.csv.")
    return record
