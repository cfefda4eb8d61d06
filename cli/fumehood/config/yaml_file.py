"""Loads a YAML file into a Pydantic type. An error names the file, the line and the fix."""

import difflib
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import BaseModel, ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.nodes import MappingNode, SequenceNode
from ruamel.yaml.reader import ReaderError

from fumehood_core.errors import SetupError
from fumehood_core.text_files import read_text

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails

    from fumehood.settings import Settings

Shape = TypeVar("Shape", bound=BaseModel)
Location = Sequence[str | int]

SYNTAX_FIXES = {
    "'\\t'": "Indent with spaces, not tabs.",
    "'`'": "Remove the Markdown fence.",
    "duplicate key": "Keep one of the two.",
    "mapping values are not allowed": "Check the indentation, and put quotes around text that holds a colon.",
}


def load_yaml(path: Path, shape: type[Shape], variables: "Settings | None" = None) -> Shape:
    """With `variables`, a value may hold `${NAME}`."""
    text = read_text(path)
    document = _parse(path, text)
    if variables and "${" in text:
        from fumehood.config.variables import expand

        document = expand(document, variables, lambda location: place_of(path, location))
    try:
        return shape.model_validate(document)
    except ValidationError as error:
        faults = [_explain(fault, path, text, shape) for fault in error.errors()]
        raise SetupError("\n".join(dict.fromkeys(faults)) + _look_alike(text)) from error


def place_of(path: Path, location: Location) -> str:
    """The file and line of the value at `location`, for a fault that is found after loading."""
    return f"{path}, line {_find(read_text(path), location)[0]}"


def _parse(path: Path, text: str) -> Any:
    try:
        document = YAML(typ="safe", pure=True).load(text)
    except MarkedYAMLError as error:
        line = (error.problem_mark or error.context_mark).line + 1
        problem = (error.problem or error.context).partition(" with value ")[0]
        fixes = (fix for sign, fix in SYNTAX_FIXES.items() if sign in problem)
        fix = next(fixes, "Check the indentation, quotes and brackets on this line and the one above.")
        raise SetupError(f"{path}, line {line}: {problem}. {fix}{_look_alike(text)}") from error
    except ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise SetupError(f"{path}, line {line}: there is a control character. Delete it.") from error
    except ValueError as error:  # such as the date 2025-13-01
        raise SetupError(f"{path}: {error}. Put quotes around a value that is meant as text.") from error
    return {} if document is None else document


def _look_alike(text: str) -> str:
    """Text pasted from a web page brings these, and no editor shows them."""
    if not (found := re.search(r"(?m)(?:^[ -]*|:)\xa0", text)):
        return ""
    line = text.count("\n", 0, found.start()) + 1
    return f"\nLine {line} has a no-break space, which YAML does not take for a space. Retype it."


def _explain(fault: "ErrorDetails", path: Path, text: str, shape: type[BaseModel]) -> str:
    # A validator of a whole model can point further in, with an error that has a `location`.
    location = (*fault["loc"], *getattr(fault.get("ctx", {}).get("error"), "location", ()))
    line, found = _find(text, location)
    match fault["type"]:
        case "missing":
            fix = f"add `{location[-1]}`"
        case "extra_forbidden" if fault["input"] is None and "{" in text.split("\n")[line - 1]:
            fix = "unknown key. Between braces, put quotes around text that holds a comma"
        case "extra_forbidden":
            near = difflib.get_close_matches(str(location[-1]).lower(), list(_keys(shape)), n=1)
            guess = near and near != [location[-1]]
            fix = f"unknown key. Did you mean `{near[0]}`?" if guess else "unknown key here. Remove it"
        case "model_type" | "dict_type":
            fix = "expected `name: value` lines here"
        case "list_type":
            fix = "expected a list, such as [a, b]"
        case _:
            fix = fault["msg"].removeprefix("Value error, ").replace("Input should", "should")
    where = f"{'.'.join(found)}: " if found else ""
    return f"{path}, line {line}: {where}{fix}{'' if fix.endswith(('.', '?')) else '.'}"


def _find(text: str, location: Location) -> tuple[int, list[str]]:
    """The line, and the steps that exist in the file. The others are missing keys, or tags of a union."""
    node, line, found = YAML(typ="safe", pure=True).compose(text), 1, []
    for step in map(str, location):
        children = {}
        if isinstance(node, MappingNode):
            children = {str(key.value): (key, value) for key, value in node.value}
        elif isinstance(node, SequenceNode):
            children = {str(index): (value, value) for index, value in enumerate(node.value)}
        if step in children:
            start, node = children[step]
            line = start.start_mark.line + 1
            found.append(step)
    return line, found


def _keys(shape: type[BaseModel]) -> Iterator[str]:
    schema = shape.model_json_schema()
    for definition in (schema, *schema.get("$defs", {}).values()):
        yield from definition.get("properties", {})


def editor_schema(shape: type[BaseModel]) -> str:
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **shape.model_json_schema()}
    return json.dumps(schema, indent=2) + "\n"
