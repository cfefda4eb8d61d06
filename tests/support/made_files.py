"""Small files of each format, made up for tests."""

import io
import struct
import zipfile
import zlib
from email.message import EmailMessage

from PIL import Image

RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def zipped(members, compression=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", compression) as archive:
        for name, data in members.items():
            archive.writestr(name, data, zipfile.ZIP_STORED if name == "mimetype" else None)
    return packed.getvalue()


def saved(image, format, **options):
    encoded = io.BytesIO()
    image.save(encoded, format, **options)
    return encoded.getvalue()


def png(width=4, height=3):
    return saved(Image.new("RGB", (width, height), "teal"), "PNG")


def png_declaring(width, height):
    small = saved(Image.new("1", (1, 1)), "PNG")
    header = b"IHDR" + struct.pack(">II", width, height) + small[24:29]
    return small[:12] + header + struct.pack(">I", zlib.crc32(header)) + small[33:]


def show(text, y=700, size=12, before="", x=72):
    return f"q {before} BT /F {size} Tf {x} {y} Td ({text}) Tj ET Q\n"


def stream(data, entries=""):
    return f"<< /Length {len(data)} {entries} >>\nstream\n".encode() + data + b"\nendstream"


def pdf(*pages, page="", catalog="", trailer="", form="", scan=None, contents=""):
    """Each page is a content stream. /Scan is a picture, /Form a form XObject, and /Clear no opacity."""
    scan = scan or Image.effect_noise((200, 200), 80)
    resources = (
        "/Resources << /Font << /F 3 0 R >> /XObject << /Scan 4 0 R /Form 5 0 R >> "
        "/ExtGState << /Clear << /ca 0 >> >> >>"
    )
    kids = " ".join(f"{6 + 2 * index} 0 R" for index in range(len(pages)))
    picture = f"/Subtype /Image /Width {scan.width} /Height {scan.height} /ColorSpace /DeviceGray /BitsPerComponent 8"
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R {catalog} >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
        stream(scan.convert("L").tobytes(), picture),
        stream(form.encode(), f"/Subtype /Form /BBox [0 0 612 792] {resources}"),
    ]
    for index, content in enumerate(pages):
        objects += (
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents {7 + 2 * index} 0 R {resources} {page} >>",
            stream(content.encode() if isinstance(content, str) else content, contents),
        )
    data, index = bytearray(b"%PDF-1.7\n"), "0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        index += f"{len(data):010} 00000 n \n"
        data += b"%d 0 obj\n%b\nendobj\n" % (number, body.encode() if isinstance(body, str) else body)
    count = len(objects) + 1
    end = f"xref\n0 {count}\n{index}trailer\n<< /Size {count} /Root 1 0 R {trailer} >>\nstartxref\n{len(data)}\n%%EOF\n"
    return bytes(data) + end.encode()


def deflated_run(byte, mebibytes):
    """A zlib stream of one byte over and over, made without compressing all of it."""
    packer = zlib.compressobj()
    first, following = (packer.compress(byte * (1 << 20)) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    return first + following * (mebibytes - 1) + packer.flush()


def relations(**targets):
    listed = (
        f'<Relationship Id="{name}" Type="{RELATIONS}/{name.rstrip("123")}" Target="{to}"/>'
        for name, to in targets.items()
    )
    return f"<Relationships>{''.join(listed)}</Relationships>"


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def docx(body, styles="", doctype=""):
    namespace = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    return zipped(
        {
            "[Content_Types].xml": "<Types/>",
            "_rels/.rels": relations(officeDocument="word/document.xml"),
            "word/_rels/document.xml.rels": relations(styles="styles.xml", footer="footer1.xml"),
            "word/document.xml": f"{doctype}<w:document {namespace}><w:body>{body}</w:body></w:document>",
            "word/styles.xml": f"<w:styles {namespace}>{styles}</w:styles>",
            "word/footer1.xml": f"<w:ftr {namespace}><w:p>{run('Footer')}</w:p></w:ftr>",
        }
    )


def pptx(*slides):
    """The parts are numbered backwards, since only the presentation gives the order."""
    names = {f"slide{number}": f"slides/{len(slides) - number}.xml" for number in range(1, len(slides) + 1)}
    listed = "".join(f'<sldId r:id="{name}"/>' for name in names)
    return zipped(
        {
            "[Content_Types].xml": "<Types/>",
            "_rels/.rels": relations(officeDocument="ppt/presentation.xml"),
            "ppt/_rels/presentation.xml.rels": relations(**names),
            "ppt/presentation.xml": f'<p xmlns:r="{RELATIONS}"><sldIdLst>{listed}</sldIdLst><sldSz cx="900" cy="600"/></p>',
            **{f"ppt/{name}": slide for name, slide in zip(names.values(), slides, strict=True)},
        }
    )


def odt(body, styles=""):
    content = (
        f"<document><automatic-styles>{styles}</automatic-styles><body><text>{body}</text></body></document>"
    )
    return zipped({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content})


def epub(chapter, stylesheet):
    return zipped(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container><rootfile full-path="book/index.opf"/></container>',
            "book/index.opf": '<package><item id="one" href="a%20b.xhtml"/><itemref idref="one"/></package>',
            "book/a b.xhtml": f'<html><head><title/><link href="look.css"/></head><body>{chapter}</body></html>',
            "book/look.css": stylesheet,
        }
    )


