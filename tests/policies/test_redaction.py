"""Personal data as people write it, beside the numbers that a business needs left alone."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fumehood_core.redaction.redactor import Redactor
from fumehood_core.redaction.stream import RedactingStream

ALL = ("email", "phone", "card", "account")

PERSONAL = {
    "EMAIL": [
        "ann@example.com",
        "Ann.O'Neil+bills@mail.Example.CO.UK",
        "jürgen@müller.example",
        "ann\u200b@example.com",
        "ann\uff20example.com",
        "ann\\_lee@example.com",
    ],
    "CARD": [
        "4111111111111111",
        "4111 1111 1111 1111",
        "4111-1111-1111-1111",
        "4111\xa01111\xa01111\xa01111",
        "5555\u20135555\u20135555\u20134444",
        "4111  1111  1111  1111",
        "3782 822463 10005",
        "2223 0031 2200 3222",
        "\uff14" + "\uff11" * 15,
    ],
    "ACCOUNT": [
        "DE89370400440532013000",
        "DE89 3704 0044 0532 0130 00",
        "de89 3704 0044 0532 0130 00",
        "DE 89 3704 0044 0532 0130 00",
        "GB82\u202fWEST\u202f1234\u202f5698\u202f7654\u202f32",
        "gb82-west-1234-5698-7654-32",
        "FR14 2004 1010 0505\n0001 3M02 606",
        "NO93 8601 1117 947",
    ],
    "PHONE": [
        "+44 20 7946 0958",
        "+44 (0)20 7946 0958",
        "+442079460958",
        "+ 49 30 901820",
        "(+33) 1 99 00 12 34",
        "0044 20 7946 0958",
        "+1-415-555-0132",
        "+1 555 123 4567",
        "(415) 555-0132",
        "415.555.0132",
        "415 555 0132",
        "1-800-555-0199",
        "020 7946 0958",
        "(020) 7946\xa00958",
        "07911 123456",
        "07911123456",
        "030/9018200",
        "06 39 98 12 34",
        "06.39.98.12.34",
    ],
}
LABELLED = [
    ("Tel. 612 345 678.", "Tel. [PHONE]."),
    ("Phone: 555-0132", "Phone: [PHONE]"),
    ('{"phone_number": "4155550132"}', '{"phone_number": "[PHONE]"}'),
    ("call me on 98765 43210", "call me on [PHONE]"),
    ("Account no. 31926819, sort code 60-16-13", "Account no. [ACCOUNT], sort code [ACCOUNT]"),
    ("Kontonummer: 532 013 000", "Kontonummer: [ACCOUNT]"),
    ("IBAN: DE00 3704 0044 0532 0130 00", "IBAN: [ACCOUNT]"),
    ("2024 4111 1111 1111 1111 12/27", "2024 [CARD] 12/27"),
    ("+44 20 7946 0958 2024", "[PHONE] 2024"),
    ("020 7946 0958 020 7946 0959", "[PHONE] [PHONE]"),
    ("ann,+442079460958,12,4111111111111111", "ann,[PHONE],12,[CARD]"),
    ("请联系ann@example.com。电话+8613800138000", "请联系[EMAIL]。电话[PHONE]"),
    ("'ann@example.com'", "'[EMAIL]'"),
]
HARMLESS = [
    "Total: 1,234,567.89 or 1.234.567,89 or 12 345 678,90 EUR, 415 555 013",
    "Change: +1 234 567,00 and +1250000",
    "2024-03-15, 15.03.2024, 03/15/2024, 01.02.2024 10:30, 01-02-2024 09 30, 2024-03-15T10:30:00+01:00",
    "Invoice 2024-000123, INV-0612345678, Invoice no. 0612345678, Order #020-7946-0958, 0000123456",
    "001-2018-03-18 13:05",
    "Tracking number: 4111111111111111",
    "4111 1111 1111 1112, 4006381333931, 0.4111111111111111, 1700000000000",
    "VAT DE123456789, version 1.2.3, 192.168.100.200, logo@2x.png, 3 @ 4.50",
    "Paid on account 2024-03-15; account: 125000.00",
    "550e8400-e29b-41d4-a716-446655440000",
]
WRITTEN = [(kind, value) for kind, values in PERSONAL.items() for value in values]


def bare(text):
    return Redactor(ALL, None).redact(text)


@pytest.mark.parametrize(("kind", "value"), WRITTEN)
def test_a_value_is_found_in_prose_and_in_json_and_restored(kind, value):
    assert bare(f"Use {value}. Thanks") == f"Use [{kind}]. Thanks"
    if "\\" not in value:
        assert json.loads(bare(json.dumps(f"Use\n{value}\tnow"))) == f"Use\n[{kind}]\tnow"
    redactor = Redactor(ALL, "secret")
    hidden = redactor.redact(f"({value})")
    assert redactor.redact(hidden) == hidden
    assert redactor.restore(hidden) == f"({value})"


@pytest.mark.parametrize(("text", "expected"), LABELLED)
def test_labels_and_neighbours(text, expected):
    assert bare(text) == expected


@pytest.mark.parametrize("text", HARMLESS)
def test_totals_dates_and_references_stay(text):
    assert bare(text) == text


def test_only_the_kinds_asked_for_go():
    assert Redactor(["card"], None).redact("ann@example.com 4111111111111111") == "ann@example.com [CARD]"


def test_a_placeholder_follows_the_value_and_the_secret_and_not_the_spacing():
    one, other = Redactor(ALL, "one"), Redactor(ALL, "other")
    assert one.redact("4111 1111 1111 1111") == one.redact("4111111111111111")
    assert one.redact("ann@example.com") != one.redact("bob@example.com")
    assert one.redact("ann@example.com") != other.redact("ann@example.com")
    assert one.restore(one.redact("ann@example.com").strip("[]").upper()) == "ann@example.com"
    assert other.restore(hidden := one.redact("bob@example.com")) == hidden


PHRASES = st.sampled_from([*(v for _, v in WRITTEN), *(t for t, _ in LABELLED), *HARMLESS, "some words"])


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(PHRASES, max_size=6), st.sampled_from([", ", " and ", ";\n"]), st.integers(1, 9))
def test_a_stream_gives_what_the_whole_text_does(phrases, joint, size):
    text, stream = joint.join(phrases), RedactingStream(Redactor(ALL, None))
    pieces = [stream.feed(text[start : start + size]) for start in range(0, len(text), size)]
    assert "".join(pieces) + stream.finish() == bare(text)


def test_a_stream_does_not_hold_plain_words_back():
    stream = RedactingStream(Redactor(ALL, None))
    assert [stream.feed(piece) for piece in ("Hello ", "there, ", "wor")] == ["Hello ", "there, ", ""]
