import pytest

from support.desk import FakeDesk, document, judge, read_now, reader_of

DMY, MDY, YMD = ({"type": "date", "date_order": order} for order in ("dmy", "mdy", "ymd"))
COMMA, POINT = ({"type": "number", "decimal": mark} for mark in ",.")


def money(amount, currency):
    return {"amount": amount, "currency": currency}


FOUND = [
    ("Summe 1.234,50 €", "number", 1234.5, "1.234,50"),
    ("RM 1,234.50", "number", 1234.5, "1,234.50"),
    ("RM1,234.50.", "number", 1234.5, "1,234.50"),
    ("Total 1 234,50 €", "number", 1234.5, "1 234,50"),
    ("Total 1\u202f234,50", "number", 1234.5, "1\u202f234,50"),
    ("CHF 1'234.50", "number", 1234.5, "1'234.50"),
    ("₹ 12,34,567.00", "number", 1234567, "12,34,567.00"),
    ("1.234.567", "integer", 1234567, "1.234.567"),
    ("due 1,234.\n50 today", "number", 1234.5, "1,234.\n50"),
    ("75.00SR", "number", 75, "75.00"),
    ("Rs.500/-", "number", 500, "500"),
    ("EUR500", "number", 500, "500"),
    ("€ 12,-", "number", 12, "12"),
    ("tip .50", "number", 0.5, ".50"),
    ("Total.....12.50", "number", 12.5, "12.50"),
    ("Total-----12.50", "number", 12.5, "12.50"),
    ("Total - 12.50", "number", 12.5, "12.50"),
    ("Total:12", "number", 12, "12"),
    ("VAT 21%", "number", 21, "21"),
    ("3-5 years", "integer", 5, "5"),
    ("2x10 bolts, x3", "integer", 3, "3"),
    ("bolt,2,150.00,300.00", "number", 150, "150.00"),
    ("a fee ($500.00) is due", "number", 500, "($500.00)"),
    ("raised $1.5 million", "number", 1500000, "1.5 million"),
    ("on 12/03/2018", "integer", 2018, "2018"),
    ("１２３ items", "integer", 123, "１２３"),
    ("ref 2018030610100080498", "integer", 2018030610100080498, "2018030610100080498"),
    ("€ -9,32", "number", -9.32, "-9,32"),
    ("-$9.32", "number", -9.32, "-$9.32"),
    ("−9.32", "number", -9.32, "−9.32"),
    ("Loss (1,234.50)", "number", -1234.5, "(1,234.50)"),
    ("9.32- ", "number", -9.32, "9.32-"),
    ("9.32 CR", "number", -9.32, "9.32 CR"),
    ("1.234 and 5,50", "number", 1234, "1.234"),
    ("1.234 and 5.50", "number", 1.234, "1.234"),
    ("1.234", COMMA, 1234, "1.234"),
    ("1.234", POINT, 1.234, "1.234"),
    ("0.125", "number", 0.125, "0.125"),
    ("RM 1,234.50", "money", money(1234.5, "MYR"), "1,234.50"),
    ("12,50 €", "money", money(12.5, "EUR"), "12,50"),
    ("12,50 zł", "money", money(12.5, "PLN"), "12,50"),
    ("kr. 12,50", "money", money(12.5, "DKK"), "12,50"),
    ("¥1200", "money", money(1200, "JPY"), "1200"),
    ("£12.50 VAT", "money", money(12.5, "GBP"), "12.50"),
    ("US$ 12.50", "money", money(12.5, "USD"), "12.50"),
    ("$12.50. Prices in CAD.", "money", money(12.5, "CAD"), "12.50"),
    ("In euros. Total 12.50", "money", money(12.5, "EUR"), "12.50"),
    ("Total 12.50", "money", money(12.5, None), "12.50"),
    ("19 april 2014", "date", "2014-04-19", "19 april 2014"),
    ("on 19 april\n2014.", "date", "2014-04-19", "19 april\n2014"),
    ("August 3 , 2014", "date", "2014-08-03", "August 3 , 2014"),
    ("Sept. 3rd, 2014", "date", "2014-09-03", "Sept. 3rd, 2014"),
    ("the 2nd day of May, 2020", "date", "2020-05-02", "2nd day of May, 2020"),
    ("3. März 2025", "date", "2025-03-03", "3. März 2025"),
    ("3. Dezember 2025", "date", "2025-12-03", "3. Dezember 2025"),
    ("le 1er fevrier 2025", "date", "2025-02-01", "1er fevrier 2025"),
    ("5 de enero de 2025", "date", "2025-01-05", "5 de enero de 2025"),
    ("7 października 2025", "date", "2025-10-07", "7 października 2025"),
    ("7 марта 2025 г.", "date", "2025-03-07", "7 марта 2025"),
    ("2025. április 7.", "date", "2025-04-07", "2025. április 7"),
    ("2025年4月7日", "date", "2025-04-07", "2025年4月7日"),
    ("19-APR-14", "date", "2014-04-19", "19-APR-14"),
    ("19APR2014", "date", "2014-04-19", "19APR2014"),
    ("Tue, 4 Mar 2025 10:00", "date", "2025-03-04", "4 Mar 2025"),
    ("2025-03-04T10:00", "date", "2025-03-04", "2025-03-04"),
    ("20250304", "date", "2025-03-04", "20250304"),
    ("19. 4. 2014", "date", "2014-04-19", "19. 4. 2014"),
    ("19/04/201410:22", "date", "2014-04-19", "19/04/2014"),
    ("25/12/18", "date", "2018-12-25", "25/12/18"),
    ("04/04/2025", "date", "2025-04-04", "04/04/2025"),
    ("03/04/2025, due 25/04/2025", "date", "2025-04-03", "03/04/2025"),
    ("03/04/2025, due 04/25/2025", "date", "2025-03-04", "03/04/2025"),
    ("03/04/2025 (3 April 2025)", "date", "2025-04-03", "3 April 2025"),
    ("03.04.2025 Summe 12,50", "date", "2025-04-03", "03.04.2025"),
    ("03/04/2025", DMY, "2025-04-03", "03/04/2025"),
    ("03/04/2025", MDY, "2025-03-04", "03/04/2025"),
    ("19-03-18", YMD, "2019-03-18", "19-03-18"),
    ("From ACME\n  Trading, Ltd.", "string", "Acme Trading Ltd", "ACME\n  Trading, Ltd"),
    ("Interna-\ntional Paper", "string", "International Paper", "Interna-\ntional Paper"),
    ("Mu\u0308ller ﬁne Straße", "string", "Müller fine STRASSE", "Mu\u0308ller ﬁne Straße"),
    ("O’Brien", "string", "O'Brien", "O’Brien"),
    ("NL50 INGB 0683 2513", "string", "NL50INGB06832513", "NL50 INGB 0683 2513"),
    ("Mail Jo@Example.org.", "string", "jo@example.org", "Jo@Example.org"),
    ("請求元は山田商事です", "string", "山田商事", "山田商事"),
    ("Nº12345", "string", "12345", "12345"),
    ("C++, C", "string", "C", "C"),
    ("Acme™ Ltd¹", "string", "Acme Ltd", "Acme™ Ltd"),
    ("7,12345,2024-01-15,150.00", "string", "12345", "12345"),
    ("INV-001,12.50", "string", "INV-001", "INV-001"),
    ("INVOICE-12345", "string", "12345", "12345"),
    ("2024-01-15,150.00", "number", 150, "150.00"),
    ("Salary £45,000", "integer", 45000, "45,000"),
    ("Total 12. 50\nCash", "number", 12.5, "12. 50"),
    ("３，０００円", "number", 3000, "３，０００"),
    ("Paid $20.00 TOP UP", "money", money(20, "USD"), "20.00"),
    ("12.50 Euro", "money", money(12.5, "EUR"), "12.50"),
    ("19 04 2014 10:22", "date", "2014-04-19", "19 04 2014"),
    ("Apr 19 '14", "date", "2014-04-19", "Apr 19 '14"),
    ("306,22 Jan 2025,2", "date", "2025-01-22", "22 Jan 2025"),
    ("2,1.23450E+03", "number", 1234.5, "1.23450E+03"),
    ("\x1b[31mAcme\x1b[0m", "string", "Acme", "Acme"),
    ("Apr-19-14", "date", "2014-04-19", "Apr-19-14"),
    ("No 5 - 19-04-2014", "date", "2014-04-19", "19-04-2014"),
    ("19. Mrz. 2014", "date", "2014-03-19", "19. Mrz. 2014"),
]

