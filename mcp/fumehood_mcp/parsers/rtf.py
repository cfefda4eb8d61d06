"""RTF, by striprtf, which knows nothing of hidden text. So that is first put between marks."""

import re
from typing import NamedTuple

from striprtf.striprtf import rtf_to_text

from fumehood_mcp.hidden import Hidden
from fumehood_mcp.parsers import sight
from fumehood_mcp.parsers.text import raised

# Noncharacters, which no honest text holds. Each starts text of that sort.
_RAISED = "raised"
_MARKS = dict(
    zip(
        (None, sight.MARKED, sight.TINY, sight.BLENDS_IN, _RAISED),
        "\ufdd0\ufdd1\ufdd2\ufdd3\ufdd4",
        strict=True,
    )
)
_REASONS = {mark: reason for reason, mark in _MARKS.items()}
_FORGED_MARK = re.compile(r"\\u(-5(?:60|5[6-9])|6497[6-9]|64980)(?!\d)")
_TOKEN = re.compile(
    r"\\(v|fs|cf|plain|pard|intbl|highlight|cb|chcbpat|cbpat|super|nosupersub|shptxt)"
    r"(?![a-zA-Z])(\d{0,9}) ?|\\[\\{}]|[{}]"
)
_COLOUR_TABLE = re.compile(r"\\colortbl([^}]*)")
_COLOUR = re.compile(r"\\red(\d{1,3})\s*\\green(\d{1,3})\s*\\blue(\d{1,3})")
_SHADED_CELL = re.compile(r"\\clcbpat(\d{1,9})")
_SHAPE_BEHIND = re.compile(r"\\shpfblwtxt1|fBehindDocument\}\s*\{\\sv 1")
# striprtf skips these groups, although they are printed. Without the word that opens them, it reads them.
_PRINTED_GROUP = re.compile(r"(?<=\{)(\\\*)?\\(?:(?:header|footer)[lrf]?|footnote|shptxt)\b ?")
_SHAPE_GROUP = re.compile(r"(?<=\{)(\\\*)?\\shp(inst|grp)?\b")
_CELL_END = re.compile(r"(?<!\\)\\(nest)?cell\b")


class _Look(NamedTuple):
    marked: bool = False
    tiny: bool = False
    white: bool = False
    highlighted: bool = False
    shaded: bool = False
    boxed: bool = False
    raised: bool = False

    @property
    def reason(self) -> str | None:
        if self.marked or self.tiny:
            return sight.MARKED if self.marked else sight.TINY
        if self.white and not (self.highlighted or self.shaded or self.boxed):
            return sight.BLENDS_IN
        return _RAISED if self.raised else None


def read(data: bytes, hidden: Hidden) -> str:
    markup = _FORGED_MARK.sub(r"\\u32", data.removeprefix(b"\xef\xbb\xbf").decode("cp1252", "replace"))
    markup = _SHAPE_GROUP.sub("", _PRINTED_GROUP.sub(r"\\par ", _CELL_END.sub(r"\\tab", _mark(markup))))
    first, *rest = re.split(f"([{''.join(_REASONS)}])", to_text(markup))
    seen = [first]
    for mark, text in zip(rest[::2], rest[1::2], strict=True):
        if (reason := _REASONS[mark]) == _RAISED:
            text = raised(text)
        elif reason:
            hidden.add(reason, text)
            text = "\n" * ("\n" in text)
        seen.append(text)
    return "".join(seen)


def to_text(markup: str) -> str:
    text: str = rtf_to_text(markup, errors="replace")  # type: ignore[no-untyped-call]
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # RTF spells emoji in halves


def _mark(markup: str) -> str:
    whites = set() if _SHAPE_BEHIND.search(markup) else _whites(markup)  # it may lie behind any text
    unshaded = whites | {0}
    has_shaded_cells = not unshaded.issuperset(map(int, _SHADED_CELL.findall(markup)))
    looks = [_Look()]

    def follow(token: re.Match[str]) -> str:
        before = looks[-1].reason
        word, number = token[1], int(token[2] or 1)
        if token[0] == "{":
            looks.append(looks[-1])
        elif token[0] == "}" and len(looks) > 1:
            looks.pop()
        elif word == "plain":
            looks[-1] = _Look(shaded=looks[-1].shaded, boxed=looks[-1].boxed)
        elif word == "shptxt":
            looks[-1] = looks[-1]._replace(boxed=True)
        elif word in ("super", "nosupersub"):
            looks[-1] = looks[-1]._replace(raised=word == "super")
        elif word == "v":
            looks[-1] = looks[-1]._replace(marked=number != 0)
        elif word == "fs":
            looks[-1] = looks[-1]._replace(tiny=0 < number < 2 * sight.SMALLEST_POINTS)
        elif word == "cf":
            looks[-1] = looks[-1]._replace(white=number in whites)
        elif word in ("highlight", "cb", "chcbpat"):
            looks[-1] = looks[-1]._replace(highlighted=number not in unshaded)
        elif word == "cbpat":
            looks[-1] = looks[-1]._replace(shaded=number not in unshaded)
        elif word == "pard" or (word == "intbl" and has_shaded_cells):
            looks[-1] = looks[-1]._replace(shaded=word == "intbl")
        now = looks[-1].reason
        # A mark inside a group that striprtf skips is lost, so the end of a group repeats it.
        return token[0] + _MARKS[now] if now != before or (now and token[0] == "}") else token[0]

    return _TOKEN.sub(follow, markup)


def _whites(markup: str) -> set[int]:
    table = _COLOUR_TABLE.search(markup)
    return {
        number
        for number, entry in enumerate(table[1].split(";") if table else ())
        if (found := _COLOUR.search(entry))
        and sight.blends_in((int(found[1]), int(found[2]), int(found[3])), sight.WHITE)
    }
