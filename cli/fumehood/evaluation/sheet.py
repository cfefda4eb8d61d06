"""Turns a CSV file of expectations into the entries that a JSON file would hold."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

from fumehood_core.errors import SetupError
from fumehood_core.evaluation import Expectation
from fumehood_core.rows import LEADING, MANY, TRAILING

UNSCORED = "*"

_SEPARATORS = ",;\t|"
_LINES_ABOVE_HEADER = 50
_ID, _ROW = "id", "row"
_OWN_COLUMNS = {_ID, _ROW, *Expectation.model_fields} - {"result"}
_FORMULA_GUARD = re.compile(r"(?:\A|(?<=[;\t\n]))'(?=[\s\"]*[=+\-@＝＋－＠])")  # results.csv adds these

Place = tuple[str, ...]
"""Where a column's cells go in an entry: `("kind",)`, `("result", "total")`; nowhere if empty."""


def read_sheet(path: Path, text: str) -> tuple[dict[str, Any], str | None]:
    """The entries by ID, and the separator."""
    if not text.strip():
        return {}, None
    separator, header, header_line = _find_header(path, text)
    places = _places(path, header)
    entries: dict[str, Any] = {}
    for line, cells in _rows(path, text, separator, header_line):
        if any(cells) and cells != header:
            try:
                _add(entries, _entry(places, cells))
            except ValueError as error:
                raise SetupError(f"{path}, line {line}: {error}.") from error
    return entries, separator


def _find_header(path: Path, text: str) -> tuple[str, list[str], int]:
    """The first line with an `id` column. A title may stand above it."""
    for number, line in enumerate(islice(io.StringIO(text), _LINES_ABOVE_HEADER), 1):
        for separator in _SEPARATORS:
            _, cells = next(_rows(path, line, separator, 0, strict=False))
            if _ID in map(str.lower, cells):
                return separator, cells, number
    raise SetupError(f"{path} has no column named `id`. Put each item's ID, its path in the input, in one.")


def _rows(
    path: Path, text: str, separator: str, skip: int, strict: bool = True
) -> Iterator[tuple[int, list[str]]]:
    lines = islice(io.StringIO(text), skip, None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    line = skip + 1
    try:
        for cells in reader:
            yield line, [(_FORMULA_GUARD.sub("", cell) if "'" in cell else cell).strip() for cell in cells]
            line = skip + reader.line_num + 1
    except csv.Error as error:
        raise SetupError(f"{path}, line {line}: {error}. Check the quotes on this line.") from error


def _places(path: Path, header: list[str]) -> list[Place | None]:
    """None for a column without a name."""
    names = [re.sub(r"[\s-]+", "_", name.lower()) for name in header]
    if twice := [name for name, count in Counter(names).items() if name and count > 1]:
        raise SetupError(f"{path} has two columns named `{twice[0]}`. Keep one.")
    # A corrected copy of results.csv is a suite too. Its bookkeeping is no expectation.
    ignored = {*LEADING, *TRAILING} if {"duplicate_of", "sha256"} <= set(names) else set()

    def place(name: str, written: str) -> Place:
        own = name.removeprefix("item.") if f"item.{name}" not in names else None
        if own in _OWN_COLUMNS:
            return (str(own),)
        if own in ignored or name.startswith("#"):
            return ()
        return ("result", *written[len("result.") if name.startswith("result.") else 0 :].split("."))

    return [place(name, written) if name else None for name, written in zip(names, header, strict=True)]


def _entry(places: list[Place | None], cells: list[str]) -> dict[str, Any]:
    entry: dict[str, Any] = {}
    for place, cell in zip_longest(places, cells):
        if place is None and cell:
            raise ValueError(
                f"`{cell}` is under no heading. Name its column, or quote cells that hold a separator"
            )
        if place and cell != UNSCORED and (cell or place[0] == "result"):
            _put(entry, place, _value(cell or ""))
    if not entry.get(_ID):
        raise ValueError("this row has no ID. Add it, or delete the row")
    return entry


def _value(cell: str) -> Any:
    if cell.startswith(("[{", "[[", "[]")):  # as results.csv writes a list of objects
        with suppress(ValueError):
            return json.loads(cell)
    return cell


def _put(entry: dict[str, Any], place: Place, value: Any) -> None:
    """Beside `total.currency`, the column `total` is the amount."""
    *parents, name = place
    for parent in parents:
        if not isinstance(inner := entry.setdefault(parent, {}), dict):
            entry[parent] = {"amount": inner}
        entry = entry[parent]
    if isinstance(entry.get(name), dict):
        entry, name = entry[name], "amount"
    entry[name] = value


def _add(entries: dict[str, Any], entry: dict[str, Any]) -> None:
    """The lines of an item with several rows are numbered in the `row` column."""
    item_id, row = str(entry.pop(_ID)), entry.pop(_ROW, None)
    if row is None:
        if entries.setdefault(item_id, entry) != entry:
            raise ValueError(
                f"`{item_id}` is there twice. Keep one, or number its rows in a column named `row`"
            )
        return
    result = entry.pop("result", {})
    rows = entries.setdefault(item_id, entry).setdefault("result", {}).setdefault(MANY, [])
    if not isinstance(rows, list) or row != str(len(rows) + 1):
        raise ValueError(f"the rows of `{item_id}` must be numbered 1, 2, 3, in that order")
    rows.append(result)
