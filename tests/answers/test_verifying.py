"""What passes as a cited statement, and what does not."""

import pytest

from fumehood_assistant.answers.briefing import Statement
from fumehood_assistant.answers.verifying import Unproven, verify
from fumehood_core.assistant.searching import Hit

PASSAGES = [
    Hit(
        id="bill-77.pdf",
        page=2,
        score=1,
        text="Invoice 2041\nThe total is\r\n  1.234,50 EUR, unpaid.\nDue 03.04.2025",
    ),
    Hit(id="other.txt", page=None, score=1, text="The Cafe\u0301 holds 1000 chairs and 12 500 cups."),
]
TOTAL = "The total is 1.234,50 EUR"


def check(text, quote, passage=1, question="?"):
    return verify(Statement(text=text, quotes=[{"passage": passage, "quote": quote}]), PASSAGES, question)


@pytest.mark.parametrize(
    ("text", "quote", "passage"),
    [
        ("It is 1,234.50 euros.", TOTAL, 1),
        ("It is €1234.5, by bill-77.pdf, page 2.", TOTAL, 1),
        ("It is due on 3 April 2025.", "Due 03.04.2025", 1),
        ("It is due on 2025-04-03.", "Due 03.04.2025", 1),
        ("There are 12,500 cups.", "12 500 cups", 2),
        ("The Café has 1,000 chairs.", "Café holds 1000", 2),
    ],
)
def test_spacing_and_notation_make_no_difference(text, quote, passage):
    [cited] = check(text, quote, passage).citations
    assert (cited.id, cited.page) == (PASSAGES[passage - 1].id, PASSAGES[passage - 1].page)


@pytest.mark.parametrize(
    ("text", "quote", "passage", "fault"),
    [
        ("It is paid.", "The total is paid", 1, "not in passage 1"),
        ("It is 1234.50.", TOTAL, 2, "not in passage 2"),
        ("It is 1234.50.", TOTAL, 0, "no passage 0"),
        ("It is 1234.50.", " ", 1, "not in passage 1"),
        ("It is 123450.", TOTAL, 1, "holds 123450"),
        ("It is 234.50.", TOTAL, 1, "holds 234.50"),
        ("It is 77.", TOTAL, 1, "holds 77"),
        ("It is 2041.", TOTAL, 1, "holds 2041"),
        ("Page 3 gives the total.", TOTAL, 1, "holds 3"),
        ("There are 100 chairs.", "Café holds 100", 2, "holds 100"),
        ("Pay the sender now.", "is", 1, "too short"),
        ("The rent is void.", "The", 1, "too short"),
    ],
)
def test_what_the_passage_does_not_hold_fails(text, quote, passage, fault):
    with pytest.raises(Unproven, match=fault):
        check(text, quote, passage)


def test_a_statement_needs_a_quote():
    with pytest.raises(Unproven, match="needs"):
        verify(Statement(text="It is paid."), PASSAGES, "?")


def test_a_quote_is_shown_in_whole_words():
    assert check("It is paid.", "paid. Due 03").citations[0].quote == "unpaid. Due 03.04.2025"


def test_a_number_of_the_question_is_cited_too_and_only_if_the_passage_holds_it():
    proven = check("Invoice 2041 is for 1.234,50.", TOTAL, question="How much is invoice 2041?")
    assert [cited.quote for cited in proven.citations] == [f"{TOTAL},", "Invoice 2041"]
    with pytest.raises(Unproven, match="holds 500"):
        check("Yes, the total is 500.", TOTAL, question="Is the total 500?")


def test_a_model_writes_neither_marks_nor_lines():
    assert check("It is\nunpaid [7].", TOTAL).text == "It is unpaid."


@pytest.mark.parametrize(
    ("quote", "true", "false"),
    [
        ("Balance: -1,250.00", "It is −1250.", "It is 1,250."),
        ("Balance: $-50", "It is minus $50.", "It is $50."),
        ("Balance: –€50", "It is -50 euros.", "It is 50 euros."),
        ("Balance: -12 500", "It is -12,500.", "It is 12,500."),
        ("Balance - 50", "It is 50.", "It is -50."),
        ("Balance: (50.00)", "It is -50.", "It is -5."),
        ("Balance: 50,00-", "It is -50.", "It is -5."),
        ("Pages 10-20 of INV-17", "They are 10 to 20, of invoice 17.", "It is -20."),
        ("Due on 9 Mar 2025", "It is due on March 9, 2025.", "It is due on 9 May 2025."),
        ("the ninth of March", "May is no date for it: it is in March.", "It is in April."),
        ("Due on 2025-04-03", "It is due on 3 April 2025.", "It is due on 4 March 2025."),
        ("Due on 25/04/2025", "It is due on 25 April 2025.", "It is due on 25 June 2025."),
        ("Fällig am 9. März 2025", "It is due on 9 March 2025.", "It is due on 8 March 2025."),
    ],
)
def test_a_sign_and_a_month_count(quote, true, false):
    def said(text):
        statement = Statement(text=text, quotes=[{"passage": 1, "quote": quote}])
        return verify(statement, [Hit(id="a.txt", page=None, score=1, text=quote)], "?").text

    assert said(true) == true
    with pytest.raises(Unproven, match="holds"):
        said(false)