def ole(tree):
    """A compound file from nested dicts of bytes. Every stream lies in the mini stream."""
    end, free = 0xFFFFFFFE, 0xFFFFFFFF
    entries, mini, mini_table = [], bytearray(), []

    def add(name, value):
        entry = {"name": name, "sort": 2, "next": free, "child": free, "start": end, "size": 0}
        entries.append(entry)
        if isinstance(value, dict):
            entry["sort"], before = 1, (entry, "child")
            for each in value.items():
                before[0][before[1]] = len(entries)
                before = (add(*each), "next")
        elif value:
            count = -(-len(value) // 64)
            entry.update(start=len(mini_table), size=len(value))
            mini_table.extend([*range(len(mini_table) + 1, len(mini_table) + count), end])
            mini.extend(value.ljust(count * 64, b"\0"))
        return entry

    add("Root Entry", tree).update(sort=5, start=1, size=len(mini))
    directory = b"".join(
        struct.pack(
            "<64sHBBIII36xIQ",
            *(each["name"].encode("utf-16-le"), 2 * len(each["name"]) + 2, each["sort"], 1),
            *(free, each["next"], each["child"], each["start"], each["size"]),
        )
        for each in entries
    )
    table, starts, sectors = [0xFFFFFFFD], [], b""
    for part in (bytes(mini), struct.pack(f"<{len(mini_table)}I", *mini_table), directory):
        count = -(-len(part) // 512)
        starts.append(len(table))
        table += [*range(len(table) + 1, len(table) + count), end]
        sectors += part.ljust(count * 512, b"\0")
    counts = (1, starts[2], 0, 4096, starts[1], starts[2] - starts[1], end, 0, 0)
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack("<16x5H10x9I", 0x3E, 3, 0xFFFE, 9, 6, *counts)
    return header.ljust(512, b"\xff") + struct.pack(f"<{len(table)}I", *table).ljust(512, b"\xff") + sectors


def mail(body, attachments):
    message = EmailMessage()
    message["From"], message["To"] = "sender@example.com", "desk@example.com"
    message["Subject"], message["Message-ID"] = "Papers", "<1@example.com>"
    message.set_content(body)
    for name, content in attachments.items():
        message.add_attachment(content, "application", "octet-stream", filename=name)
    return message.as_bytes()


def outlook_texts(properties):
    return {f"__substg1.0_{number:04X}001F": text.encode("utf-16-le") for number, text in properties.items()}


def msg():
    """With a file and a forwarded mail attached."""
    forwarded = outlook_texts({0x0037: "Inner", 0x1000: "Inner body"})
    return ole(
        {
            "__properties_version1.0": bytes(32)
            + struct.pack("<HHIQ", 0x40, 0x0039, 0, 133_485_408_000_000_000),
            **outlook_texts({0x0037: "Grüße", 0x0C1A: "Ann", 0x5D01: "ann@example.com", 0x1000: "Plain"}),
            "__substg1.0_10130102": b"<p>Seen<span hidden>SECRET</span>",
            "__recip_version1.0_#00000000": outlook_texts({0x3001: "Bo", 0x39FE: "bo@example.com"}),
            "__attach_version1.0_#00000000": {
                **outlook_texts({0x3707: "ü.txt"}),
                "__substg1.0_37010102": b"data",
            },
            "__attach_version1.0_#00000001": {
                **outlook_texts({0x3001: "Inner"}),
                "__substg1.0_3701000D": forwarded,
            },
        }
    )
