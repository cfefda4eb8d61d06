import io

import pytest
from PIL import Image, ImageDraw

from fumehood_core.parser_version import ocr_installed
from support.made_files import pdf, saved
from support.sandbox import failure

needs_ocr = pytest.mark.skipif(not ocr_installed(), reason="needs the ocr extra")
WIDE = Image.new("RGB", (40, 20), "red")


def receipt():
    image = Image.new("RGB", (600, 200), "white")
    for place, text in {(20, 30): "Corner Bakery", (20, 110): "Total", (440, 110): "12.50"}.items():
        ImageDraw.Draw(image).text(place, text, "black", font_size=40)
    return image


@pytest.mark.parametrize("format", ["JPEG", "TIFF", "WEBP", "PNG"])
async def test_a_turned_photo_is_measured_as_stored_and_shown_upright(files, format):
    exif = Image.Exif()
    exif[274] = 6
    data = saved(WIDE, format, exif=exif)
    measured = await files.measure(data)
    assert (measured.result["format"], measured.result["width"], measured.result["height"]) == (
        format,
        40,
        20,
    )
    (picture,) = await files.render(data)
    assert [Image.open(io.BytesIO(each)).size for each in (picture.jpeg, measured.thumbnail)] == [
        (20, 40)
    ] * 2


async def test_an_animated_png_does_not_count_its_default_image(files):
    frames = [Image.new("RGB", (40, 20), colour) for colour in ("blue", "green")]
    data = saved(WIDE, "PNG", save_all=True, default_image=True, append_images=frames)
    assert (await files.measure(data)).result["frames"] == 2


async def test_transparency_becomes_white_and_deep_grey_keeps_its_shades(files):
    deep = Image.linear_gradient("L").convert("I").point(lambda value: value * 256).convert("I;16")
    for image, shade in ((Image.new("RGBA", (256, 256)), 255), (deep, 128)):
        (picture,) = await files.render(saved(image, "PNG"))
        assert Image.open(io.BytesIO(picture.jpeg)).getpixel((9, 128))[0] == pytest.approx(shade, abs=3)


async def test_a_variant_with_no_decoder_is_still_measured(files):
    data = bytearray(saved(WIDE, "BMP"))
    data[28] = 2  # bits a pixel, as on Windows CE
    result = (await files.measure(bytes(data))).result
    assert (result["format"], result["width"], result["height"]) == ("BMP", 40, 20)
    assert (await failure(files.render(bytes(data)))).code == "unsupported_format"


async def test_each_page_of_a_tiff_is_unread_without_ocr(files):
    pages = (await files.extract(saved(WIDE, "TIFF", save_all=True, append_images=[WIDE]))).pages
    assert [(page.number, page.origin) for page in pages] == [(1, "unread"), (2, "unread")]


@needs_ocr
@pytest.mark.parametrize("turn", [0, 5, 90, 180])
async def test_a_photo_is_read_in_lines_whichever_way_up(files, turn):
    (page,) = (
        await files.extract(saved(receipt().rotate(turn, expand=True, fillcolor="white"), "PNG"), ocr=True)
    ).pages
    assert (page.origin, page.text) == ("ocr", "Corner Bakery\nTotal 12.50")


@needs_ocr
async def test_a_scanned_page_is_read(files):
    (page,) = (await files.extract(pdf("300 0 0 100 50 600 cm /Scan Do", scan=receipt()), ocr=True)).pages
    assert (page.origin, page.text) == ("ocr", "Corner Bakery\nTotal 12.50")


@needs_ocr
@pytest.mark.parametrize("size", [(2, 1), (3000, 2)])
async def test_a_sliver_has_no_text(files, size):
    assert (await files.extract(saved(Image.new("RGB", size), "PNG"), ocr=True)).text == ""
