"""Reads, searches, edits and compares text files."""

import difflib
import io
import itertools
import os
import re
from collections.abc import Iterator

from fumehood_core.ids import id_of
from fumehood_workbench.bench import Bench, Refusal
from fumehood_workbench.decoding import Text, decode

LONGEST_MATCH = 300
_LINE_END = re.compile(r"(?>\r\n|\r|\n)")


def read_file(bench: Bench, item: str, first_line: int, lines: int) -> None:
    room, number = bench.limits.output_bytes - 200, 0
    for number, line in enumerate(_lines(_text_of(bench, item).content), 1):
        if number < first_line:
            continue
        room -= len(line.encode()) + 1
        if number > first_line and (room < 0 or number >= first_line + lines):
            print(f"[There is more. Go on with first_line={number}.]")
            return
        print(line)
    if number < first_line:
        print(f"[The file has {number} lines.]")


def search_files(bench: Bench, pattern: str, items: list[str], match_case: bool) -> None:
    try:
        wanted = re.compile(pattern, 0 if match_case else re.IGNORECASE)
    except re.error as error:
        raise Refusal(f"The pattern is not a regular expression: {error}.") from error
    matches = not_text = 0
    for path in bench.files():
        text = decode(path.read_bytes())
        not_text += not text
        for number, line in enumerate(_lines(text.content) if text else (), 1):
            if found := wanted.search(line):
                start = max(0, found.start() - LONGEST_MATCH // 2)
                print(f"{id_of(os.fsencode(path))}:{number}: {line[start : start + LONGEST_MATCH]}")
                matches += 1
    passed_over = f" Files that are not plain text: {not_text}; `search` covers those." if not_text else ""
    print(f"[Matching lines: {matches}.{passed_over}]")


def edit_file(bench: Bench, item: str, old: str, new: str, everywhere: bool) -> None:
    """The copy keeps the file's encoding and line ends."""
    text = _text_of(bench, item)
    if text.encoded(text.content) != bench.file(item).read_bytes():
        raise Refusal(f"Some bytes of {item!r} are not {text.encoding}, and an edit would lose them.")
    if line_end := _LINE_END.search(text.content):
        new = line_end[0].join(_LINE_END.split(new))
    wanted = _LINE_END.pattern.join(map(re.escape, _LINE_END.split(old)))
    edited, count = re.subn(wanted, lambda _: new, text.content)
    if not count:
        raise Refusal(f"`old` does not occur in {item!r}. Copy it exactly from read_file.")
    if count > 1 and not everywhere:
        raise Refusal(f"`old` occurs {count} times. Give more of the text around it, or set `everywhere`.")
    try:
        bench.product.write_bytes(text.encoded(edited))
    except UnicodeEncodeError as error:
        raise Refusal(f"{item!r} is in {text.encoding}, which lacks {edited[error.start]!r}.") from error
    _print_diff(item, text.content, f"{item} (edited copy)", edited)


def diff_files(bench: Bench, item: str, other: str) -> None:
    if bench.file(item).read_bytes() == bench.file(other).read_bytes():
        print("The files are the same.")
    else:
        _print_diff(item, _text_of(bench, item).content, other, _text_of(bench, other).content)


def _print_diff(name: str, text: str, other_name: str, other: str) -> None:
    diff = difflib.unified_diff(list(_lines(text)), list(_lines(other)), name, other_name, lineterm="")
    for line in itertools.chain([next(diff, "No line differs, but for its ending or encoding.")], diff):
        print(line)


def _text_of(bench: Bench, item: str) -> Text:
    if not (text := decode(bench.file(item).read_bytes())):
        raise Refusal(f"{item!r} is not plain text. read_item gives the text of a document, PDF or image.")
    return text


def _lines(text: str) -> Iterator[str]:
    return (line.removesuffix("\n") for line in io.StringIO(text, newline=None))
