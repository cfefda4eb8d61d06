"""Tells the text of a PDF page that a person sees from the rest, by drawing the page and looking."""

from functools import cached_property
from itertools import groupby, pairwise
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw
from PIL import Image, ImageChops

from fumehood_mcp.hidden import Hidden
from fumehood_mcp.parsers import sight
from fumehood_mcp.parsers.pdf_objects import Placed, Rectangle, address, area, overlap, text_and_images
from fumehood_mcp.parsers.text import raised

VIEW_SIDE = 800
USUAL_PAGE_POINTS = 600
SCAN_SHARE = 0.5
"""Images that cover this much of a page make it a scan."""
LEAST_BACKING_SHARE = 0.25
"""White letters need this much colour behind them. A rule that crosses them gives less."""
BLANK_SHARE = 0.002
COVERED = "covered or clipped"
_NOT_DRAWN = "not drawn"
_PARTLY_OFF = "partly off the page"
_RAISED = "raised"
_STRONG_CONTRAST = 64


def draw(page: pdfium.PdfPage, side: int, *, annotations: bool = True) -> Image.Image:
    bitmap = page.render(
        scale=side / max(page.get_size()), draw_annots=annotations, may_draw_forms=annotations
    )
    picture: Image.Image = bitmap.to_pil()
    return picture


