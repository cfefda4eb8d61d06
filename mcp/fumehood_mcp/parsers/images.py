"""Photos and other pictures, by Pillow."""

import struct
from typing import Any, get_args

import pi_heif
from PIL import Image, ImageOps, TiffImagePlugin, UnidentifiedImageError

from fumehood_core.measurements import ImageFormat, ImageMeasurement, ImageMode
from fumehood_core.parsed import Measured, Page, Picture
from fumehood_mcp.parsers import ocr
from fumehood_mcp.parsers.pictures import OCR_SIDE, PICTURE_SIDE, THUMBNAIL_SIDE, jpeg, on_white, wanted
from fumehood_mcp.parsers.source import Source
from fumehood_mcp.plain_text import plain_utf8
from fumehood_mcp.task import Refusal, past_limit

MOST_THUMBNAIL_PIXELS = 50_000_000
_NOT_ASCII = bytes(range(128, 256))
_WRITTEN_AS_TEXT = (b"P", b"/*", b"#define", b"SIMPLE", b"%!")


def load_plugins() -> None:
    Image.init()
    pi_heif.register_heif_opener(decode_threads=1, thumbnails=False, depth_images=False, aux_images=False)


def measure(source: Source) -> Measured:
    try:
        image = _open(source)
    except Refusal as refusal:
        if refusal.code == "unsupported_format" and (measurement := _by_header(source)):
            return source.measured(measurement)
        raise
    width, height = image.size
    if isinstance(image, TiffImagePlugin.TiffImageFile):  # Pillow swaps the sides of a rotated TIFF
        width, height = image.tag_v2[TiffImagePlugin.IMAGEWIDTH], image.tag_v2[TiffImagePlugin.IMAGELENGTH]
    measurement = ImageMeasurement(
        format=_one_of(ImageFormat, "JPEG" if image.format == "MPO" else image.format),
        width=width,
        height=height,
        mode=_one_of(ImageMode, image.mode),
        frames=_frames(image),
        bytes=source.size,
    )
    _keep_thumbnail(source)
    return source.measured(measurement)


def read(source: Source) -> list[Page]:
    _keep_thumbnail(source)
    image = _open(source)
    numbers = _page_numbers(image, None)
    if not ocr.is_wanted(source):
        return [Page(number=number, text="", origin="unread") for number in numbers]
    return [
        ocr.read(source, on_white(_upright(image, number, OCR_SIDE), OCR_SIDE), number) for number in numbers
    ]


def render(source: Source) -> list[Picture]:
    image = _open(source)
    return [
        Picture(page=number, jpeg=jpeg(_upright(image, number, PICTURE_SIDE), PICTURE_SIDE))
        for number in _page_numbers(image, source.task.order.pages)
    ]


def _open(source: Source) -> Image.Image:
    head = source.head(4096)
    if not head.startswith(_WRITTEN_AS_TEXT) and plain_utf8(head.translate(None, _NOT_ASCII)):
        raise Refusal(
            "damaged", f"The file begins like an image ({head[:6].decode(errors='replace')}), but holds text."
        )
    # Pillow refuses at twice this figure, for each frame as well.
    Image.MAX_IMAGE_PIXELS = max(1, int(source.limits.image_megapixels * 1_000_000 / 2))
    try:
        return Image.open(source.rewound())
    except Image.DecompressionBombError:
        raise past_limit(
            "image_too_large", "The image's declared size", source.limits, "image_megapixels"
        ) from None
    except UnidentifiedImageError:
        raise Refusal(
            "damaged", "The image's header is damaged, or is of a variant that cannot be read."
        ) from None
    except (OSError, NotImplementedError) as error:
        if isinstance(error, OSError) and not str(error).startswith("Unsupported"):
            raise
        raise Refusal(
            "unsupported_format", f"The image's pixels cannot be read ({error}). Save it as PNG."
        ) from None


def _by_header(source: Source) -> ImageMeasurement | None:
    """Pillow opens a BMP or a DDS only if it can also decode it, and both have many rare variants."""
    head = source.head(26)
    format: ImageFormat
    if head.startswith(b"DDS "):
        format, (height, width) = "DDS", struct.unpack_from("<II", head, 12)
    elif head.startswith(b"BM") and head[14] >= 16:
        format, (width, height) = "BMP", struct.unpack_from("<Ii", head, 18)
    else:
        return None
    return ImageMeasurement(
        format=format, width=width, height=abs(height), mode="other", frames=1, bytes=source.size
    )


def _keep_thumbnail(source: Source) -> None:
    image = _open(source)
    image.draft(None, (THUMBNAIL_SIDE, THUMBNAIL_SIDE))
    if image.width * image.height > MOST_THUMBNAIL_PIXELS:
        return
    try:
        source.thumbnail = jpeg(ImageOps.exif_transpose(image), THUMBNAIL_SIDE)
    except Exception as error:
        # A header can be measured where there is no decoder for the pixels, as with WMF.
        if "truncated" in str(error).lower():
            raise Refusal("damaged", "The image is cut off. Get a complete copy.") from error


def _frames(image: Image.Image) -> int:
    if image.format in ("PSD", "MPO"):  # Pillow counts their layers and previews
        return 1
    frames: int = getattr(image, "n_frames", 1)
    return max(1, frames - bool(image.info.get("default_image")))  # that image is no part of an animated PNG


def _page_numbers(image: Image.Image, pages: list[int] | None) -> list[int] | list[None]:
    """The frames of a TIFF are the pages of a scan. Of an animation, the first stands for all."""
    if image.format in ("TIFF", "DCX") and (count := _frames(image)) > 1:
        return wanted(pages, count)
    return [None]


def _upright(image: Image.Image, number: int | None, side: int) -> Image.Image:
    if number:
        image.seek(number - 1)
    image.draft(None, (side, side))
    return ImageOps.exif_transpose(image)


def _one_of(literal: Any, value: str | None) -> Any:
    return value if value in get_args(literal) else "other"
