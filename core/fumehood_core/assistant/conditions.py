"""A test on one column of the table. Searches, table queries and policies all filter with these."""

import re
from typing import Literal

from fumehood_core.errors import SetupError
from fumehood_core.shapes import Closed
from fumehood_core.strings import encodable

Value = str | int | float | bool | None

_SPELLINGS = {"==": "=", ":": "=", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">=", "=<": "<=", "=>": ">="}
_SPELLINGS |= {"~": "contains", "starts with": "starts_with"}
_TEST = r"([\w.]+)(?: ?(<=|>=|=<|=>|==|!=|<>|[=<>≠≤≥~:])| (contains|starts[ _]with|in)\b)"
_WHOLE = re.compile(rf"{_TEST} ?(.*)", re.IGNORECASE)
_ANOTHER = re.compile(r" (?:and|or|&&) [\w.]{1,200} ?[=<>!~]", re.IGNORECASE)
_LISTED = re.compile(r""" ?("[^"]*"|'[^']*'|[^,]+)""")


class Condition(Closed):
    field: str
    """A column of results.csv, such as `kind`, `id`, `vendor` or `address.city`."""
    op: Literal["=", "!=", "<", "<=", ">", ">=", "contains", "starts_with", "in"] = "="
    value: Value | list[Value]


def parse_condition(typed: str) -> Condition:
    """Reads `total>100` or `vendor in Acme, Hooli`. A value stays text: its column says what it means."""
    plain = encodable(typed).strip()
    if not (found := _WHOLE.fullmatch(re.sub(r"\A(\S+)\s+", r"\1 ", plain))):
        raise SetupError(f'{typed!r} is not a condition. Write it like "total>100" or "vendor=Acme".')
    field, sign, word, value = found.groups()
    op = _SPELLINGS.get(spelt := (sign or word).lower(), spelt)
    if _ANOTHER.search(value) and _unquoted(value) == value.strip():
        raise SetupError(f"{typed!r} holds two conditions. Give each on its own, or put the value in quotes.")
    listed = [_unquoted(each) for each in _LISTED.findall(value.strip("[]() "))]
    return Condition.model_validate(
        {"field": field, "op": op, "value": listed if op == "in" else _unquoted(value) or None}
    )


def _unquoted(typed: str) -> str:
    text = typed.strip()
    is_quoted = len(text) > 1 and text[0] + text[-1] in ('""', "''", "“”")
    return text[1:-1] if is_quoted else text
