"""The tools that read the index."""

import re

import pytest

from fumehood_assistant.errors import Refusal
from fumehood_assistant.tools.index import CHARACTERS_AT_ONCE, QUERY_TABLE, READ_ITEM, SEARCH
from fumehood_core.assistant.policies import Policies
from support.assistant import open_zone
from support.indexed import indexed


async def use(tool, context, **arguments):
    return await tool.run(context, tool.arguments.model_validate(arguments))


def bodies(result):
    return re.findall(r"<passage \d+> [^\n]*\n(.*?)\n</passage>", result, re.DOTALL)


async def test_search_and_the_table_keep_to_the_callers_tenant(lab):
    fields = {"a.pdf": {"vendor": "A | B\nC", "total": 2.5, "lines": [{"amount": 2.5}]}}
    async with open_zone(lab) as zone:
        ours = await indexed(zone, {"a.pdf": ["cover", "late fees apply"]}, fields)
        theirs = await indexed(zone, {"b.txt": "nothing"})
        assert (
            await use(SEARCH, ours, query="fees", limit=1)
            == "<passage 1> from a.pdf, page 2\nlate fees apply\n</passage>"
        )
        assert {"total: number", "lines.amount: number"} <= set((await use(QUERY_TABLE, ours)).splitlines())
        listed = await use(QUERY_TABLE, ours, select=["vendor", "total"])
        assert listed == "Files counted: 1 (a.pdf).\n\nid | vendor | total\na.pdf | A ¦ B C | 2.5"
        assert "a.pdf" not in await use(SEARCH, theirs, query="fees") + await use(
            QUERY_TABLE, theirs, limit=9
        )
        with pytest.raises(Refusal, match="no item"):
            await use(READ_ITEM, theirs, id="a.pdf")


async def test_reading_on_gives_every_character_once_and_splits_no_card_number(lab):
    card = "4111 1111 1111 1111"
    pages = ["x" * (CHARACTERS_AT_ONCE - 10) + f" {card} " + "word " * 3000, "short", "y " * 6000]
    async with open_zone(lab, policies=Policies(everyone={"redact": ["card"]})) as zone:
        context = await indexed(zone, {"a.pdf": pages})
        results = [await use(READ_ITEM, context, id="a.pdf")]
        while more := re.search(r"page (\d+), offset (\d+)\.$", results[-1]):
            results.append(await use(READ_ITEM, context, id="a.pdf", page=more[1], offset=more[2]))
        assert "".join(body for result in results for body in bodies(result)) == "".join(pages)
        assert max(map(len, results)) < CHARACTERS_AT_ONCE + 200
        assert "4111" not in results[0] and card in results[1]
        with pytest.raises(Refusal, match="last page is 3"):
            await use(READ_ITEM, context, id="a.pdf", page=4)


async def test_a_cell_is_redacted_by_its_columns_name(lab):
    async with open_zone(lab, policies=Policies(everyone={"redact": ["account"]})) as zone:
        context = await indexed(
            zone, {"a.txt": "a"}, {"a.txt": {"account_number": "31926819", "ref": "31926810"}}
        )
        result = await use(QUERY_TABLE, context, limit=1)
    assert "31926819" not in result and "31926810" in result


async def test_a_wide_result_says_that_it_was_cut(lab):
    texts = {f"{n}.txt": str(n) for n in range(60)}
    async with open_zone(lab) as zone:
        context = await indexed(zone, texts, {id: {"note": "z" * 400} for id in texts})
        result = await use(QUERY_TABLE, context, select=["note"])
    assert "… (cut)" in result and "of 60 rows fit here" in result and len(result) < CHARACTERS_AT_ONCE + 500