DOUBTED = [
    ("112.50", "number", 12.5, "not_found"),
    ("12.505", "number", 12.5, "not_found"),
    ("12.50", "number", 12, "not_found"),
    ("12.50", "number", 50, "not_found"),
    ("12.50", "number", 1250, "not_found"),
    ("1,234.50", "number", 234.5, "not_found"),
    ("1\u00a0234,50", "number", 234.5, "not_found"),
    ("Total 1,\n234.50", "number", 234.5, "ambiguous"),
    ("Total 1 234,50", "number", 234.5, "ambiguous"),
    *(("12/03/2018 14:35", "number", piece, "not_found") for piece in (12, 3, 2018, 14, 35)),
    *(("2018-03-12", "number", piece, "not_found") for piece in (12, 3, 2018, -3)),
    ("12.03.2018", "number", 12.03, "not_found"),
    ("INV-2041 SN373X 0042", "number", 2041, "not_found"),
    ("INV-2041 SN373X 0042", "number", 373, "not_found"),
    ("INV-2041 SN373X 0042", "number", 42, "not_found"),
    ("ref 2018030610100080498", "integer", 2018030610100080499, "not_found"),
    ("Credit -9.32", "number", 9.32, "misread"),
    ("Credit RM-9.32", "number", 9.32, "misread"),
    ("Loss (9.32)\nNext", "number", 9.32, "misread"),
    ("9.32", "number", -9.32, "misread"),
    ("10-20", "number", -20, "misread"),
    ("1.234", "number", 1234, "ambiguous"),
    ("1.234", "number", 1.234, "ambiguous"),
    ("1,234", "integer", 1234, "ambiguous"),
    ("1.234 um 12.30 Uhr, Absatz 1.2", "number", 1.234, "ambiguous"),
    ("1.234\n3.10 Haftung, Version 2.10, § 4.12", "number", 1.234, "ambiguous"),
    ("1.234, 5,50 and 6.50", "number", 1234, "ambiguous"),
    ("1.234 and 5,50", "number", 1.234, "misread"),
    ("1.234", COMMA, 1.234, "misread"),
    ("1.234 and 5.50", COMMA, 1234, "ambiguous"),
    ("VAT 21%", "money", money(21, None), "not_found"),
    ("$1.5 million", "money", money(1.5, "USD"), "not_found"),
    ("€12.50, or 14.00 USD", "money", money(12.5, "USD"), "wrong_currency"),
    ("$12.50 CAD", "money", money(12.5, "USD"), "wrong_currency"),
    ("$12.50. Prices in CAD.", "money", money(12.5, "USD"), "wrong_currency"),
    ("USD 10.00 EUR 9.00", "money", money(10, "EUR"), "wrong_currency"),
    ("10.00 USD 9.00 EUR", "money", money(9, "USD"), "wrong_currency"),
    ("HK$12.50", "money", money(12.5, "USD"), "wrong_currency"),
    ("Total 12.50", "money", money(12.5, "USD"), "wrong_currency"),
    ("Total 12.50 for all", "money", money(12.5, "ALL"), "wrong_currency"),
    ("03/04/2025", "date", "2025-04-03", "ambiguous"),
    ("03/04/2025", "date", "2025-03-04", "ambiguous"),
    ("03/04/2025 on 2025-01-31", "date", "2025-03-04", "ambiguous"),
    ("03/04/2025 25/04/2025 04/26/2025", "date", "2025-04-03", "ambiguous"),
    ("19-03-18", "date", "2018-03-19", "ambiguous"),
    ("25/12/18", "date", "2025-12-18", "ambiguous"),
    ("03/04/2025", DMY, "2025-03-04", "misread"),
    ("03/04/2025, due 25/04/2025", "date", "2025-03-04", "misread"),
    ("03/04/2025, due 04/25/2025", DMY, "2025-04-03", "ambiguous"),
    ("19 april 2014", "date", "2014-04-09", "not_found"),
    ("19 april 2014", "date", "2014-05-19", "not_found"),
    ("19 april 2014", "date", "2020-04-19", "not_found"),
    ("19 Apr 14:30", "date", "2014-04-19", "not_found"),
    ("March 2020", "date", "2020-03-01", "not_found"),
    ("10.1.12.25", "date", "2025-12-01", "not_found"),
    ("JavaScript", "string", "Java", "not_found"),
    ("C++ and C#", "string", "C", "not_found"),
    ("José", "string", "Jose", "not_found"),
    ("Jose\u0301", "string", "Jose", "not_found"),
    ("112.50", "string", "12.50", "not_found"),
    ("12.50", "string", "1250", "not_found"),
    ("12.50", "string", "-12.50", "not_found"),
    ("INV-2024-001", "string", "INV-2024", "not_found"),
    ("INV-12-3", "string", "INV-1-23", "not_found"),
    ("jo.hn@example.org", "string", "john@example.org", "not_found"),
    ("big.john@example.org.uk", "string", "john@example.org", "not_found"),
    ("Total - none", "string", "-", "not_found"),
    ("INV-2024-001", "string", "2024-001", "not_found"),
    ("12,50", "string", "50", "not_found"),
    ("2024-01-15,150.00", "number", 15150, "not_found"),
    *(("19 April 2014", "number", piece, "not_found") for piece in (19, 2014)),
    *((text, "number", 12, "not_found") for text in ("$12k", "12€50", "12⁵⁰", "12½", "١٢٫٥٠")),
    ("Total 12. 50", "number", 12, "ambiguous"),
    ("$1.234", "number", 1234, "ambiguous"),
    *((text, "number", 9.32, "misread") for text in ("Discount 1 –9.32", "‑9.32")),
    ("12,50 zł, or 3 EUR", "money", money(12.5, "EUR"), "wrong_currency"),
    ("$12.50 CAD, or 9 USD", "money", money(12.5, "USD"), "wrong_currency"),
    ("1 May 2020 June 4", "date", "2020-06-04", "not_found"),
    ("12.15 March 2020", "date", "2020-03-15", "not_found"),
    ("03 04 2025", "date", "2025-04-03", "ambiguous"),
    ("Tel 01 19 04 2014", "date", "2014-04-19", "not_found"),
]


