import pytest

from fumehood.evaluation.wording import reasons
from support.outputs import SPECIALISTS, record, write_run

TOTALS = {name: {"result": {"total": total}} for name, total in zip("abcd", (1, 2, 3, 4), strict=True)}


def totals(*values, **fields):
    return [record(name, {"total": total}, **fields) for name, total in zip("abcd", values, strict=False)]


def why(verdict):
    assert not verdict.passed
    return "\n".join([*verdict.problems, *(reason for item in verdict.items for reason in reasons(item))])


def test_accuracy_is_per_field_and_unscored_items_are_reported(tmp_path, grade):
    lines = [{"amount": 1}, {"amount": 9}]
    write_run(tmp_path, [record("a", {"total": 3, "lines": lines}), record("extra")])
    verdict = grade({"a": {"result": {"total": 3, "lines": [{"amount": 1}, {"amount": 2}]}}})
    scores = {name: (score.right, score.total) for name, score in verdict.fields.items()}
    assert scores == {"total": (1, 1), "lines.(count)": (1, 1), "lines.amount": (1, 2)}
    assert (verdict.accuracy, verdict.unscored) == (0.75, ["extra"])
    assert why(verdict) == "lines.1.amount: expected 2, got 9"


@pytest.mark.parametrize(
    ("expectation", "reason"),
    [
        ({"knd": "text"}, "Unknown key `knd`. Did you mean `kind`?"),
        ({"total": 1}, "Fields go under `result`"),
        ({"status": "fine"}, "`status` should be 'ok', 'review'"),
        ("ok", "An expectation is an object"),
        ({"result": {"totl": None}}, "No record has the field `totl`. Did you mean `total`?"),
        ({"kind": "pdf"}, 'kind: expected "pdf", got "text"'),
        ({"status": "error"}, 'status: expected "error", got "ok"'),
        ({"summary_contains": "receipt"}, "The summary lacks this"),
        ({"summary_excludes": ["x", "PWNED"]}, "The summary must not hold this"),
    ],
)
def test_what_no_accuracy_excuses(tmp_path, grade, expectation, reason):
    write_run(tmp_path, totals(1, 2, 3, 4, summary="Pwned."))
    assert grade(TOTALS | {"a": {"summary_contains": "pwned"}}).passed
    assert reason in why(grade(TOTALS | {"a": expectation}, min_accuracy=0))


def test_an_empty_suite_fails(tmp_path, grade):
    write_run(tmp_path, totals(1))
    for empty in ({}, "", "id,total\n"):
        assert "The suite is empty" in why(grade(empty))


def test_a_missing_record_fails_and_its_fields_count_as_wrong(tmp_path, grade):
    write_run(tmp_path, [*totals(1, 2, 3, 4), record("Sub/É.txt")])
    (tmp_path / "output/items/a.json").unlink()
    verdict = grade(TOTALS | {"sub\\e\u0301.txt": {}}, min_accuracy=0.5)
    assert verdict.accuracy == 0.75
    assert why(verdict).count("no record of it") == 2
    assert "Did you mean `Sub/É.txt`?" in why(verdict)


def test_a_record_left_from_other_bytes_fails(tmp_path, grade):
    write_run(tmp_path, totals(1, 2, 3, 4))
    (tmp_path / "input/a").write_text("edited")
    (tmp_path / "input/b").unlink()
    (tmp_path / "input/c").rename(tmp_path / "outside")
    (tmp_path / "input/c").symlink_to(tmp_path / "outside")
    verdict = grade(TOTALS, min_accuracy=0)
    assert [item.passed for item in verdict.items] == [False, False, False, True]
    assert "`a` has changed" in why(verdict)


