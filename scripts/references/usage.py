"""Finds the settings that the host reads. No other zone sees the user's."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

_NAME = re.compile(r"[A-Z][A-Z0-9_]+[A-Z0-9]")
_READERS = ("get", "is_on", "secret", "_choice")
_IN_YAML = re.compile(r"^[^#\n]*?(?:os\.environ/|\benv: )(\w+)", re.MULTILINE)


def settings_read(checkout: Path) -> dict[str, Path]:
    """With a file that reads each."""
    found: dict[str, Path] = {}
    for path in sorted(checkout.glob("cli/**/*.py")):
        found |= dict.fromkeys(_names_in(ast.parse(path.read_bytes())), path)
    for path in checkout.glob("gateway/*.yaml"):
        found |= dict.fromkeys(_IN_YAML.findall(path.read_text()), path)
    return {name: path.relative_to(checkout) for name, path in found.items()}


def _names_in(source: ast.Module) -> Iterator[str]:
    """A name may reach `Settings` through a variable, so any text of the form SOME_NAME counts."""
    for node in ast.walk(source):
        match node:
            case ast.Constant(value=str(text)) if "_" in text and _NAME.fullmatch(text):
                yield text
            case ast.Call(func=ast.Attribute(attr=method), args=[ast.Constant(value=str(text)), *_]):
                if method in _READERS and _NAME.fullmatch(text):
                    yield text