class View:
    def __init__(self, page: pdfium.PdfPage) -> None:
        self._page = page
        self._box: Rectangle = page.get_bbox()
        self._smallest = sight.SMALLEST_POINTS * min(1, max(page.get_size()) / USUAL_PAGE_POINTS)
        self._turns = page.get_rotation() // 90
        placed = list(text_and_images(page))
        self._texts = [each for each in placed if each.is_text]
        self._images = [each.box for each in placed if not each.is_text]
        self._has_ocr_layer = False
        self.picture = draw(page, VIEW_SIDE, annotations=False)

    @property
    def is_blank(self) -> bool:
        return _share_unlike(self.picture, _middle(self.picture)) <= (0 if self._images else BLANK_SHARE)

    @property
    def is_scan(self) -> bool:
        """One that nothing has read yet. Ask after `seen_text`."""
        return self._is_mostly_images and not self._has_ocr_layer

    def seen_text(self, hidden: Hidden) -> str:
        text_page = self._page.get_textpage()
        doubts = {address(text.handle): reason for text in self._texts if (reason := self._why_unseen(text))}
        # PDFium reads only the first of two copies, which may be the unseen shadow of the second.
        for first, second in pairwise(self._texts):
            is_only_first = address(first.handle) in doubts and address(second.handle) not in doubts
            if is_only_first and second.is_an_unread_copy_of(first, text_page):
                del doubts[address(first.handle)]
        doubts = {
            address(text.handle): _RAISED
            for left, text in pairwise(self._texts)
            if text.is_raised_after(left)
        } | doubts
        if not doubts:
            return str(text_page.get_text_range())
        seen = []
        letters = (self._letter(text_page, index, doubts) for index in range(text_page.count_chars()))
        for reason, run in groupby(letters, key=lambda letter: letter[0]):
            text = (
                "".join(letter for _, letter in run)
                .encode("utf-16", "surrogatepass")
                .decode("utf-16", "replace")
            )
            if reason == _RAISED:
                text = raised(text)
            # With no font for a script, nothing is drawn here although the user's viewer shows it.
            elif reason and not (reason == _NOT_DRAWN and max(text) > "\u024f"):
                hidden.add(COVERED if reason == _NOT_DRAWN else reason, text)
                text = "\n" if "\n" in text else " " * (" " in text)
            seen.append(text)
        return "".join(seen)

    def _letter(self, text_page: Any, index: int, doubts: dict[int, str]) -> tuple[str | None, str]:
        reason = doubts.get(address(raw.FPDFText_GetTextObject(text_page.raw, index)))
        if reason == _PARTLY_OFF:
            reason = None if overlap(text_page.get_charbox(index), self._box) else sight.OFF_PAGE
        return reason, chr(min(raw.FPDFText_GetUnicode(text_page.raw, index), 0x10FFFF))

    def _why_unseen(self, text: Placed) -> str | None:
        if not (shown := overlap(text.box, self._box)):
            return sight.OFF_PAGE
        left, bottom, right, top = text.box
        # A Type 3 font may have any nominal size, so the box must be small too.
        if min(right - left, top - bottom) < self._smallest and text.points() < self._smallest:
            return sight.TINY
        pixels = self._pixels(shown)
        spot = self.picture.crop(pixels)
        is_painted, ink = text.paint()
        if not is_painted:
            if not _is_even(spot) and self._is_ocr_layer(shown):
                self._has_ocr_layer = True
            elif _is_even(spot) or not self._lies_on_its_outlines(pixels):
                return sight.TRANSPARENT
        elif _is_even(spot):
            if sight.blends_in(ink, _middle(spot)):
                return sight.BLENDS_IN
            if area(text.box):
                return COVERED if text.has_its_font() else _NOT_DRAWN
        elif (sight.blends_in(ink, sight.WHITE) and not self._has_backing(pixels)) or (
            ink and self._leaves_no_mark(ink, spot, pixels)
        ):
            return sight.BLENDS_IN
        return None if shown == text.box else _PARTLY_OFF

    def _is_ocr_layer(self, box: Rectangle) -> bool:
        """Invisible text over ink is an OCR layer on a scan, or on a page that has no other text."""
        return self._has_no_painted_text or (
            self._is_mostly_images and any(overlap(box, image) for image in self._images)
        )

    @cached_property
    def _has_no_painted_text(self) -> bool:
        return not any(text.paint()[0] for text in self._texts)

    @cached_property
    def _is_mostly_images(self) -> bool:
        return sum(area(overlap(image, self._box)) for image in self._images) >= SCAN_SHARE * area(self._box)

    def _lies_on_its_outlines(self, pixels: tuple[int, int, int, int]) -> bool:
        """Letters with a gradient are drawn as shapes, under invisible text that fits them exactly."""
        left, top, right, bottom = pixels
        slack = max(2, (bottom - top) // 4)
        around = self._without_text.crop((left, top - 2 * slack, right, bottom + 2 * slack)).convert("L")
        paper = Image.new("L", around.size, around.getpixel((0, 0)))
        ink = ImageChops.difference(around, paper).point(lambda level: 255 * (level > _STRONG_CONTRAST))
        expected = (0, 2 * slack, around.width, around.height - 2 * slack)
        fits = all(
            abs(one - other) <= slack
            for one, other in zip(ink.getbbox() or (-99,) * 4, expected, strict=True)
        )
        return fits and 0.1 < ink.histogram()[255] / area(pixels) < 0.6

    def _leaves_no_mark(
        self, ink: sight.Colour, spot: Image.Image, pixels: tuple[int, int, int, int]
    ) -> bool:
        """As black on a black bar whose edge is near. The mean comes first, to spare most pages a drawing."""
        mean = _middle(spot.reduce(spot.size))
        is_like_ink = all(abs(one - other) < _STRONG_CONTRAST for one, other in zip(ink, mean, strict=True))
        return is_like_ink and _is_even(ImageChops.difference(spot, self._without_text.crop(pixels)))

    def _has_backing(self, pixels: tuple[int, int, int, int]) -> bool:
        return _share_unlike(self._without_text.crop(pixels), sight.WHITE) >= LEAST_BACKING_SHARE

    @cached_property
    def _without_text(self) -> Image.Image:
        """Other text must not pass for the backing of white text that lies on it."""
        for text in self._texts:
            raw.FPDFPageObj_SetIsActive(text.handle, False)
        picture = draw(self._page, VIEW_SIDE, annotations=False)
        for text in self._texts:
            raw.FPDFPageObj_SetIsActive(text.handle, True)
        return picture

    def _pixels(self, box: Rectangle) -> tuple[int, int, int, int]:
        """With a margin, so that a dash is not all ink."""
        page_left, page_bottom, page_right, page_top = self._box
        across, down = page_right - page_left, page_top - page_bottom
        left, right = (box[0] - page_left) / across, (box[2] - page_left) / across
        top, bottom = (page_top - box[3]) / down, (page_top - box[1]) / down
        for _ in range(self._turns):
            left, top, right, bottom = 1 - bottom, left, 1 - top, right
        width, height = self.picture.size
        return (
            max(0, int(left * width) - 1),
            max(0, int(top * height) - 1),
            min(width, int(right * width) + 2),
            min(height, int(bottom * height) + 2),
        )


def _is_even(spot: Image.Image) -> bool:
    extremes: Any = spot.getextrema()
    return all(lightest - darkest < sight.LEAST_CONTRAST for darkest, lightest in extremes)


def _middle(spot: Image.Image) -> Any:
    return spot.convert("RGB").getpixel((spot.width // 2, spot.height // 2))


def _share_unlike(picture: Image.Image, colour: Any) -> float:
    difference = ImageChops.difference(picture.convert("RGB"), Image.new("RGB", picture.size, colour))
    return 1 - sum(difference.convert("L").histogram()[: sight.LEAST_CONTRAST]) / (
        picture.width * picture.height
    )
