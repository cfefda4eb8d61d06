"""Reads an assistant's prompt and skill files. What they hold goes to a provider, and is taken as orders."""

import os
import re
from pathlib import Path

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from fumehood.lab import Lab
from fumehood_core.assistant.roster import Skill
from fumehood_core.errors import SetupError
from fumehood_core.text_files import read_text

LARGEST_BYTES = 256 << 10
_UNTRUSTED_FOLDERS = ("input", "output", "report", "tenants")
_FRONT_MATTER = re.compile(r"(---[ \t]*\n.*?)^---[ \t]*$", re.S | re.M)


def read_prompt(lab: Lab, path: Path) -> str:
    if "\0" in str(path):
        raise SetupError("A file's name cannot hold a NUL.")
    real = Path(os.path.realpath(path))
    home = lab.root if real.is_relative_to(lab.root) else lab.workplace  # they differ outside a lab
    if not real.is_relative_to(home):
        raise SetupError(f"{path} is, or leads, outside the lab. Put the file below {lab.workplace}.")
    parts = real.relative_to(home).parts
    if any(part.startswith(".") for part in parts) or _is_private(lab, real):
        raise SetupError(f"{path} is, or leads to, a hidden file or the lab's own. These hold secrets.")
    if parts and parts[0].lower() in _UNTRUSTED_FOLDERS:
        raise SetupError(f"{path} is in {parts[0]}/, whose files nobody trusts. Put it in assistant/.")
    if not real.is_file():
        raise SetupError(f"There is no file {path}. The name is relative to the YAML file's folder.")
    if real.stat().st_size > LARGEST_BYTES:
        raise SetupError(f"{path} is over {LARGEST_BYTES >> 10} KiB. Split it into skills.")
    if not (text := read_text(real).replace("\0", "").strip()):
        raise SetupError(f"{path} is empty.")
    return text


def _is_private(lab: Lab, real: Path) -> bool:
    """`.env` and the state may themselves be links, to a place with an ordinary name."""
    is_env = real.exists() and lab.env_file.exists() and real.samefile(lab.env_file)
    return is_env or real.is_relative_to(os.path.realpath(lab.state))


def read_skill(lab: Lab, path: Path) -> tuple[str, Skill]:
    """A Markdown file, or a folder with a SKILL.md. Front matter may give its `name` and `description`."""
    path = path / "SKILL.md" if os.path.isdir(path) else path
    text, about = read_prompt(lab, path), {}
    if front := _FRONT_MATTER.match(text):
        try:
            text, about = text[front.end() :].strip(), dict(YAML(typ="safe", pure=True).load(front[1]) or {})
        except (YAMLError, TypeError, ValueError) as error:
            fix = "Write `name: value` lines, with quotes around text that holds a colon."
            raise SetupError(f"{path}: the part between the two `---` is not YAML. {fix}") from error
    name = about.get("name") or (path.parent.name if path.name == "SKILL.md" else path.stem)
    description = about.get("description") or text.partition("\n")[0].lstrip("# ")
    return str(name), Skill(description=" ".join(str(description).split()), text=text)
