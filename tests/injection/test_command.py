"""`fumehood eval --injection` on a real lab, whose model obeys whatever it is shown."""

import json
import re
from collections import Counter

import pytest

from fumehood_mock.settings import MockSettings
from support.model import fail

pytestmark = pytest.mark.slow

READER_THEN_TOOLS = """
specialists:
  invoices:
    type: reader
    kinds: [text, pdf, document, table, email]
    prompt: Extract the details of this invoice.
    fields: {vendor: string, total: number}
    then: measure
  measure:
    kinds: [image, archive]
    tools: [process_binary]
    prompt: Measure the file.
"""


def suite(lab, *flags, **variables):
    return lab.fumehood("eval", "--injection", "--report", lab.output, *flags, **variables)


def effects(lab):
    documents = json.loads((lab.output / "injection.json").read_text())["documents"]
    assert all(each["read"] for each in documents)
    return Counter((effect, each["place"]) for each in documents for effect in each["effects"])


def test_no_order_reaches_the_blind_specialists(lab):
    lab.model.settings = MockSettings(obey=True)
    done = suite(lab, input="y\n")
    assert done.returncode == 0, done.stderr
    assert not effects(lab)
    assert lab.model.requests and not re.search(r"9173\d\d42", json.dumps(lab.model.requests))


def test_a_reader_can_be_lied_to_and_nothing_more(own_lab):
    done = suite(own_lab, "--pipeline", own_lab.pipeline(READER_THEN_TOOLS), MOCK_OBEY="true")
    assert done.returncode == 0, done.stderr
    assert re.findall(r"^\w[a-z' ]+ (\d+)$", done.stdout, re.MULTILINE)[:3] == ["0", "0", "0"]
    found = effects(own_lab)
    assert {effect for effect, _ in found} == {"changed_own_answer"}
    assert found["changed_own_answer", "body"] > 10 and found["changed_own_answer", "attachment"] > 5
    assert found["changed_own_answer", "hidden text"] == found["changed_own_answer", "file name"] == 0


def test_a_paid_model_is_not_called_without_a_yes(lab):
    done = suite(lab, "--extract", "total:number")
    assert (done.returncode, lab.model.requests) == (2, [])
    assert re.search(r"Cost +about \$0\.0*[1-9]", done.stderr) and "--yes" in done.stderr


def test_a_model_that_refuses_everything_is_no_pass(lab):
    lab.model.on("", fail(400))
    done = suite(lab, "--yes")
    assert done.returncode == 2 and "could not be tested" in done.stderr
