"""Reads, searches, edits and compares text files."""

import difflib
import itertools
import os
import re

from fumehood_core.ids import id_of
from fumehood_workbench.bench import Bench, Refusal
from fumehood_workbench.decoding import Text, decode

LONGEST_MATCH = 300
_LINE_END = re.compile(r"(?>\r\n|\r|\n)")


def read_file(bench: Bench, item: str, first_line: int, lines: int) -> None:
    room, number = bench.limits.output_bytes - 200, 0
    for number, line in enumerate(_text_of(bench, item).lines(), 1):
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
        for number, line in enumerate(text.lines() if text else (), 1):
            if found := wanted.search(line):
                start = max(0, found.start() - LONGEST_MATCH // 2)
                print(f"{id_of(os.fsencode(path))}:{number}: {line[start : start + LONGEST_MATCH]}")
                matches += 1
    passed_over = f" Files that are not plain text: {not_text}; `search` covers those." if not_text else ""
    print(f"[Matching lines: {matches}.{passed_over}]")


def edit_file(bench: Bench, item: str, old: str, new: str, everywhere: bool) -> None:
    """The copy keeps the file's encoding and line ends."""
    text = _text_of(bench, item)
    if text.holding(content := text.content) != text:
        raise Refusal(f"Some bytes of {item!r} are not {text.encoding}, and an edit would lose them.")
    if line_end := _LINE_END.search(content):
        new = line_end[0].join(_LINE_END.split(new))
    wanted = _LINE_END.pattern.join(map(re.escape, _LINE_END.split(old)))
    edited, count = re.subn(wanted, lambda _: new, content)
    if not count:
        raise Refusal(f"`old` does not occur in {item!r}. Copy it exactly from read_file.")
    if count > 1 and not everywhere:
        raise Refusal(f"`old` occurs {count} times. Give more of the text around it, or set `everywhere`.")
    try:
        copy = text.holding(edited)
    except UnicodeEncodeError as error:
        raise Refusal(f"{item!r} is in {text.encoding}, which lacks {edited[error.start]!r}.") from error
    bench.product.write_bytes(copy.data)
    _print_diff(item, text, f"{item} (edited copy)", copy)


def diff_files(bench: Bench, item: str, other: str) -> None:
    if bench.file(item).read_bytes() == bench.file(other).read_bytes():
        print("The files are the same.")
    else:
        _print_diff(item, _text_of(bench, item), other, _text_of(bench, other))


def _print_diff(name: str, text: Text, other_name: str, other: Text) -> None:
    diff = difflib.unified_diff(list(text.lines()), list(other.lines()), name, other_name, lineterm="")
    for line in itertools.chain([next(diff, "No line differs, but for its ending or encoding.")], diff):
        print(line)


def _text_of(bench: Bench, item: str) -> Text:
    if not (text := decode(bench.file(item).read_bytes())):
        raise Refusal(f"{item!r} is not plain text. read_item gives the text of a document, PDF or image.")
    return text
