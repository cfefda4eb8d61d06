"""The hidden rows and columns of a spreadsheet, which calamine does not report."""

import re
import struct
from collections.abc import Iterator

import olefile

from fumehood_core.measurements import TableFormat
from fumehood_mcp.parsers.package import Element, Package, attributes, relation_id
from fumehood_mcp.parsers.source import Source

Folded = tuple[set[int], set[int]]
"""Rows and columns, counted from 1."""

_HIDDEN = re.compile(rb"""hidden=["'](?:1|true)["']""")
_ATTRIBUTE = re.compile(rb"""\s(r|min|max)=["'](\d{1,7})["']""")
_FOLDED_IN_ODS = re.compile(rb"""visibility=["'](?:collapse|filter)""")
_SHEET, _ROW, _COLUMNS, _END = 0x0085, 0x0208, 0x007D, 0x000A  # records of [MS-XLS]
MOST_ROWS, MOST_COLUMNS = 1_048_576, 16_384


def by_sheet(source: Source, package: Package | None, format: TableFormat) -> Iterator[Folded]:
    if package is None:
        yield from _in_xls(olefile.OleFileIO(source.rewound()))
    elif format == "xlsx":
        main = package.first_related("", "officeDocument") or "xl/workbook.xml"
        names = package.related(main, "worksheet")
        for sheet in package.xml(main).iter("{*}sheet"):
            yield _in_xlsx(package.read(names.get(relation_id(sheet) or "", "")))
    elif format == "ods" and _FOLDED_IN_ODS.search(package.read("content.xml")):
        for sheet in package.xml("content.xml").iterfind("{*}body/*/{*}table"):
            yield _in_ods(sheet, "row", MOST_ROWS), _in_ods(sheet, "column", MOST_COLUMNS)


def _in_xlsx(markup: bytes) -> Folded:
    rows: set[int] = set()
    columns: set[int] = set()
    for found in _HIDDEN.finditer(markup):
        nearby = markup[max(0, found.start() - 300) : found.start()].rpartition(b"<")[2]
        element = nearby + markup[found.start() : found.start() + 300].partition(b">")[0]
        numbers = {name: int(number) for name, number in _ATTRIBUTE.findall(element)}
        if b"r" in numbers:
            rows.add(numbers[b"r"])
        elif b"min" in numbers:
            columns.update(range(numbers[b"min"], min(numbers.get(b"max", 0), MOST_COLUMNS) + 1))
    return rows, columns


def _in_ods(sheet: Element, line: str, most: int) -> set[int]:
    folded: set[int] = set()
    first = 1
    for given in map(attributes, sheet.iter(f"{{*}}table-{line}")):
        after = min(first + int(given.get(f"number-{line}s-repeated", 1)), most + 1)
        if given.get("visibility", "visible") != "visible":
            folded.update(range(first, after))
        first = after
    return folded


def _in_xls(streams: olefile.OleFileIO) -> Iterator[Folded]:
    book = streams.openstream("Workbook" if streams.exists("Workbook") else "Book").read()
    for start in (int.from_bytes(data[:4], "little") for sort, data in _records(book, 0) if sort == _SHEET):
        rows: set[int] = set()
        columns: set[int] = set()
        for sort, data in _records(book, start):
            if sort == _ROW and data[12] & 0x20:
                rows.add(int.from_bytes(data[:2], "little") + 1)
            elif sort == _COLUMNS and data[8] & 1:
                first, last = struct.unpack_from("<HH", data)
                columns.update(range(first + 1, min(last, MOST_COLUMNS) + 2))
        yield rows, columns


def _records(book: bytes, place: int) -> Iterator[tuple[int, bytes]]:
    while place + 4 <= len(book):
        sort, size = struct.unpack_from("<HH", book, place)
        if sort == _END:
            return
        yield sort, book[place + 4 : place + 4 + size]
        place += 4 + size
