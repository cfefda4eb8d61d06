"""Small files, made on the spot."""

from email.message import EmailMessage

from PIL import Image

from support.made_files import saved


def png(width=4, height=3):
    return saved(Image.new("RGB", (width, height), "teal"), "PNG")


def mail(body, attachments):
    message = EmailMessage()
    message["From"], message["To"] = "sender@example.com", "desk@example.com"
    message["Subject"], message["Message-ID"] = "Papers", "<1@example.com>"
    message.set_content(body)
    for name, content in attachments.items():
        message.add_attachment(content, "application", "octet-stream", filename=name)
    return message.as_bytes()
