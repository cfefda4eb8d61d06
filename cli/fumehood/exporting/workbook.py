"""Reads the records twice, for the columns and then for the rows, and holds one at a time."""

import tempfile
from typing import IO

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from fumehood.exporting.layout import Layout, table_rows
from fumehood.exporting.sheets import Book, Sheet
from fumehood_core.errors import SetupError
from fumehood_core.output import OutputFolder
from fumehood_core.records import RunSummary

XLSX = "results.xlsx"


def write_workbook(output: OutputFolder, summary: RunSummary, file: IO[bytes]) -> list[Sheet]:
    layout = Layout(summary.specialists.values())
    for record in output.records():
        layout.note(record)
    with tempfile.TemporaryDirectory(prefix="fumehood-export-") as scratch:
        book = Book(Workbook(file, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}))
        targets = {}
        for key, table in layout.tables.items():
            header = table.columns.header()
            sheet = book.sheet(
                ".".join(key) or "items", header, [table.widths.get(name, 0) for name in header]
            )
            targets[key] = sheet, table, table.columns.fields()
        for record in output.records():
            for key, row in table_rows(record):
                sheet, table, fields = targets[key]
                sheet.add(table.typed(row, fields))
        for sheet in book.sheets:
            sheet.finish()
        try:
            book.workbook.close()
        except FileCreateError as error:
            raise SetupError(f"The workbook could not be written: {error}") from error
    return book.sheets
