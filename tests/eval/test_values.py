import pytest

from support.outputs import record, write_run

MONEY = {"amount": 12.5, "currency": "EUR"}


@pytest.fixture
def score(tmp_path, grade):
    def score(expected, actual, **rules):
        write_run(tmp_path, [record("a", {"x": actual})])
        return grade({"a": {"result": {"x": expected}}}, **rules)

    return score


@pytest.mark.parametrize(
    ("expected", "actual"),
    [
        ("ACME  Ltd\n", "Acme Ltd"),
        ("Mu\u0308ller’s", "MÜLLER's"),
        (0.3, 0.1 + 0.2),
        (12, 12.0),
        (123, "123"),
        ("1,234.50", 1234.5),
        ("1.234,50 €", 1234.5),
        ("1\u202f234,5", 1234.5),
        ("1.234", 1.234),
        ("RM 3.90", 3.9),
        ("($12.00)", -12),
        ("1E+05", 100000),
        ("TRUE", True),
        ("31/01/2026", "2026-01-31"),
        ("1/31/26 0:00", "2026-01-31"),
        ("01.02.2026", "2026-02-01"),
        ("March 3rd, 2026", "2026-03-03"),
        ("03-Mar-26", "2026-03-03"),
        ("46053", "2026-01-31"),
        ("１２．５", 12.5),
        (None, None),
        ("", None),
        (12.5, MONEY),
        ({"currency": "eur"}, MONEY),
        ("a; b", ["A", "B"]),
        ([{"n": 1}], [{"n": 1, "other": 2}]),
    ],
)
def test_right(score, expected, actual):
    assert score(expected, actual).passed


@pytest.mark.parametrize(
    ("expected", "actual"),
    [
        ("Acme", "Acme Ltd"),
        (12.5, 12.51),
        (123456789012345678, 123456789012345679),
        ("007", "7"),
        (True, 1),
        (0, None),
        (None, 0),
        ("", False),
        ("12 apples", 12),
        ("1,2,3", 123),
        ("-5", 5),
        ("2026-01-02", "2026-02-01"),
        ({"currency": "USD"}, MONEY),
        ({"n": 1}, "text"),
        (["a"], ["a", "b"]),
        (["a", "b"], ["b", "a"]),
        ([], "text"),
        ("a", ["a", "a"]),
    ],
)
def test_wrong(score, expected, actual):
    assert not score(expected, actual).passed


def test_tolerances(score):
    assert score(100, 100.05, tolerance={"amount": 0.05}).passed
    assert not score(100, 100.06, tolerance={"amount": 0.05}).passed
    assert score(-200, -198, tolerance={"amount": 1, "percent": True}).passed
    assert not score(-200, -197, tolerance={"amount": 1, "percent": True}).passed
    assert score({"amount": 13}, MONEY, field_tolerances={"x": {"amount": 1}}).passed
    assert not score(1, 2, tolerance={"amount": 5}, field_tolerances={"x": {"amount": 0}}).passed
    assert score(1, 1, field_tolerances={"y": {}}).problems == [
        "--tolerance names `y`, which no expectation has."
    ]


def test_text_rules(score):
    assert not score("acme", "Acme", text="exact").passed
    assert not score("A.C.M.E. Ltd", "AcmeLtd").passed
    assert score("A.C.M.E. Ltd", "AcmeLtd", text="loose").passed


@pytest.mark.parametrize(("expected", "actual"), [("01/02/2026", "2026-02-01"), ("1,234", 1234)])
def test_an_ambiguous_value_is_never_guessed(score, expected, actual):
    verdict = score(expected, actual, min_accuracy=0)
    assert not verdict.passed
    assert "could be" in verdict.items[0].failures[0].note


def test_the_rest_of_the_file_or_a_flag_settles_it(score):
    assert score("01/02/2026", "2026-02-01", date_order="dmy").passed
    assert (
        score("01/02/2026", "2026-02-01", date_order="mdy").items[0].fields[0].note == "Read as 2026-01-02."
    )
    assert score(["01/02/2026", "01/31/2026"], ["2026-01-02", "2026-01-31"]).passed
    assert score(["1.234", "12,50"], [1234, 12.5]).passed
    assert score(["1,234", "12.50"], [1234, 12.5]).passed
