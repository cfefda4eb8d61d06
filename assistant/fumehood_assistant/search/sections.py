"""Finds a page's structure by its content alone, so that renaming a file changes no passage.

Nothing is parsed, and each pattern looks a bounded way ahead, so even hostile text takes linear time.
"""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from fumehood_core.parsed import Heading

LONGEST_TITLE = 240
SAMPLE = 1 << 16

_FENCE = r"^ {0,3}(?P<fence>```|~~~)"
_MARKDOWN = re.compile(
    rf"{_FENCE}|^(?P<marks>#{{1,6}}) +\S[^\n]{{0,200}}$"
    r"|^\w[^\n]{0,120}(?=\n(?P<rule>={3,200}|-{3,200})$)",
    re.MULTILINE,
)
_DEFINITION = re.compile(
    rf"{_FENCE}|^(?P<indent>[ \t]{{0,4}})"
    r"(?:(?:export|default|pub|pub\(crate\)|public|private|protected|static|abstract|final|async) ){0,5}"
    r"(?:(?:def|class|func|fn|function) \*?\w{1,80}(?:[(<\[][^\n]{0,200}[:{(,]|\(|:)"
    r"|(?:class|func|fn|function|impl|interface|struct|enum|trait|type)\b[^\n]{1,200}\{"
    r"|const \w{1,80} = [^\n]{0,120}=> \{"
    r"|(?!else|return|new)(?:[\w<>\[\]*:]{1,60} ){1,3}[\w*:]{1,80}\([^\n;]{0,200}\)[\w ]{0,60}\s?\{)$",
    re.MULTILINE,
)
_REMARK = re.compile(r"[ \t]{0,8}(?:@|#|//|/\*|\*|--)")
_STATEMENT = re.compile(
    rf"{_FENCE}|^[ \t]{{0,8}}create (?:[\w=]{{1,20}} ){{0,4}}(?:table|view|function|procedure|trigger) "
    r"[^\n]{1,200}",
    re.MULTILINE | re.IGNORECASE,
)
_IS_API = re.compile(r"""(?:^|[{,]\s{0,20})["']?(?:openapi|swagger)["']? ?: ?["']?[23]\.""", re.MULTILINE)
_API_KEY = re.compile(
    r"""(?:^(?P<indent> {0,12})["']?|")(?P<key>/[^\s"']{0,200}|get|put|post|delete|patch|head|options|trace"""
    r"""|components|definitions)["']? ?:(?= ?\{| ?$)""",
    re.MULTILINE,
)
_HEADING = re.compile(r"^\w[^\n\t]{1,80}(?<![.,;:!?。])(?=\n\n?[^\n\t]{100})", re.MULTILINE)


class Start(NamedTuple):
    """Where a section starts, and the title that each of its passages carries."""

    offset: int
    title: str


def starts_of(text: str, kind: str, headings: Sequence[Heading]) -> Iterator[Start]:
    if headings:
        return _nested(_marked(text, headings))
    if kind == "table":  # the sheet's name, then its first row
        return iter([Start(0, "\n".join(text[:LONGEST_TITLE].split("\n")[:2]))])
    if kind == "document":  # with none marked, a heading is a short line above a long one
        return (Start(found.start(), found[0]) for found in _HEADING.finditer(text))
    if kind != "text":
        return iter(())
    sample = text[:SAMPLE]
    if any(not found["indent"] for found in _unfenced(_DEFINITION, sample)):
        return _definitions(text)
    if any(_unfenced(_STATEMENT, sample)):
        return (Start(_with_remarks(text, each.start()), each[0]) for each in _unfenced(_STATEMENT, text))
    if _IS_API.search(sample) or _IS_API.search(text[-SAMPLE:]):
        return _operations(text)
    if not sample.startswith(("{", "[")) and _is_delimited(sample):
        return iter([Start(0, sample.partition("\n")[0])])
    return _nested(_markdown(text))


def _unfenced(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    """Code that Markdown quotes is no part of its structure."""
    fence = None
    for found in pattern.finditer(text):
        if not found["fence"] and not fence:
            yield found
        elif found["fence"] and fence in (None, found["fence"]):
            fence = None if fence else found["fence"]


def _markdown(text: str) -> Iterator[tuple[int, Heading]]:
    for found in _unfenced(_MARKDOWN, text):
        level = len(found["marks"]) if found["marks"] else 1 if found["rule"][0] == "=" else 2
        yield found.start(), (level, found[0])


def _marked(text: str, headings: Sequence[Heading]) -> list[tuple[int, Heading]]:
    """Matched from the end, because a table of contents has the same lines first."""
    wanted, placed = {line for _, line in headings}, []
    offsets: dict[str, list[int]] = {}
    for found in re.finditer(r"[^\n]+", text):
        if (line := found[0].strip()) in wanted:
            offsets.setdefault(line, []).append(found.start())
    before = len(text)
    for level, line in reversed(headings):
        places = offsets.get(line, [])
        while places and places[-1] >= before:
            places.pop()
        if places:
            placed.append((before := places[-1], (level, line)))
    return placed[::-1]


def _nested(headings: Iterable[tuple[int, Heading]]) -> Iterator[Start]:
    above: dict[int, str] = {}
    for offset, (level, heading) in headings:
        above = {higher: line for higher, line in above.items() if higher < level} | {level: heading}
        yield Start(offset, "\n".join(above.values()))


def _definitions(text: str) -> Iterator[Start]:
    outer = ""
    for found in _unfenced(_DEFINITION, text):
        title = f"{outer}\n{found[0]}" if found["indent"] else (outer := found[0])
        yield Start(_with_remarks(text, found.start()), title)


def _with_remarks(text: str, offset: int) -> int:
    """The comments and decorators just above a definition belong to it."""
    for _ in range(20):
        floor = max(offset - 200, 0)
        above = text.rfind("\n", floor, max(offset - 1, 0)) + 1
        if not offset or (floor and not above) or not _REMARK.match(text, above):
            break
        offset = above
    return offset


def _operations(text: str) -> Iterator[Start]:
    path, opened = "", None
    for found in _API_KEY.finditer(text):
        key = found["key"]
        if key.startswith("/"):
            path, opened = key, found.start()
        elif key in ("components", "definitions"):
            path = ""
            yield Start(found.start(), key)
        elif path:
            yield Start(found.start() if opened is None else opened, f"{key.upper()} {path}")
            opened = None


def _is_delimited(sample: str) -> bool:
    for mark in ",\t;|":
        rows = list(islice(filter(None, csv.reader(sample.split("\n")[:50], delimiter=mark)), 10))
        is_even = len(rows) > 2 and len({len(row) for row in rows[:-1]}) == 1  # the last may be cut short
        if is_even and len(rows[0]) > 1 and max(map(len, rows[0])) < 60:
            return True
    return False
