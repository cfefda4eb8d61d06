"""How a query is written, in words for a model."""

GUIDE = """\
A query has these keys, each optional:
- "where": [{"field", "op", "value"}], where op is =, !=, <, <=, >, >=, contains, starts_with or in. Text is \
compared without case. Use contains for a name that may be spelt several ways. Dates are YYYY-MM-DD.
- "group_by": [{"field", "by"}], where by is null; month, quarter or year for a date; or entry for a list.
- "measures": [{"function", "field"}], where function is sum, count, count_distinct, avg, min or max.
- "select": columns to list, in place of group_by and measures.
- "order_by": {"column", "descending"}, and "limit".
- "include": any of review, error, skipped and duplicates, which are otherwise left out and noted.
Currencies are kept apart for you. The total by vendor is \
{"group_by": [{"field": "vendor"}], "measures": [{"function": "sum", "field": "total"}]}."""
