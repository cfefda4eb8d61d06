"""Reads and edits a lab's `.env`."""

import io
import os
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path

from dotenv.parser import Binding, parse_stream

from fumehood_core.errors import SetupError
from fumehood_core.text_files import read_text


def read_env(path: Path) -> dict[str, str]:
    """Names come back in capitals. `$` is only a character: nothing is expanded."""
    return {entry.key.upper(): entry.value or "" for entry in _entries(path) if entry.key}


def update_env(path: Path, values: Mapping[str, str]) -> None:
    """Sets these names and keeps every other line. Only the owner can read the result."""
    lines = []
    for entry in _entries(path):
        name = (entry.key or "").upper()
        written = entry.original.string
        if name in values:
            written = written.removesuffix(written.lstrip()) + _assignment(name, values[name])
        lines.append(written if written.endswith("\n") else written + "\n")
    present = read_env(path)
    lines += [_assignment(name, value) for name, value in values.items() if name not in present]

    target = path.resolve()
    descriptor, draft = tempfile.mkstemp(dir=target.parent, prefix=".env.")
    try:
        with open(descriptor, "w", encoding="utf-8") as file:
            file.writelines(lines)
            file.flush()
            os.fsync(descriptor)
        os.replace(draft, target)
    finally:
        Path(draft).unlink(missing_ok=True)


def _entries(path: Path) -> list[Binding]:
    entries = list(parse_stream(io.StringIO(read_text(path)))) if path.exists() else []
    for entry in entries:
        if entry.error or (entry.key and (entry.value is None or not re.fullmatch(r"[\w.-]+", entry.key))):
            written = entry.original.string
            line = entry.original.line + written.removesuffix(written.lstrip()).count("\n")
            # The line is not quoted, because it may hold a secret.
            raise SetupError(f"{path}, line {line}: write NAME=value, and close any quote that you open.")
    return entries


def _assignment(name: str, value: str) -> str:
    if not re.fullmatch(r"[\w@%+=:,./-]*", value):
        value = "'" + value.replace("\\", "\\\\").replace("'", "\\'") + "'"
    return f"{name}={value}\n"
