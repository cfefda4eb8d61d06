"""The columns are known only after the last record, so rows wait in a file until then."""

import pickle
import tempfile
from typing import IO

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from fumehood.exporting.layout import Layout
from fumehood.exporting.sheets import Book, Sheet
from fumehood_core.errors import SetupError
from fumehood_core.output import OutputFolder
from fumehood_core.records import RunSummary

XLSX = "results.xlsx"


def write_workbook(output: OutputFolder, summary: RunSummary, file: IO[bytes]) -> list[Sheet]:
    layout = Layout(summary.specialists.values())
    with tempfile.TemporaryDirectory(prefix="fumehood-export-") as scratch, tempfile.TemporaryFile() as spool:
        records = 0
        for record in output.records():
            pickle.dump(layout.note(record), spool)
            records += 1
        spool.seek(0)
        book = Book(Workbook(file, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}))
        targets = {}
        for key, table in layout.tables.items():
            header = table.columns.header()
            sheet = book.sheet(
                ".".join(key) or "items", header, [table.widths.get(name, 0) for name in header]
            )
            targets[key] = sheet, table, table.columns.fields()
        for _ in range(records):
            for key, row in pickle.load(spool):
                sheet, table, fields = targets[key]
                sheet.add(table.typed(row, fields))
        for sheet in book.sheets:
            sheet.finish()
        try:
            book.workbook.close()
        except FileCreateError as error:
            raise SetupError(f"The workbook could not be written: {error}") from error
    return book.sheets
