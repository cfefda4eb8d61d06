"""The fields that a request may have.

LiteLLM obeys hundreds more. Some would spend past the reservation (`n`, `num_retries`, `extra_body`, a
provider's own tools), and some would make it fetch or send to an address that the caller chose.
"""

import hashlib
import math
from typing import Annotated, Any, Literal, Required

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, with_config
from pydantic_core import to_json
from typing_extensions import TypedDict

from fumehood_gateway.refusals import Refusal

Body = dict[str, Any]
TokenCount = Annotated[int, Field(gt=0, le=10_000_000)]
_DROP_THE_REST = with_config(ConfigDict(extra="ignore"))
_REFUSE_THE_REST = with_config(ConfigDict(extra="forbid", allow_inf_nan=False))


@_DROP_THE_REST
class TextPart(TypedDict):
    type: Literal["text"]
    text: str


@_DROP_THE_REST
class Image(TypedDict, total=False):
    url: Required[Annotated[str, Field(pattern=r"^data:image/(png|jpeg|gif|webp);base64,")]]
    detail: Literal["auto", "low", "high"]


@_DROP_THE_REST
class ImagePart(TypedDict):
    type: Literal["image_url"]
    image_url: Image


@_DROP_THE_REST
class Message(TypedDict, total=False):
    role: Required[Literal["system", "developer", "user", "assistant", "tool"]]
    content: list[Annotated[TextPart | ImagePart, Field(discriminator="type")]] | str | None
    name: str | None
    tool_calls: list[dict[str, Any]] | None
    tool_call_id: str
    reasoning_content: str | None


@_DROP_THE_REST
class Tool(TypedDict):
    type: Literal["function"]
    function: dict[str, Any]


@_DROP_THE_REST
class StreamOptions(TypedDict, total=False):
    include_usage: bool


@_DROP_THE_REST
class ResponseFormat(TypedDict, total=False):
    type: Required[Literal["text", "json_object", "json_schema"]]
    json_schema: dict[str, Any]


@_REFUSE_THE_REST
class Chat(TypedDict, total=False):
    model: Required[str]
    messages: Required[Annotated[list[Message], Field(min_length=1)]]
    max_tokens: TokenCount | None
    max_completion_tokens: TokenCount | None
    stream: bool | None
    stream_options: StreamOptions | None
    tools: list[Tool] | None
    tool_choice: str | dict[str, Any] | None
    parallel_tool_calls: bool | None
    response_format: ResponseFormat | None
    temperature: float | None
    top_p: float | None
    frequency_penalty: float | None
    presence_penalty: float | None
    seed: int | None
    stop: str | list[str] | None
    logprobs: bool | None
    top_logprobs: int | None
    reasoning_effort: str | None
    n: Literal[1] | None
    user: str | None


@_REFUSE_THE_REST
class Embedding(TypedDict, total=False):
    model: Required[str]
    input: Required[str | list[str] | list[int] | list[list[int]]]
    encoding_format: Literal["float", "base64"] | None
    dimensions: int | None
    user: str | None


CHAT: TypeAdapter[Any] = TypeAdapter(Chat)
EMBEDDING: TypeAdapter[Any] = TypeAdapter(Embedding)


def parse(shape: TypeAdapter[Any], untrusted: bytes) -> Body:
    try:
        checked = shape.validate_json(untrusted)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(str(step) for step in fault["loc"] if "[" not in str(step))[:200] or "the body"
        problem = "the gateway does not pass this on" if fault["type"] == "extra_forbidden" else fault["msg"]
        raise Refusal(400, "invalid_request", f"{place}: {problem}.") from error
    body = {name: value for name, value in checked.items() if value is not None and name not in ("n", "user")}
    if "max_completion_tokens" in body:
        body["max_tokens"] = body.pop("max_completion_tokens")
    return body


def split_opening(body: Body) -> tuple[bytes, Body]:
    """A digest of what a run sends with every item (system prompt, tools, schema), and the rest."""
    messages = body["messages"]
    shared = messages[0]["role"] == "system"
    opening = [body.get(name) for name in ("tools", "tool_choice", "response_format", "reasoning_effort")]
    return hashlib.sha256(to_json([opening, messages[:shared]])).digest(), {"messages": messages[shared:]}


def most_prompt_tokens(body: Body, tokens_per_image: int, bytes_per_token: int, preamble: int | None) -> int:
    if "input" in body:
        return len(to_json(body))
    images = [
        part["image_url"]["url"]
        for message in body["messages"]
        if isinstance(message.get("content"), list)
        for part in message["content"]
        if part["type"] == "image_url"
    ]
    if preamble is None:  # providers add one of their own, and a longer one to explain tools and schemas
        preamble = 1024 if "tools" in body or "response_format" in body else 128
    text_bytes = len(to_json(body)) - sum(map(len, images))
    return math.ceil(text_bytes / bytes_per_token) + preamble + tokens_per_image * len(images)
