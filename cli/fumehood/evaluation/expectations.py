"""Loads a suite of expectations from JSON or CSV."""

import difflib
import json
from collections import Counter
from pathlib import Path
from typing import Any, NoReturn

from pydantic import ValidationError

from fumehood.evaluation.sheet import read_sheet
from fumehood_core.errors import SetupError
from fumehood_core.evaluation import Expectation, Suite
from fumehood_core.text_files import read_text

EXAMPLE = '{"a.pdf": {"result": {"total": 12.5}}}'


def load_suite(path: Path) -> Suite:
    """A file that cannot be read stops the command. A mistake in one entry fails that item."""
    if path.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise SetupError(f"{path} is a workbook. Save it as CSV UTF-8.")
    if not path.exists():
        raise SetupError(f"There is no {path}. Name a file with --expectations, or draft one with --init.")
    text = read_text(path)
    if path.suffix.lower() == ".json" or text.lstrip().startswith("{"):
        entries, separator = parse_json(path, text), None
    else:
        entries, separator = read_sheet(path, text)
    expectations, mistakes = {}, {}
    for item_id, entry in entries.items():
        expectations[item_id], found = _expectation(entry)
        if found:
            mistakes[item_id] = found
    return Suite(expectations=expectations, mistakes=mistakes, semicolons=separator == ";")


def parse_json(path: Path, text: str) -> dict[str, Any]:
    try:
        entries = json.loads(text.rstrip() or "{}", object_pairs_hook=_once_each, parse_constant=_refuse)
        json.dumps(entries, ensure_ascii=False, allow_nan=False).encode()  # half a surrogate pair, or 1e999
    except json.JSONDecodeError as error:
        fix = "JSON needs straight double quotes, and allows no comment and no comma before a closing bracket"
        raise SetupError(f"{path}, line {error.lineno}, column {error.colno}: {error.msg}. {fix}.") from error
    except (ValueError, RecursionError) as error:
        raise SetupError(f"{path}: {error}.") from error
    if not isinstance(entries, dict):
        raise SetupError(f"{path} must map each item's ID to what is expected of it, as in {EXAMPLE}.")
    return entries


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise ValueError(
            f"`{Counter(key for key, _ in pairs).most_common(1)[0][0]}` is there twice. Keep one"
        )
    return members


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not a JSON value. Write null for a missing one")


def _expectation(entry: Any) -> tuple[Expectation, list[str]]:
    """What can be used of an entry, and the mistakes in the rest."""
    if not isinstance(entry, dict):
        return Expectation(), [f"An expectation is an object, as in {EXAMPLE}."]
    given = {key.strip().lower(): value for key, value in entry.items() if value is not None}
    for key, value in given.items():
        if isinstance(value, str):
            given[key] = [value] if key.startswith("summary_") else value.strip().lower()
    try:
        return Expectation.model_validate(given), []
    except ValidationError as error:
        faults = {str(fault["loc"][0]): fault["msg"] for fault in error.errors()}
    usable = Expectation.model_validate({key: value for key, value in given.items() if key not in faults})
    return usable, [_explained(key, message) for key, message in faults.items()]


def _explained(key: str, message: str) -> str:
    known = list(Expectation.model_fields)
    if key in known:
        return f"`{key}` {message.removeprefix('Input ').replace('tuple', 'list')}."
    if near := difflib.get_close_matches(key, known, n=1):
        return f"Unknown key `{key}`. Did you mean `{near[0]}`?"
    return f"Unknown key `{key}`. Fields go under `result`; the keys are {', '.join(known)}."
