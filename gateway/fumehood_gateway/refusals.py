"""Every way that a call can fail, in OpenAI's shape and under a `type` that callers can rely on."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import litellm
from litellm.litellm_core_utils.exception_mapping_utils import ExceptionCheckers
from starlette.responses import JSONResponse

# By name, because LiteLLM's providers use aiohttp, httpx, httpx2 and the OpenAI SDK between them.
_NEVER_SENT = {"ClientConnectorError", "ConnectError", "ConnectTimeout", "ConnectionTimeoutError"}
_TIMED_OUT = {"TimeoutError", "TimeoutException", "APITimeoutError"}
_TOO_LONG = re.compile(r"context_length_exceeded|prompt is too long|exceeds the context (window|length)")
# Some providers say these with a 400 or a 403. Only a message's start counts: further on it may quote a file.
_BAD_KEY = re.compile(r"(incorrect|invalid) api.key|api key (not valid|expired)", re.IGNORECASE).match
_NO_MODEL = re.compile(
    r"(/\S+: )?invalid model\b|model not exist|\S+ is not a valid model id", re.IGNORECASE
).match


@dataclass(eq=False)
class Refusal(Exception):
    status: int
    type: str
    message: str
    headers: dict[str, str] = field(default_factory=dict)
    code: str | None = None
    maybe_billed: bool = False
    """The provider may have done the work, so the call is charged what it reserved."""

    def response(self) -> JSONResponse:
        error = {"message": self.message, "type": self.type, "param": None, "code": self.code or self.type}
        return JSONResponse({"error": error}, self.status, self.headers)


def from_provider(status: int, body: str, headers: Mapping[str, str]) -> Refusal:
    """A provider's own refusal, for which it charges nothing."""
    message, code = _error_in(body)
    if status == 401 or _BAD_KEY(message):
        status = 401
        kind, message = "provider_auth", f"The provider refused its API key. It said: {message}"
    elif status == 402 or message.startswith("Your credit balance is too low"):
        kind = "insufficient_quota"
    elif status == 404 or code == "model_not_found" or _NO_MODEL(message):
        status, kind = 404, "model_not_found"
        message = f"The provider has no such model at this address. It said: {message}"
    elif _is_too_long(status, message, code):
        status, kind = 400, "context_window_exceeded"
    else:
        kind = "rate_limited" if status == 429 else "provider_error"
    wait = {name: headers[name] for name in ("retry-after", "retry-after-ms") if name in headers}
    return Refusal(status if status >= 400 else 502, kind, message, wait, code)


def _is_too_long(status: int, message: str, code: str | None) -> bool:
    if status == 429:  # OpenAI, of a request for more than a whole minute's tokens: no wait would help
        return message.startswith("Request too large")
    said = f"{code} {message}"
    return bool(_TOO_LONG.search(said) or ExceptionCheckers.is_error_str_context_window_exceeded(said))


def from_exception(error: BaseException) -> Refusal:
    """LiteLLM rewords what went wrong; the exceptions behind its own tell what really happened."""
    chain = list(_causes(error))
    names = {kind.__name__ for cause in chain for kind in type(cause).__mro__}
    if names & _NEVER_SENT:
        return Refusal(502, "provider_unreachable", f"The provider could not be reached: {chain[-1]}")
    if isinstance(error, litellm.ContextWindowExceededError):
        return Refusal(400, "context_window_exceeded", str(error))
    for cause in reversed(chain):
        response = getattr(cause, "response", None)
        # LiteLLM's own exceptions carry a response that it made up.
        if response is not None and not type(cause).__module__.startswith("litellm.exceptions"):
            status = 401 if isinstance(error, litellm.AuthenticationError) else response.status_code
            if status >= 400 and _was_read(cause):
                return from_provider(status, _body_of(cause), response.headers)
    if names & _TIMED_OUT:
        return Refusal(504, "provider_timeout", "The provider did not answer in time.", maybe_billed=True)
    if 400 <= (status := getattr(error, "status_code", 0)) < 500 and status not in (408, 422):
        return from_provider(status, str(error), getattr(error, "headers", None) or {})
    message = f"The provider's reply was cut off or unreadable: {str(error)[:500]}"
    return Refusal(502, "provider_error", message, maybe_billed=True)


def _was_read(error: BaseException) -> bool:
    return any(kind.__name__ in ("HTTPStatusError", "APIStatusError") for kind in type(error).__mro__)


def _body_of(error: BaseException) -> str:
    response = vars(error)["response"]
    text = getattr(error, "text", None) or (response.text if response.is_stream_consumed else str(error))
    return text.decode(errors="replace") if isinstance(text, bytes) else str(text)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def _error_in(body: str) -> tuple[str, str | None]:
    """OpenAI and Anthropic nest a message under `error`; Ollama's `error` is the message."""
    try:
        parsed = json.loads(body)
        parsed = parsed[0] if isinstance(parsed, list) else parsed  # Gemini wraps it in a list
        error = parsed.get("error", parsed)
        message, code = (error, None) if isinstance(error, str) else (error["message"], error.get("code"))
    except (ValueError, AttributeError, LookupError, TypeError):
        message, code = body, None
    return str(message)[:1000], code if isinstance(code, str) else None
