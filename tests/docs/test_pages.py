"""What can be checked of the docs without running them."""

import re
import shlex
from functools import cache
from urllib.parse import unquote, urlsplit

import click
import pytest

from fumehood.main import main
from support.manual import CHECKOUT, PAGES, fences, name_of, tokens

COMMAND = re.compile(r"(?:^|[ (/])fumehood ([^|&>)\n]*)", re.MULTILINE)
OUTSIDE = re.compile(
    r"https?://(?!127\.0\.0\.1:)\S+|\b(?:fumehood|make) (?:connect|fetch)\b"
    r"|\bmake (?:install|ocr|plugin|unplug|bench|lint|licences|lock)\b|\b(?:sudo|docker|pip|uv) "
)


def links(page):
    inline = [child for token in tokens(page) for child in token.children or []]
    targets = [token.attrs.get("href") or token.attrs.get("src") for token in inline]
    return [urlsplit(target) for target in targets if target and not urlsplit(target).scheme]


@cache
def anchors(page):
    """As GitHub makes them."""
    parsed = tokens(page)
    titles = [parsed[at + 1].content for at, token in enumerate(parsed) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def broken_links(page):
    for link in links(page):
        target = page.parent / unquote(link.path) if link.path else page
        if not target.exists() or (link.fragment and link.fragment not in anchors(target.resolve())):
            yield link.geturl()


def typed_lines(fence):
    """In a fence that shows a prompt, the other lines are output."""
    joined = fence.replace("\\\n", "")
    return "\n".join(re.findall(r"^\$ (.*)", joined, re.MULTILINE)) or joined


def parse(words, command=main):
    """Knows the verbs, their options and how many values each takes. It converts and runs nothing."""
    context = click.Context(command, **command.context_settings)
    _, rest, _ = command.make_parser(context).parse_args(words)
    if isinstance(command, click.Group) and rest:
        _, verb, words = command.resolve_command(context, rest)
        parse(words, verb)
    elif rest:
        context.fail(f"Too many arguments: {rest}")


def refused_commands(page):
    for fence in fences(page, "console"):
        for line in COMMAND.findall(typed_lines(fence)):
            try:
                parse(shlex.split(line, comments=True))
            except click.UsageError:
                yield line


def reaching_outside(page):
    return OUTSIDE.findall("".join(fences(page, "sh")))


@pytest.mark.parametrize("faults_of", [broken_links, refused_commands, reaching_outside])
def test_no_page_has(faults_of):
    assert [(name_of(page), fault) for page in PAGES for fault in faults_of(page)] == []


def test_each_fault_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# A `title`\n[a](page.md#a-title) [b](#gone) ![c](gone.png) [d](https://example.com/gone)\n"
        "```console\nfumehood --tenant a users add ann --role admin  # fine\nfumehood walk\n"
        "A=1 fumehood run \\\n--wet-run\nfumehood users add ann bob\nfumehood run --budget\n```\n"
        "```sh\ncurl http://127.0.0.1:8000/health https://example.com\nmake run\nmake ocr\n```\n"
    )
    assert list(broken_links(page)) == ["#gone", "gone.png"]
    assert list(refused_commands(page)) == ["walk", "run --wet-run", "users add ann bob", "run --budget"]
    assert reaching_outside(page) == ["https://example.com", "make ocr"]


def test_every_page_is_in_the_readmes_table():
    table = (CHECKOUT / "README.md").read_text().partition("## Documentation")[2]
    listed = set(re.findall(r"\((docs/[\w-]+\.md)\)", "".join(re.findall(r"(?m)^\|.*", table))))
    assert listed == {name_of(page) for page in CHECKOUT.glob("docs/*.md")}
