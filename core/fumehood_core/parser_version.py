"""Says which parsers the sandbox has, without importing one. Remembered results are keyed by this."""

import hashlib
import os
import sys
from contextlib import suppress
from functools import cache
from importlib.util import find_spec

from fumehood_core.plugins.entries import ASSISTANT_TOOLS, plugin_entries
from fumehood_core.plugins.versions import with_plugins

REVISION = 4
"""Raise this with any change to fumehood_mcp that gives some file another result."""

_LIBRARIES = (
    "archi-",
    "chardet-",
    "lxml-",
    "office_oxide-",
    "olefile-",
    "pi_heif-",
    "pillow-",
    "pypdfium2-",
    "python_calamine-",
    "selectolax-",
    "striprtf-",
    "tinycss2-",
)


@cache
def parser_version() -> str:
    # The folders' names hold the versions; importlib.metadata takes fifty times as long to say so.
    installed: set[str] = set()
    for folder in sys.path:
        with suppress(OSError):
            installed.update(
                name
                for name in os.listdir(folder)
                if name.endswith(".dist-info") and name.startswith(_LIBRARIES)
            )
    return f"{REVISION}-{hashlib.sha256(' '.join(sorted(installed)).encode()).hexdigest()[:8]}"


def ocr_installed() -> bool:
    return all(find_spec(package) for package in ("rapidocr", "onnxruntime"))


def parsers_installed() -> str:
    """Two sandboxes give the same results if this is the same for both."""
    parsers = (entry for entry in plugin_entries() if entry.group != ASSISTANT_TOOLS)
    return f"{with_plugins(parser_version(), parsers)} {ocr_installed()}"
