"""Spreadsheets, by calamine: a page for each sheet."""

import datetime
import re
from collections.abc import Iterator
from typing import Any

import olefile
from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from fumehood_core.measurements import TableFormat, TableMeasurement
from fumehood_core.parsed import Measured, Page
from fumehood_core.sandbox_messages import MIB
from fumehood_mcp.parsers import folds
from fumehood_mcp.parsers.package import Package
from fumehood_mcp.parsers.source import OLE_SIGNATURE, Source
from fumehood_mcp.parsers.text import table_row
from fumehood_mcp.task import Refusal, needs_password, too_much_text

_LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
"""1.125 would read two ways, and 1.1250 does not."""


def measure(source: Source) -> Measured:
    format, _, workbook = _open(source)
    rows = cells = 0
    for index in range(len(workbook.sheet_names)):
        for _, _, row in _rows(workbook, index):
            filled = len(row) - row.count("")
            rows += bool(filled)
            cells += filled
    return source.measured(
        TableMeasurement(
            format=format, sheets=len(workbook.sheet_names), rows=rows, cells=cells, bytes=source.size
        )
    )


def read(source: Source) -> list[Page]:
    format, package, workbook = _open(source)
    folded = folds.by_sheet(source, package, format)
    pages = []
    room = source.limits.text_mib * MIB
    for index, sheet in enumerate(workbook.sheets_metadata):
        source.hidden.page = index + 1
        hidden_rows, hidden_columns = next(folded, (set(), set()))
        lines = []
        for number, first_column, row in _rows(workbook, index):
            cells = [_shown(cell) for cell in row]
            if number in hidden_rows or hidden_columns:
                for place, cell in enumerate(cells):
                    if cell and (number in hidden_rows or first_column + place in hidden_columns):
                        source.hidden.add("hidden row or column", cell)
                        cells[place] = ""
            if any(cells):
                lines.append(table_row(cells))
                if (room := room - len(lines[-1])) < 0:
                    raise too_much_text(source.limits)
        text = f"{sheet.name}\n{''.join(lines)}".rstrip() if lines else ""
        if sheet.visible != SheetVisibleEnum.Visible:
            source.hidden.add("hidden sheet", text)
            text = ""
        pages.append(Page(number=index + 1, text=text))
    return pages


def _open(source: Source) -> tuple[TableFormat, Package | None, CalamineWorkbook]:
    package = Package(source) if source.head(2) == b"PK" else None
    format: TableFormat = "xls"
    if package:
        format = "ods" if "content.xml" in package else "xlsb" if "xl/workbook.bin" in package else "xlsx"
    try:
        return format, package, CalamineWorkbook.from_filelike(source.rewound())
    except PasswordError as error:
        raise needs_password("spreadsheet") from error
    except CalamineError as error:
        if source.head(4) == OLE_SIGNATURE and _is_locked_xls(source):
            raise needs_password("spreadsheet") from error
        raise


def _is_locked_xls(source: Source) -> bool:
    """calamine says only that it cannot tell the format. A FilePass record follows the opening one."""
    streams = olefile.OleFileIO(source.rewound())
    return bool(streams.exists("Workbook") and b"\x2f\0" in streams.openstream("Workbook").read(26)[20:])


def _rows(workbook: CalamineWorkbook, index: int) -> Iterator[tuple[int, int, list[Any]]]:
    """Each row with its number, and the number of its first column, counted from 1."""
    if workbook.sheets_metadata[index].typ != SheetTypeEnum.WorkSheet:
        return
    try:
        sheet = workbook.get_sheet_by_index(index)
    except CalamineError as error:
        if "Cell limit" not in str(error):
            raise
        message = "A sheet spans over 100 million cells, empty ones included. Delete any that stray far out."
        raise Refusal("unsupported_format", message) from error
    if sheet.start:
        for number, row in enumerate(sheet.iter_rows(), 1):
            yield number, sheet.start[1] + 1 if len(row) == sheet.width else 1, row


def _shown(cell: object) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float):
        digits = f"{cell:.15g}"  # as many as a spreadsheet keeps
        return f"{digits}0" if _LIKE_THOUSANDS.fullmatch(digits) else digits
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return str(cell.date())
    return str(cell)
