import asyncio
import re

import pytest

from fumehood_agent.reader import read
from fumehood_core.errors import ItemError, PromptTooLong
from support.desk import FakeDesk, document, reader_of

FILLER = "Nothing of note here.\n" * 20
FIELDS = {"vendor": "string", "total": "number", "tags": "list of strings"}
READER = reader_of(FIELDS, part_characters=500)


def shown(desk):
    return [request["messages"][1]["content"] for request in desk.requests]


def by_label(text):
    vendor, total = (re.search(rf"{label}: (.*)", text) for label in ("Vendor", "Total"))
    return {"vendor": vendor and vendor[1], "total": total and total[1], "tags": re.findall(r"#(\w+)", text)}


async def test_parts_are_merged_and_evidence_counts_into_the_whole():
    pages = document(f"Vendor: Acme\n#a #b\n{FILLER}", FILLER, f"{FILLER}Vendor: ACME\n#B #c\nTotal: 12.50")
    desk = FakeDesk(by_label)
    answer = await read(READER, pages, desk)
    assert (answer.status, len(desk.requests)) == ("ok", 3)
    assert answer.result == {"vendor": "Acme", "total": 12.5, "tags": ["a", "b", "c"]}
    total = answer.evidence["total"]
    assert (total.page, pages.text[total.start : total.end], answer.evidence["tags.2"].page) == (
        3,
        "12.50",
        3,
    )


async def test_parts_that_disagree_go_to_review():
    answer = await read(
        READER, document(f"Total: 1.50\n{FILLER}", f"Total: 2.50\n{FILLER}"), FakeDesk(by_label)
    )
    assert (answer.status, answer.error.message) == (
        "review",
        "total: parts of the document disagree: 1.5; 2.5",
    )


async def test_another_part_can_settle_a_value():
    pages = document(f"Total: 1.234\n{FILLER}", f"Fee 5.50\n{FILLER}")
    assert (await read(READER, pages, FakeDesk(by_label))).status == "ok"


async def test_a_retry_repeats_only_the_part_that_failed():
    pages = document(*(f"#page{number}\n{FILLER}" for number in range(9)))
    desk = FakeDesk(lambda text: ItemError("outage", "503") if "page1" in text else by_label(text))
    with pytest.raises(ItemError, match="503"):
        await read(READER, pages, desk)
    desk.replies, desk.requests = [by_label], []
    answer = await read(READER, pages, desk)
    assert [text.split()[0] for text in shown(desk)] == ["#page1"]
    assert answer.result["tags"] == [f"page{number}" for number in range(9)]


async def test_a_lasting_outage_does_not_try_every_part():
    desk = FakeDesk(ItemError("outage", "503"))
    with pytest.raises(ItemError):
        await read(READER, document(*[FILLER] * 50), desk)
    assert len(desk.requests) < 8


async def test_a_prompt_past_the_window_is_split_and_not_resent():
    text = "".join(f"#tag{number}\n" for number in range(500))
    desk = FakeDesk(lambda text: PromptTooLong("too long") if len(text) > 1000 else by_label(text))
    answer = await read(reader_of(FIELDS), document(text), desk)
    assert (answer.status, len(answer.result["tags"])) == ("ok", 500)
    assert len(set(shown(desk))) == len(desk.requests)
    assert "".join(part for part in shown(desk) if len(part) <= 1000) == text


async def test_a_window_too_small_for_anything_is_a_quick_error():
    desk = FakeDesk(PromptTooLong("too long"))
    with pytest.raises(ItemError, match="max_tokens"):
        await read(reader_of(FIELDS), document(FILLER * 100), desk)
    assert len(desk.requests) < 15


async def test_a_record_cut_in_two_goes_to_review():
    reader = reader_of(FIELDS, part_characters=500, many=True)
    desk = FakeDesk(lambda text: {"rows": [by_label(text)]})
    apart = document(f"Vendor: Acme\n{FILLER}", f"Vendor: Bolt\n{FILLER}")
    assert (await read(reader, apart, desk)).status == "ok"
    desk.parts.clear()
    cut = await read(reader, document(f"Vendor: Acme\n{FILLER}", f"Total: 2.50\n{FILLER}"), desk)
    assert [(doubt.field, doubt.code) for doubt in cut.doubts] == [("rows.1.total", "split_row")]


async def test_each_part_of_a_table_has_its_header():
    desk = FakeDesk(by_label)
    await read(READER, document("Sales\nname;net;gross\n" + "bolt;1,00;2,00\n" * 100), desk)
    assert len(desk.requests) > 2
    assert all(text.count("name;net;gross\nbolt") == 1 for text in shown(desk))


async def test_searching_a_long_text_lets_other_items_run():
    reading = asyncio.create_task(
        read(reader_of({"total": "number"}), document("1.00 " * 9000), FakeDesk({"total": 2}))
    )
    await asyncio.sleep(0)
    assert not reading.done()
    assert (await reading).error.code == "not_found"
