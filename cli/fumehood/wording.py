"""How every command words counts and money, and lays out tables."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

MOCK_WARNING = (
    "These answers came from the mock, a fake model with a pretend price. "
    "For a real one, run `fumehood connect` (in a checkout, `make connect`)."
)
_WIDEST_COLUMN = 48


def warn_of_mock() -> None:
    import click  # which the Python API does without

    click.secho(MOCK_WARNING, err=True, fg="yellow")


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def tokens(sent: int, received: int) -> str:
    return f"{sent:,} tokens in, {received:,} out"


def usd(amount: float) -> str:
    return f"${amount:,.2f}" if amount >= 1 or not amount else f"${amount:.{4 if amount >= 0.01 else 6}f}"


def table(rows: Mapping[str, Any]) -> list[str]:
    return [f"{label:<10} {value}" for label, value in rows.items() if value]


def aligned(header: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """A row to a line, never wrapped or cut, so that an ID can be searched for and copied."""
    import click

    def width(cell: str) -> int:
        return len(click.unstyle(cell))

    widths = [min(max(map(width, column)), _WIDEST_COLUMN) for column in zip(header, *rows, strict=True)]
    for row in ([click.style(title, bold=True) for title in header], *rows):
        yield "  ".join(
            cell + " " * (room - width(cell)) for cell, room in zip(row, widths, strict=True)
        ).rstrip()
