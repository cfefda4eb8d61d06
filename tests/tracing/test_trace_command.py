import shutil

from fumehood.traces import tree_lines
from fumehood_core.spans import Span

INVOICE = "Acme Ltd\nTotal: 12.50\nSecret recipe: quince\n"


def test_an_items_tree_is_shown_also_for_a_twin_and_from_memory(lab):
    def trace(*arguments):
        return lab.fumehood("trace", *arguments, "--output", lab.output)

    lab.add({"a.txt": INVOICE, "b\x1b[2J.txt": INVOICE, "c.bin": b"\0\1\2"})
    run = lab.run("--extract", "total:number")

    lines = trace("a.txt", "--prompts").stdout.splitlines()
    assert lines[:2] == ["a.txt: ok", f"Trace {run.records['a.txt'].trace_id}"]
    assert [line[:18].rstrip() for line in lines[2:] if " ms" in line] == [
        "item",
        "├─ extract",
        "│  ├─ extract_text",
        "│  └─ external",
        "└─ remember",
    ]
    assert f"{run.summary.usage.input_tokens} tokens in" in lines[5]
    assert "TRACE_PROMPTS" in lines[6]
    assert b"quince" not in (lab.output / "runs" / run.summary.run_id / "trace.jsonl").read_bytes()

    twin = trace(lab.input / "b\x1b[2J.txt").stdout
    assert "same bytes as a.txt" in twin and "extract_text" in twin and "\x1b" not in twin
    assert "No specialist" in trace("c.bin").stdout
    assert "items 3" in trace().stdout
    assert "has no item 'd.txt'" in trace("d.txt").stderr

    lab.run("--extract", "total:number")
    remembered = trace("a.txt").stdout
    assert "was remembered" in remembered and "extract_text" in remembered

    shutil.rmtree(lab.output / "runs" / run.summary.run_id)
    lost = trace("a.txt")
    assert lost.returncode == 2 and "--refresh" in lost.stderr


def test_a_readers_prompt_is_saved_on_request(lab):
    lab.add({"a.txt": INVOICE})
    lab.run("--extract", "total:number", TRACE_PROMPTS="true")
    shown = lab.fumehood("trace", "a.txt", "--prompts", "--output", lab.output).stdout
    assert "user> Secret recipe: quince" in shown and 'reply> {"total"' in shown


def test_a_damaged_trace_shows_what_it_can():
    def span(name, parent, **attributes):
        same = {"trace_id": "t", "type": "generation", "start": 0, "end": 1, "error": None}
        return Span(span_id=name, parent_id=parent, name=name, attributes=attributes, **same)

    spans = [span("orphan", "lost", input=[1], cost_usd="free"), span("a", "b"), span("b", "a")]
    assert [line.split()[0] for line in tree_lines(spans, prompts=True)] == ["orphan"]
