"""Adds an assistant to a file that a person wrote, and changes no line that was there."""

import json
import shutil
import tempfile
import textwrap
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import RootModel
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from fumehood.config.yaml_file import load_yaml
from fumehood_core.errors import SetupError


def add_assistant(path: Path, name: str, entry: str) -> None:
    before = load_yaml(path, RootModel[dict[str, Any]]).root
    present = before.get("assistants")
    if isinstance(present, dict):
        if name in (str(each).lower() for each in present):
            raise SetupError(f"{path} has an assistant named {name} already. Choose another name.")
        yaml, data = YAML(typ="safe", pure=True), path.read_bytes()
        encoding = json.detect_encoding(data)
        with suppress(YAMLError, StopIteration):
            text = _inserted(data.decode(encoding), entry)
            if yaml.load(text) == before | {"assistants": present | yaml.load(entry)}:
                return _replace(path.resolve(), text.encode(encoding))
    raise SetupError(
        f"{path} is laid out in a way that this cannot add to. Put this under `assistants`:\n\n{entry}"
    )


def _inserted(text: str, entry: str) -> str:
    """After the last assistant, since the first may be the one that gets new threads."""
    root = YAML(typ="safe", pure=True).compose(text)
    assistants = next(value for key, value in root.value if key.value == "assistants")
    lines = text[: assistants.end_mark.index].splitlines(keepends=True)
    while lines[-1].startswith("#") or not lines[-1].strip():  # these belong to what follows
        lines.pop()
    head, newline = "".join(lines), "\r\n" if "\r\n" in text else "\n"
    gap = "\n" if head.endswith("\n") else "\n\n"
    indent = " " * next(key.start_mark.column for key, _ in assistants.value)
    return head + (gap + textwrap.indent(entry, indent)).replace("\n", newline) + text[len(head) :]


def _replace(path: Path, data: bytes) -> None:
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.write_bytes(data)
        shutil.copymode(path, draft)
        draft.replace(path)
