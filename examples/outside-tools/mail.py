"""Sends plain text from one address to a fixed list of others."""

import os
import smtplib
import ssl
from email.message import EmailMessage
from email.utils import formatdate, make_msgid

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from fumehood_core.tool_server import required, serve_tools

HOST, PORT = required("SMTP_HOST"), int(os.environ.get("SMTP_PORT") or 587)
SENDER = required("MAIL_FROM")
RECIPIENTS = required("MAIL_TO").lower().replace(",", " ").split()

server = MCPServer("mail")


@server.tool(description=f"Sends a mail to one of: {', '.join(RECIPIENTS)}.", structured_output=False)
def send(to: str, subject: str, text: str) -> str:
    if (to := to.strip().lower()) not in RECIPIENTS:
        raise ToolError("That address is not on the list.")
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = SENDER, to, " ".join(subject.split())
    domain = SENDER.rpartition("@")[2]
    message["Date"], message["Message-ID"] = formatdate(), make_msgid(domain=domain)
    message.set_content(text)
    try:
        with smtplib.SMTP(HOST, PORT, domain, timeout=30) as smtp:
            if HOST not in ("localhost", "127.0.0.1"):
                smtp.starttls(context=ssl.create_default_context())
            if user := os.environ.get("SMTP_USER"):
                smtp.login(user, os.environ.get("SMTP_PASSWORD", ""))
            smtp.send_message(message, SENDER, [to])
    except OSError as error:
        raise ToolError(f"The mail server failed: {error}") from error
    return f"Sent to {to}."


serve_tools(server, required("MAIL_TOKEN"), 4105)
