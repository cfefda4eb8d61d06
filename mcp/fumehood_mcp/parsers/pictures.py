"""Re-encodes pixels, so that none of a file's own bytes reach a model or a browser."""

import io

from PIL import Image

THUMBNAIL_SIDE = 256
PICTURE_SIDE = 1568
"""Providers shrink a longer side to about this."""
OCR_SIDE = 2000
"""RapidOCR shrinks a longer side to this."""


def on_white(image: Image.Image, side: int) -> Image.Image:
    """In RGB, and no longer than `side`."""
    if image.mode == "F" or image.mode.startswith("I"):  # converting alone would clip these to white
        image = image.convert("F")
        darkest, lightest = image.getextrema()
        assert isinstance(darkest, float) and isinstance(lightest, float)
        image = image.point(lambda value: (value - darkest) * (255 / (lightest - darkest or 1))).convert("L")
    if image.mode not in ("L", "RGB") or image.has_transparency_data:
        image = image.convert("RGBA" if image.has_transparency_data else "L" if image.mode == "1" else "RGB")
    if (scale := side / max(image.size)) < 1:
        width, height = (max(1, round(length * scale)) for length in image.size)
        image = image.resize((width, height), Image.Resampling.BICUBIC, reducing_gap=2)
    flat = Image.new("RGB", image.size, "white")
    flat.paste(image, mask=image if image.mode == "RGBA" else None)
    return flat


def jpeg(image: Image.Image, side: int) -> bytes:
    encoded = io.BytesIO()
    on_white(image, side).save(encoded, "JPEG", quality=70 if side == THUMBNAIL_SIDE else 85)
    return encoded.getvalue()


def wanted(pages: list[int] | None, count: int) -> list[int]:
    return list(range(1, count + 1)) if pages is None else [page for page in pages if 1 <= page <= count]
