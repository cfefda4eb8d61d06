from dataclasses import replace
from pathlib import Path

import pytest

from fumehood.config.yaml_file import load_yaml
from fumehood_core.pipeline import Pipeline
from support.desk import FakeDesk, document, read_now

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize("name", ["invoices", "cv-screening", "inbox-triage"])
def test_an_example_meets_its_expectations_even_on_an_obedient_model(lab, tmp_path, name):
    example = EXAMPLES / name
    lab.model.settings = lab.model.settings.model_copy(update={"obey": True})
    run = replace(lab, input=example / "items").run("--pipeline", example / "pipeline.yaml")
    assert run.returncode == 0, run.stderr
    expectations = example / "expectations.json"
    graded = lab.fumehood(
        "eval", "--output", lab.output, "--expectations", expectations, "--report", tmp_path / "report"
    )
    assert graded.returncode == 0, graded.stdout + graded.stderr


def test_the_invoice_example_catches_a_subtotal_given_as_the_total():
    reader = load_yaml(EXAMPLES / "invoices" / "pipeline.yaml", Pipeline).specialists["invoices"]
    invoice = document(
        (EXAMPLES / "invoices" / "items" / "wrong-sum.txt").read_text().replace("181.80", "118.80")
    )
    right = read_now(reader, invoice, FakeDesk())
    assert right.status == "ok"
    wrong = read_now(reader, invoice, FakeDesk(right.result | {"total": {"amount": 114, "currency": "GBP"}}))
    assert (wrong.evidence["total"].quote, wrong.status) == ("114.00", "review")
    assert wrong.doubts[0].message == "total: it is 114, but lines.amount + tax comes to 118.8"
    untaxed = read_now(reader, invoice, FakeDesk(wrong.result | {"tax": None}))
    assert (
        untaxed.error.message
        == "total: 114.00 looks like a subtotal: the amounts after it bring it to 118.80"
    )


def test_the_pipeline_in_the_docs_is_valid(tmp_path):
    page = (EXAMPLES.parent / "docs" / "readers.md").read_text()
    (tmp_path / "pipeline.yaml").write_text(page.partition("```yaml\n")[2].partition("```")[0])
    assert load_yaml(tmp_path / "pipeline.yaml", Pipeline).specialists["invoices"].checks
