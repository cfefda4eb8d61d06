"""Converts a picture, by Pillow."""

import pi_heif
from PIL import Image, ImageOps, UnidentifiedImageError

from fumehood_workbench.bench import Bench, Refusal

_READ = ("PNG", "JPEG", "WEBP", "GIF", "TIFF", "BMP", "HEIF", "AVIF", "ICO")  # not EPS, which runs a program
_OPAQUE = ("jpeg", "bmp")
_OPTIONS = {"jpeg": {"quality": 90}, "webp": {"quality": 90}}


def convert_image(bench: Bench, item: str, format: str, longest_side: int | None) -> None:
    source = _open(bench, item)
    before = f"{source.format} of {source.width} x {source.height}"
    only = " Only the first frame was converted." if getattr(source, "is_animated", False) else ""
    image = ImageOps.exif_transpose(source)
    profile = image.info.get("icc_profile") if image.mode.startswith("RGB") else None
    if image.mode.startswith("I;16"):  # converting would clip it to white
        image = image.convert("I").point(lambda level: level / 256).convert("L")
    if image.has_transparency_data:
        image = image.convert("RGBA")
        if format in _OPAQUE:
            image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    elif image.mode != "L":
        image = image.convert("RGB")
    if longest_side:
        image.thumbnail((longest_side, longest_side))
    bare = Image.frombytes(image.mode, image.size, image.tobytes())
    bare.save(bench.product, format, icc_profile=profile, **_OPTIONS.get(format, {}))
    size = bench.product.stat().st_size
    print(
        f"Converted a {before} to a {format.upper()} of {bare.width} x {bare.height}, {size:,} bytes.{only}"
    )


def _open(bench: Bench, item: str) -> Image.Image:
    pi_heif.register_heif_opener(decode_threads=1)
    Image.MAX_IMAGE_PIXELS = None
    try:
        image = Image.open(bench.file(item), formats=_READ)
    except UnidentifiedImageError as error:
        raise Refusal(f"{item!r} is not an image in one of these formats: {', '.join(_READ)}.") from error
    if image.width * image.height > bench.limits.megapixels * 1e6:
        raise Refusal(
            f"It has {image.width} x {image.height} pixels. The limit is {bench.limits.megapixels} million."
        )
    return image
