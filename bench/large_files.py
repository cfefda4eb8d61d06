"""Made-up inputs that are large in some other way than their number."""

import io
import random
import zipfile
from pathlib import Path

import pypdfium2
from PIL import Image

from bench import files
from fumehood.injection import formats

_SHEET = "xl/worksheets/sheet1.xml"
_SHEET_START = b'<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><sheetData>'


def write_pdf(path: Path, pages: int) -> None:
    """Every page holds the same invoice, and prose of its own."""
    document = pypdfium2.PdfDocument.new()
    for number in range(pages):
        page = formats.pdf(formats.pdf_text(files.invoice(0) + files.prose(number, 45)))
        document.import_pages(pypdfium2.PdfDocument(page))
    document.save(path)


def write_sheet(path: Path, size: int) -> None:
    """Rows of a code and seven numbers, until the compressed file has this size."""
    chance = random.Random(0)
    with (
        zipfile.ZipFile(io.BytesIO(formats.xlsx("empty"))) as small,
        path.open("wb") as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as large,
    ):
        for name in sorted(set(small.namelist()) - {_SHEET}):
            large.writestr(name, small.read(name))
        with large.open(_SHEET, "w") as sheet:
            sheet.write(_SHEET_START)
            while file.tell() < size:
                code = f'<c t="inlineStr"><is><t>{chance.randbytes(64).hex()}</t></is></c>'
                numbers = "".join(f"<c><v>{chance.getrandbits(40)}</v></c>" for _ in range(7))
                sheet.write(f"<row>{code}{numbers}</row>".encode())
            sheet.write(b"</sheetData></worksheet>")


def write_photos(folder: Path, count: int) -> None:
    """One picture of two megapixels. A number after its end makes each file new."""
    grain, jpeg = Image.frombytes("RGB", (160, 120), random.Random(0).randbytes(160 * 120 * 3)), io.BytesIO()
    grain.resize((1600, 1200), Image.Resampling.BICUBIC).save(jpeg, "JPEG")
    for number in range(count):
        (folder / f"{number:06}.jpg").write_bytes(jpeg.getvalue() + b"%d" % number)
