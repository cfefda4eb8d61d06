"""docs/troubleshooting.md and the source agree."""

import ast
import re
from functools import cache
from pathlib import Path
from typing import get_args

from fumehood_core.sandbox_messages import FailureCode

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/troubleshooting.md").read_text()
CODE = re.compile(r"[a-z]+(_[a-z]+)*")
TAKE_A_CODE = {"ItemError", "Refusal", "doubted", "doubt_row"}
NEVER_SHOWN = {"gateway_unavailable"}


@cache
def sources():
    return {path: path.read_text() for path in ROOT.glob("[!.]*/fumehood*/**/*.py")}


def where_codes_stand(node, path):
    match node:
        case ast.Call(func=ast.Name(name) | ast.Attribute(attr=name)) if name in TAKE_A_CODE:
            return node.args
        case ast.keyword("code", value) | ast.Assign([ast.Name("code")], value):
            return [value.body, value.orelse] if isinstance(value, ast.IfExp) else [value]
        case ast.Tuple([first, ast.JoinedStr()]) if "reader" in path:
            return [first]
    return []


def codes_in_the_source():
    codes = set(get_args(FailureCode))
    for path, source in sources().items():
        may_have_some = "reader" in path.parts or re.search(r"ItemError|Refusal|\bcode ?=", source)
        for node in ast.walk(ast.parse(source)) if may_have_some else []:
            for place in where_codes_stand(node, path.relative_to(ROOT).parts):
                if isinstance(place, ast.Constant) and CODE.fullmatch(str(place.value)):
                    codes.add(place.value)
    return codes


def test_no_code_is_missing():
    codes = codes_in_the_source()
    assert codes > {"too_deep", "limit_reached", "model_rejected", "misread", "conflict", "request_too_large"}
    assert [code for code in sorted(codes - NEVER_SHOWN) if f"`{code}`" not in PAGE] == []


def test_each_code_and_message_on_the_page_is_still_in_the_source():
    quoted = [
        text for cell in re.findall(r"^\| (`.*?) \|", PAGE, re.MULTILINE) for text in cell.split("`")[1::2]
    ]
    source = re.sub(r'"\n\s*f?"', "", "".join(sources().values()))
    assert len(quoted) > 80
    assert [text for text in quoted if text not in source] == []
