"""Turns `total by vendor`, and questions of that sort, into a query of the table."""

import re

from fumehood_mock.wire import Json

_FUNCTIONS = {
    "count": r"how many|number of|count",
    "avg": r"average|mean",
    "max": r"largest|highest|biggest|maximum|most",
    "min": r"smallest|lowest|minimum|least",
    "sum": r"sum|totals?|spen[dt]",
}
_GROUP = re.compile(r"\b(?:by|per|(?:for|from|with|to) each)\s+(\w+(?:\.\w+)*)")
_OVER_ALL = re.compile(r"\b(?:all|altogether|overall|sum|average|largest|smallest|highest|lowest|biggest)\b")
_OF_ROWS = re.compile(
    r"\b(?:how many|number of|count(?: the)?) (?:\w+ )?(?:files|items|rows|documents|invoices)\b"
)
_PERIODS = ("month", "quarter", "year")
_USUAL = {"total": "number", "date": "date"}


def table_query(question: str, columns: dict[str, str] | None = None) -> Json | None:
    """`columns` has each one's type. Without them, it takes the question's word for the group."""
    asked = question.casefold()
    function = next(
        (name for name, words in _FUNCTIONS.items() if re.search(rf"\b(?:{words})\b", asked)), None
    )
    grouped = _GROUP.search(asked)
    groups = [group] if grouped and (group := _group(grouped[1], columns)) else []
    if not function or not (groups or (_OF_ROWS if function == "count" else _OVER_ALL).search(asked)):
        return None
    numbers = [name for name, kind in (columns or _USUAL).items() if kind == "number"]
    named = [name for name in numbers if re.search(rf"\b{re.escape(name.rpartition('.')[2])}s?\b", asked)]
    named.sort(key=lambda name: name == "total")  # "total tax"
    field = next(iter(named or [name for name in numbers if name in ("total", "amount")]), None)
    if function != "count" and not field:
        return None
    return {
        "group_by": groups,
        "measures": [{"function": function, "field": None if function == "count" else field}],
    }


def _group(word: str, columns: dict[str, str] | None) -> Json | None:
    if word in _PERIODS:
        dates = [name for name, kind in (columns or _USUAL).items() if kind == "date"]
        return {"field": dates[0], "by": word} if dates else None
    known = [
        name for name in columns or [word] if word.removesuffix("s") == name.casefold().removesuffix("s")
    ]
    return {"field": known[0], "by": None} if known else None
