"""Blind specialists, and the routes between specialists."""

import pytest

from support.made_files import png
from support.model import answer, call, cut_off, say


def blind(kind, prompt, **more):
    return {"kinds": [kind], "tools": [f"process_{kind}"], "prompt": prompt, **more}


def test_identical_requests_are_made_once_and_charged_once(lab):
    lab.add({f"copy{n}": "the same" for n in range(40)} | {"other": "not equal", "twin": "as equal!"})
    [(spent_before,)] = lab.sql("select sum(spent) / 1e9 from spend.balances")

    run = lab.run()

    # One first turn, and a last turn for each distinct measurement.
    assert len(lab.model.requests) == run.summary.usage.model_calls == 3
    assert sum(record.usage.model_calls for record in run.records.values()) == 3
    [(spent,)] = lab.sql("select sum(spent) / 1e9 from spend.balances")
    assert sum(record.usage.cost_usd for record in run.records.values()) == pytest.approx(
        float(spent - spent_before)
    )
    assert run.summary.usage.cost_usd == pytest.approx(float(spent - spent_before))
    assert run.records["copy7"].duplicate_of == "copy0"


def test_a_misbehaving_specialist_is_an_error_and_is_not_remembered(lab):
    lab.add({"text": "x", "image": png(), "binary": bytes(range(256)), "document": "<html><p>Hi</p></html>"})
    lab.add({"pdf": b"%PDF-1.4\n", "archive": b"PK\x05\x06" + bytes(18)})
    lab.model.on("kind is text", say("Probably one character."))
    lab.model.on("kind is image", call("process_text"))
    lab.model.on("kind is binary", call("process_binary", path="/etc/passwd"))
    lab.model.on("kind is document", call("process_document"))
    lab.model.on("kind is pdf", cut_off())

    run = lab.run()

    assert run.statuses == {
        "archive": "ok",
        "binary": "bad_arguments",
        "document": "too_many_steps",
        "image": "unknown_tool",
        "pdf": "answer_cut_off",
        "text": "tool_not_called",
    }
    assert run.records["text"].transcript[-1].content == "Probably one character."
    assert (run.returncode, lab.sql("select specialist from memory.answers")) == (1, [("archive",)])


def test_with_a_template_the_calls_do_not_grow_with_the_items(lab):
    lab.add({f"{width}": png(width, 2) for width in range(1, 9)})
    pipeline = {"specialists": {"image": blind("image", "Measure.", summary="{format}, {width} by {height}")}}

    run = lab.run("--pipeline", lab.pipeline(pipeline))

    assert (len(lab.model.requests), run.records["5"].summary) == (1, "PNG, 5 by 2")
    assert len(list((lab.output / "thumbnails").iterdir())) == 8


def test_a_route_hands_on_and_a_new_prompt_repays_only_its_own_step(lab):
    def pipeline(prompt):
        sort = {"type": "reader", "kinds": ["text"], "prompt": "Sort.", "fields": {"sort": ["bill", "other"]}}
        bills = {"type": "reader", "prompt": prompt, "fields": {"total": "number"}}
        route = {"field": "sort", "to": {"bill": "bills"}}
        return lab.pipeline({"specialists": {"sort": sort | {"route": route}, "bills": bills}})

    lab.add({"a": "A bill. Total: 12.50", "b": "Some other thing", "c": png()})
    lab.model.on(
        lambda request: "Sort." in str(request) and "12.50" in str(request), answer({"sort": "bill"})
    )

    run = lab.run("--pipeline", pipeline("Read."))
    assert {id: (r.status, r.specialist, r.result) for id, r in run.records.items()} == {
        "a": ("ok", "bills", {"sort": "bill", "total": 12.5}),
        "b": ("ok", "sort", {"sort": "other"}),
        "c": ("skipped", None, None),
    }
    assert (run.records["a"].usage.model_calls, run.records["a"].evidence["total"].quote) == (2, "12.50")

    again = lab.run("--pipeline", pipeline("Read closely."))
    assert again.sources == {"a": "specialist", "b": "memory", "c": None}
    assert len(lab.model.requests) == 4
