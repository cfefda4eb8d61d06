"""Writes rows to a workbook. XlsxWriter drops or cuts what Excel cannot hold; here it goes elsewhere."""

import itertools
import math
import re
from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any

from xlsxwriter.utility import xl_rowcol_to_cell

from fumehood_core.errors import SetupError
from fumehood_core.rows import Cell

MOST_ROWS = 1_048_576
MOST_COLUMNS = 16_384
LONG_TEXT = "long text"

# Excel counts lengths in UTF-16 units.
_LONGEST_CELL = 32_767
_LONGEST_NAME = 31
_PIECE = 16_000
_EXACT_BELOW = 10**15
_FIRST_DATE = date(1900, 3, 1)  # Excel has no earlier year, and believes in 29 February 1900
_NOT_IN_A_NAME = re.compile(r"[^\w. ]")
_STATUS_COLOURS = {"review": "#FFEB9C", "error": "#FFC7CE", "skipped": "#E7E6E6"}


class Book:
    def __init__(self, workbook: Any) -> None:
        self.workbook = workbook
        self.sheets: list[Sheet] = []
        self.heading = workbook.add_format({"bold": True, "bottom": 1, "quote_prefix": True})
        self.text = workbook.add_format({"quote_prefix": True})  # stays text when someone edits the cell
        self.date = workbook.add_format({"num_format": "yyyy-mm-dd"})
        self.whole = workbook.add_format({"num_format": "0"})  # General turns 12 digits into 1.23E+11
        self.statuses = {
            status: workbook.add_format({"bg_color": colour}) for status, colour in _STATUS_COLOURS.items()
        }
        self._names = {"history"}  # Excel keeps this one for itself
        self._long_text: Sheet | None = None

    def sheet(self, title: str, header: Sequence[str], widths: Sequence[int] = ()) -> "Sheet":
        if len(header) > MOST_COLUMNS:
            raise SetupError(
                f"{title} has {len(header):,} columns, and Excel holds {MOST_COLUMNS:,}. Use results.jsonl."
            )
        self.sheets.append(Sheet(self, title, header, widths))
        return self.sheets[-1]

    def free_name(self, title: str) -> str:
        name = next(name for name in _names_for(title) if name.upper().casefold() not in self._names)
        self._names.add(name.upper().casefold())
        return name

    def set_aside(self, text: str, place: str) -> str:
        """Keeps all of a text that no cell can hold, and returns what stands in its place."""
        self._long_text = self._long_text or self.sheet(LONG_TEXT, ("cell", "part", "text"), (20, 0, 100))
        for number, start in enumerate(range(0, len(text), _PIECE), 1):
            self._long_text.add((place, number, text[start : start + _PIECE]))
        return f"[Too long for a cell: all of it is in the sheet {self._long_text.names[0]}] {text[:_PIECE]}"


class Sheet:
    """One table. When a worksheet is full, it goes on in another."""

    def __init__(self, book: Book, title: str, header: Sequence[str], widths: Sequence[int]) -> None:
        self.rows = 0
        self.names: list[str] = []
        self._book = book
        self._title = title
        self._header = header
        self._widths = widths
        self._start()

    def add(self, cells: Sequence[Cell | date]) -> None:
        if self._row + 1 == MOST_ROWS:
            self.finish()
            self._start()
        self._row += 1
        self.rows += 1
        for column, cell in enumerate(cells):
            if cell is not None and cell != "":
                self._write(column, cell)

    def finish(self) -> None:
        self._worksheet.autofilter(0, 0, self._row, len(self._header) - 1)

    def _start(self) -> None:
        self.names.append(self._book.free_name(self._title))
        self._worksheet = self._book.workbook.add_worksheet(self.names[-1])
        self._worksheet.freeze_panes(1, 1)
        self._row = 0
        for column, (name, width) in enumerate(itertools.zip_longest(self._header, self._widths)):
            self._worksheet.set_column(column, column, max(width or 0, len(name) + 2, 12) + 2)
            self._worksheet.write_string(0, column, name, self._book.heading)

    def _write(self, column: int, cell: str | float | date) -> None:
        """Never `write`, which would look into a text for a formula or a link."""
        book, sheet, row = self._book, self._worksheet, self._row
        if isinstance(cell, bool):
            sheet.write_boolean(row, column, cell)
        elif isinstance(cell, int) and abs(cell) < _EXACT_BELOW:
            sheet.write_number(row, column, cell, book.whole if abs(cell) >= 10**11 else None)
        elif isinstance(cell, float) and math.isfinite(cell):
            sheet.write_number(row, column, cell)
        elif isinstance(cell, date) and cell >= _FIRST_DATE:
            sheet.write_datetime(row, column, cell, book.date)
        else:
            text = str(cell)
            if len(text) > _PIECE and _units(text) > _LONGEST_CELL:
                text = book.set_aside(text, f"{self.names[-1]}!{xl_rowcol_to_cell(row, column)}")
            style = book.statuses.get(text) if self._header[column] == "status" else None
            sheet.write_string(row, column, text, style or book.text)


def _names_for(title: str) -> Iterator[str]:
    stem = _NOT_IN_A_NAME.sub("_", title)[:_LONGEST_NAME].strip() or "_"
    for number in itertools.count(1):
        ending = f" ({number})" if number > 1 else ""
        while _units(stem + ending) > _LONGEST_NAME:
            stem = stem[:-1]
        yield stem + ending


def _units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2
