"""Reads the files that users type: settings, YAML and expectations. Never an item."""

import json
from pathlib import Path

from fumehood_core.errors import SetupError


def read_text(path: Path) -> str:
    """UTF-8, 16 or 32, with or without a byte-order mark. Every line ends in a bare newline."""
    try:
        data = path.read_bytes()
        text = data.decode(json.detect_encoding(data))
    except OSError as error:
        raise SetupError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise SetupError(f"{path}, line {line}: this is not UTF-8. Save the file as UTF-8.") from error
    return text.replace("\r\n", "\n").replace("\r", "\n")
