"""Turns a model's reply into values of the declared types, or says what is wrong with it."""

import re
from datetime import date
from typing import Any

from fumehood_agent.reader.findings import below, is_empty
from fumehood_agent.reader.schema import form_of
from fumehood_core.fields import FieldSpec
from fumehood_core.replies import json_in

_LARGEST = 1e30
_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")
_PLAIN_NUMBER = re.compile(r"-?\d{1,30}(\.\d+)?", re.ASCII)


class BadAnswer(Exception):
    """The message goes back to the model and into the record, so it quotes nothing of the reply."""


def parse_answer(root: FieldSpec, reply: str) -> Any:
    try:
        given = json_in(reply)
    except (ValueError, RecursionError) as error:
        raise BadAnswer("it is not one JSON object") from error
    faults: list[str] = []
    value = _accept(root, given, "", faults)
    if faults:
        raise BadAnswer("; ".join(faults[:8]))
    return value


def _accept(spec: FieldSpec, given: Any, path: str, faults: list[str]) -> Any:
    if spec.fields:
        if given is None:
            given = dict.fromkeys(spec.fields)
        if not isinstance(given, dict):
            faults.append(f"{path} must be an object")
            return None
        faults += [f"{below(path, name)} is missing" for name in spec.fields if name not in given]
        return {
            name: _accept(field, given.get(name), below(path, name), faults)
            for name, field in spec.fields.items()
        }
    if spec.items:
        if not isinstance(given, list | None):
            faults.append(f"{path} must be a list")
            return None
        entries = [_accept(spec.items, entry, below(path, n), faults) for n, entry in enumerate(given or [])]
        return [entry for entry in entries if not is_empty(entry)]
    try:
        return _value(spec, given)
    except ValueError:
        faults.append(f"{path} must be a valid {spec.type}: {form_of(spec)}")
        return None


def _value(spec: FieldSpec, given: Any) -> Any:
    if isinstance(given, str):
        given = given.strip()
    match spec.type, given:
        case (_, None | "") | ("money", {"amount": None | ""}):
            return None
        case "string" | "text", str() if not _UNSTORABLE.search(given):
            return given
        case "string", int() if not isinstance(given, bool):
            return str(given)
        case "number", _:
            return _number(given)
        case "integer", _ if (number := _number(given)) == int(number):
            return int(number)
        case "money", {"amount": amount, "currency": None | ""}:
            return {"amount": _number(amount), "currency": None}
        case "money", {"amount": amount, "currency": str(code)} if re.fullmatch("[A-Za-z]{3}", code):
            return {"amount": _number(amount), "currency": code.upper()}
        case "boolean", True | False | "true" | "false":
            return given in (True, "true")
        case "date", str() if re.fullmatch(r"\d{4}-\d\d-\d\d", given):
            return date.fromisoformat(given).isoformat()
        case "choice", str() | int():
            for option in spec.options or []:
                if option.strip().casefold() == str(given).casefold():
                    return option
    raise ValueError


def _number(given: Any) -> float:
    if isinstance(given, str) and _PLAIN_NUMBER.fullmatch(given):
        given = float(given) if "." in given else int(given)
    if isinstance(given, bool) or not isinstance(given, int | float) or not abs(given) < _LARGEST:
        raise ValueError
    return given