@pytest.mark.parametrize(("text", "spec", "value", "quote"), FOUND)
def test_a_value_on_the_page_is_found(text, spec, value, quote):
    answer = judge(text, spec, value)
    assert answer.doubts == []
    evidence = answer.evidence["it"]
    assert (answer.status, evidence.quote, text[evidence.start : evidence.end]) == ("ok", quote, quote)


@pytest.mark.parametrize(("text", "spec", "value", "code"), DOUBTED)
def test_any_other_goes_to_review(text, spec, value, code):
    answer = judge(text, spec, value)
    assert (answer.status, [doubt.code for doubt in answer.doubts]) == ("review", [code])
    assert ("it" in answer.evidence) == (code != "not_found")


@pytest.mark.parametrize(
    ("spec", "value"),
    [
        ({"type": "number", "grounded": False}, 7),
        ({"type": "list", "items": "date", "grounded": False}, ["2020-01-01"]),
        ("text", "Something else entirely."),
        ("boolean", False),
        (["bill", "letter"], "bill"),
    ],
)
def test_a_judgement_needs_no_evidence(spec, value):
    answer = judge("Nothing here.", spec, value)
    assert (answer.status, answer.result, answer.evidence) == ("ok", {"it": value}, {})


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("Netto 100,00\n19% MwSt 19,00\nSumme 119,00", "review"),
        ("Net 100\nGST 5\nPST 7\nDue 112", "review"),
        ("Net 80.00\nVAT 20.00\nTotal 100.00\nCash 150.00\nChange 50.00", "ok"),
        ("Total 100.00\nTax 0.00\nDue 100.00\nCash 200.00", "ok"),
    ],
)
def test_a_final_amount_is_one_that_the_page_adds_no_more_to(text, status):
    reader = reader_of({"total": "number"}, checks=[{"field": "total", "final": True}])
    assert read_now(reader, document(text), FakeDesk({"total": 100})).status == status


