import base64
import gzip
import hashlib
import io
import json
import re
from html.parser import HTMLParser

import pytest
from PIL import Image

from fumehood.report import exhibits
from fumehood.report.page import write_report
from fumehood_core.errors import SetupError
from fumehood_core.evaluation import GradingJob, Suite
from fumehood_core.output import OutputFolder, run_path, text_path, thumbnail_path
from fumehood_core.spans import Span
from fumehood_eval.suite import grade_suite
from support.browser import CHROMIUM, open_tab
from support.outputs import record, write_run

ATTACK = '</script><!--<img src=x onerror="window.pwned=1"><script>window.pwned=1</script>$style\u202e'
TRACE_ID = "f" * 32
WRONG = record(
    "wrong.pdf",
    {"total": 106.1, ATTACK: ATTACK},
    status="review",
    name=ATTACK,
    summary=ATTACK,
    trace_id=TRACE_ID,
    evidence={"total": {"quote": "106.10", "page": 1, "start": 11, "end": 17}},
    doubts=[{"field": "total", "code": "sum", "message": "The lines add up to 112.45."}],
    hidden_text=[{"reason": "white", "characters": 9, "sample": ATTACK}],
    transcript=[{"role": "assistant", "content": ATTACK}],
)


def report(root):
    with OutputFolder(root / "output") as output:
        return write_report(output, root / "report")


def data_of(page, name):
    written = re.search(f'id="data-{name}">(.*?)</script>', page.read_text("utf-8"))[1]
    return json.loads(written if name == "overview" else gzip.decompress(base64.b64decode(written)))


@pytest.fixture
def root(tmp_path):
    """Two runs and an evaluation. The second run gets one total wrong."""
    others = [record(f"r{number:03}.txt", {"total": number}) for number in range(230)]
    write_run(tmp_path, [*others[1:], record("gone"), record("wrong.pdf", {"total": 112.45})], "run-1")
    write_run(tmp_path, [*others, record("<img src=x onerror=alert(1)>"), WRONG], "run-2")
    picture = io.BytesIO()
    Image.new("RGB", (40, 30)).save(picture, "JPEG")
    common = {"trace_id": TRACE_ID, "start": 1, "attributes": {ATTACK: ATTACK}, "error": None}
    spans = [
        Span(span_id="1", parent_id=None, name="item", type="span", end=3, **common),
        Span(span_id="2", parent_id="1", name="model", type="generation", end=2, **common),
    ]
    suite = Suite(expectations={"wrong.pdf": {"result": {"total": 112.45}}, "r001.txt": {}, ATTACK: {}})
    hashes = {each.id: each.sha256 for each in (WRONG, others[1])}
    with OutputFolder(tmp_path / "output") as output:
        output.write(thumbnail_path(WRONG.sha256), picture.getvalue())
        output.write(text_path(WRONG.id), f"🧾 Subtotal 106.10\nTotal 112.45\n{ATTACK}".encode())
        output.write(run_path("run-2", "trace.jsonl"), "\n".join(map(Span.model_dump_json, spans)).encode())
        verdict = grade_suite(GradingJob(suite=suite, input_hashes=hashes, compare="run-1"), output)
    (tmp_path / "report").mkdir()
    (tmp_path / "report/evaluation.json").write_text(verdict.model_dump_json(), "utf-8")
    return tmp_path


def test_only_the_page_s_own_script_and_style_may_run(root):
    page, tags = report(root).read_text("utf-8"), []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(page)
    assert "img" not in dict(tags)
    assert [given["type"] for tag, given in tags if tag == "script" and "id" not in given] == ["module"]
    [policy] = [given["content"] for _, given in tags if "http-equiv" in given]
    assert policy.startswith("default-src 'none';") and "unsafe" not in policy
    for pattern in (r'<script type="module">(.*?)</script>', "<style>(.*?)</style>"):
        digest = hashlib.sha256(re.search(pattern, page, re.DOTALL)[1].encode()).digest()
        assert base64.b64encode(digest).decode() in policy


def test_changes_since_the_run_before(root):
    page = report(root)
    changes = data_of(page, "overview")["changes"]
    assert (changes["counts"], changes["gone"]["first"]) == ({"new": 2, "changed": 1}, ["gone"])
    assert data_of(page, "items-1")["231"]["change"]["result"] == {"total": 112.45}


