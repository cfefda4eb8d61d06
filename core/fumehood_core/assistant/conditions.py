"""A test on one column of the table. Searches, table queries and policies all filter with these."""

from typing import Literal

from fumehood_core.shapes import Closed

Value = str | int | float | bool | None


class Condition(Closed):
    field: str
    """A column of results.csv, such as `kind`, `id`, `vendor` or `address.city`."""
    op: Literal["=", "!=", "<", "<=", ">", ">=", "contains", "starts_with", "in"] = "="
    value: Value | list[Value]
