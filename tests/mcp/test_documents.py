import datetime
import gzip
import io
from pathlib import Path

import pytest
import xlsxwriter

from support.made_files import docx, epub, odt, pptx, run

WHITE = '<w:color w:val="FFFFFF"/>'


def secrets(extracted):
    return " ".join(each.sample for each in extracted.hidden).split()


def page(body, style=""):
    return f"<!doctype html><html><style>{style}</style><body>{body}</body></html>".encode()


@pytest.mark.parametrize(
    "markup",
    [
        "<div hidden><b>SECRET</b></div>",
        '<div style="DISPLAY : /* */ None">SECRET</div>',
        '<p style="visibility:hidden">SECRET</p>',
        '<p style="opacity:0">SECRET</p>',
        '<p style="font-size:0">SECRET</p>',
        '<p style="font: bold 1px/2 serif">SECRET</p>',
        '<p style="color:#fefefe">SECRET</p>',
        '<p style="color:rgba(0,0,0,0)">SECRET</p>',
        '<font color="white">SECRET</font>',
        '<a href="x" style="color:white">SECRET</a>',
        '<div style="background:navy"><p style="color:rgb(0,0,128)">SECRET</p></div>',
        '<p style="position:absolute;left:-9999px">SECRET</p>',
        '<p style="max-height:0;overflow:hidden">SECRET</p>',
        '<p class="gone">SECRET</p>',
        "<noscript>SECRET</noscript>",
        "<dialog>SECRET</dialog>",
        '<p class="forced" style="display:block">SECRET</p>',
    ],
)
async def test_hidden_html_is_reported(files, markup):
    style = "h9, .gone { display: none } p { display: block } .forced { display: none !important }"
    extracted = await files.extract(page(f"<p>Seen</p>{markup}<!-- no --><script>no</script>", style))
    assert (extracted.text, secrets(extracted)) == ("Seen", ["SECRET"])


async def test_html_that_a_person_sees_is_kept(files):
    style = ".dark { background: #222 } @media print { p { display: none } } #back { display: block } .gone { display: none }"
    body = (
        '<div class="dark"><p style="color:white">One</p></div>'
        '<table><tr><td bgcolor="003366"><font color="#fff">Two</font><td><td>12.50</table>'
        '<div style="font-size:0"><span style="font-size:14px">Th</span><b style="font-size:9pt">ree</b></div>'
        '<p style="background-image:url(a.png);color:white">Four<br>Five</p><p id="back" class="gone">Six</p>'
        '<div style="visibility:hidden"><p style="visibility:visible">Seven &amp; <input value="eight"></p></div>'
        + "<span>" * 3000
        + "Deep"
    )
    extracted = await files.extract(page(body, style))
    assert extracted.text == "One\nTwo\t\t12.50\nThree\nFour\nFive\nSix\nSeven &  eight\nDeep"
    assert not extracted.hidden


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("500<sup>1</sup>", "500¹"),
        ('<div style="display:flex"><b>3</b><b>45.00</b></div>', "3 45.00"),
        ('3<b style="float:right">45.00</b>', "3 45.00"),
        ("<input type=radio>No<input type=radio checked>Yes", "[ ] No [x] Yes"),
        ("<select><option>No<option selected>Yes</select>", "Yes"),
        (
            "<table><tr><td rowspan=2>A<td>B<td>1<tr><td>C<td>2<tr><td colspan=2>D<td>3",
            "A\tB\t1\n\tC\t2\nD\t\t3",
        ),
    ],
)
async def test_html_keeps_apart_what_a_browser_does(files, markup, text):
    assert (await files.extract(page(markup))).text == text


async def test_a_superscript_is_no_digit(files):
    word = docx("<w:p>" + run("500") + run("1", '<w:vertAlign w:val="superscript"/>') + "</w:p>")
    style = '<style name="S"><text-properties text-position="super 58%"/></style>'
    for data in (word, odt('<p>500<span style-name="S">1</span></p>', style), rb"{\rtf1 500{\super 1}}"):
        assert (await files.extract(data)).text.split()[0] == "500¹"


