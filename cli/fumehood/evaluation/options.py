"""Parsers for the options of `eval` that take a number."""

import math

import click


def parse_share(_context: click.Context, _option: click.Parameter, written: str | None) -> float | None:
    if written is None:
        return None
    amount, percent = _amount(written)
    if amount > (100 if percent else 1):
        raise click.BadParameter(f"{written} is more than all. Write a share such as 0.95, or 95%.")
    return round(amount / 100, 12) if percent else amount


def parse_tolerances(
    _context: click.Context, _option: click.Parameter, written: tuple[str, ...]
) -> dict[str, dict[str, float | bool]]:
    """By field; the empty name stands for all fields."""
    parts = (text.rpartition("=") for text in written)
    return {
        field: dict(zip(("amount", "percent"), _amount(amount), strict=True)) for field, _, amount in parts
    }


def _amount(written: str) -> tuple[float, bool]:
    try:
        amount = float(written.strip().removesuffix("%"))
    except ValueError:
        amount = math.nan
    if not 0 <= amount < math.inf:
        raise click.BadParameter(f"{written!r} is not a number such as 0.5, or a percentage such as 2%.")
    return amount, written.strip().endswith("%")
