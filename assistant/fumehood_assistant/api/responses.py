"""What every response carries, and the one shape of an error. No error quotes a request."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import psycopg
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, HTTPConnection
from starlette.responses import JSONResponse

from fumehood_assistant.errors import Refusal
from fumehood_core.assistant.channel import ChannelClosed, report_fault

SECURITY_HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "x-content-type-options": "nosniff",
    "x-frame-options": "DENY",
    "referrer-policy": "no-referrer",
    "cache-control": "no-store",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
}
_ROUTING = {
    404: ("not_found", "There is no such route. /docs lists them."),
    405: ("method_not_allowed", "This route takes another method. /docs lists them."),
}
_UNREADABLE = ("unreadable_body", "The body is neither UTF-8 JSON nor, for /upload, a form with one file.")
_is_field_name = re.compile(r"[A-Za-z_]{1,20}|\d+").fullmatch


class Detail(BaseModel):
    message: str
    type: str
    code: str
    param: None = None


class Failure(BaseModel):
    """As OpenAI's API shapes it."""

    error: Detail


class RateLimited(Refusal):
    def __init__(self, message: str, seconds: int) -> None:
        super().__init__(429, "rate_limited", f"{message} Try again in {seconds} s.")
        self.seconds = seconds


def refusal_for(error: Exception) -> Refusal:
    match error:
        case Refusal():
            return error
        case HTTPException(__cause__=Refusal() as cause):  # FastAPI wraps what reading a body raises
            return cause
        case HTTPException():
            return Refusal(error.status_code, *_ROUTING.get(error.status_code, _UNREADABLE))
        case RequestValidationError():
            return invalid(error.errors())
        case ClientDisconnect():
            return Refusal(400, *_UNREADABLE)
        case psycopg.OperationalError():
            return Refusal(503, "database_unavailable", "The database does not answer. Try again shortly.")
        case ChannelClosed():
            return Refusal(503, "stopping", "The server is stopping. Try again shortly.")
    return Refusal(500, "fault", report_fault(error))


def invalid(problems: Iterable[Mapping[str, Any]]) -> Refusal:
    lines = []
    for problem in list(problems)[:5]:
        path = [str(part) for part in problem["loc"] if _is_field_name(str(part))]
        lines.append(f"{'.'.join(path) or 'body'}: {problem['msg']}.")
    return Refusal(422, "invalid_request", " ".join(lines))


def failure(refusal: Refusal) -> dict[str, Any]:
    kind = "server_error" if refusal.status >= 500 else "invalid_request_error"
    return Failure(error=Detail(message=str(refusal), type=kind, code=refusal.code)).model_dump()


async def answer_error(connection: HTTPConnection, error: Exception) -> JSONResponse:
    refusal = refusal_for(error)
    status, headers = refusal.status, dict(getattr(error, "headers", None) or {})
    if status == 401:
        headers["www-authenticate"] = "Bearer"
    elif status in (429, 503):
        headers["retry-after"] = str(refusal.seconds if isinstance(refusal, RateLimited) else 5)
    elif status == 422 and connection.scope["path"].startswith("/v1/"):
        status = 400  # as OpenAI's API
    if connection.scope["type"] == "websocket":
        headers |= SECURITY_HEADERS  # uvicorn adds them to every response but a refused handshake
    return JSONResponse(failure(refusal), status, headers)
