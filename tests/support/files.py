"""Small files, made on the spot."""

import io
import zipfile
from email.message import EmailMessage

from PIL import Image


def png(width=4, height=3):
    data = io.BytesIO()
    Image.new("RGB", (width, height), "teal").save(data, "PNG")
    return data.getvalue()


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def mail(body, attachments):
    message = EmailMessage()
    message["From"], message["To"] = "sender@example.com", "desk@example.com"
    message["Subject"], message["Message-ID"] = "Papers", "<1@example.com>"
    message.set_content(body)
    for name, content in attachments.items():
        message.add_attachment(content, "application", "octet-stream", filename=name)
    return message.as_bytes()
