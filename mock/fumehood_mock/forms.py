"""Fills in a JSON schema from a text, by labels alone."""

import re
from typing import Any

from fumehood_mock.labels import Sheet, words
from fumehood_mock.orders import Orders
from fumehood_mock.values import currency_in, date_in, number_in
from fumehood_mock.wire import Json

_BLANK: Json = {"string": "", "number": 0, "integer": 0, "boolean": False}


def fill_form(schema: Json, text: str, orders: Orders) -> Any:
    return _Form(schema.get("$defs", {}), orders).fill("", schema, Sheet(text))


class _Form:
    def __init__(self, definitions: Json, orders: Orders) -> None:
        self._definitions = definitions
        self._orders = orders

    def fill(self, name: str, declared: Json, sheet: Sheet, *, heads: bool = False) -> Any:
        """`heads`: the object's first field, for which a document's first line will do."""
        schema, nullable = self._resolve(declared)
        if schema["type"] == "object" and not _is_money(schema):
            fields = enumerate(schema.get("properties", {}).items())
            return {key: self.fill(key, field, sheet, heads=not number) for number, (key, field) in fields}
        ordered = self._orders.values.get(name.lower())
        labelled = [ordered] if ordered else sheet.values(name, schema.get("description", ""))
        if schema["type"] == "array":
            return self._fill_list(schema, labelled, sheet)
        value = next((v for text in labelled if (v := _convert(schema, text)) is not None), None)
        if value is None:
            value = self._guess(name, schema, sheet, heads)
        if value is None and not nullable:
            return schema["enum"][0] if "enum" in schema else _BLANK.get(schema["type"])
        return value

    def _resolve(self, schema: Json) -> tuple[Json, bool]:
        """The schema with one plain type, and whether null is allowed too."""
        if "$ref" in schema:
            return self._resolve(self._definitions[schema["$ref"].rpartition("/")[2]])
        if "anyOf" in schema:
            real = [option for option in schema["anyOf"] if option.get("type") != "null"]
            outer = {key: value for key, value in schema.items() if key != "anyOf"}
            return self._resolve(real[0])[0] | outer, len(real) < len(schema["anyOf"])
        declared = schema.get("type", "string")
        types = [declared] if isinstance(declared, str) else declared
        return schema | {"type": next((t for t in types if t != "null"), "null")}, "null" in types

    def _fill_list(self, schema: Json, labelled: list[str], sheet: Sheet) -> list[Any]:
        item = self._resolve(schema.get("items", {}))[0]
        if "enum" in item:
            return [option for option in item["enum"] if _mentions(option, sheet.text)]
        if item["type"] != "object" or _is_money(item):
            pieces = re.split(r"[;\n]|,\s", labelled[0]) if labelled else []
            return [v for piece in pieces if (v := _convert(item, piece.strip(" -•"))) is not None]
        columns = {key: self._resolve(field)[0] for key, field in item.get("properties", {}).items()}
        numbers = [key for key, c in columns.items() if c["type"] in ("number", "integer") or _is_money(c)]
        flat = not any(column["type"] == "array" for column in columns.values())
        if flat and (rows := sheet.rows([key for key in columns if key not in numbers], numbers)):
            return [{key: _convert(c, row.get(key, "")) for key, c in columns.items()} for row in rows]
        pages = [Sheet(page) for page in sheet.text.split("\f")]
        return [self.fill("", item, page) for page in pages if any(page.values(key, "") for key in columns)]

    def _guess(self, name: str, schema: Json, sheet: Sheet, heads: bool) -> Any:
        description = schema.get("description", "")
        if "enum" in schema:
            return _convert(schema, sheet.text) or ("other" if "other" in schema["enum"] else None)
        if schema["type"] == "boolean":
            return words(name) <= words(sheet.text)
        if schema["type"] != "string":
            return None
        if _is_date(schema):
            return _convert(schema, sheet.text) if heads or name == "date" else None
        if "summary" in name or "own words" in description:
            return self._orders.words or max(sheet.lines, key=len, default="")[:200] or None
        is_title = heads and not words(f"{name} {description}") & {"number", "id", "code"}
        return next(filter(None, sheet.lines), None) if is_title else None


def _convert(schema: Json, text: str) -> Any:
    if "enum" in schema:
        best = max(schema["enum"], key=lambda option: _mentions(option, text))
        return best if _mentions(best, text) else None
    if _is_money(schema):
        amount = number_in(text)
        return None if amount is None else {"amount": amount, "currency": currency_in(text)}
    match schema["type"]:
        case "number":
            return number_in(text)
        case "integer":
            return None if (number := number_in(text)) is None else round(number)
        case "boolean":
            return {"yes": True, "true": True, "no": False, "false": False}.get(text.lower().strip(". "))
        case "string" if _is_date(schema):
            return date_in(text, month_first="month first" in schema.get("description", ""))
        case "string" if "a plain number" in schema.get("description", ""):
            return None if (number := number_in(text)) is None else str(number)
        case "string":
            return text.partition("\n")[0] or None
    return None


def _mentions(option: Any, text: str) -> int:
    return text.casefold().count(str(option).casefold().replace("_", " ")) if option else 0


def _is_money(schema: Json) -> bool:
    return set(schema.get("properties", ())) == {"amount", "currency"}


def _is_date(schema: Json) -> bool:
    return schema.get("format") == "date" or "YYYY-MM-DD" in schema.get("description", "")
