"""An entry of `mcp_servers` in gateway/config.yaml: a server of outside tools."""

import base64
import re
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, model_validator

from fumehood_core.errors import SetupError
from fumehood_core.kinds import SANDBOX_SERVER
from fumehood_core.outside import LONGEST_CALL_SECONDS
from fumehood_core.shapes import Closed

_AUTH_HEADERS = {
    "bearer_token": ("Authorization", "Bearer "),
    "token": ("Authorization", "token "),
    "basic": ("Authorization", "Basic "),
    "authorization": ("Authorization", ""),
    "api_key": ("X-API-Key", ""),
}


def _names_a_server(name: str) -> str:
    if name == SANDBOX_SERVER:
        raise ValueError(f"`{SANDBOX_SERVER}` is the lab's own server: choose another name")
    if not re.fullmatch(r"[A-Za-z]\w{0,31}", name, re.ASCII):
        raise ValueError("name a server with up to 32 letters, digits and `_`; a `-` parts it from its tools")
    return name


ServerName = Annotated[str, AfterValidator(_names_a_server)]


class ServerEntry(Closed):
    url: str
    transport: Literal["http", "sse"] = "http"
    auth_type: Literal["none", "bearer_token", "token", "basic", "authorization", "api_key"] = "none"
    auth_value: str = ""
    static_headers: dict[Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]+$")], str] = {}
    timeout: float = Field(60, gt=0, le=LONGEST_CALL_SECONDS)
    description: str = ""

    @model_validator(mode="before")
    @classmethod
    def _is_no_program(cls, entry: Any) -> Any:
        if isinstance(entry, dict) and (entry.get("transport") == "stdio" or "command" in entry):
            raise ValueError(
                "the gateway starts no program, because it would run beside the providers' keys. "
                "Serve it over HTTP and give its `url`"
            )
        return entry

    @model_validator(mode="after")
    def _has_a_whole_login(self) -> Self:
        if (self.auth_type == "none") == bool(self.auth_value):
            raise ValueError("give both `auth_type` and `auth_value`, or neither")
        return self


def for_the_gateway(entry: ServerEntry) -> dict[str, Any]:
    """Takes an entry whose variables are filled in. No error quotes a value, since any may be a secret."""
    if not is_web_address(url := entry.url.strip()):
        raise SetupError("Its `url` is not an address. Write one such as http://localhost:8000/mcp.")
    headers = {name: value.strip() for name, value in entry.static_headers.items()}
    if entry.auth_type != "none":
        name, scheme = _AUTH_HEADERS[entry.auth_type]
        secret = re.sub(f"(?i)^{scheme}", "", entry.auth_value.strip())
        if entry.auth_type == "basic" and ":" in secret:
            secret = base64.b64encode(secret.encode()).decode()
        headers[name] = scheme + secret
    for name, value in headers.items():
        if not re.fullmatch(r"[ -~]*", value):
            raise SetupError(f"Its {name} header must be one line of ASCII.")
    return {"url": url, "transport": entry.transport, "headers": headers, "seconds": entry.timeout}


def is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
