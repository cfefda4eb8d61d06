"""PDF, by PDFium."""

import mmap
import re
from contextlib import closing

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from fumehood_core.measurements import PdfMeasurement
from fumehood_core.parsed import Measured, Page, Picture
from fumehood_mcp.parsers import ocr
from fumehood_mcp.parsers.pdf_annotations import annotation_lines
from fumehood_mcp.parsers.pdf_sight import View, draw
from fumehood_mcp.parsers.pictures import OCR_SIDE, PICTURE_SIDE, THUMBNAIL_SIDE, jpeg, wanted
from fumehood_mcp.parsers.source import Source
from fumehood_mcp.parsers.text import tidy
from fumehood_mcp.task import Refusal, needs_password

STAMP_CHARACTERS = 100
"""A scan may carry this much real text, such as a page number or the scanner's name."""
_LINE_END_HYPHEN = re.compile("(.?)[\x02\ufffe](?=(.?))")


def measure(source: Source) -> Measured:
    document = _open(source)
    characters = 0
    for index in range(len(document)):
        with closing(document[index]) as page:
            characters += len(_plain(page.get_textpage().get_text_range()))
            if index == 0:
                source.thumbnail = jpeg(draw(page, THUMBNAIL_SIDE), THUMBNAIL_SIDE)
    return source.measured(PdfMeasurement(pages=len(document), characters=characters, bytes=source.size))


def read(source: Source) -> list[Page]:
    document = _open(source)
    pages = []
    for index in range(len(document)):
        source.hidden.page = index + 1
        with closing(document[index]) as page:
            pages.append(_read_page(source, page, index + 1))
    return pages


def render(source: Source) -> list[Picture]:
    document = _open(source)
    pictures = []
    for number in wanted(source.task.order.pages, len(document)):
        with closing(document[number - 1]) as page:
            pictures.append(Picture(page=number, jpeg=jpeg(draw(page, PICTURE_SIDE), PICTURE_SIDE)))
    return pictures


def _read_page(source: Source, page: pdfium.PdfPage, number: int) -> Page:
    view = View(page)
    if number == 1:
        source.thumbnail = jpeg(view.picture, THUMBNAIL_SIDE)
    text = _plain(view.seen_text(source.hidden))
    is_picture = view.is_scan and len(text) < STAMP_CHARACTERS if text else not view.is_blank
    result = Page(number=number, text=text, origin="unread" if is_picture else "text")
    if is_picture and ocr.is_wanted(source):
        result = ocr.read(source, draw(page, OCR_SIDE, annotations=False), number)
        text = (
            result.text
            if " ".join(text.split()) in " ".join(result.text.split())
            else f"{result.text}\n{text}"
        )
    return result.model_copy(
        update={"text": "\n".join([text, *annotation_lines(page, source.hidden)]).strip()}
    )


def _plain(text: str) -> str:
    """PDFium marks a hyphen that ends a line. Between small letters it only broke a word."""
    joined = _LINE_END_HYPHEN.sub(lambda at: at[1] if (at[1] + at[2]).islower() else f"{at[1]}-", text)
    return tidy(joined.replace("\r\n", "\n"))


def _open(source: Source) -> pdfium.PdfDocument:
    if _is_cut_off(source):
        raise Refusal("damaged", "The PDF is cut off: its end is missing. Get a complete copy.")
    try:
        document = pdfium.PdfDocument(source.rewound())
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise needs_password("PDF") from error
        raise Refusal("damaged", "The PDF is damaged: no pages could be found in it.") from error
    document.init_forms()
    return document


def _is_cut_off(source: Source) -> bool:
    """PDFium would rebuild what it can, and give some of the pages as if they were all."""
    if not source.size:
        return True
    with mmap.mmap(source.file.fileno(), 0, mmap.MAP_PRIVATE, mmap.PROT_READ) as data:
        end = max(data.rfind(mark) for mark in (b"%%EOF", b"startxref", b"trailer"))
        return end < 0 or data.find(b" 0 obj", end) >= 0
