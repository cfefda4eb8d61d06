"""The README, the pages of docs/ and the examples' READMEs, parsed as Markdown."""

from pathlib import Path

from markdown_it import MarkdownIt

CHECKOUT = Path(__file__).parents[2]
PAGES = [
    *sorted(CHECKOUT.glob("*.md")),
    *sorted(CHECKOUT.glob("docs/*.md")),
    *sorted(CHECKOUT.glob("examples/**/README.md")),
]


def name_of(page):
    return str(page.relative_to(CHECKOUT))


def tokens(page):
    return MarkdownIt("js-default").parse(page.read_text())


def fences(page, language):
    return [token.content for token in tokens(page) if token.type == "fence" and token.info == language]
