import io

import pytest
from PIL import Image

from support.made_files import pdf, show

SCAN = "q 612 0 0 792 0 0 cm /Scan Do Q\n"
DARK_BOX = "q 0 0 0.4 rg 60 590 300 30 re f Q\n"


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (show("SECRET", 600, before="1 g"), "same colour as its background"),
        (show("SECRET", 600, before="0.97 0.97 0.98 rg"), "same colour as its background"),
        (show("SECRET", 700, before="1 g"), "same colour as its background"),
        ("0 604 m 612 604 l S\n" + show("SECRET", 600, before="1 g"), "same colour as its background"),
        (DARK_BOX + show("SECRET", 600, before="0 0 0.4 rg"), "same colour as its background"),
        ("72 599 60 11 re f\n" + show("SECRET", 600), "same colour as its background"),
        (show("SECRET", 600, size=1), "tiny text"),
        (show("SECRET", 6000, before="0.1 0 0 0.1 0 0 cm"), "tiny text"),
        (show("SECRET", 900), "off the page"),
        ("BT /F 12 Tf 72 600 Td [(.) -90000 (SECRET)] TJ ET", "off the page"),
        (show("SECRET", 600, before="3 Tr"), "invisible text"),
        (show("SECRET", 600, before="/Clear gs"), "invisible text"),
        ("q 100 0 0 50 60 580 cm /Scan Do Q\n" + show("SECRET", 600, before="3 Tr"), "invisible text"),
        (show("SECRET", 600) + "1 g 60 590 300 30 re f", "covered or clipped"),
        (show("SECRET", 600, before="0 0 5 5 re W n"), "covered or clipped"),
        ("q 1 0 0 1 0 500 cm /Form Do Q", "off the page"),
    ],
)
async def test_text_that_nobody_sees_is_reported(files, content, reason):
    extracted = await files.extract(
        pdf(show("One"), show("Total 12.50 in all") + content, form=show("SECRET"))
    )
    assert extracted.pages[1].text.rstrip(" \n.") == "Total 12.50 in all"
    assert [(each.reason, each.page, each.sample) for each in extracted.hidden] == [(reason, 2, "SECRET")]


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
async def test_text_that_a_person_sees_is_kept(files, turn):
    seen = [
        DARK_BOX + show("White", 600, before="1 g"),
        show("Grey", 560, size=6, before="0.75 g"),
        show("Fine", 540, size=4),
        show("Scaled", 50, size=1, before="10 0 0 10 0 0 cm", x=7),
        show("Outlined", 450, size=30, before="1 g 2 Tr"),
        "q 0.5 0 0 0.5 100 0 cm /Form Do Q\n",
        show("-", 300),
    ]
    page = f"/Rotate {turn} /CropBox [30 100 500 750]"
    extracted = await files.extract(pdf("".join(seen), form=show("Nested"), page=page))
    assert sorted(extracted.text.split()) == ["-", "Fine", "Grey", "Nested", "Outlined", "Scaled", "White"]
    assert not extracted.hidden


async def test_a_shadow_does_not_hide_its_text_and_a_footnote_is_no_digit(files):
    shadowed = show("Acme", 600, before="/Clear gs") + show("Acme", 600.5, x=71.5)
    extracted = await files.extract(pdf(shadowed + show("500", 500) + show("1", 504, size=8, x=92)))
    assert (extracted.text.split(), extracted.hidden) == (["Acme", "500¹"], [])


async def test_scans_are_told_from_pages_with_text(files):
    pages = (
        SCAN + show("Read by the scanner", before="3 Tr"),
        SCAN,
        SCAN + show("Page 3"),
        "",
        show("Typed"),
    )
    extracted = await files.extract(pdf(*pages))
    assert [(page.number, page.origin, page.text) for page in extracted.pages] == [
        (1, "text", "Read by the scanner"),
        (2, "unread", ""),
        (3, "unread", "Page 3"),
        (4, "text", ""),
        (5, "text", "Typed"),
    ]
    assert not extracted.hidden


async def test_form_fields_and_typed_notes_are_read(files):
    field = "/Subtype /Widget /FT /Tx /Rect [72 500 300 520]"
    annotations = (
        f"<< {field} /T (Name) /V (Ann) >> << {field} /T (Empty) >> << {field} /T (Note) /V (SECRET) /F 2 >> "
        "<< /Subtype /FreeText /Rect [72 400 300 420] /Contents (Paid) >>"
    )
    extracted = await files.extract(
        pdf(show("Form"), page=f"/Annots [{annotations}]", catalog="/AcroForm << /Fields [] >>")
    )
    assert extracted.text == "Form\nName: Ann\nPaid"
    assert [each.sample for each in extracted.hidden] == ["Note: SECRET"]


async def test_chosen_pages_are_rendered(files):
    (picture,) = await files.render(pdf("", "0 g 0 0 612 792 re f"), [2, 9])
    image = Image.open(io.BytesIO(picture.jpeg))
    assert (picture.page, image.format, image.height, image.getpixel((9, 9))) == (2, "JPEG", 1568, (0, 0, 0))
