"""What a front end would fetch, or offer to click. It shares no code with the filter that it checks."""

import re

from markdown_it import MarkdownIt

_MARKDOWN = MarkdownIt("commonmark").enable("table")
_BARE = re.compile(r"(?:\b[a-z]+://|\bwww\.)\w\S*", re.IGNORECASE)
"""GitHub's Markdown makes links of these too."""


def live_links(markdown: str) -> list[str]:
    found: list[str] = []
    for block in _MARKDOWN.parse(markdown):
        for token in (block, *(block.children or ())):
            match token.type:
                case "link_open" | "image":
                    found.append(str(token.attrs.get("href") or token.attrs.get("src")))
                case "html_inline" | "html_block":
                    found.append(token.content)
                case "text":
                    found += _BARE.findall(token.content)
    return found
