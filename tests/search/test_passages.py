"""Passages follow a text's structure, whatever its file is called."""

import json
import random
import re

import pytest

from fumehood_assistant.search.passages import CHARACTERS, passages_of
from fumehood_assistant.search.sections import LONGEST_TITLE
from fumehood_core.parsed import Page
from fumehood_core.texts import Text

FILLER = "Some words that fill the page. " * 60


def cut(text, kind="text"):
    return [each.text for each in passages_of(Text(sha256="", kind=kind, pages=[Page(number=1, text=text)]))]


def test_no_passage_crosses_a_page():
    pages = [Page(number=number, text=text) for number, text in enumerate(["one", " ", "three"], 1)]
    found = passages_of(Text(sha256="", kind="pdf", pages=pages))
    assert [(each.page, each.text) for each in found] == [(1, "one"), (3, "three")]


def test_markdown_is_cut_at_headings_and_carries_those_above():
    text = "# Guide\n\n## Install\nRun it.\n```\n# a comment\ndef f():\n```\n"
    text += "## Remove\nDelete it.\n\nEnd\n===\nBye"
    assert cut(text) == [
        "# Guide\n\n## Install\nRun it.\n```\n# a comment\ndef f():\n```",
        "# Guide\n## Remove\nDelete it.",
        "End\n===\nBye",
    ]
    assert cut(text.replace("\n", "\r\n")) == cut(text)


def test_prose_about_code_is_not_code():
    parts = ["# One\nCall the\nfunction that you want,\n\n    def example():", "# Two\nEach\nclass of thing:"]
    assert cut("\n".join(parts)) == parts


def test_every_part_of_a_long_section_carries_its_heading():
    found = cut(f"# Refunds\n{FILLER}{FILLER.upper()}")
    assert len(found) > 3
    assert all(each.startswith("# Refunds\n") and len(each) > 100 for each in found)


def test_no_cut_falls_inside_a_card_number():
    card = "4111 1111 1111 1111"
    found = cut(" ".join(f"{'x' * (number % 17)}y {card} z" for number in range(400)))
    assert [each for each in found if "1" in each.replace(card, "")] == []


def test_a_documents_short_line_above_a_long_one_is_a_heading():
    body = FILLER[:123]
    assert cut(f"Refunds\n{body}\nShipping\n{body}", "document") == [f"Refunds\n{body}", f"Shipping\n{body}"]


@pytest.mark.parametrize(
    "parts",
    [
        ["import os", "# Adds.\n@cache\ndef add(a, b):\n    return a + b", "async def go():\n    pass"],
        ["export function add(a) {\n  if (a) {\n  }\n}", "// Goes.\nconst go = () => {\n}"],
        ["func (s *S) Add(a int) int {\n}", "pub fn go() -> u8 {\n}", "static int main(void)\n{\n}"],
        ["-- People.\nCREATE TABLE users (\n  id int\n);", "create table if not exists orders (id int);"],
    ],
)
def test_code_and_sql_are_cut_at_definitions(parts):
    assert cut("\n\n".join(parts)) == parts


def test_a_method_carries_its_class():
    found = cut("class Cart:\n    size = 1\n\n    def total(self):\n        return 0\n")
    assert found[1] == "class Cart:\ndef total(self):\n        return 0"


API = {
    "openapi": "3.1.0",
    "paths": {
        "/pets": {"get": {"summary": "List them"}, "post": {"summary": "Add one"}},
        "/pets/{id}": {"delete": {"summary": "Remove one"}},
    },
    "components": {"schemas": {}},
}
API_YAML = """openapi: 3.1.0
paths:
  /pets:
    get:
      summary: List them
    post:
      summary: Add one
  '/pets/{id}':
    delete:
      summary: Remove one
components:
  schemas: {}
"""


@pytest.mark.parametrize("text", [json.dumps(API), json.dumps(API, indent=2), API_YAML])
def test_an_api_is_cut_at_operations(text):
    operations = [(each.split("\n")[0], re.findall(r"\w+ (?:them|one)", each)) for each in cut(text)[1:-1]]
    assert operations == [
        ("GET /pets", ["List them"]),
        ("POST /pets", ["Add one"]),
        ("DELETE /pets/{id}", ["Remove one"]),
    ]


@pytest.mark.parametrize(
    ("kind", "mark", "above"), [("text", ",", ""), ("text", ";", ""), ("table", "\t", "Q1\n")]
)
def test_rows_stay_whole_under_their_header(kind, mark, above):
    header, rows = f"{above}name{mark}total\n", [f"vendor {number}{mark}{number}" for number in range(300)]
    found = cut(header + "\n".join(rows), kind)
    assert len(found) > 3
    assert all(each.startswith(header) for each in found)
    assert {line for each in found for line in each.removeprefix(header).split("\n")} == set(rows)


@pytest.mark.parametrize(
    "piece",
    [
        "a",
        "# a\n",
        "def a(",
        "def a():\n",
        "@a\n",
        '"/a":{"get":{',
        "create table a\n",
        '",',
        "a ",
        "&a [*a,",
    ],
)
def test_hostile_text_gives_few_and_short_passages(piece):
    text = "openapi: 3.0\n" + piece * (140_000 // len(piece))
    found = cut(text)
    assert 0 < len(found) < 500 + len(text) / 150
    assert max(map(len, found)) <= CHARACTERS + LONGEST_TITLE + 1


@pytest.mark.parametrize("seed", range(20))
def test_no_word_is_lost(seed):
    chance = random.Random(seed)
    marks = ["# {}\n", "## {}\n", "{}\n---\n", "```\n{}\n", "{} ", "{}. ", "{}\n\n", "{},x\n", "# {}\n\n"]
    marks += chance.choice(
        [[], ["def {}():\n", "    def {}():\n", "@{}\n"], ["create table {} (\n", "-- {}\n"]]
    )
    text = "".join(chance.choice(marks).format(f"w{number}") for number in range(chance.choice([5, 2000])))
    kind = chance.choice(["text", "text", "document", "table"])
    assert set(re.findall(r"w\d+", " ".join(cut(text, kind)))) >= set(re.findall(r"w\d+", text))


def test_marked_headings_are_not_guessed_and_a_table_of_contents_starts_nothing():
    text = f"Fees\nLate\nFees\nLate\n5%\nBy Ada\n{FILLER[:123]}\nReturns\nNone."
    page = Page(number=None, text=text, headings=[(1, "Fees"), (2, "Late"), (2, "Gone"), (1, "Returns")])
    assert [each.text for each in passages_of(Text(sha256="", kind="document", pages=[page]))] == [
        "Fees\nLate",
        f"Fees\nLate\n5%\nBy Ada\n{FILLER[:123]}",
        "Returns\nNone.",
    ]
