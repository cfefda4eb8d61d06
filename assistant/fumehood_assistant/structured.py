"""Asks a model for one reply in a declared shape."""

from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from fumehood_assistant.context import Context
from fumehood_assistant.models import complete
from fumehood_core.assistant.plan import ModelChoice
from fumehood_core.replies import json_in
from fumehood_core.strings import encodable, map_strings

Shape = TypeVar("Shape", bound=BaseModel)


class BadReply(Exception):
    """The message says what is wrong, and quotes nothing of the reply."""

    def __init__(self, fault: str, text: str) -> None:
        super().__init__(fault)
        self.text = text


async def ask_for(
    context: Context, shape: type[Shape], messages: list[dict[str, str]], choice: ModelChoice | None = None
) -> Shape:
    return read_reply(
        shape, await complete(context, messages, choice, response_format=response_format(shape))
    )


def read_reply(shape: type[Shape], text: str) -> Shape:
    try:
        return shape.model_validate(map_strings(json_in(text), encodable))
    except ValidationError as error:
        raise BadReply(faults_of(error), text) from error
    except (ValueError, RecursionError) as error:
        raise BadReply("it is not one JSON object", text) from error


def faults_of(error: ValidationError) -> str:
    return "; ".join(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:8])


@cache
def response_format(shape: type[BaseModel]) -> dict[str, Any]:
    schema = {"name": shape.__name__, "strict": True, "schema": _strict(shape.model_json_schema())}
    return {"type": "json_schema", "json_schema": schema}


def _strict(schema: dict[str, Any]) -> dict[str, Any]:
    """OpenAI's strict mode wants every key required, no others allowed, and no defaults."""
    strict = {key: value for key, value in schema.items() if key not in ("default", "title")}
    for key in strict.keys() & {"properties", "$defs"}:
        strict[key] = {name: _strict(inner) for name, inner in strict[key].items()}
    if "anyOf" in strict:
        strict["anyOf"] = [_strict(option) for option in strict["anyOf"]]
    if "items" in strict:
        strict["items"] = _strict(strict["items"])
    if "properties" in strict:
        strict |= {"required": list(strict["properties"]), "additionalProperties": False}
    return {"$ref": strict["$ref"]} if "$ref" in strict else strict