def saved_by_libreoffice(name):
    """These files are made up."""
    return gzip.decompress((Path(__file__).parent / "files" / f"{name}.gz").read_bytes())


async def test_ppt(files):
    extracted = await files.extract(saved_by_libreoffice("hidden.ppt"))
    assert [page.text[:21] for page in extracted.pages] == ["VIS1 Łódź 山田 12,50 €\n", "", "VIS3 last"]
    assert secrets(extracted) == ["HID1", "HID3", "slide"]


@pytest.mark.parametrize("name", ["hidden.xls", "hidden.ods"])
async def test_hidden_rows_and_columns(files, name):
    extracted = await files.extract(saved_by_libreoffice(name))
    assert extracted.text.startswith("Inv\nTotal\t1469.0625\nNo\t42\nRate\t1.1250\n")
    assert secrets(extracted) == ["HID1", "col", "HID2", "row"]


async def test_docx(files):
    styles = (
        '<w:style w:styleId="Base"><w:rPr><w:vanish/></w:rPr></w:style>'
        '<w:style w:styleId="Quiet"><w:basedOn w:val="Base"/></w:style>'
    )
    quiet = '<w:rStyle w:val="Quiet"/>'
    unseen = [run("A", "<w:vanish/>"), run("B", WHITE), run("C", '<w:sz w:val="2"/>'), run("D", quiet)]
    shown_again = run("en", quiet + '<w:vanish w:val="0"/>')
    dark_cell = f'<w:tc><w:tcPr><w:shd w:fill="002060"/></w:tcPr><w:p>{run("Total", WHITE)}</w:p></w:tc>'
    body = (
        f"<w:p>{run('Se')}{shown_again}<w:del>{run('struck')}</w:del>{''.join(unseen)}</w:p>"
        f"<w:tbl><w:tr>{dark_cell}<w:tc><w:p>{run('12.50')}</w:p></w:tc></w:tr></w:tbl>"
    )
    extracted = await files.extract(docx(body, styles))
    assert (extracted.text, sorted(secrets(extracted))) == ("Seen\nTotal\t12.50\n\nFooter", list("ABCD"))


async def test_pptx(files):
    def shape(text, properties="", name="", x=0):
        place = f'<spPr><xfrm><off x="{x}" y="0"/><ext cx="9" cy="9"/></xfrm></spPr>'
        return f"<sp><nvSpPr><cNvPr {name}/></nvSpPr>{place}<p><r>{properties}<t>{text}</t></r></p></sp>"

    def slide(*shapes, show=1):
        return f'<sld show="{show}"><cSld><spTree>{"".join(shapes)}</spTree></cSld></sld>'

    white = '<rPr><solidFill><srgbClr val="FFFFFF"/></solidFill></rPr>'
    unseen = (
        shape("A", white),
        shape("B", '<rPr sz="100"/>'),
        shape("C", name='hidden="1"'),
        shape("D", x=999),
    )
    extracted = await files.extract(
        pptx(slide(shape("One"), *unseen), slide("<pic/>", shape("Two", white)), slide(shape("E"), show=0))
    )
    assert [(page.number, page.text) for page in extracted.pages] == [(1, "One"), (2, "Two"), (3, "")]
    assert sorted(secrets(extracted)) == list("ABCDE")


async def test_odt(files):
    looks = {"A": 'display="none"', "B": 'color="#ffffff"', "C": 'font-size="1pt"'}
    styles = "".join(
        f'<style name="{name}"><text-properties {look}/></style>' for name, look in looks.items()
    )
    spans = "".join(f'<span style-name="{name}">{name}</span>' for name in looks)
    row = "<table-row><table-cell><p>Total</p></table-cell><table-cell><p>12.50</p></table-cell></table-row>"
    extracted = await files.extract(odt(f"<p>Seen<s/>here{spans}</p><table>{row}</table>", styles))
    assert (extracted.text, sorted(secrets(extracted))) == ("Seen here\nTotal\t12.50", list("ABC"))


