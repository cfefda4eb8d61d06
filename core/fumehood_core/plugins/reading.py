"""Reads a plugin's declaration out of its source, so that nothing outside the sandbox imports its parser."""

import ast
import re
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import Field, ValidationError, create_model

from fumehood_core.measurements import Measurement
from fumehood_core.plugins.declarations import FileKind, SandboxTool
from fumehood_core.plugins.entries import NAME, Entry

Declaration = TypeVar("Declaration", FileKind, SandboxTool)

_NUMBERS = {
    "int": Annotated[int, Field(ge=-(2**63), lt=2**63)],  # a longer one could spell out a text
    "float": Annotated[float, Field(allow_inf_nan=False)],
    "bool": bool,
}


def read_declaration(entry: Entry, shape: type[Declaration]) -> Declaration:
    attribute = entry.target.partition(":")[2]
    try:
        call = _assigned(_source_of(entry.module), attribute, shape.__name__)
        return shape.model_validate({each.arg: _value(each, entry.module) for each in call.keywords})
    except ValidationError as error:
        fault = error.errors()[0]
        raise entry.fault(f"`{fault['loc'][0]}` of {attribute} is wrong ({fault['msg']})") from error
    except (OSError, SyntaxError, ValueError) as error:
        raise entry.fault(f"{entry.target} could not be read ({error})") from error


@cache
def _source_of(module: str) -> ast.Module:
    top, *below = module.split(".")
    spec = find_spec(top)
    for name in below:  # `find_spec` would import the packages on the way
        spec = spec and PathFinder.find_spec(name, list(spec.submodule_search_locations or ()))
    if not (spec and spec.origin and spec.origin.endswith(".py")):
        raise ValueError(f"there is no Python source for {module}")
    return ast.parse(Path(spec.origin).read_bytes(), spec.origin)


def _assigned(source: ast.Module, attribute: str, shape: str) -> ast.Call:
    for statement in reversed(source.body):
        match statement:
            case (
                ast.Assign(targets=[ast.Name(id=name)], value=ast.Call(args=[]) as call)
                | ast.AnnAssign(target=ast.Name(id=name), value=ast.Call(args=[]) as call)
            ) if name == attribute and ast.unparse(call.func).endswith(shape):
                return call
    raise ValueError(f"write `{attribute} = {shape}(...)` at the module's top level, with keywords only")


def _value(keyword: ast.keyword, module: str) -> Any:
    match keyword:
        case ast.keyword(arg="read" | "measure", value=ast.Name(id=function)):
            return f"{module}:{function}"
        case ast.keyword(arg="result"):
            return _measurement(keyword.value)
    return _literal(keyword.value)


def _literal(node: ast.expr | None) -> Any:
    try:
        return ast.literal_eval(node or "")
    except (ValueError, TypeError, SyntaxError):
        written = ast.unparse(node) if node else "**"
        raise ValueError(f"a declaration is read and never run, so `{written}` must be a literal") from None


def _measurement(node: ast.expr) -> type[Measurement]:
    """It has no field of free text, so a file cannot speak to a blind specialist through it."""
    if not isinstance(node, ast.Dict):
        raise ValueError('write `result` out in place, such as {"depth": int}')
    fields: dict[str, Any] = {}
    for name, value in zip(map(_literal, node.keys), node.values, strict=True):
        if not re.fullmatch(NAME, str(name)) or name in ("bytes", "hash") or hasattr(Measurement, name):
            raise ValueError(f"a result's field cannot be named {name!r}")
        if isinstance(value, ast.Name) and value.id in _NUMBERS:
            fields[name] = _NUMBERS[value.id] | None  # type: ignore[operator]
        elif isinstance(value, ast.List | ast.Tuple) and (options := tuple(map(str, _literal(value)))):
            fields[name] = Literal[options] | None
        else:
            raise ValueError(f"the result's {name} must be int, float, bool or a list of options")
    return create_model("Result", __base__=Measurement, **fields)
