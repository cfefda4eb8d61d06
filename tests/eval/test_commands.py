"""`eval` and `runs` as a user types them. The grader runs in its real box."""

import base64
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from fumehood.main import main
from support.outputs import record, write_run

HOSTILE = "b\x1b[2J\n<&\uffff"


@pytest.fixture
def fumehood(tmp_path):
    def fumehood(*arguments, **variables):
        settings = {"FUMEHOOD_LAB": str(tmp_path), "LANGFUSE_BASE_URL": None, "MODE": None, "RUNTIME": None}
        return CliRunner().invoke(
            main, list(map(str, arguments)), env=settings | variables, catch_exceptions=False
        )

    return fumehood


def expect(root, expectations):
    (root / "eval").mkdir(exist_ok=True)
    (root / "eval/expectations.json").write_text(json.dumps(expectations))


@contextmanager
def langfuse(status, reply):
    posts = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            posts.append((self.path, self.headers["Authorization"], body))
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        url = f"http://127.0.0.1:{server.server_port}"
        try:
            yield {"LANGFUSE_BASE_URL": url, "LANGFUSE_PUBLIC_KEY": "pk", "LANGFUSE_SECRET_KEY": "sk"}, posts
        finally:
            server.shutdown()


def test_a_regression_shows_in_the_table_the_verdict_and_junit(tmp_path, fumehood):
    write_run(tmp_path, [record("a", {"total": 1}), record(HOSTILE, {"total": 2})], "run-1", cost=1)
    write_run(
        tmp_path,
        [record("a", {"total": 1.4}), record(HOSTILE, {"total": "\x1b]0;"}), record("c")],
        "run-2",
        3,
    )
    expect(tmp_path, {"a": {"result": {"total": 1}}, HOSTILE: {"result": {"total": 2}}})

    done = fumehood(
        "eval", "--compare", "previous", "--tolerance", "total=0.5", "--junit", tmp_path / "ci/j.xml"
    )
    assert done.exit_code == 1
    assert "0 better, 1 worse. Accuracy 100.0% -> 50.0%. Cost $1.00 -> $3.00 (+$2.00)" in done.stdout
    assert "b\\x1b[2J\\n" in done.stdout
    assert "Unscored, having no expectation: c" in done.stdout
    assert json.loads((tmp_path / "report/evaluation.json").read_text())["passed"] is False
    suite = ElementTree.parse(tmp_path / "ci/j.xml").find("testsuite")
    assert [suite.get(name) for name in ("tests", "failures", "skipped")] == ["4", "1", "1"]

    assert fumehood("eval", "--tolerance", "50%", "--min-accuracy", "50%").exit_code == 0
    assert [line.split()[0] for line in fumehood("runs").stdout.splitlines()] == ["Run", "run-1", "run-2"]


def test_what_cannot_run_is_exit_2_and_leaves_no_old_verdict(tmp_path, fumehood):
    def complaint(*arguments):
        done = fumehood("eval", *arguments)
        assert done.exit_code == 2
        return done.stderr

    assert "There is no output" in complaint()
    write_run(tmp_path, [record("a")])
    (tmp_path / "report").mkdir()
    (tmp_path / "report/evaluation.json").write_text('{"passed": true}')
    assert "draft one with --init" in complaint()
    assert not (tmp_path / "report/evaluation.json").exists()
    expect(tmp_path, {"a": {}})
    assert "no earlier run" in complaint("--compare", "previous")
    assert "`fumehood runs` lists" in complaint("--compare", "../x")
    assert "such as 0.95, or 95%" in complaint("--min-accuracy", "95")
    assert "not a number" in complaint("--tolerance", "nan")
    (tmp_path / "input").rename(tmp_path / "moved")
    assert "--input" in complaint()
    (tmp_path / "output/results.jsonl").write_text("{")
    assert "not as fumehood wrote it" in complaint("--input", tmp_path / "moved")


def test_init_drafts_from_reviewed_records_and_keeps_what_is_there(tmp_path, fumehood):
    write_run(tmp_path, [record("c", {"total": 3})])
    assert "No record has been reviewed" in fumehood("eval", "--init").stderr
    correction = {"values": {"total": 1}, "changed": [], "by": "jo", "at": "2026-03-02T10:00:00Z"}
    reviewed = [record(name, {"total": 1}, correction=correction) for name in "ab"]
    write_run(tmp_path, [*reviewed, record("c", {"total": 3})])
    expect(tmp_path, {"a": {"status": "review"}})

    def drafted(*flags):
        assert fumehood("eval", "--init", *flags).exit_code == 0
        return json.loads((tmp_path / "eval/expectations.json").read_text())

    assert drafted() == {"a": {"status": "review"}, "b": {"kind": "text", "result": {"total": 1}}}
    assert list(drafted("--unreviewed")) == ["a", "b", "c"]


def test_scores_go_to_each_trace_in_the_form_that_langfuse_declares(tmp_path, fumehood):
    from langfuse.api import CreateScoreRequest

    write_run(tmp_path, [record("a", {"total": 1, "vendor": "Secret"}, trace_id="f" * 32), record("b")])
    expect(tmp_path, {"a": {"result": {"total": 1, "vendor": "Private"}}, "b": {}})
    with langfuse(202, {"message": "Accepted"}) as (variables, posts):
        assert "Posted 2 scores" in fumehood("eval", **variables).stderr
    [(path, authorization, scores)] = posts
    assert (path, authorization) == ("/api/public/scores", f"Basic {base64.b64encode(b'pk:sk').decode()}")
    parsed = [CreateScoreRequest.model_validate(score) for score in scores]
    assert [(score.name, score.value, score.comment) for score in parsed] == [
        ("passed", 0, "Wrong: vendor"),
        ("accuracy", 0.5, "Wrong: vendor"),
    ]
    assert {score["traceId"] for score in scores} == {"f" * 32}
    assert "Secret" not in str(scores) and "Private" not in str(scores)


@pytest.mark.parametrize(
    ("status", "reply"), [(500, {}), (207, {"accepted": 0, "rejected": 1, "errors": []})]
)
def test_a_failing_langfuse_does_not_change_the_verdict(tmp_path, fumehood, status, reply):
    write_run(tmp_path, [record("a", trace_id="f" * 32)])
    expect(tmp_path, {"a": {}})
    with langfuse(status, reply) as (variables, _):
        done = fumehood("eval", **variables)
    assert done.exit_code == 0
    assert "1 scores were not delivered" in done.stderr


def test_the_samples_meet_their_expectations(lab, tmp_path):
    folders = ("--output", lab.output)
    assert lab.fumehood("run", *folders, "--model", "mock-model").returncode == 0
    done = lab.fumehood("eval", *folders, "--report", tmp_path / "report")
    assert "PASSED: 12 of 12 items" in done.stdout, done.stdout + done.stderr
    assert "Unscored" not in done.stdout