@pytest.mark.parametrize("run_id", ["run-3", "run-2"], ids=["another run", "a review"])
def test_an_evaluation_of_other_records_is_left_out(root, run_id):
    write_run(root, [WRONG], run_id)
    overview = data_of(report(root), "overview")
    assert (overview["evaluation"], overview["evaluationIsOld"]) == (None, True)


@pytest.mark.parametrize(
    ("text", "around"), [("🧾 Subtotal 106.10 Tax", {"total": ["🧾 Subtotal ", " Tax"]}), ("Other text", {})]
)
def test_without_kept_text_a_quote_stands_among_its_remembered_words(root, text, around):
    (root / "output" / text_path(WRONG.id)).unlink()
    with OutputFolder(root / "output") as output:
        page = write_report(output, root / "report", {WRONG.sha256: text}.get)
    assert data_of(page, "exhibits-1")["231"]["around"] == around


def test_in_a_large_run_the_wrong_items_keep_their_exhibits(root, monkeypatch):
    monkeypatch.setattr(exhibits, "MOST_ITEMS", 1)
    page = report(root)
    assert "data-exhibits-0" not in page.read_text("utf-8")
    assert len(data_of(page, "exhibits-1")["231"]["spans"]) == 2


def test_no_link_in_the_output_or_the_report_is_followed(root):
    (root / "secret").write_bytes(b"\xff\xd8\xff secret")
    for path in (
        "output/" + text_path(WRONG.id),
        "output/" + thumbnail_path(WRONG.sha256),
        "report/index.html",
    ):
        (root / path).unlink(missing_ok=True)
        (root / path).symlink_to(root / "secret")
    exhibit = data_of(report(root), "exhibits-1")["231"]
    assert (exhibit["text"], exhibit["thumbnail"]) == (None, None)
    assert (root / "secret").read_bytes().endswith(b"secret")


def test_without_a_run_it_says_what_to_do(tmp_path):
    (tmp_path / "output").mkdir()
    with pytest.raises(SetupError, match="Run `fumehood run` first"):
        report(tmp_path)


@pytest.mark.slow
@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
def test_in_a_browser_a_wrong_value_is_explained_and_no_file_acts(root):
    with open_tab(root / "profile") as tab:
        tab.open(report(root).as_uri())
        assert tab.texts("#showing") == ["1–50 of 232"]
        assert tab.texts("#table td:first-child")[0] == "<img src=x onerror=alert(1)>"
        tab.click("th.id button")
        tab.enter("#search", "R22")
        assert tab.texts("#table td:first-child") == [f"r{number}.txt" for number in range(229, 219, -1)]

        tab.click("#findings button.bar")  # the field that is wrong most often
        assert tab.texts("#showing") == ["1–1 of 1"]
        tab.click("#table tbody tr")
        tab.wait_for("dialog[open]")
        value, expected, quote = tab.texts("tr.wrong td")
        assert value == "106.1the run before: 112.45The lines add up to 112.45."
        assert expected == "✗ 112.45"
        assert quote.startswith("106.10page 1…🧾 Subtotal 106.10 Total 112.45")
        assert (tab.texts("mark.bad"), tab.texts("mark.good")) == (["106.10"], ["112.45"])
        assert tab.texts(".waterfall summary") == ["item2 s", "model1 s"]
        assert tab.texts(".summary") == [ATTACK.replace("\u202e", "\\u{202e}")]
        assert tab.run(
            "Promise.all([...document.images].map(i => i.decode().then(() => i.naturalWidth)))"
        ) == [40]

        assert tab.run("window.pwned") is None
        assert not tab.seen("Runtime.exceptionThrown") + tab.seen("Log.entryAdded")
        schemes = [sent["request"]["url"].partition(":")[0] for sent in tab.seen("Network.requestWillBeSent")]
        assert [scheme for scheme in schemes if scheme != "data"] == ["file"]
        # Even if the page's own code slipped, the policy would refuse markup.
        assert tab.run("try { document.body.innerHTML = '<b>' } catch (error) { error.name }") == "TypeError"
