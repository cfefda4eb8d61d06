"""An item's ID is its path below the input folder, as text that JSON can carry."""

import hashlib
import re

_LONGEST_NAME_BYTES = 255
_LOOKS_ESCAPED = re.compile(rb"\\(?=x(?:5c|[89a-f][0-9a-f]))")
_ESCAPE = re.compile(rb"\\x(5c|[89a-f][0-9a-f])")
_LOOKS_SHORTENED = re.compile(r"~[0-9a-f]{32}\Z")
_is_plain = re.compile(r"(?:\w[\w .-]{0,200}/)*\w[\w .-]{0,200}", re.ASCII).fullmatch


def id_of(path: bytes) -> str:
    r"""A byte that is not UTF-8 is spelt `\xff`. No two paths share an ID."""
    return _LOOKS_ESCAPED.sub(rb"\\x5c", path).decode("utf-8", "backslashreplace")


def path_of(item_id: str) -> str:
    """The reverse of `id_of`, as Python spells file names."""
    path = _ESCAPE.sub(lambda escape: bytes.fromhex(escape[1].decode()), item_id.encode())
    return path.decode("utf-8", "surrogateescape")


def record_path(item_id: str) -> str:
    return _output_path("items", item_id, ".json")


def text_path(item_id: str) -> str:
    return _output_path("text", item_id, ".txt")


def thumbnail_path(sha256: str) -> str:
    return f"thumbnails/{sha256}.jpg"


def _output_path(top: str, item_id: str, ending: str) -> str:
    """`top/<id><ending>` wherever that can exist, and never the path of another ID."""
    if _is_plain(item_id) and f"{ending}/" not in item_id:
        return f"{top}/{item_id}{ending}"
    *folders, name = item_id.split("/")
    # The folder `a.json` would stand where the record of the file `a` does.
    folders = [_shortened(folder) if folder.endswith(ending) else _fitted(folder, "") for folder in folders]
    return "/".join([top, *folders, _fitted(name, ending) + ending])


def _fitted(name: str, ending: str) -> str:
    too_long = len(name.encode()) + len(ending) > _LONGEST_NAME_BYTES
    unusable = too_long or name in ("", ".", "..") or "\0" in name
    return _shortened(name) if unusable or _LOOKS_SHORTENED.search(name) else name


def _shortened(name: str) -> str:
    start = name.replace("\0", "").encode()[:200].decode("utf-8", "ignore")
    return f"{start}~{hashlib.sha256(name.encode()).hexdigest()[:32]}"