def test_evidence_names_its_page_and_counts_into_the_whole_text():
    pages = document("😀 Paid 12.50", " ", "Total 12.50")
    evidence = read_now(reader_of({"total": "number"}), pages, FakeDesk({"total": 12.5})).evidence["total"]
    assert (evidence.page, pages.text[evidence.start - 6 : evidence.end]) == (3, "Total 12.50")


LINES = {"type": "list", "fields": {"quantity": "integer", "name": "string", "price": "number"}}


def test_each_rows_evidence_is_on_its_own_line():
    text = "Order 2\n2 Bolt 150.00\n2 Bolt 150.00\nNut 2 150.00"
    rows = [{"quantity": 2, "name": name, "price": 150} for name in ("Bolt", "Bolt", "Nut")]
    answer = judge(text, LINES, rows)
    assert answer.status == "ok"
    lines = [text.count("\n", 0, evidence.start) for evidence in answer.evidence.values()]
    assert lines == [1, 1, 1, 2, 2, 2, 3, 3, 3]


def test_a_row_given_twice_and_printed_once_goes_to_review():
    answer = judge("2 Bolt 1.50", LINES, [{"quantity": 2, "name": "Bolt", "price": 1.5}] * 2)
    assert [(doubt.field, doubt.code) for doubt in answer.doubts] == [("it.1.quantity", "repeated")]


def test_a_row_may_split_a_spaced_number_only_by_using_both_pieces():
    both, one = ([{"quantity": quantity, "name": "Bolt", "price": 234.5}] for quantity in (1, None))
    assert judge("Bolt 1 234,50", LINES, both).status == "ok"
    assert judge("Bolt 1 234,50", LINES, one).error.code == "ambiguous"
    assert judge("Bolt € 1 234,50", LINES, both).error.code == "ambiguous"
