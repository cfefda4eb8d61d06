"""Where the text and the images of a PDF page stand, in the page's own coordinates."""

import ctypes
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from fumehood_mcp.parsers.sight import Colour

Rectangle = tuple[float, float, float, float]
"""Left, bottom, right, top."""

_UNPAINTED = (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)
_FILLED = (raw.FPDF_TEXTRENDERMODE_FILL, raw.FPDF_TEXTRENDERMODE_FILL_CLIP)


class Placed(NamedTuple):
    handle: Any
    is_text: bool
    box: Rectangle
    outer: pdfium.PdfMatrix | None
    """From the form that holds it to the page."""

    def points(self) -> float:
        """The size of its letters as printed, in the direction in which they are smaller."""
        size, own = ctypes.c_float(), raw.FS_MATRIX()
        raw.FPDFTextObj_GetFontSize(self.handle, size)
        raw.FPDFPageObj_GetMatrix(self.handle, own)
        matrix = pdfium.PdfMatrix.from_raw(own).multiply(self.outer) if self.outer else own
        return abs(size.value) * min(2 * math.hypot(matrix.a, matrix.b), math.hypot(matrix.c, matrix.d))

    def paint(self) -> tuple[bool, Colour | None]:
        """Whether it is painted at all, and its colour where it has just one."""
        mode = raw.FPDFTextObj_GetTextRenderMode(self.handle)
        red, green, blue, alpha = ctypes.c_uint(), ctypes.c_uint(), ctypes.c_uint(), ctypes.c_uint()
        if mode in _FILLED and raw.FPDFPageObj_GetFillColor(self.handle, red, green, blue, alpha):
            return alpha.value > 0, (red.value, green.value, blue.value)
        return mode not in _UNPAINTED, None

    def is_raised_after(self, other: "Placed") -> bool:
        _, bottom, right, top = other.box
        touches = -1 < self.box[0] - right < (top - bottom) / 3
        is_higher = bottom + (top - bottom) / 4 < self.box[1] < top
        return touches and is_higher and self.points() < 0.9 * other.points()

    def is_an_unread_copy_of(self, other: "Placed", text_page: Any) -> bool:
        left, bottom, right, top = (own - its for own, its in zip(self.box, other.box, strict=True))
        is_shifted = abs(left - right) + abs(bottom - top) < 0.1 and abs(left) + abs(top) < self.points()
        return is_shifted and bool(raw.FPDFTextObj_GetText(self.handle, text_page.raw, None, 0) <= 2)

    def has_its_font(self) -> bool:
        return bool(raw.FPDFFont_GetIsEmbedded(raw.FPDFTextObj_GetFont(self.handle)) == 1)


def address(handle: Any) -> int:
    return ctypes.addressof(handle.contents) if handle else 0


def text_and_images(page: pdfium.PdfPage) -> Iterator[Placed]:
    handles = (raw.FPDFPage_GetObject(page.raw, index) for index in range(raw.FPDFPage_CountObjects(page)))
    return _walk(handles, None)


def _walk(handles: Iterator[Any], outer: pdfium.PdfMatrix | None) -> Iterator[Placed]:
    left, bottom, right, top = (ctypes.c_float() for _ in range(4))
    for handle in handles:
        sort = raw.FPDFPageObj_GetType(handle)
        if sort == raw.FPDF_PAGEOBJ_FORM:
            own = raw.FS_MATRIX()
            raw.FPDFPageObj_GetMatrix(handle, own)
            matrix = pdfium.PdfMatrix.from_raw(own)
            inner = [
                raw.FPDFFormObj_GetObject(handle, index)
                for index in range(raw.FPDFFormObj_CountObjects(handle))
            ]
            yield from _walk(iter(inner), matrix.multiply(outer) if outer else matrix)
        elif sort in (raw.FPDF_PAGEOBJ_TEXT, raw.FPDF_PAGEOBJ_IMAGE):
            raw.FPDFPageObj_GetBounds(handle, left, bottom, right, top)
            box = (left.value, bottom.value, right.value, top.value)
            yield Placed(handle, sort == raw.FPDF_PAGEOBJ_TEXT, outer.on_rect(*box) if outer else box, outer)


def overlap(one: Rectangle, other: Rectangle) -> Rectangle | None:
    left, bottom = max(one[0], other[0]), max(one[1], other[1])
    right, top = min(one[2], other[2]), min(one[3], other[3])
    return (left, bottom, right, top) if left <= right and bottom <= top else None


def area(box: Rectangle | None) -> float:
    return (box[2] - box[0]) * (box[3] - box[1]) if box else 0