async def test_rtf(files):
    colours = rb"{\colortbl;\red255\green255\blue255;}"
    body = rb"M\'fcller{\v A{\*\x\v0 }B}{\cf1 C}\fs2 D\fs24  \u-10179?\u-8704?\par"
    extracted = await files.extract(rb"{\rtf1\ansi" + colours + body + b"}")
    assert (extracted.text, secrets(extracted)) == ("Müller 😀", list("ABCD"))


async def test_rtf_gives_its_margins_boxes_and_white_on_dark(files):
    start = rb"{\rtf1{\colortbl;\red255\green255\blue255;\red0\green0\blue99;}{\header Letterhead\par}"
    table = rb"\trowd\clcbpat2\cellx1\cellx2\pard\intbl{\cf1 Total}\cell 12.50\cell\row\pard{\cf1 A}"
    extracted = await files.extract(start + rb"\pard\cbpat2{\cf1 Banner}\par" + table + b"}")
    assert (extracted.text, secrets(extracted)) == ("Letterhead\nBanner\nTotal\t12.50", ["A"])
    box = rb"{\rtf1{\shp{\*\shpinst\shpleft1{\sp{\sn fill}{\sv 1}}{\shptxt Boxed}}{\shprslt Again}}}"
    assert (await files.extract(box)).text == "Boxed"


async def test_doc(files):
    """The file is made up, and saved by LibreOffice. It hides A by a mark, B and D in white, and C by size."""
    extracted = await files.extract((Path(__file__).parent / "files/hidden.doc").read_bytes())
    assert extracted.text == "Seen\nBanner\n\nTotal\t12.50\n\nAfter\nNote\nLetterhead"
    assert sorted(secrets(extracted)) == list("ABCD")


async def test_epub(files):
    extracted = await files.extract(epub('<p>Seen</p><p class="x">SECRET</p>', ".x { display: none }"))
    assert (extracted.text, secrets(extracted)) == ("Seen", ["SECRET"])


async def test_xlsx(files):
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"default_date_format": "d mmm yyyy"}) as book:
        sheet = book.add_worksheet("Bill")
        sheet.write_row("B3", ["Tea", "A", 0.1 + 0.2, 3, datetime.date(2024, 4, 19)])
        sheet.write("B4", "B")
        sheet.set_column("C:C", None, None, {"hidden": True})
        sheet.set_row(3, None, None, {"hidden": True})
        back = book.add_worksheet("C")
        back.write("A1", "D")
        back.hide()
        book.add_worksheet("Empty")
    extracted = await files.extract(data.getvalue())
    assert [page.text for page in extracted.pages] == ["Bill\nTea\t\t0.3\t3\t2024-04-19", "", ""]
    assert secrets(extracted) == list("ABCD")
    result = (await files.measure(data.getvalue())).result
    assert (result["format"], result["sheets"], result["rows"], result["cells"]) == ("xlsx", 3, 3, 7)


async def test_headings_are_listed_beside_the_text(files):
    markup = "<h1>Fees</h1><p>Five.</p><h2> Late <b>ones</b></h2><h2 hidden>SECRET</h2>"
    styles = '<w:style w:styleId="H"><w:pPr><w:outlineLvl w:val="0"/></w:pPr></w:style>'
    paragraphs = [
        ('<w:pStyle w:val="H"/>', "Fees"),
        ("", "Five."),
        ('<w:outlineLvl w:val="1"/>', "Late ones"),
    ]
    for made in (
        page(markup),
        epub(markup, ""),
        docx("".join(f"<w:p><w:pPr>{own}</w:pPr>{run(text)}</w:p>" for own, text in paragraphs), styles),
        odt('<h>Fees</h><p>Five.</p><h outline-level="2">Late ones</h>'),
    ):
        [only] = (await files.extract(made)).pages
        assert only.text.startswith("Fees\nFive.\nLate ones")
        assert only.headings == [(1, "Fees"), (2, "Late ones")]
