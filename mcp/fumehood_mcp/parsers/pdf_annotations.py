"""Form fields and typed-on notes: a person sees them, but they are no part of a page's own text."""

import ctypes
from collections.abc import Callable, Iterator
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from fumehood_mcp.hidden import Hidden
from fumehood_mcp.parsers import sight

_TICKED = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
MOST_LABEL_CHARACTERS = 60
"""A field's name is not printed, so it gets little room."""


def annotation_lines(page: pdfium.PdfPage, hidden: Hidden) -> Iterator[str]:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        if line := _text(page, annotation):
            if reason := _why_unseen(page, annotation):
                hidden.add(reason, line)
            else:
                yield line
        raw.FPDFPage_CloseAnnot(annotation)


def _text(page: pdfium.PdfPage, annotation: Any) -> str:
    subtype = raw.FPDFAnnot_GetSubtype(annotation)
    if subtype == raw.FPDF_ANNOT_FREETEXT:
        return _string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
    if subtype != raw.FPDF_ANNOT_WIDGET or not (form := page.formenv):
        return ""
    field_type = raw.FPDFAnnot_GetFormFieldType(form, annotation)
    value = _string(raw.FPDFAnnot_GetFormFieldValue, form, annotation)
    if field_type in _TICKED and not raw.FPDFAnnot_IsChecked(form, annotation):
        value = "Off" if field_type == raw.FPDF_FORMFIELD_CHECKBOX else ""
    name = _string(raw.FPDFAnnot_GetFormFieldName, form, annotation)
    return f"{name[-MOST_LABEL_CHARACTERS:]}: {value}" if value.strip() else ""


def _why_unseen(page: pdfium.PdfPage, annotation: Any) -> str | None:
    if raw.FPDFAnnot_GetFlags(annotation) & (raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW):
        return sight.MARKED
    box = raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(annotation, box)
    (left, right), (bottom, top) = sorted((box.left, box.right)), sorted((box.bottom, box.top))
    page_left, page_bottom, page_right, page_top = page.get_bbox()
    if right < page_left or left > page_right or top < page_bottom or bottom > page_top:
        return sight.OFF_PAGE
    return sight.TINY if min(right - left, top - bottom) < sight.SMALLEST_POINTS else None


def _string(getter: Callable[..., int], *arguments: Any) -> str:
    buffer = ctypes.create_string_buffer(getter(*arguments, None, 0))
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), len(buffer))
    return buffer.raw[:-2].decode("utf-16-le", "replace")
