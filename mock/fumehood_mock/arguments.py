"""The least value that a JSON schema accepts."""

from math import inf
from typing import Any

from fumehood_mock.wire import Json


def least(schema: Json, text: str, definitions: Json | None = None) -> Any:
    """Every string is `text`, cut or padded to its length. Patterns and formats are not followed."""
    definitions = schema.get("$defs", definitions or {})
    if "$ref" in schema:
        return least(definitions[schema["$ref"].rpartition("/")[2]], text, definitions)
    if "const" in schema:
        return schema["const"]
    if options := schema.get("enum"):
        return next((option for option in options if str(option).casefold() in text.casefold()), options[0])
    if options := schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf"):
        return least(options[0], text, definitions)
    declared = schema.get("type", "object" if "properties" in schema else "string")
    match declared if isinstance(declared, str) else declared[0]:
        case "object":
            properties = schema.get("properties", {})
            return {
                name: least(properties.get(name, {}), text, definitions)
                for name in schema.get("required", [])
            }
        case "array":
            return [least(schema.get("items", {}), text, definitions)] * schema.get("minItems", 0)
        case "string":
            return text[: schema.get("maxLength")].ljust(schema.get("minLength", 0), "x")
        case "integer" | "number":
            lowest: float = max(1, schema.get("minimum", 1), schema.get("exclusiveMinimum", 0) + 1)
            return min(lowest, schema.get("maximum", inf), schema.get("exclusiveMaximum", inf) - 1)
        case "boolean":
            return False
    return None
