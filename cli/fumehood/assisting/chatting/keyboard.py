"""Reads what the user types or pipes in."""

import os
import sys
import termios
from io import BufferedReader
from typing import cast

import click

from fumehood_core.strings import encodable


def is_typed() -> bool:
    return sys.stdin.isatty()


def read_line(prompt: str) -> str | None:
    """None at the end of input."""
    if is_typed() and sys.stdout.isatty():
        import readline  # noqa: F401 (gives `input` editing, and lines longer than the terminal's 4096 bytes)

        try:
            return encodable(input(prompt))
        except EOFError:
            click.echo()
            return None
    if is_typed():
        click.echo(prompt, err=True, nl=False)
    line = sys.stdin.buffer.readline()
    return line.decode("utf-8-sig", "replace") if line else None


def forget_typed_ahead() -> None:
    """A `y` that was typed before the arguments were shown approves nothing."""
    if is_typed():
        termios.tcflush(sys.stdin, termios.TCIFLUSH)


def is_piped_ahead() -> bool:
    """Whether the next line is there already, so that its writer cannot have seen what is shown now."""
    if is_typed():
        return False
    blocking = os.get_blocking(descriptor := sys.stdin.fileno())
    os.set_blocking(descriptor, False)
    try:
        return bool(cast(BufferedReader, sys.stdin.buffer).peek(1))
    finally:
        os.set_blocking(descriptor, blocking)