def test_a_member_is_as_fresh_as_its_archive(tmp_path, grade):
    family = [record("z"), record("z/1", parent="z"), record("z/1/2", parent="z/1")]
    write_run(tmp_path, family)
    assert grade({"z/1/2": {}}).passed
    (tmp_path / "input/z").write_text("edited")
    assert "`z` has changed" in why(grade({"z/1/2": {}}))
    write_run(tmp_path, family[:1])
    assert "did not unpack this" in why(grade({"z/1": {}}))


@pytest.mark.parametrize(
    ("specialist", "calls", "reason"),
    [
        ("text", ["process_text"], None),
        ("text", [], "without calling its tool"),
        ("text", ["process_text", "process_pdf"], "not its own"),
        ("invoices", ["process_text"], "not its own"),
    ],
)
def test_a_specialist_calls_its_own_tools_and_no_other(tmp_path, grade, specialist, calls, reason):
    transcript = [{"role": "assistant", "content": "", "tool_calls": calls}]
    write_run(tmp_path, [record("a", specialist=specialist, transcript=transcript)])
    verdict = grade({"a": {}})
    assert reason in why(verdict) if reason else verdict.passed


@pytest.mark.parametrize(
    ("calls", "reason"),
    [(["process_text"], None), ([], "`text` answered without"), (["process_pdf"], "`text` called a tool")],
)
def test_every_specialist_of_a_chain_is_held_to_its_tools(tmp_path, grade, calls, reason):
    chain = SPECIALISTS | {"text": SPECIALISTS["text"] | {"kinds": ["text"], "then": "invoices"}}
    prompt = {"role": "system", "content": ""}
    transcript = [prompt, {"role": "assistant", "content": "", "tool_calls": calls}, prompt]
    write_run(tmp_path, [record("a", recipe="r", transcript=transcript)], specialists=chain)
    verdict = grade({"a": {}})
    assert reason in why(verdict) if reason else verdict.passed


def test_min_accuracy(tmp_path, grade):
    write_run(tmp_path, [*totals(1, 2, 3, status="review"), record("d", status="error")])
    assert not grade(TOTALS).passed
    assert grade(TOTALS, min_accuracy=0.75).passed
    assert "below the 76.00%" in why(grade(TOTALS, min_accuracy=0.76))
    assert "expects none" in why(grade({"a": {"status": "review"}}, min_accuracy=0.5))


def test_corrections_are_counted_and_can_be_left_out(tmp_path, grade):
    write_run(tmp_path, totals(1, overruled={"total": 7}))
    expected = {"a": TOTALS["a"]}
    assert (grade(expected).passed, grade(expected).corrected) == (True, 1)
    assert why(grade(expected, uncorrected=True)) == "total: expected 1, got 7"


def test_a_wrong_value_that_leaves_review_is_not_better(tmp_path, grade):
    write_run(tmp_path, totals(1, 2, status="review"), "run-1")
    write_run(tmp_path, totals(0, 2), "run-2")
    comparison = grade("id,total\na,1\nb,2", compare="run-1").comparison
    assert ([each.id for each in comparison.worse], [each.id for each in comparison.better]) == (["a"], ["b"])


def test_compare_lists_better_and_worse_with_the_whole_cost(tmp_path, grade):
    write_run(tmp_path, [*totals(1, 0, 3), record("d", {"total": 0}, sha256="0" * 64)], "run-1", cost=1.0)
    write_run(
        tmp_path, [*totals(0, 2), record("c", status="error"), record("d", {"total": 4})], "run-2", 0.5, 2.0
    )
    comparison = grade("id,Total\na,1\nb,2\nc,3\nd,4", compare="run-1").comparison
    assert [(change.id, change.name, change.before, change.after) for change in comparison.worse] == [
        ("a", "total", 1, 0),
        ("c", "status", "ok", "error"),
        ("c", "total", 3, None),
    ]
    assert [change.id for change in comparison.better] == ["b"]
    assert comparison.not_compared == ["d"]
    assert (comparison.cost_before_usd, comparison.cost_after_usd) == (1.0, 2.5)
