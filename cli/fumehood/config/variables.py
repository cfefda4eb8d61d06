"""`${NAME}` in the values of a YAML file. It is replaced after parsing, so a value is only ever text."""

import re
from collections.abc import Callable
from typing import Any

from fumehood.config.keys import KEYS_FILE
from fumehood.config.models import MODELS_FILE
from fumehood.config.yaml_file import Location
from fumehood.settings import Settings
from fumehood_core.errors import SetupError
from fumehood_core.text_files import read_text

ALLOWED = "YAML_VARIABLES"

_REFERENCE = re.compile(r"\$\$\{|\$\{(?:([A-Za-z_][A-Za-z0-9_]*)\})?")
_SECRET = re.compile(
    r"(?:^|_)(?:KEY|SECRET|TOKEN|PASSWORD|SALT|SEED)(?:_|$)|^(?:KB_URL$|FUMEHOOD_|LANGFUSE_)"
)


def expand(value: Any, settings: Settings, place_of: Callable[[Location], str], at: Location = ()) -> Any:
    if isinstance(value, dict):
        return {key: expand(inner, settings, place_of, (*at, key)) for key, inner in value.items()}
    if isinstance(value, list):
        return [expand(inner, settings, place_of, (*at, index)) for index, inner in enumerate(value)]
    if not isinstance(value, str):
        return value
    try:
        return _REFERENCE.sub(lambda found: "${" if found[0] == "$${" else _read(found[1], settings), value)
    except SetupError as error:
        raise SetupError(f"{place_of(at)}: {error}") from error


def _read(name: str | None, settings: Settings) -> str:
    if not name:
        raise SetupError("write a variable as ${NAME}. For the characters themselves, write $${.")
    if _SECRET.search(name.upper()) or name.upper() in _gateways_variables(settings):
        raise SetupError(f"${{{name}}} may hold a secret, and this file cannot read it. Remove it.")
    if name.upper() not in re.split(r"[\s,]+", (settings.get(ALLOWED) or "").upper()):
        raise SetupError(f"${{{name}}} is not allowed. Add {name} to {ALLOWED} in .env.")
    if not (value := settings.get(name)):
        raise SetupError(f"${{{name}}} is not set. Set it in .env or the environment.")
    return value


def _gateways_variables(settings: Settings) -> list[str]:
    text = "\n".join(read_text(settings.lab.file(name)) for name in (MODELS_FILE, KEYS_FILE))
    return re.findall(r"""(?:OS\.ENVIRON/|\bENV["']?\s*:\s*["']?)(\w+)""", text.upper())
